"""Bringing the people of a newly read source into the table of names, keeping admins' edits."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from engine.canon.names import Origin
from engine.canon.tables import canon_names, canon_people
from engine.canon.work import Name, Someone
from engine.names import name_key
from engine.search.pages import batches
from engine.store.database import Tx


def name_row(canon_id: int, person_id: int, name: Name, origin: Origin) -> dict[str, Any]:
    since_path, since_line = name.since or ("", 0)
    return {
        "canon_id": canon_id,
        "person_id": person_id,
        "text": name.text,
        "kind": name.kind,
        "is_label": name.is_label,
        "form": name.form,
        "only_in": "",
        "since_path": since_path,
        "since_line": since_line,
        "origin": origin,
        "removed": False,
    }


async def add_person(tx: Tx, canon_id: int, someone: Someone, origin: Origin) -> int:
    person_id = await tx.insert(canon_people, canon_id=canon_id, **_particulars(someone))
    rows = [name_row(canon_id, person_id, name, origin) for name in someone.names]
    await tx.insert_many(canon_names, rows)
    return person_id


async def enrol(tx: Tx, canon_id: int, people: Sequence[Someone]) -> set[str]:
    """Returns the keys of the names that came or went.

    A person is known again by a label. Every row that an admin has added, moved, changed or
    removed has the origin "admin", and stays as it is.
    """
    old = await tx.rows(sa.select(canon_names).filter_by(canon_id=canon_id))
    stored = {r.id: r for r in await tx.rows(sa.select(canon_people).filter_by(canon_id=canon_id))}
    holders = {name_key(r.text): r for r in old if r.is_label and not r.only_in}
    kept = defaultdict[str, set[int]](set)
    for row in old:
        if row.origin != "source" and not row.only_in:
            kept[name_key(row.text)].add(row.person_id)
    ruled = {name_key(row.text) for row in old if row.origin == "admin" and not row.only_in}
    await tx.run(canon_names.delete().filter_by(canon_id=canon_id, origin="source"))
    rows, taken = [], set[int]()
    for someone in people:
        labels = [holders.get(name_key(name.text)) for name in someone.names if name.is_label]
        # A label that no admin has moved says best who this is, unless another has its person.
        known = [
            one for one in labels if one and not (one.origin != "admin" and one.person_id in taken)
        ]
        if holder := min(known, key=lambda row: row.origin == "admin", default=None):
            person_id = holder.person_id
            given, was = _particulars(someone), stored[person_id]
            differs = any(getattr(was, column) != value for column, value in given.items())
            if differs and not (was.edited or person_id in taken):
                await tx.update(canon_people, person_id, **given)
        else:
            person_id = await tx.insert(canon_people, canon_id=canon_id, **_particulars(someone))
        taken.add(person_id)
        for name in someone.names:
            key = name_key(name.text)
            shared = name.kind == "title" and not name.is_label
            if person_id not in kept[key] and (shared or key not in ruled):
                rows.append(name_row(canon_id, person_id, name, "source"))
    await tx.insert_many(canon_names, rows)
    nameless = stored.keys() - taken - {row.person_id for row in old if row.origin != "source"}
    for ids in batches(nameless):
        await tx.run(canon_people.delete().where(canon_people.c.id.in_(ids)))
    before = {name_key(row.text) for row in old if row.origin == "source"}
    return before ^ {name_key(row["text"]) for row in rows}


def _particulars(someone: Someone) -> dict[str, Any]:
    return {name: getattr(someone, name) for name in ("name", "standing", "description", "gender")}
