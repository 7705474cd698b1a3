"""The measures of a passage that the ranker weighs. A change here calls for fitting it again."""

from collections import Counter
from datetime import tzinfo
from itertools import chain, pairwise

import numpy as np

from engine.search import entries, sketches
from engine.search.candidates import Numbers
from engine.search.cues import Cue
from engine.search.matching import Matching
from engine.search.vectors import Vector

Features = dict[str, Numbers]

_STEM_LETTERS = 5
_MOST_PREFIXES = 8
_MOST_PHRASES = 12
_OPENING_TERMS = 32
_DAYS_TO_FADE = 7
# Keeps two or three similar passages from seeming to stand out from one another.
_LEAST_SPREAD = 0.01


def measure(matching: Matching, zone: tzinfo, vector: Vector | None) -> Features:
    """Those that need vectors are there only if the query and some passages have them."""
    found = _words(matching) | _context(matching) | _people(matching) | _dates(matching, zone)
    found |= _manner(matching) | _substance(matching)
    found |= _fitness(matching, found)
    if vector and (likeness := _likeness(matching, vector)) is not None:
        found |= _meaning(matching, likeness, found)
    return found


def _words(m: Matching) -> Features:
    topic = [term for term in m.query.terms if term not in m.names]
    phrases = [f" {first} {second} " for first, second in pairwise(topic[-_MOST_PHRASES:])]
    weights = dict(zip(m.terms, m.weights.tolist(), strict=True)) | m.unknown
    kindred = np.zeros(m.size)
    for term in [term for term in topic if term in weights and len(term) > 3][-_MOST_PREFIXES:]:
        start, short = f" {term[:_STEM_LETTERS]}", f" {term[: _STEM_LETTERS - 1]} "
        alike = [(start in held or short in held) and f" {term} " not in held for held in m.held]
        kindred += np.array(alike) * weights[term] / sum(weights.values())
    rarest = m.covered.max(axis=1, initial=0)
    return {
        "bm25": m.bm25,
        "bm25_squared": m.bm25**2,
        "rarest_term": rarest / max(rarest.max(), 1e-9),
        "kindred_words": kindred,
        "phrases": np.minimum(sum(map(m.holding, phrases), np.zeros(m.size)), 2),
    }


def _context(m: Matching) -> Features:
    def nearby(first: int, last: int) -> Numbers:
        held = [m.pool.within(term, m.depth, first, last) > 0 for term in m.terms]
        return np.asarray(m.shares @ np.array(held, float).reshape(-1, m.size))

    own = m.window()
    before = np.maximum(m.beside(m.covered, -1), m.beside(m.covered, -2))
    asked = [
        sum(share for t, share in zip(m.terms, m.shares, strict=True) if f" {t} " in question)
        if question
        else 0.0
        for question in m.asked
    ]
    return {
        "two_before": m.beside(m.bm25, -2),
        "next": m.beside(m.bm25, 1),
        "two_after": m.beside(m.bm25, 2),
        "added_by_previous": (m.window(-1) - own) * m.answering(np.ones(m.size)),
        "window": m.window(-2, -1, 1, 2),
        "brings_it_up": np.maximum(m.covered - before, 0).sum(axis=1),
        "nearby": nearby(-3, 3),
        "led_up_to": nearby(-3, -1),
        "scene_best": m.best_of_scene(m.bm25),
        "scene_cover": m.best_of_scene(m.covered).sum(axis=1),
        "answers": m.answering(np.array(asked, float)),
        "follows_matching_question": m.answering(m.cue(Cue.ENDS_ASKING) * m.bm25),
    }


def _people(m: Matching) -> Features:
    return {"named": m.about(m.subjects), "named_first": m.about(m.subjects[:1])}


def _dates(m: Matching, zone: tzinfo) -> Features:
    periods, days = m.query.periods, np.full(m.size, np.inf)
    if periods:
        since = {
            at: min((period.days_until(entries.day_of(at, zone)) for period in periods), key=abs)
            for at in {row.at for row in m.pool.rows}
        }
        days = np.array([since[row.at] for row in m.pool.rows], float)
    near = np.exp(-np.abs(days) / _DAYS_TO_FADE)
    return {
        "in_period": (days == 0) * 1.0,
        "on_day": (days == 0) * float(any(period.day for period in periods)),
        "soon_after": (days > 0) * near,
        "just_before": (days < 0) * near,
    }


