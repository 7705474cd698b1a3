"""Putting passages into the index, and taking them out."""

import asyncio
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from engine.search import filing, pages
from engine.search.cues import asked_terms, cues_of
from engine.search.entries import Witness
from engine.search.tables import passages
from engine.search.terms import terms
from engine.store.database import Tx
from engine.story.tables import nodes

_IDS: sa.BindParameter[int] = sa.bindparam("ids", expanding=True)
_DEPTHS = sa.select(nodes.c.id, nodes.c.depth).where(nodes.c.id.in_(_IDS))
_PRESENT = sa.select(passages.c.id).where(passages.c.id.in_(_IDS))
_DELETE = passages.delete().where(passages.c.id.in_(_IDS))
_BRIEF_CHARACTERS = 10_000


@dataclass(frozen=True, slots=True, kw_only=True)
class Passage:
    id: int = 0
    """Given by the index, and never reused."""
    shelf: str
    """One searchable collection, such as a chat's past or a handbook."""
    kind: str
    source_id: int
    part: int = 0
    node_id: int | None = None
    """It is seen only from this node's descendants, and is deleted with it."""
    order: int
    """Its place in the sequence. Those of one node or the next are its neighbours, and without
    a node, those whose order is within two of its own."""
    speaker: str = ""
    at: float
    text: str
    audience: Sequence[Witness] | None = None


async def add(tx: Tx, new: Sequence[Passage], searched: Sequence[str] = ()) -> None:
    """Many at once cost far less for each: a few thousand is a good number.

    `searched` has a text for each, by whose words it is found in the place of its own.
    """
    depths: dict[int | None, int] = {}
    for ids in pages.batches({one.node_id for one in new} - {None}):
        depths |= {row.id: row.depth for row in await tx.rows(_DEPTHS, ids=ids)}

    def rows() -> list[dict[str, Any]]:
        texts = zip(new, searched or [one.text for one in new], strict=True)
        return [_row(one, depths.get(one.node_id, one.order), text) for one, text in texts]

    brief = sum(len(one.text) for one in new) <= _BRIEF_CHARACTERS
    await tx.insert_many(passages, rows() if brief else await asyncio.to_thread(rows))
    for shelf in sorted({one.shelf for one in new}):
        await filing.file_when_due(tx, shelf)


def _row(one: Passage, depth: int, text: str) -> dict[str, Any]:
    given = {name: getattr(one, name) for name in one.__dataclass_fields__ if name != "id"}
    return given | {
        "depth": depth,
        "state": filing.FRESH,
        "embedder": "",
        "terms": " ".join(["", *terms(text), ""]),
        "asked": " ".join(["", *asked, ""]) if (asked := asked_terms(text)) else "",
        "cues": cues_of(text).value,
    }


async def remove(
    tx: Tx,
    shelf: str,
    *,
    node_ids: Collection[int] | None = None,
    kind: str | None = None,
    source_ids: Collection[int] | None = None,
) -> None:
    """Remove the passages that meet every condition given, and their words with them."""
    await pages.lock(tx, shelf)
    query = filing.ROWS if kind is None else filing.ROWS.where(passages.c.kind == kind)
    if node_ids is not None:
        # Without the shelf, which SQLite would rather search by than the node.
        queries = [query.where(passages.c.node_id.in_(ids)) for ids in pages.batches(node_ids)]
    elif source_ids is not None:
        query = query.where(passages.c.shelf == shelf)
        queries = [query.where(passages.c.source_id.in_(ids)) for ids in pages.batches(source_ids)]
    else:
        queries = [query.where(passages.c.shelf == shelf)]
    sources = None if source_ids is None else set(source_ids)
    rows = [
        row
        for query in queries
        for row in await tx.rows(query)
        if row.shelf == shelf and (sources is None or row.source_id in sources)
    ]
    await filing.unfile(tx, shelf, rows)
    for doomed in pages.batches([row.id for row in rows]):
        await tx.run(_DELETE, ids=doomed)


async def clear(tx: Tx, shelf: str) -> None:
    """Remove a whole shelf, without reading it."""
    await pages.lock(tx, shelf)
    await pages.clear(tx, shelf)
    await tx.run(passages.delete().where(passages.c.shelf == shelf))


async def present(tx: Tx, ids: Collection[int]) -> set[int]:
    """Those of the passages that have not been removed."""
    return {one for some in pages.batches(ids) for one in await tx.values(_PRESENT, ids=some)}
