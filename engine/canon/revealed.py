"""A canon's people as a chat may be shown them: those it has come to, by the names it knows."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import sqlalchemy as sa

from engine.canon import relations
from engine.canon.names import Person
from engine.canon.opened import END, Opened, Place
from engine.canon.passages import PER_SCRIPT
from engine.canon.relations import Bond
from engine.canon.tables import canon_appearances, canon_claims, canon_scripts
from engine.names import name_key
from engine.store.database import Tx


@dataclass(frozen=True, slots=True, eq=False)
class Revealed:
    """What someone did under a name that is not yet known to be theirs is no part of them here."""

    opened: Opened
    until: Place
    until_title: str
    people: dict[Person, str]
    """With the name to show."""

    @classmethod
    async def read(cls, tx: Tx, opened: Opened, until: Place, until_title: str) -> Self:
        if (people := opened.cache.get(("revealed", until))) is None:
            people = opened.cache["revealed", until] = await _people(tx, opened, until)
        return cls(opened, until, until_title, people)

    @property
    def id(self) -> int:
        return self.opened.canon.id

    def keys_of(self, person: Person) -> set[str]:
        return {one.key for one in person.aliases if self.opened.is_revealed(one, self.until)}

    def meant(self, name: str) -> Person | None:
        person = self.opened.names.meant(name)
        return person if person in self.people and name_key(name) in self.keys_of(person) else None

    async def bonds_of(self, tx: Tx, person: Person) -> list[Bond]:
        own = self.keys_of(person)
        return [
            bond
            for bond in await relations.bonds_of(tx, self.opened, person, self.until)
            if {bond.claim.who, bond.claim.other} <= own | self.keys_of(bond.other)
        ]

    async def mentions_of(self, tx: Tx, person: Person) -> Counter[Person]:
        found = await relations.mentions_of(tx, self.opened, person, self.until)
        masked = [one for one in found if self._is_masked(one) or self._is_masked(person)]
        for other, passages in (await self.shared(tx, person, masked)).items():
            found[other] = len(passages)
        return +found

    async def shared(
        self, tx: Tx, person: Person, others: Iterable[Person]
    ) -> dict[Person, list[int]]:
        """The passages that `mentions_of` counts, as places in the arrays of `Opened`.

        Those in which more of the two speak come first, and then the earlier.
        """
        found: dict[Person, list[int]] = {}
        own = None
        for other in others:
            own = own or await self._appearances(tx, person)
            theirs = await self._appearances(tx, other)
            orders = own["present"] & (theirs["there"] | theirs["named"])
            opened, places = self.opened, []
            for order in orders:
                at = int(opened.orders.searchsorted(order))
                if at < len(opened.orders) and opened.orders[at] == order:
                    place = Place(int(opened.positions[at]), int(opened.lasts[at]))
                    voices = (order in own["there"]) + (order in theirs["there"])
                    places += [(-voices, place, at)] * (place <= self.until)
            found[other] = [at for *_, at in sorted(places)]
        return found

    def _is_masked(self, person: Person) -> bool:
        return len(self.keys_of(person)) < len(person.keys)

    async def _appearances(self, tx: Tx, person: Person) -> dict[str, set[int]]:
        query = sa.select(canon_appearances).filter_by(canon_id=self.id)
        found: dict[str, set[int]] = {"present": set(), "there": set(), "named": set()}
        for row in await tx.rows(query.where(canon_appearances.c.key.in_(self.keys_of(person)))):
            script = self.opened.scripts.get(row.script_id)
            if script and self.opened.names.owner(row.key, script.path) is person:
                there = row.present if script.form == "prose" else row.speaks
                for how, numbers in zip(found, (row.present, there, row.named), strict=True):
                    found[how].update(script.id * PER_SCRIPT + number for number in numbers)
        return found


async def _people(tx: Tx, opened: Opened, until: Place) -> dict[Person, str]:
    if until == END:
        return {person: person.name for person in opened.names.people.values()}
    met = await _keys_met(tx, opened, until)
    found = {}
    for person in opened.names.people.values():
        known = [alias for alias in person.aliases if opened.is_revealed(alias, until)]
        if any(
            opened.names.owner(alias.key, path) is person
            for alias in known
            for path in met.get(alias.key, ())
        ):
            hidden = {alias.key for alias in person.aliases} - {alias.key for alias in known}
            in_use = min(known, key=lambda alias: (alias.key not in met, alias.kind == "title"))
            found[person] = in_use.text if name_key(person.name) in hidden else person.name
    return found


async def _keys_met(tx: Tx, opened: Opened, until: Place) -> dict[str, set[str]]:
    """The names that have appeared or been related to someone, and in which scripts."""
    met = defaultdict[str, set[str]](set)
    mine = sa.select(canon_scripts.c.id).filter_by(canon_id=opened.canon.id)
    earlier = mine.where(canon_scripts.c.position < until.position)
    columns = canon_appearances.c
    query = sa.select(columns.key, columns.script_id).where(columns.script_id.in_(earlier))
    pairs = [(row.key, row.script_id) for row in await tx.rows(query)]
    current = mine.where(canon_scripts.c.position == until.position)
    reached = set(opened.up_to(opened.orders, until).tolist())
    for row in await tx.rows(sa.select(canon_appearances).where(columns.script_id.in_(current))):
        first = min((*row.present, *row.speaks, *row.named), default=None)
        if first is not None and row.script_id * PER_SCRIPT + first in reached:
            pairs.append((row.key, row.script_id))
    claims = sa.select(*canon_claims.c["who", "other", "script_id", "last"])
    for row in await tx.rows(claims.filter_by(canon_id=opened.canon.id, kind="relation", fault="")):
        if opened.reached(row.script_id, row.last, until):
            pairs += [(row.who, row.script_id), (row.other, row.script_id)]
    for key, script_id in pairs:
        if script_id in opened.scripts:
            met[key].add(opened.scripts[script_id].path)
    return met
