"""Searching a shelf."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, tzinfo

import numpy as np

from engine.search import candidates, features, focus_features
from engine.search.corrections import corrected
from engine.search.features import Features
from engine.search.focus import Focus, Held, among
from engine.search.index import Passage
from engine.search.matching import Matching
from engine.search.query import Query
from engine.search.ranking import Ranker, fitted
from engine.search.terms import unspaced
from engine.search.traces import Traces
from engine.search.vectors import Vector
from engine.search.view import View, Viewpoint
from engine.store.database import Tx, record
from engine.story.tree import Node

_WORDS_SHOWN = 5
_CLOSE = 1.5
# In the ranker's units, which are logarithms of odds.
_PREFERRED = 1.5
# A term is rare if no more passages hold it than the greater of these.
_RARE_PASSAGES, _RARE_SHARE = 6, 0.02


@dataclass(frozen=True, slots=True)
class Hit:
    passage: Passage
    score: float
    """Comparable only among the hits of one search."""
    matched: tuple[str, ...]
    """Its terms that are the query's, or stand for them, the most telling first."""
    why: str
    coverage: float = 0
    """The share of the query, by weight, that it and the passage before it hold."""
    rare: frozenset[str] = frozenset()
    """The matched terms that few passages hold, speakers' names aside."""
    likeness: float = 0
    """How far its vector is nearer than its rivals', in standard deviations."""
    dated: bool = False
    """Whether it is from a period that the query names."""
    about: tuple[str, ...] = ()
    """The speakers whom the query's "I" or "you" means."""
    held: Held | None = None
    """What it holds of the focus."""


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
    ranker: Ranker | None = None,
    askers: Sequence[str] = (),
    listener: str = "",
    focus: Focus | None = None,
) -> list[Hit]:
    """The best passages first.

    With a `head`, only its line is seen, and no other line's text affects the result. A
    `viewpoint` is one of a cast's, or witnesses who must all be in a passage's audience. `zone` is
    the one in which the query's dates are meant. `askers` are the speakers whom its "I" means,
    and `listener` is its "you". A `focus` has features of its own, and so needs its own `ranker`.
    """
    asked = Query.read(query, askers, listener)
    if top < 1 or not (asked.terms or asked.periods or vector or focus):
        return []
    view = await View.of(tx, head, before_depth, kinds, viewpoint)
    if focus:
        return await _focused(tx, shelf, asked, view, focus, ranker or fitted(), top)
    pool = await candidates.gather(tx, shelf, asked, view, top=top, vector=vector)
    if pool is None:
        return []
    matching = Matching(asked, pool)
    found = features.measure(matching, zone, vector)
    # Rounded, so that the later of two equal passages comes first on any machine.
    scores = corrected(matching, (ranker or fitted()).scores(found)).round(6)
    related = found["window"] + found["kindred_words"] + found["in_period"] + found["named"] > 0
    if "likeness" in found:
        related |= found["likeness"] > 0
    best = [at for at in np.argsort(scores, kind="stable")[::-1].tolist() if related[at]][:top]
    coverage = matching.window(-1) * matching.known_share
    return [_hit(matching, found, at, float(scores[at]), float(coverage[at])) for at in best]


async def _focused(
    tx: Tx, shelf: str, asked: Query, view: View, focus: Focus, ranker: Ranker, top: int
) -> list[Hit]:
    """Its features need only the index, so no passage is read until the best are known."""
    asked, view = asked.focused(focus), replace(view, within=focus.within)
    if (pool := await candidates.survey(tx, shelf, asked, view, None)) is None:
        return []
    traces = Traces(focus, pool)
    strips = traces.strips(depths := traces.promising())
    scores = ranker.scores(focus_features.measure(traces, strips))
    scores = (scores + _PREFERRED * among(depths, focus.preferred)).round(6)
    best = np.argsort(-scores, kind="stable")[:top]
    rows = {r.depth: r for r in await candidates.rows_at(tx, shelf, view, depths[best].tolist())}
    hits = []
    for at, held in zip(best.tolist(), traces.held(strips, best), strict=True):
        matched = tuple(one.term for one, sure in zip(focus.topics, held.sure, strict=True) if sure)
        why = f"has {_quoted(asked, matched)}" if matched else "is by or about someone named"
        if row := rows.get(depths[at]):
            hits.append(Hit(record(Passage, row), float(scores[at]), matched, why, held=held))
    return hits


def _quoted(query: Query, terms: Sequence[str]) -> str:
    return ", ".join(f"“{query.wording.get(term, term)}”" for term in terms[:_WORDS_SHOWN])


def _hit(matching: Matching, found: Features, at: int, score: float, coverage: float) -> Hit:
    pool, query = matching.pool, matching.query
    counts = zip(matching.terms, matching.counts[at].tolist(), strict=True)
    forms = [
        form
        for term, count in counts
        if count
        for form in (term, *(other for other, own in pool.stand_ins.items() if own == term))
    ]
    matched = tuple(form for form in forms if f" {form} " in pool.rows[at].terms)
    exact = [term for term in matched if term not in pool.stand_ins]
    likeness = float(found["likeness"][at]) if "likeness" in found else 0
    in_pairs = {character for term in matched if term[1:] and unspaced(term) for character in term}
    shown = [term for term in exact if term not in in_pairs]
    like = dict.fromkeys(pool.stand_ins[term] for term in matched if term not in exact)
    reasons = {
        f"has {_quoted(query, shown)}": shown,
        f"has a word like {_quoted(query, list(like))}": like,
        "has a like word": not matched and found["kindred_words"][at],
        "follows a match": found["added_by_previous"][at],
        "is near a match": not (matched or found["added_by_previous"][at]) and found["window"][at],
        "is by or about someone named": found["named"][at],
        "is from the date named": found["in_period"][at],
        "is close in meaning": likeness > _CLOSE,
    }
    limit = max(_RARE_PASSAGES, pool.size * _RARE_SHARE)
    return Hit(
        record(Passage, pool.rows[at]),
        score,
        matched,
        why="; ".join(why for why, holds in reasons.items() if holds) or "is loosely related",
        coverage=coverage,
        rare=frozenset(t for t in exact if pool.frequency[t] <= limit) - matching.names,
        likeness=likeness,
        dated=bool(found["in_period"][at]),
        about=query.meant,
    )
