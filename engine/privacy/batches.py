"""Going through many rows in short transactions, so that play goes on between them."""

from collections.abc import AsyncIterator
from typing import Any

import sqlalchemy as sa

from engine.store.database import Database, Row

ROWS = 100
DELETED_AT_ONCE = 500
# For a condition that no index serves, so many ids are looked through at a time.
SPAN = 20_000


def key_of(table: sa.Table) -> sa.Column[Any]:
    """What tells a chat's rows apart, or nearly."""
    keys = list(table.primary_key)
    return next((one for one in keys if one.name != "chat_id"), keys[0])


async def batches(
    db: Database, table: sa.Table, which: sa.ColumnElement[bool], size: int = ROWS
) -> AsyncIterator[sa.ColumnElement[bool]]:
    """Conditions that between them find the rows which there are now."""
    key = key_of(table)
    async with db.read() as tx:
        keys = sorted(set(await tx.values(sa.select(key).where(which))))
    # With the whole condition, each batch would list all of a chat's nodes again.
    suffices = len(table.primary_key) == 1 or (key.name == "node_id" and "player_id" not in table.c)
    for start in range(0, len(keys), size):
        some = key.in_(keys[start : start + size])
        yield some if suffices else some & which


async def read_all(
    db: Database, table: sa.Table, which: sa.ColumnElement[bool], *columns: str
) -> AsyncIterator[list[Row]]:
    query = sa.select(*table.c[columns]) if columns else table.select()
    async for some in batches(db, table, which):
        async with db.read() as tx:
            rows = await tx.rows(query.where(some).order_by(*table.primary_key))
        yield list(rows)


async def delete_all(db: Database, table: sa.Table, which: sa.ColumnElement[bool]) -> None:
    async for some in batches(db, table, which, DELETED_AT_ONCE):
        async with db.write() as tx:
            await tx.run(table.delete().where(some))


async def spans(db: Database, key: sa.Column[int]) -> AsyncIterator[sa.ColumnElement[bool]]:
    """Stretches of a numbered table, newest first."""
    async with db.read() as tx:
        first, last = [await tx.value(sa.select(end(key))) for end in (sa.func.min, sa.func.max)]
    for top in range(last or 0, (first or 1) - 1, -SPAN):
        yield key.between(top - SPAN + 1, top)
