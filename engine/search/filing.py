"""Listing passages on their terms' pages.

A passage is `fresh` until enough have gathered to be `filed` together, and meanwhile a search
reads it whole. An entry names its node's segment, which a node lacks until it has a child. So a
take that the story has passed by is `parked`: it can only ever be a head or begin a segment, and a
search looks for it there.
"""

import asyncio
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import sqlalchemy as sa

from engine.search import entries, pages, sketches
from engine.search.tables import passages
from engine.store.database import Row, Tx
from engine.story.tables import nodes
from engine.story.tree import IS_PASSED_BY

FRESH, FILED, PARKED = "fresh", "filed", "parked"
BATCH = 32

ROWS = sa.select(passages, nodes.c.segment_id, nodes.c.chat_id).select_from(
    passages.outerjoin(nodes)
)
"""Passages, with what `entries.describe` needs of their nodes."""

_SETTLED = sa.or_(
    passages.c.node_id.is_(None),
    nodes.c.segment_id.is_not(None),
    IS_PASSED_BY,
)
_READY = ROWS.where(passages.c.shelf == sa.bindparam("shelf"), passages.c.state == FRESH, _SETTLED)
_HOW_MANY = _READY.with_only_columns(sa.func.count())
_MARK = (
    passages.update()
    .where(passages.c.id.in_(sa.bindparam("ids", expanding=True)))
    .values(state=sa.bindparam("new_state"))
)


async def file_when_due(tx: Tx, shelf: str) -> None:
    if await tx.value(_HOW_MANY, shelf=shelf) < BATCH:
        return
    await pages.lock(tx, shelf)
    ready = sorted(await tx.rows(_READY, shelf=shelf), key=lambda row: (row.depth, row.id))
    by_state = defaultdict(list)
    for row in ready:
        by_state[PARKED if row.node_id and not row.segment_id else FILED].append(row)
    for chat_id, rows in by_chat(by_state[FILED]).items():
        packed = await asyncio.to_thread(_packed, rows) if len(rows) > 2 * BATCH else _packed(rows)
        await pages.append(tx, shelf, chat_id, packed, [row.id for row in rows])
    for state, rows in by_state.items():
        for ids in pages.batches([row.id for row in rows]):
            await tx.run(_MARK, ids=ids, new_state=state)


async def unfile(tx: Tx, shelf: str, rows: Sequence[Row]) -> None:
    if filed := [row for row in rows if row.state == FILED]:
        terms = {term for row in filed for term in entries.counted(row)}
        terms |= {entries.sketch_term(row.embedder) for row in filed if row.embedder}
        await pages.strike(tx, shelf, terms, [row.id for row in filed])


def by_chat(rows: Sequence[Row]) -> dict[int | None, list[Row]]:
    """Pages belong to a chat, and are deleted with it."""
    groups = defaultdict(list)
    for row in rows:
        groups[row.chat_id].append(row)
    return groups


def _packed(rows: Sequence[Row]) -> dict[str, bytes]:
    numbers: dict[str, int] = {}
    term_numbers, counts, sizes = list[int](), list[int](), list[int]()
    for row in rows:
        held = entries.counted(row)
        term_numbers += [numbers.setdefault(term, len(numbers)) for term in held]
        counts += held.values()
        sizes.append(len(held))
    listed = np.repeat(entries.describe(rows), sizes)
    listed["count"] = np.minimum(counts, 255)
    data = listed[np.argsort(term_numbers, kind="stable")].tobytes()
    ends = (np.cumsum(np.bincount(term_numbers)) * entries.ENTRY.itemsize).tolist()
    spans = zip(numbers, [0, *ends], ends, strict=False)
    return {term: data[start:end] for term, start, end in spans} | sketches.packed(rows)
