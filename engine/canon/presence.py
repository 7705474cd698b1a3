"""Where one person is in a canon, by all of their names."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from engine.canon.appearances import orders_in
from engine.canon.names import Person
from engine.canon.opened import END, Opened, Place
from engine.canon.tables import canon_appearances
from engine.search.focus import Orders, among
from engine.store.database import Row, Tx

_OF_KEYS = sa.select(*canon_appearances.c["script_id", "key", "present", "speaks", "named"]).where(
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
    rows = await tx.rows(_OF_KEYS, canon_id=opened.canon.id, keys=list(forms))
    own = defaultdict[str, list[Row]](list)
    shared = {name for name in forms if len(opened.names.called(name)) > 1}
    for row in rows:
        script_id, name = row[:2]
        script = opened.scripts.get(script_id)
        if script and (name not in shared or opened.names.owner(name, script.path) is person):
            own[forms[name]].append(row)
    every = [row for some in own.values() for row in some]
    present, speaks, named = (_orders(opened, every, column) for column in (2, 3, 4))
    each = {form: _orders(opened, some, 2) for form, some in own.items()} if len(own) > 1 else {}
    found = opened.cache[key] = Presence(present, speaks, named, each)
    return found


def _orders(opened: Opened, rows: Sequence[Row], column: int) -> Orders:
    found = orders_in([(row[0], row[column]) for row in rows])
    # A load may be under way, whose rows are newer than the layout.
    return found[among(found, opened.orders)]
