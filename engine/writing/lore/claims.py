"""What a change has to do with the players' words and the story, which the gate goes by."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from engine.cards import library
from engine.search.terms import terms, unspaced
from engine.store.database import Tx
from engine.story import chats
from engine.story.ids import ChatId
from engine.story.inputs import Input
from engine.table.addressing import Names, names_of
from engine.writing.lore.changes import Change
from engine.writing.lore.requests import Request, request_in

# An option, a vote, a drafted line and an assist can all be the model's words.
_TYPED = ("message", "direction")
# Any two texts of some length have a word in common.
_TERMS_SHARED_WITH_STORY = 2
_OF_ASKING = "remember note write save lore lorebook entry please 记下来 记住 世界书 设定"


@dataclass(frozen=True, slots=True)
class Cast:
    """Those whom a request may be addressed to."""

    names: Sequence[Sequence[str]]

    def request_of(self, said: Input) -> Request:
        """Only what a player typed counts, as it was before any of a card's scripts."""
        if said.kind not in _TYPED:
            return Request()
        return request_in(said.text, Names(dict(enumerate(self.names))))


@dataclass(frozen=True, slots=True)
class Claim:
    """A change that the lead would make."""

    change: Change
    cast: Cast
    story: str = ""
    """The last few turns."""
    replaces: Sequence[str] = ()
    """The title and keys of the lorebook's entry that it would be the first to replace."""

    def is_tied_to(self, said: Input) -> bool:
        """Or to the story, since "remember this" may mean any of it. A name alone is no tie."""
        names = (said.name, *(name for one in self.cast.names for name in one))
        idle = _telling(_OF_ASKING, *names)
        title = _telling(self.change.title) - idle
        whole, story = title | _telling(self.change.content) - idle, _telling(self.story)
        in_story = title & story or len(whole & story) >= _TERMS_SHARED_WITH_STORY
        return bool(in_story or whole & _telling(said.text))

    def spares_the_unmentioned(self, said: Input) -> bool:
        """A word of the title mentions an entry, and so does a whole key."""
        if not self.replaces:
            return True
        own = set(terms(said.text))
        by_name = any(name and name <= own for name in map(set, map(terms, self.replaces)))
        return by_name or bool(own & _telling(self.replaces[0]) - _telling(_OF_ASKING))


async def cast_of(tx: Tx, chat_id: ChatId) -> Cast:
    """With those who have left it, so that an old request still reads as one."""
    cache = library.CardCache()
    cards = [await cache.card(tx, one.stored) for one in await library.castings(tx, chat_id)]
    narrator = (await chats.get_chat(tx, chat_id)).settings.get("narrator")
    return Cast([*map(names_of, cards), *([(narrator,)] if narrator else [])])


def _telling(*texts: str) -> set[str]:
    found: Iterable[str] = terms("\n".join(texts))
    return {term for term in found if len(term) > 1 or not unspaced(term)}
