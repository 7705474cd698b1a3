"""Who is who in a chat, across its canons, its cards and its state. Each person has one key."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from engine.canon.attachments import Standpoint
from engine.canon.names import Person
from engine.canon.reading.standing import standing_of
from engine.canon.revealed import Revealed
from engine.names import name_key, numbered_name
from engine.world.matching import match_name, telling_words, words

_LONGEST_CHINESE_NAME = 8
# A word that more names than this share tells no one apart.
_MOST_ALIKE = 20


@dataclass(slots=True, eq=False)
class Someone:
    key: str
    """Short enough for a button's id, and the same for as long as they are."""
    name: str
    """No one else in the chat has it."""
    is_named: bool
    parts: list[tuple[Revealed, Person]] = field(default_factory=list)
    """Who they are in each canon."""
    card_id: int | None = None


def key_of(identity: str) -> str:
    return hashlib.sha256(identity.encode()).hexdigest()[:16]


class People:
    """Add the cast first, then the canons, then the state's people, and last the cards' names."""

    def __init__(self) -> None:
        self.by_key: dict[str, Someone] = {}
        self._canons: list[Revealed] = []
        self._of_canon: dict[tuple[int, int], Someone] = {}
        self._labels: dict[str, Someone] = {}
        self._namesakes = Counter[str]()
        self._outside: dict[str, Someone] = {}
        """By the keys of the names that cards and the state use."""
        self._by_word = defaultdict[str, list[str]](list)
        """Those names, by each of their words."""

    def add_card(
        self, card_id: int, name: str, parts: Iterable[tuple[Revealed, Standpoint]]
    ) -> None:
        one = self._known_as(name, self._add(f"card {card_id}", name, is_named=True))
        one.card_id = card_id
        for canon, standpoint in parts:
            if standpoint.person:
                one.parts.append((canon, standpoint.person))
                self._of_canon.setdefault((canon.id, standpoint.person.id), one)

    def add_canon(self, canon: Revealed) -> None:
        self._canons.append(canon)
        for person, name in canon.people.items():
            if (canon.id, person.id) not in self._of_canon:
                one = self._add(f"canon {canon.id} {person.id}", name, is_named=person.is_named)
                one.parts.append((canon, person))
                self._of_canon[canon.id, person.id] = one

    def add_from_state(self, name: str) -> Someone:
        """The state keeps its own people apart, so only a card's name may be written otherwise."""
        if not (found := self._exactly(name)):
            alike = self._alike(name)
            found = alike if alike and alike.card_id is not None else self._new(name)
        return self._known_as(name, found)

    def named(self, name: str) -> Someone:
        """Whom a card or a note means by it, who may be no one that is known so far."""
        return self._known_as(name, self.find(name) or self._new(name))

    def find(self, name: str) -> Someone | None:
        return self._exactly(name) or self._alike(name)

    def labelled(self, name: str) -> Someone | None:
        return self._labels.get(name_key(name))

    def name_starting(self, text: str) -> str:
        """The longest known name that the text begins with, or ""."""
        starts = (text[:length] for length in range(_LONGEST_CHINESE_NAME, 1, -1))
        return next(filter(self._exactly, starts), "")

    def of_canon(self, canon: Revealed, person: Person) -> Someone | None:
        """None if the chat has not come to them yet."""
        return self._of_canon.get((canon.id, person.id))

    def _exactly(self, name: str) -> Someone | None:
        if found := self._outside.get(name_key(name)):
            return found
        meant = {self.of_canon(one, who) for one in self._canons if (who := one.meant(name))}
        return meant.pop() if len(meant) == 1 else None

    def _alike(self, name: str) -> Someone | None:
        """ "Tom" is Tom Marsh if he is the only Tom, but "Lord Marsh" may be any Marsh."""
        first = next(iter(telling_words(name)), "")
        near = self._by_word.get(first, [])
        if len(near) > _MOST_ALIKE:
            return None
        if words(name) != telling_words(name):
            near = [other for other in near if telling_words(other)[0] == first]
        found = {self._outside[name_key(other)] for other in match_name(name, near)}
        return found.pop() if len(found) == 1 else None

    def _known_as(self, name: str, one: Someone) -> Someone:
        if name_key(name) not in self._outside:
            self._outside[name_key(name)] = one
            for word in telling_words(name):
                self._by_word[word].append(name)
        return one

    def _new(self, name: str) -> Someone:
        return self._add(f"name {name_key(name)}", name, is_named=standing_of(name) == "named")

    def _add(self, identity: str, name: str, *, is_named: bool) -> Someone:
        label, key = name, name_key(name)
        while name_key(label) in self._labels:
            self._namesakes[key] += 1
            label = numbered_name(name, self._namesakes[key] + 1)
        one = self._labels[name_key(label)] = Someone(key_of(identity), label, is_named)
        self.by_key[one.key] = one
        return one
