"""Where one person is in a canon, by all of their names."""

from dataclasses import dataclass

import numpy as np
import sqlalchemy as sa

from engine.canon.names import Person
from engine.canon.opened import END, Opened, Place
from engine.canon.passages import PER_SCRIPT
from engine.canon.tables import canon_appearances
from engine.search.focus import Orders, among
from engine.store.database import Tx

_OF_KEYS = sa.select(canon_appearances).where(
    canon_appearances.c.canon_id == sa.bindparam("canon_id"),
    canon_appearances.c.key.in_(sa.bindparam("keys", expanding=True)),
)


@dataclass(frozen=True, slots=True)
class Presence:
    present: Orders
    speaks: Orders
    named: Orders
    forms: dict[str, Orders]
    """Where each of their alternate forms is present, and under "" their usual one."""


async def presence_of(tx: Tx, opened: Opened, person: Person, known_by: Place = END) -> Presence:
    """In the whole canon, but only under the names that are `known_by` that place to be theirs."""
    forms = {one.key: one.form for one in person.aliases if opened.is_revealed(one, known_by)}
    found: Presence | None = opened.cache.get(key := ("presence", person, *forms))
    if found is not None:
        return found
    by_form: dict[str, list[int]] = {}
    speaks, named = list[int](), list[int]()
    for row in await tx.rows(_OF_KEYS, canon_id=opened.canon.id, keys=list(forms)):
        script = opened.scripts.get(row.script_id)
        if script and opened.names.owner(row.key, script.path) is person:
            base = row.script_id * PER_SCRIPT
            by_form.setdefault(forms[row.key], []).extend(base + at for at in row.present)
            speaks += [base + at for at in row.speaks]
            named += [base + at for at in row.named]

    def orders(some: list[int]) -> Orders:
        # A load may be under way, whose rows are newer than the layout.
        unique = np.unique(np.array(some, np.int64))
        return unique[among(unique, opened.orders)]

    present = [order for some in by_form.values() for order in some]
    each = {form: orders(some) for form, some in by_form.items()} if len(by_form) > 1 else {}
    found = Presence(orders(present), orders(speaks), orders(named), each)
    opened.cache[key] = found
    return found
