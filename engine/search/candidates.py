"""Choosing, at a bounded cost, the passages that are worth ranking."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from engine.search import entries, filing, pages, sketches, variants
from engine.search.entries import EVERY, Entries
from engine.search.query import Query
from engine.search.tables import passages
from engine.search.terms import unspaced
from engine.search.vectors import Vector
from engine.search.view import View
from engine.search.vocabulary import STOP_CHARACTERS
from engine.store.database import Row, Tx

Numbers = NDArray[np.float64]

ENTRIES = 16_384
"""How many entries a search reads. Its terms share them, and each takes its newest."""
MOST_FOR_A_TERM = 2048
SKETCHES = 8192
"""How many of the newest passages can be found by their vectors alone."""
DEPTHS = 60
"""How many turns are read and ranked."""
_SAMPLE, _NEAR_SAMPLE = 256, 64
_MOST_EQUIVALENTS, _MOST_SLIPPED = 24, 2
# A question with more terms than this that the line lacks is about new things, not mistyped.
_MOST_UNKNOWN = 4
_K1, _B = 1.2, 0.5
# What each adds to the rough score, in which all the query's words together are worth 1.
_NEARBY, _DATE, _SPEAKER, _LIKENESS, _LENGTH = 0.3, 0.3, 0.1, 0.15, 0.1
_NAME_SHARE = 0.05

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
    stand_ins: dict[str, str]
    """The query's term that each of these counts as. Its frequency and entries include them."""
    on_shelf: frozenset[str] = frozenset()
    """For a focus: the terms that some passage holds, whether or not it may be seen."""

    def weight(self, term: str) -> float:
        return term_weight(term, self.frequency[term], self.size)

    def within(
        self, term: str, depths: NDArray[np.int64], first: int, last: int
    ) -> NDArray[np.intp]:
        """How many passages hold the term, between these distances from each depth."""
        held = self.listed[term]["depth"]
        return held.searchsorted(depths + last, "right") - held.searchsorted(depths + first)


def saturated(count: Numbers, length: Numbers, mean_length: float) -> Numbers:
    """BM25's share of a term's weight."""
    return count * (_K1 + 1) / (count + _K1 * (1 - _B + _B * length / mean_length))


def term_weight(term: str, frequency: float, size: float) -> float:
    # A single character is counted again in its pairs, and a pair with a particle is no word.
    share = 1.0
    if unspaced(term):
        share = 0.5 if len(term) == 1 else 1 if STOP_CHARACTERS.isdisjoint(term) else 0.25
    return share * math.log(1 + (max(size - frequency, 0) + 0.5) / (frequency + 0.5))


async def gather(
    tx: Tx, shelf: str, query: Query, view: View, *, top: int, vector: Vector | None
) -> Pool | None:
    """None if nothing that may be seen matches at all."""
    if (pool := await survey(tx, shelf, query, view, vector)) is None:
        return None
    depths: set[int] = set()
    most = max(DEPTHS, 3 * top)
    for depth, segment in _promising(query, pool, vector, most)[["depth", "segment"]].tolist():
        reach = 1 if segment or view.head else 2
        depths.update(range(depth - reach, depth + reach + 1))
        if len(depths) >= most:
            break
    rows = await rows_at(tx, shelf, view, depths)
    return replace(pool, rows=rows) if rows else None


async def rows_at(tx: Tx, shelf: str, view: View, depths: Collection[int]) -> list[Row]:
    found = await tx.rows(_AROUND, shelf=shelf, depths=sorted(depths)) if depths else []
    rows = filter(view.shows, found)
    return sorted(rows, key=lambda row: (row.depth, row.order, row.kind, row.part, row.id))


