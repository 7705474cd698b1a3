"""Giving passages their vectors. One that has none yet is still found by its words."""

from collections.abc import Mapping
from dataclasses import dataclass

import sqlalchemy as sa
from numpy.typing import ArrayLike

from engine.search import entries, filing, pages, sketches
from engine.search.index import Passage
from engine.search.tables import passages
from engine.store.database import Tx

_ON_SHELF = passages.c.shelf == sa.bindparam("shelf")
_EMBEDDER = sa.bindparam("embedder", type_=sa.Text)
# Two ranges of the index, where "differs" would read the whole shelf.
_LACKING = [
    passages.select()
    .where(_ON_SHELF, other)
    .order_by(passages.c.embedder.desc(), passages.c.id.desc())
    .limit(sa.bindparam("most"))
    for other in (passages.c.embedder < _EMBEDDER, passages.c.embedder > _EMBEDDER)
]
_BY_ID = filing.ROWS.where(passages.c.id.in_(sa.bindparam("ids", expanding=True)))


@dataclass(frozen=True, slots=True)
class Vector:
    """A query's. It is compared only with vectors that the same embedder made."""

    embedder: str
    values: ArrayLike


async def lacking(tx: Tx, shelf: str, embedder: str, *, most: int) -> list[Passage]:
    """Passages that have no vector from this embedder, the newest first."""
    for query in _LACKING:
        if found := await tx.all(Passage, query, shelf=shelf, embedder=embedder, most=most):
            return found
    return []


async def store(tx: Tx, shelf: str, embedder: str, vectors: Mapping[int, ArrayLike]) -> None:
    """By passage id, in place of another embedder's. Passages that have gone are passed over."""
    await pages.lock(tx, shelf)
    for ids in pages.batches(vectors):
        rows = await tx.rows(_BY_ID, ids=ids)
        rows = [row for row in rows if row.shelf == shelf and row.embedder != embedder]
        for row in rows:
            vector = sketches.pack(vectors[row.id])
            await tx.update(passages, row.id, embedder=embedder, vector=vector)
        if not (filed := [row.id for row in rows if row.state == filing.FILED]):
            continue
        outdated = {entries.sketch_term(row.embedder) for row in rows if row.embedder}
        await pages.strike(tx, shelf, outdated, filed)
        for chat_id, own in filing.by_chat(await tx.rows(_BY_ID, ids=filed)).items():
            await pages.append(tx, shelf, chat_id, sketches.packed(own), filed)