def _manner(m: Matching) -> Features:
    return {
        "ends_asking": m.cue(Cue.ENDS_ASKING),
        "follows_question": m.answering(m.cue(Cue.ASKS)),
        "of_the_speaker": np.maximum(m.cue(Cue.OWN), m.narrated / 2),
        "opens_sitting": m.opens * 1.0,
        "length": np.log((m.length + 2) / (m.pool.mean_length + 2)).clip(-2, 1),
    }


def _substance(m: Matching) -> Features:
    """Whether it has words of its own, and whether the next passage takes them up."""
    held = [set(terms.split(None, _OPENING_TERMS)[:_OPENING_TERMS]) for terms in m.held]
    holders = Counter(chain.from_iterable(held))
    unusual = {term for term, count in holders.items() if count <= 2}
    taken_up = [
        sum(sorted(1 / holders[term] for term in (own & after) - before))
        for before, own, after in zip([set(), *held], held, [*held[1:], set()], strict=False)
    ]
    echoed = np.log1p(taken_up) * m.beside(np.ones(m.size), 1)
    return {
        "unusual_words": np.log1p([len(own & unusual) for own in held]),
        "echoed": echoed,
        "echoes": m.beside(echoed, -1),
    }


def _fitness(m: Matching, found: Features) -> Features:
    """How the passage suits this kind of query. Words count for less where few of them match."""
    wants, time = m.query.asks_for, m.cue(Cue.TIME)
    news = time + m.cue(Cue.NEWS) + m.opens + m.beside(found["opens_sitting"], -1)
    brevity = 1 / max(len(m.query.terms) - len(m.names), 1)
    return {
        "time_for_when": ("time" in wants) * time,
        "span_for_when": ("time" in wants) * m.cue(Cue.SPAN),
        "span_for_how_long": ("span" in wants) * m.cue(Cue.SPAN),
        "time_for_date": bool(m.query.periods) * time,
        "name_for_which": ("name" in wants) * m.cue(Cue.NAMES),
        "previous_for_opinion": ("opinion" in wants) * m.answering(m.bm25),
        "nearby_for_list": ("list" in wants) * found["nearby"],
        "nearby_for_brief": brevity * found["nearby"],
        "news_for_brief": brevity * news,
        "unusual_for_vague": _vagueness(m) * found["unusual_words"],
        "bm25_for_vague": _vagueness(m) * m.bm25,
    }


def _vagueness(m: Matching) -> float:
    """Above 0 when even the best passage holds little of the query."""
    return float(0.6 - m.window().max() * m.known_share)


def _likeness(m: Matching, vector: Vector) -> Numbers | None:
    """In standard deviations of the pool, so that one set of weights suits any embedder."""
    asked = sketches.pack(vector.values)
    stored = {
        at: row.vector
        for at, row in enumerate(m.pool.rows)
        if row.embedder == vector.embedder and len(row.vector) == len(asked)
    }
    if len(stored) < 2 or not asked:
        return None
    # A passage that has no vector yet is taken to be as near as its words are.
    likeness = _standard(m.bm25)
    cosines = sketches.unpack(list(stored.values())) @ sketches.unpack([asked])[0]
    likeness[list(stored)] = _standard(cosines.astype(float))
    return likeness


def _meaning(m: Matching, likeness: Numbers, found: Features) -> Features:
    # A short passage that has the query's name in it is near for that alone.
    mentions = sum((m.holding(f" {name} ") for name in m.names), np.zeros(m.size))
    aside = np.array([found["named"], mentions, found["length"]]).T
    aside -= aside.mean(axis=0)
    slopes = np.linalg.solve(aside.T @ aside + np.eye(3), aside.T @ likeness)
    topical = _standard(likeness - aside @ slopes)
    return {
        "likeness": likeness,
        "likeness_two_before": m.beside(likeness, -2),
        "likeness_previous": m.beside(likeness, -1),
        "likeness_next": m.beside(likeness, 1),
        "likeness_of_scene": m.best_of_scene(topical),
        "likeness_if_long": likeness * found["length"],
        "likeness_of_topic": topical,
        "likeness_for_vague": _vagueness(m) * topical,
    }


def _standard(values: Numbers) -> Numbers:
    return np.asarray((values - values.mean()) / max(values.std(), _LEAST_SPREAD))