async def survey(
    tx: Tx, shelf: str, query: Query, view: View, vector: Vector | None
) -> Pool | None:
    """What the index alone says of the query, with no rows yet. None if nothing may be seen."""
    asked = [*query.terms, *query.date_terms]
    wanted = dict.fromkeys(asked, min(ENTRIES // max(len(asked), 1), MOST_FOR_A_TERM))
    stand_ins = {} if query.focus else _equivalents(query)
    wanted |= dict.fromkeys([*stand_ins, EVERY], _SAMPLE)
    if query.focus:
        near = [term for term in query.focus.near_terms if term not in wanted]
        wanted |= dict.fromkeys([*near, EVERY], _NEAR_SAMPLE)
        asked += near
    if vector:
        wanted[entries.sketch_term(vector.embedder)] = SKETCHES
    listed, on_shelf = await _listed(tx, shelf, wanted, view)
    if not len(every := listed[EVERY]):
        return None

    def counted(term: str) -> float:
        return _frequency(listed[term], wanted[term], every, view)

    size = counted(EVERY)
    if slips := _slips(query, listed, stand_ins):
        wanted |= dict.fromkeys(slips, _SAMPLE)
        listed |= (await _listed(tx, shelf, dict.fromkeys(slips, _SAMPLE), view))[0]
    stand_ins = {other: term for other, term in (stand_ins | slips).items() if len(listed[other])}
    frequency = {term: counted(term) for term in asked}
    for other, term in stand_ins.items():
        frequency[term] += counted(other)
        listed[term] = _in_order(np.concatenate([listed[term], listed[other]]))
    mean_length = max(float(every["length"].mean()), 1)
    return Pool([], size, mean_length, frequency, listed, stand_ins, on_shelf)


def _equivalents(query: Query) -> dict[str, str]:
    pairs = [
        (other, term)
        for term in (query.terms if query.seeks else ())
        for other in variants.EQUIVALENTS.get(term, ())
        if other not in query.terms
    ]
    return dict(pairs[-_MOST_EQUIVALENTS:])


def _slips(query: Query, listed: dict[str, Entries], equivalents: dict[str, str]) -> dict[str, str]:
    """What the terms may be slips for, if nothing that may be seen holds them or an equivalent."""
    known = {equivalents.get(term, term) for term, found in listed.items() if len(found)}
    unknown = [term for term in query.terms if term not in known] if query.seeks else []
    if query.focus:
        unknown = [
            one.term for one in query.focus.topics if one.term in unknown and one.may_be_slip
        ]
    if len(unknown) > _MOST_UNKNOWN:
        return {}
    longest = sorted(unknown, key=len)[-_MOST_SLIPPED:]
    return {one: term for term in longest for one in variants.slips(term) if one not in listed}


async def _listed(
    tx: Tx, shelf: str, wanted: dict[str, int], view: View
) -> tuple[dict[str, Entries], frozenset[str]]:
    """Each term's newest visible entries, by depth; and the terms that are on the shelf at all."""
    # These first: should they be filed meanwhile, they are met twice rather than never.
    unfiled = await tx.rows(_UNFILED, shelf=shelf, depths=view.openings)
    loose = _entries_of([row for row in unfiled if view.shows(row)], wanted)
    listed, on_shelf = {}, set[str]()
    if view.within is not None:
        on_shelf = wanted.keys() & {term for row in unfiled for term in row.terms.split()}
    for term, parts in (await pages.newest(tx, shelf, wanted, view.admits)).items():
        found = entries.joined([*parts, loose.get(term, b"")], term)
        listed[term] = _in_order(found)[-wanted[term] :]
        if parts:
            on_shelf.add(term)
    return listed, frozenset(on_shelf)


def _in_order(found: Entries) -> Entries:
    """By depth, each passage once."""
    if len(found) < 2:
        return found
    order = np.lexsort((found["id"], found["depth"]))
    ids = found["id"][order]
    distinct: Entries = found.take(order[np.append(ids[1:] != ids[:-1], True)])
    return distinct


def _entries_of(rows: Sequence[Row], wanted: dict[str, int]) -> dict[str, bytes]:
    found = (
        sketches.packed(rows) if any(entries.layout(t) is entries.SKETCHED for t in wanted) else {}
    )
    described, held = entries.describe(rows), [entries.counted(row) for row in rows]
    for term in wanted.keys() & set().union(*held):
        holding = [at for at, counts in enumerate(held) if term in counts]
        own = described[holding]
        own["count"] = [min(held[at][term], 255) for at in holding]
        found[term] = own.tobytes()
    return found


def _frequency(listed: Entries, wanted: int, every: Entries, view: View) -> float:
    """Counted, or for a term whose entries were not all read, judged by how closely they lie."""
    if len(listed) < wanted:
        return len(listed)
    if (seen := view.within) is not None:
        return wanted * len(seen) / max(len(seen) - int(seen.searchsorted(listed["depth"][0])), 1)
    last = int(every["depth"][-1])
    return wanted * max((last + 1) / max(last + 1 - int(listed["depth"][0]), 1), 1)


def _promising(query: Query, pool: Pool, vector: Vector | None, most: int) -> Entries:
    """The best first, by a rough score that needs only their entries."""
    listed = pool.listed
    speakers = set(listed[EVERY]["speaker"].tolist())
    names = [term for term in query.terms if entries.mark(term) in speakers]
    weights = {
        term: pool.weight(term) * (_NAME_SHARE if term in names else 1)
        for term in query.terms
        if len(listed[term])
    }
    total = sum(weights.values())
    scored = [(listed[term], np.full(len(listed[term]), _DATE)) for term in query.date_terms]
    for term, weight in weights.items():
        own = listed[term]
        counts = saturated(own["count"].astype(float), own["length"], pool.mean_length)
        scored.append((own, counts * weight / total))
    if vector and len(sketched := listed[entries.sketch_term(vector.embedder)]):
        scored.append(_nearest(sketched, vector))
    found = entries.joined((some.tobytes() for some, _ in scored), EVERY)
    if not len(found):
        return found
    _, first, passage = np.unique(found["id"], return_index=True, return_inverse=True)
    found = found.take(first)
    marks = [*map(entries.mark, names), *map(entries.speaker_mark, query.meant)]
    score = _SPEAKER * np.isin(found["speaker"], marks)
    score += np.bincount(passage, np.concatenate([gains for _, gains in scored]))
    if vector:
        # Or greetings would be the nearest to any query that has a name in it.
        score += _LENGTH * np.log((found["length"] + 2.0) / (pool.mean_length + 2)).clip(-2, 0.5)
    best = np.lexsort((-found["depth"], -score))[: 8 * most]
    score, found = score[best], found.take(best)
    for term, weight in weights.items():
        for reach in (1, 4):
            near = pool.within(term, found["depth"], -reach, reach) > 0
            score += _NEARBY * weight / total * near
    return found.take(np.argsort(-score, kind="stable")[:most])


def _nearest(sketched: Entries, vector: Vector) -> tuple[Entries, Numbers]:
    distance = sketches.distances(sketched, sketches.pack(vector.values))
    likeness = (distance.mean() - distance) / (distance.std() + 1)
    nearest = np.argsort(distance, kind="stable")[:_SAMPLE]
    plain = sketched.take(nearest)[list(entries.ENTRY.names or ())].astype(entries.ENTRY)
    return plain, _LIKENESS * likeness[nearest].clip(0)
