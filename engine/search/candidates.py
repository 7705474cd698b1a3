"""Choosing, at a bounded cost, the passages that are worth ranking."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from engine.search import entries, filing, pages, sketches
from engine.search.entries import EVERY, Entries
from engine.search.query import Query
from engine.search.tables import passages
from engine.search.terms import unspaced
from engine.search.vectors import Vector
from engine.search.view import View
from engine.store.database import Row, Tx

Numbers = NDArray[np.float64]

ENTRIES = 16_384
"""How many entries a search reads. Its terms share them, and each takes its newest."""
MOST_FOR_A_TERM = 2048
SKETCHES = 8192
"""How many of the newest passages can be found by their vectors alone."""
SEEDS = 30
NEAREST = 15
_SAMPLE = 256
_K1, _B = 1.2, 0.5

_ON_SHELF = passages.c.shelf == sa.bindparam("shelf")
_AT_DEPTHS = passages.c.depth.in_(sa.bindparam("depths", expanding=True))
_UNFILED = sa.union_all(
    filing.ROWS.where(_ON_SHELF, passages.c.state == filing.FRESH),
    filing.ROWS.where(_ON_SHELF, passages.c.state == filing.PARKED, _AT_DEPTHS),
)
_AROUND = filing.ROWS.where(_ON_SHELF, _AT_DEPTHS)


@dataclass(frozen=True, slots=True)
class Pool:
    """Passages to rank, and what the index knows of all that may be seen."""

    rows: list[Row]
    """In order, each run of neighbours together."""
    size: float
    mean_length: float
    frequency: dict[str, float]
    """How many passages hold each of the query's terms."""
    listed: dict[str, Entries]

    def weight(self, term: str) -> float:
        return _weight(term, self.frequency[term], self.size)


def saturated(count: Numbers, length: Numbers, mean_length: float) -> Numbers:
    """BM25's share of a term's weight."""
    return count * (_K1 + 1) / (count + _K1 * (1 - _B + _B * length / mean_length))


def _weight(term: str, frequency: float, size: float) -> float:
    # A single character is counted again in each of its pairs.
    share = 0.5 if len(term) == 1 and unspaced(term) else 1
    return share * math.log(1 + (max(size - frequency, 0) + 0.5) / (frequency + 0.5))


async def gather(
    tx: Tx, shelf: str, query: Query, view: View, *, top: int, vector: Vector | None
) -> Pool | None:
    """None if nothing that may be seen matches at all."""
    asked = [*query.terms, *query.date_terms]
    wanted = dict.fromkeys(asked, min(ENTRIES // max(len(asked), 1), MOST_FOR_A_TERM))
    wanted[EVERY] = _SAMPLE
    if vector:
        wanted[entries.sketch_term(vector.embedder)] = SKETCHES
    listed = await _listed(tx, shelf, wanted, view)
    if not len(every := listed[EVERY]):
        return None
    size = _frequency(every, _SAMPLE, every)
    frequency = {term: _frequency(listed[term], wanted[term], every) for term in asked}
    mean_length = max(float(every["length"].mean()), 1)
    weights = {term: _weight(term, frequency[term], size) for term in asked}
    seeds = [_best(query, listed, weights, mean_length, max(SEEDS, top))]
    if vector and len(sketched := listed[entries.sketch_term(vector.embedder)]):
        distance = sketches.distances(sketched, sketches.pack(vector.values))
        seeds.append(sketched[np.argsort(distance, kind="stable")[:NEAREST]])
    depths = {
        depth + step
        for some in seeds
        for depth, segment in some[["depth", "segment"]].tolist()
        for step in (range(-1, 2) if segment or view.head else range(-2, 3))
    }
    if not depths:
        return None
    rows = list(filter(view.shows, await tx.rows(_AROUND, shelf=shelf, depths=sorted(depths))))
    rows.sort(key=lambda row: (row.depth, row.order, row.kind, row.part, row.id))
    return Pool(rows, size, mean_length, frequency, listed) if rows else None


async def _listed(tx: Tx, shelf: str, wanted: dict[str, int], view: View) -> dict[str, Entries]:
    """Each term's newest visible entries, by depth."""
    # These first: should they be filed meanwhile, they are met twice rather than never.
    unfiled = await tx.rows(_UNFILED, shelf=shelf, depths=view.openings)
    loose = _entries_of([row for row in unfiled if view.shows(row)], wanted)
    listed = {}
    for term, parts in (await pages.newest(tx, shelf, wanted, view.admits)).items():
        found = entries.joined([*parts, loose.get(term, b"")], term)
        if len(found) > 1:
            order = np.lexsort((found["id"], found["depth"]))
            ids = found["id"][order]
            found = found.take(order[np.append(ids[1:] != ids[:-1], True)][-wanted[term] :])
        listed[term] = found
    return listed


def _entries_of(rows: Sequence[Row], wanted: dict[str, int]) -> dict[str, bytes]:
    found = (
        sketches.packed(rows) if any(entries.layout(t) is entries.SKETCHED for t in wanted) else {}
    )
    described, held = entries.describe(rows), [entries.counted(row) for row in rows]
    for term in wanted:
        if holding := [at for at, counts in enumerate(held) if term in counts]:
            own = described[holding]
            own["count"] = [min(held[at][term], 255) for at in holding]
            found[term] = own.tobytes()
    return found


def _frequency(listed: Entries, wanted: int, every: Entries) -> float:
    """Counted, or for a term whose entries were not all read, judged by how closely they lie."""
    if len(listed) < wanted:
        return len(listed)
    last = int(every["depth"][-1])
    return wanted * max((last + 1) / max(last + 1 - int(listed["depth"][0]), 1), 1)


def _best(
    query: Query,
    listed: dict[str, Entries],
    weights: dict[str, float],
    mean_length: float,
    most: int,
) -> Entries:
    """By BM25, with credit for the other terms nearby and for a speaker whom the query names."""
    found = entries.joined((listed[term].tobytes() for term in weights), EVERY)
    if not len(found):
        return found
    speakers = set(found["speaker"].tolist()) | set(listed[EVERY]["speaker"].tolist())
    names = {term for term in query.terms if entries.mark(term) in speakers}
    sizes = [len(listed[term]) for term in weights]
    weight = np.repeat([w * (0.2 if t in names else 1) for t, w in weights.items()], sizes)
    gain = weight * saturated(found["count"].astype(float), found["length"], mean_length)
    _, first, passage = np.unique(found["id"], return_index=True, return_inverse=True)
    own, found_once = np.bincount(passage, gain), found.take(first)
    depths, place = np.unique(found_once["depth"], return_inverse=True)
    here = np.zeros(len(depths))
    np.maximum.at(here, place, own)
    adjacent = np.diff(depths) == 1
    near = np.maximum(np.append(here[1:] * adjacent, 0), np.append(0, here[:-1] * adjacent))
    score = own + 0.3 * near[place]
    score *= 1 + 0.3 * np.isin(found_once["speaker"], [entries.mark(name) for name in names])
    return found_once.take(np.lexsort((-found_once["depth"], -score))[:most])
