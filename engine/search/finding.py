"""Searching a shelf."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import UTC, tzinfo

import numpy as np

from engine.search import candidates
from engine.search.index import Passage
from engine.search.query import Query
from engine.search.vectors import Vector
from engine.search.view import View, Viewpoint
from engine.store.database import Tx, record
from engine.story.tree import Node


@dataclass(frozen=True, slots=True)
class Hit:
    passage: Passage
    score: float
    """Comparable only among the hits of one search."""
    matched: tuple[str, ...]
    """The query's words that the passage holds, the rarest first."""
    why: str


async def search(
    tx: Tx,
    shelf: str,
    query: str,
    *,
    top: int,
    head: Node | None = None,
    before_depth: int | None = None,
    kinds: Collection[str] | None = None,
    viewpoint: Viewpoint = None,
    zone: tzinfo = UTC,
    vector: Vector | None = None,
) -> list[Hit]:
    """The best passages first.

    With a `head`, only its line is seen, and no other line's text affects the result. A
    `viewpoint` is one witness or several, who must all be in a passage's audience. `zone` is the
    one in which the query's dates are meant.
    """
    asked = Query.read(query)
    view = await View.of(tx, head, before_depth, kinds, viewpoint)
    pool = await candidates.gather(tx, shelf, asked, view, top=top, vector=vector)
    if pool is None:
        return []
    hits = []
    for row in pool.rows:
        held = sorted((t for t in asked.terms if f" {t} " in row.terms), key=pool.weight)[::-1]
        counts = np.array([row.terms.count(f" {term} ") for term in held], float)
        gains = candidates.saturated(counts, row.terms.count(" ") - 1, pool.mean_length)
        score = float(gains @ [pool.weight(term) for term in held])
        if held:
            hits.append(Hit(record(Passage, row), score, tuple(held), f"has {', '.join(held)}"))
    return sorted(hits, key=lambda hit: -hit.score)[:top]
