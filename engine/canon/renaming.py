"""Appearances and the faults of claims follow the table of names, even across a crash."""

from collections.abc import Collection

import sqlalchemy as sa

from engine.canon import appearances, library
from engine.canon.extraction.rechecking import recheck
from engine.canon.names import Names
from engine.canon.tables import canon_renamings
from engine.store.database import Database, Tx


def changed_keys(before: Names, after: Names) -> set[str]:
    """Of the names that the text may now be read differently for."""

    def read_as(names: Names, key: str) -> object:
        rows = names.by_key.get(key)
        return rows and (names.is_title(key), all(one.origin != "source" for one in rows))

    keys = before.by_key.keys() | after.by_key.keys()
    return {key for key in keys if read_as(before, key) != read_as(after, key)}


async def note(tx: Tx, canon_id: int, keys: Collection[str]) -> int:
    """Call in the transaction that changes the table, and `follow` after it. Returns its id."""
    return await tx.insert(canon_renamings, canon_id=canon_id, name_keys=sorted(keys))


async def behind(tx: Tx) -> set[int]:
    """The canons that have something to follow."""
    return set(await tx.values(sa.select(canon_renamings.c.canon_id).distinct()))


async def follow(
    db: Database, canon_id: int, *, up_to: int | None = None, but: Collection[int] = ()
) -> None:
    """`but` has scripts that were stored after the note `up_to`, and so need no second look."""
    query = sa.select(canon_renamings).filter_by(canon_id=canon_id).order_by("id")
    async with db.read() as tx:
        notes = [one for one in await tx.rows(query) if up_to is None or one.id <= up_to]
    if not notes:
        return
    keys = {key for one in notes for key in one.name_keys}
    await appearances.rescan(db, canon_id, keys, but=but)
    await recheck(db, canon_id)
    async with db.write() as tx:
        if await library.lock(tx, canon_id):
            done = canon_renamings.delete().where(canon_renamings.c.id <= notes[-1].id)
            await tx.run(done.filter_by(canon_id=canon_id))
