"""Bringing the people of a newly read source into the table of names, keeping admins' edits."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from engine.canon.names import Origin
from engine.canon.tables import canon_names, canon_people
from engine.canon.work import Name, Someone
from engine.names import name_key
from engine.search.pages import batches
from engine.store.database import Row, Tx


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
    rows = await tx.rows(sa.select(canon_names).filter_by(canon_id=canon_id).order_by("id"))
    stored = {r.id: r for r in await tx.rows(sa.select(canon_people).filter_by(canon_id=canon_id))}
    old = _Old(rows, {one.id for one in stored.values() if one.edited})
    await tx.run(canon_names.delete().filter_by(canon_id=canon_id, origin="source"))
    given_names, taken = dict[tuple[int, str], Name](), set[int]()
    for someone in people:
        if (person_id := old.recognise(someone)) is None:
            person_id = await tx.insert(canon_people, canon_id=canon_id, **_particulars(someone))
        elif not (person_id in old.edited or person_id in taken):
            given, was = _particulars(someone), stored[person_id]
            if any(getattr(was, column) != value for column, value in given.items()):
                await tx.update(canon_people, person_id, **given)
        taken.add(person_id)
        for name in (name for name in someone.names if old.allows(person_id, name)):
            if (whose := (person_id, name_key(name.text))) not in given_names or name.is_label:
                given_names[whose] = name
    new = [name_row(canon_id, one, name, "source") for (one, _), name in given_names.items()]
    await tx.insert_many(canon_names, new)
    await _see_off(tx, old, new, stored.keys() - taken)
    before = {name_key(row.text) for row in rows if row.origin == "source" and not row.removed}
    return before ^ {name_key(row["text"]) for row in new}


class _Old:
    """The table as it stood before a load."""

    def __init__(self, rows: Sequence[Row], edited: set[int]) -> None:
        self.rows, self.edited = rows, edited
        self._by_key = defaultdict[str, list[Row]](list)
        for row in rows:
            if not row.only_in:
                self._by_key[name_key(row.text)].append(row)
        self._met: set[int] = set()

    def recognise(self, someone: Someone) -> int | None:
        """Two people of the source are one here only if an admin has said so."""
        keys = [name_key(name.text) for name in someone.names if name.is_label]
        rows = [row for key in keys for row in self._by_key[key] if self._identifies(row)]
        # A name that was split off leaves a removed row with the one whom the source gives it to.
        own = {name_key(name.text) for name in someone.names}
        held = Counter(p for key in own for p in {row.person_id for row in self._by_key[key]})

        def doubt(row: Row) -> tuple[int, ...]:
            person_id, moved = row.person_id, row.origin == "admin"
            # With nothing else of theirs left, the label's present bearer is the likelier.
            unlikely = row.removed == (held[person_id] == 1) and moved
            return moved, -held[person_id], unlikely, person_id not in self.edited

        if (best := min(rows, key=doubt, default=None)) is None:
            return None
        if best.origin != "admin":
            self._met.add(best.person_id)
        return int(best.person_id)

    def _identifies(self, row: Row) -> bool:
        if row.origin == "admin":
            return bool(row.is_label) or _is_ruling(row)
        return bool(row.is_label) and row.person_id not in self._met

    def allows(self, person_id: int, name: Name) -> bool:
        """Not if an admin has dealt with this name of theirs, or given the label to another."""
        rows = self._by_key[name_key(name.text)]
        had = any(row.person_id == person_id and row.is_label for row in rows)
        for row in rows:
            if row.person_id == person_id:
                if row.origin == "admin" or (row.origin == "model" and not name.is_label):
                    return False
            elif name.is_label and _is_ruling(row) and (row.is_label or not had):
                return False
        return True


def _is_ruling(row: Row) -> bool:
    """Whether an admin has said whose it is. Many may bear one title."""
    return row.origin == "admin" and not row.removed and (row.is_label or row.kind != "title")


async def _see_off(tx: Tx, old: _Old, new: Sequence[dict[str, Any]], unmet: set[int]) -> None:
    """Edits go with a label to its new bearer, or wait for a later load to bring it back."""
    bearers = {name_key(row["text"]): row["person_id"] for row in new if row["is_label"]}
    labels = [row for row in old.rows if row.is_label and not row.only_in]
    pinned = {row.person_id for row in labels if row.origin != "source" and not row.removed}
    heirs = defaultdict[int, set[int | None]](set)
    waiting = []
    for row in (row for row in labels if row.origin == "source"):
        heirs[row.person_id].add(bearer := bearers.get(name_key(row.text)))
        if bearer is None and row.person_id in old.edited:
            waiting.append(row._asdict() | {"removed": True})
    await tx.insert_many(canon_names, waiting)
    staying = {row.person_id for row in old.rows if row.origin != "source"}
    for person_id in unmet & (staying - pinned):
        if len(heirs[person_id]) == 1 and (heir := heirs[person_id].pop()):
            await tx.run(canon_names.update().filter_by(person_id=person_id).values(person_id=heir))
            staying.remove(person_id)
    for row in old.rows:
        if row.origin == "model" and bearers.get(name_key(row.text)) == row.person_id:
            await tx.run(canon_names.delete().filter_by(id=row.id))
    for ids in batches(unmet - staying - {row["person_id"] for row in waiting}):
        await tx.run(canon_people.delete().where(canon_people.c.id.in_(ids)))


def _particulars(someone: Someone) -> dict[str, Any]:
    return {name: getattr(someone, name) for name in ("name", "standing", "description", "gender")}
