"""A canon's people as a chat may be shown them: those it has come to, by the names it knows."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from engine.canon import relations
from engine.canon.appearances import orders_in
from engine.canon.names import Person
from engine.canon.opened import END, Opened, Place
from engine.canon.passages import PER_SCRIPT
from engine.canon.presence import Presence, presence_of
from engine.canon.relations import Bond
from engine.canon.tables import canon_appearances, canon_claims, canon_scripts
from engine.names import name_key
from engine.search.focus import among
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
        if (people := opened.claim_cache.get(("revealed", until))) is None:
            people = opened.claim_cache["revealed", until] = await _people(tx, opened, until)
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
        return await relations.bonds_of(tx, self.opened, person, self.until)

    async def mentions_of(self, tx: Tx, person: Person) -> Counter[Person]:
        found = await relations.mentions_of(tx, self.opened, person, self.until)
        masked = [one for one in found if self._is_masked(one) or self._is_masked(person)]
        for other, passages in (await self.shared(tx, person, masked) if masked else {}).items():
            found[other] = len(passages)
        return +found

    async def shared(
        self, tx: Tx, person: Person, others: Iterable[Person]
    ) -> dict[Person, list[int]]:
        """The passages that `mentions_of` counts, as places in the arrays of `Opened`.

        Those in which more of the two speak come first, and then the earlier.
        """
        opened, found = self.opened, {}
        own = await presence_of(tx, opened, person, self.until)
        orders = opened.up_to(own.present, self.until)
        prose = [one.id for one in opened.scripts.values() if one.form == "prose"]
        is_prose = np.isin(orders // PER_SCRIPT, prose)

        def takes_part(one: Presence) -> NDArray[np.bool_]:
            return np.asarray(among(orders, one.speaks) | (is_prose & among(orders, one.present)))

        speaks = takes_part(own)
        for other in others:
            theirs = await presence_of(tx, opened, other, self.until)
            answers = takes_part(theirs)
            shared = answers | among(orders, theirs.named)
            at, voices = opened.orders.searchsorted(orders[shared]), (1 * speaks + answers)[shared]
            found[other] = at[np.lexsort((at, opened.positions[at], -voices))].tolist()
        return found

    def _is_masked(self, person: Person) -> bool:
        return len(self.keys_of(person)) < len(person.keys)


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
            found[person] = opened.name_of(person, until)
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
    reached = opened.up_to(opened.orders, until)
    for row in await tx.rows(sa.select(canon_appearances).where(columns.script_id.in_(current))):
        if among(orders_in([(row.script_id, row.present + row.named)]), reached).any():
            pairs.append((row.key, row.script_id))
    claims = sa.select(*canon_claims.c["who", "other", "script_id", "last"])
    for row in await tx.rows(claims.filter_by(canon_id=opened.canon.id, kind="relation", fault="")):
        if opened.reached(row.script_id, row.last, until):
            pairs += [(row.who, row.script_id), (row.other, row.script_id)]
    for key, script_id in pairs:
        if script_id in opened.scripts:
            met[key].add(opened.scripts[script_id].path)
    return met
