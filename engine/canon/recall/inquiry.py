"""An input, read as a question to a canon: whom it is about, and what."""

import difflib
import re
from collections.abc import Collection
from dataclasses import dataclass, replace

from engine.canon.attachments import Standpoint
from engine.canon.bonds import ROLE_OF_WORD
from engine.canon.names import plain
from engine.canon.presence import presence_of
from engine.canon.recall.referring import Reference, references
from engine.canon.recall.topics import topics_of
from engine.memory.recall_cues import Cue, cue_of
from engine.names import name_key
from engine.search.asking import is_keywords
from engine.search.focus import NOWHERE, Focus, Orders, Topic, Whereabouts, union
from engine.search.terms import terms
from engine.store.database import Tx

_CAPITALISED = re.compile(r"(?<=[a-z,;] )[A-Z][a-z]{2,}(?: [A-Z][a-z]+)*")
BOND_TERMS = frozenset(
    terms(
        " ".join(ROLE_OF_WORD)
        + " related relation relationship family married meet met love hate trust close like"
        " 关系 认识 见过 喜欢 讨厌 信任"
    )
) - {one for word in ROLE_OF_WORD if word[1:] for one in word}
_ORDER = re.compile(
    r"\b(?:(?:came|come|happened|was) (?:first|last|earlier|later)|before or after|in what order"
    r"|first,? or)\b|先.{1,20}还是|之前还是|之后还是|先后|顺序|哪.{0,4}[先早]",
    re.IGNORECASE,
)
_LIKE_A_NAME = 0.8
_MOST_NAMES = 4


@dataclass(frozen=True, slots=True)
class Inquiry:
    text: str
    asks: bool
    people: list[tuple[str, Reference]]
    """Each with the words that stand for them. The character itself is not among them."""
    proper: list[str]
    """What is written as a name, and is no one's in the table."""
    focus: Focus
    """On the source's lines."""

    @property
    def topics(self) -> list[Topic]:
        return list(self.focus.topics)

    @property
    def is_of_order(self) -> bool:
        return _ORDER.search(self.text) is not None

    @property
    def is_of_bonds(self) -> bool:
        """Whether it asks what people are to one another."""
        return any(topic.term in BOND_TERMS for topic in self.focus.topics)


async def inquire(
    tx: Tx, standpoint: Standpoint, said: str, last_reply: str = "", players: Collection[str] = ()
) -> Inquiry | None:
    """None for small talk. `players` are the keys of the names of those who said it."""
    if not (cue := Cue(said, asks=True) if is_keywords(said) else cue_of(said, last_reply)):
        return None
    text = _CAPITALISED.sub(lambda name: _mended(standpoint, name[0], players), plain(cue.query))
    found, rest = await references(tx, standpoint, text, players), text
    for one in reversed(found):
        rest = f"{rest[: one.start]} | {rest[one.end :]}"
    people = [(text[r.start : r.end], r) for r in found if r.people != (standpoint.person,)]
    proper = [name for name in _CAPITALISED.findall(rest) if name_key(name) not in players]
    unasked = {term for name in players for term in terms(name)}
    named = set(terms(" ".join(proper)))
    topics = [
        replace(topic, may_be_slip=False, is_name=True) if topic.term in named else topic
        for topic in topics_of(rest)
        if topic.term not in unasked
    ]
    if not (topics or people):
        return None
    whereabouts = [await _whereabouts(tx, standpoint, one) for _, one in people]
    focus = Focus(await witnessed(tx, standpoint), topics, whereabouts)
    if standpoint.person:
        own = await presence_of(tx, standpoint.opened, standpoint.person)
        focus = replace(focus, own=own.speaks, preferred=own.forms.get(standpoint.form, NOWHERE))
    return Inquiry(text, cue.asks, people, list(dict.fromkeys(proper))[-_MOST_NAMES:], focus)


async def witnessed(tx: Tx, standpoint: Standpoint) -> Orders:
    opened, person = standpoint.opened, standpoint.person
    if person is None:
        return opened.up_to(opened.orders, standpoint.until) if standpoint.knows_all else NOWHERE
    found: Orders | None = opened.cache.get(key := ("witnessed", person, standpoint.until))
    if found is None:
        present = (await presence_of(tx, opened, person)).present
        found = opened.cache[key] = opened.up_to(present, standpoint.until)
    return found


def _mended(standpoint: Standpoint, name: str, players: Collection[str]) -> str:
    """ "Ofelia" is Ophelia, unless someone is called that."""
    names, key = standpoint.opened.names, name_key(name)
    if key in players or names.spots(name):
        return name
    alike = [other for other in names.by_key if other[0] == key[0] and not names.is_title(other)]
    close = difflib.get_close_matches(key, alike, 2, _LIKE_A_NAME)
    return close[0].title() if len(close) == 1 else name


async def _whereabouts(tx: Tx, standpoint: Standpoint, reference: Reference) -> Whereabouts:
    opened, until = standpoint.opened, standpoint.until
    found = [await presence_of(tx, opened, person, until) for person in reference.people]

    def anyone(some: list[Orders]) -> Orders:
        return union(some) if some[1:] else some[0]

    return Whereabouts(
        anyone([one.speaks for one in found]),
        anyone([one.named for one in found]),
        anyone([one.present for one in found]),
        [term for term in terms(reference.word) if term[1:]][-1:],
    )
