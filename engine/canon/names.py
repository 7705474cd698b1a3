"""The table of names: who is meant by a label in a record, or by a name that someone says."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import sqlalchemy as sa
from ahocorasick_rs import AhoCorasick, Implementation

from engine.canon.tables import canon_names, canon_people
from engine.canon.work import Gender, NameKind, Standing
from engine.errors import PlayError
from engine.files import quoted
from engine.locales import joined, tr, trc
from engine.lore.words import is_edge
from engine.names import name_key, pick, shorten
from engine.search.terms import stem, terms, unspaced
from engine.store.database import Tx

Origin = Literal["source", "model", "admin"]
_DESCRIBED, _DESCRIBED_MOST = 40, 200
_DESCRIPTION_PART = re.compile(r"[,;.]| and ")
_OF_ANOTHER = re.compile(r" (?:to|of|in|on|by|from|with|who) ")
_JOINING = re.compile(r"(?<=\w)[-·•・](?=\w)")


@dataclass(frozen=True, slots=True)
class Alias:
    """A row of `canon_names`."""

    id: int
    person_id: int
    text: str
    kind: NameKind
    is_label: bool
    form: str
    only_in: str
    since_path: str
    since_line: int
    origin: Origin

    @property
    def key(self) -> str:
        return name_key(self.text)


@dataclass(frozen=True, slots=True, eq=False)
class Person:
    id: int
    name: str
    standing: Standing
    description: str
    gender: Gender
    aliases: tuple[Alias, ...]

    @property
    def is_named(self) -> bool:
        return self.standing == "named"

    @property
    def keys(self) -> list[str]:
        return list(dict.fromkeys(alias.key for alias in self.aliases))

    @property
    def label(self) -> str:
        """A text that records, and cards, can carry for this person."""
        best = min(self.aliases, key=lambda one: (not one.is_label, bool(one.only_in or one.form)))
        return best.text


@dataclass(frozen=True, slots=True)
class Spot:
    """A name in a text, as `plain` gives that text."""

    start: int
    end: int
    key: str
    capitalised: bool
    """Or in a script that has no capitals."""


def plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).replace("’", "'")


class Names:
    def __init__(self, people: Iterable[Person]) -> None:
        self.people = {person.id: person for person in people}
        by_key = defaultdict[str, list[Alias]](list)
        for person in self.people.values():
            for alias in person.aliases:
                by_key[alias.key].append(alias)
        self.by_key = dict(by_key)

    def owner(self, key: str, path: str = "") -> Person | None:
        """Whom a record of this script means by it. None if it could be several, or no one."""
        found = self.by_key.get(key, [])
        general = [one for one in found if not one.only_in]
        for some in (
            [one for one in found if path and one.only_in == path],
            [one for one in general if one.is_label],
            general,
        ):
            if ids := {one.person_id for one in some}:
                return self.people[ids.pop()] if len(ids) == 1 else None
        return None

    def called(self, text: str) -> list[Person]:
        """All who go by it."""
        ids = dict.fromkeys(one.person_id for one in self.by_key.get(name_key(text), []))
        return [self.people[person_id] for person_id in ids]

    @cached_property
    def _described(self) -> dict[str, list[Person]]:
        found = defaultdict[str, list[Person]](list)
        for person in self.people.values():
            for part in _DESCRIPTION_PART.split(person.description[:_DESCRIBED_MOST]):
                own = _OF_ANOTHER.split(part)[0]
                for term in terms(own)[-1:] if own.isascii() else ():
                    found[term].append(person)
        return dict(found)

    def described_as(self, word: str) -> list[Person]:
        """Those whom their description calls so: a "steward", for "an old steward to the king"."""
        return list(dict.fromkeys(self._described.get(stem(name_key(word)), [])))

    def with_surname(self, surname: str) -> list[Person]:
        """Of Chinese names, where it comes first."""
        named = (one for one in self.people.values() if one.is_named)
        return [one for one in named if one.name.startswith(surname) and unspaced(one.name)]

    def likeliest(self, text: str) -> list[Person]:
        """Those whose own name it is, else those who only have it as a title."""
        key, found = name_key(text), self.called(text)
        own = {one.person_id for one in self.by_key.get(key, []) if one.kind != "title"}
        return [person for person in found if person.id in own] or found

    def distinct(self, person: Person) -> str:
        """A name that `meant` takes for this person alone. Namesakes have their number."""
        alone = self.likeliest(person.name) == [person]
        return person.name if alone else f"{person.name} #{person.id}"

    def meant(self, typed: str) -> Person | None:
        """None unless it is certain."""
        if found := self.likeliest(typed):
            return found[0] if len(found) == 1 else None
        name, _, number = plain(typed).strip().rpartition(" #")
        if name and number.isdecimal():
            return next((one for one in self.called(name) if number == str(one.id)), None)
        return self._by_parts(name_key(typed).removeprefix("the "))

    def _by_parts(self, key: str) -> Person | None:
        """The one person who goes by every part of it, as by a title and a name."""
        spots = self.spots(key)
        spotted = "".join(key[one.start : one.end] for one in spots)
        if not spots or spotted.replace(" ", "") != key.replace(" ", ""):
            return None
        found = set.intersection(*(set(self.called(one.key)) for one in spots))
        return found.pop() if len(found) == 1 else None

    def pick(self, typed: str) -> Person:
        if person := self.meant(typed):
            return person
        every = (one.text for found in self.by_key.values() for one in found)
        remedy = tr("`/admin canon people` lists them.")
        found = self.likeliest(pick(typed, every, of="person", remedy=remedy))
        if len(found) > 1:
            choices = (
                f"“{self.distinct(one)}”"
                + (f" ({shorten(one.description, _DESCRIBED)})" if one.description else "")
                for one in found[:5]
            )
            raise PlayError(
                tr("{typed} could be more than one person.", typed=quoted(typed)),
                remedy=tr("Write {items}.", items=joined(trc("between choices", " or "), choices)),
            )
        return found[0]

    @cached_property
    def _matcher(self) -> tuple[list[str], AhoCorasick]:
        # One letter or one character is too often something else.
        keys = [key for key in self.by_key if key[1:] and any(map(str.isalpha, key))]
        spelled = {other: key for key in keys for other in self._spellings(key)}
        spelled |= {key: key for key in keys}
        matcher = AhoCorasick(list(spelled), implementation=Implementation.ContiguousNFA)
        return list(spelled.values()), matcher

    def _spellings(self, key: str) -> set[str]:
        """People drop or change the marks inside a name, and ask about several of a role."""
        found = {_JOINING.sub(mark, key) for mark in ("", " ")} | {key.replace(".", "")}
        plurals = {f"{one}s" for one in found if one.isascii() and self.is_title(key)}
        return {one for one in found | plurals if one[1:]}

    def spots(self, text: str) -> list[Spot]:
        """The whole names in it, in order. Of two that overlap, the earlier and longer counts."""
        keys, matcher = self._matcher
        text = plain(text)
        if len(folded := text.casefold()) != len(text):
            folded = "".join(character.casefold()[0] for character in text)
        found: list[Spot] = []
        matches = matcher.find_matches_as_indexes(folded, overlapping=True) if keys else []
        for at, start, end in sorted(matches, key=lambda match: (match[1], -match[2])):
            free = not found or found[-1].end <= start
            if free and is_edge(folded, start) and is_edge(folded, end):
                found.append(Spot(start, end, keys[at], not text[start].islower()))
        return found

    def is_title(self, key: str) -> bool:
        """Whether it is no one's own name, and so is written without a capital too."""
        return all(
            one.kind == "title" or not self.people[one.person_id].is_named
            for one in self.by_key[key]
        )


async def read_names(tx: Tx, canon_id: int) -> Names:
    kept = sa.select(canon_names).filter_by(canon_id=canon_id, removed=False).order_by("id")
    aliases = defaultdict[int, list[Alias]](list)
    for alias in await tx.all(Alias, kept):
        aliases[alias.person_id].append(alias)
    rows = await tx.rows(sa.select(canon_people).filter_by(canon_id=canon_id).order_by("id"))
    return Names(
        Person(row.id, row.name, row.standing, row.description, row.gender, tuple(aliases[row.id]))
        for row in rows
        if aliases[row.id]
    )
