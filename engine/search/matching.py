"""How a query's terms and names fall on a pool of passages."""

from functools import lru_cache

import numpy as np

from engine.search.candidates import Numbers, Pool, saturated
from engine.search.cues import Cue
from engine.search.query import Query
from engine.search.terms import terms, unspaced

SITTING_SECONDS = 3600
"""A longer pause than this ends a sitting."""
_MOST_TERMS = 24
_SCENE_DEPTHS = 8
# Nearly all that a speaker's name says is whose passages are meant.
_NAME_SHARE = 0.1
_STRADDLING_SHARE = 0.25


class Matching:
    """Each array has a row for each of the pool's passages, and some a column for each term."""

    def __init__(self, query: Query, pool: Pool) -> None:
        self.query, self.pool, self.size = query, pool, len(pool.rows)
        self.held = [row.terms for row in pool.rows]
        self.asked = [row.asked for row in pool.rows]
        for other, term in pool.stand_ins.items():
            self.held = [held.replace(f" {other} ", f" {term} ") for held in self.held]
            self.asked = [asked.replace(f" {other} ", f" {term} ") for asked in self.asked]
        self.speakers = [row.speaker for row in pool.rows]
        self.depth = np.array([row.depth for row in pool.rows])
        self._cues = np.array([row.cues for row in pool.rows])
        self.length = np.array([held.count(" ") - 1 for held in self.held], float)
        self._lay_out()
        self.named = _named(query, set(self.speakers))
        self.names = {term for name in self.named for term in _terms_of(name)} & {*query.terms}
        self._weigh()

    def _lay_out(self) -> None:
        steps = np.diff(self.depth, prepend=self.depth[0])
        at = np.array([row.at for row in self.pool.rows])
        paused = np.abs(np.diff(at, prepend=at[0])) > SITTING_SECONDS
        self.scene = np.cumsum(paused | (steps > _SCENE_DEPTHS))
        self.opens = paused & (steps <= 1)
        # A summary or a fact lies among the messages, but answers none and is answered by none.
        spoken = np.array([bool(speaker) for speaker in self.speakers])
        self.narrated = ~spoken | (self.cue(Cue.NARRATED) > 0)
        self._beside = {step: np.full(self.size, -1) for step in (-2, -1, 1, 2)}
        chain = np.flatnonzero(spoken if spoken.any() else ~spoken)
        run = np.cumsum(steps > 1)[chain]
        for step in (1, 2):
            together = run[step:] == run[:-step]
            earlier, later = chain[:-step][together], chain[step:][together]
            self._beside[step][earlier], self._beside[-step][later] = later, earlier

    def _weigh(self) -> None:
        pool, asked = self.pool, self.query.terms
        share = 1 if self.names.issuperset(asked) else _NAME_SHARE
        weights = {term: pool.weight(term) * (share if term in self.names else 1) for term in asked}
        known = [term for term in asked if pool.frequency[term]]
        self.terms = sorted(known, key=lambda term: -weights[term])[:_MOST_TERMS]
        # Most pairs of characters straddle two words, so an unknown one shows little.
        self.unknown = {
            term: weight * (_STRADDLING_SHARE if term[1:] and unspaced(term) else 1)
            for term, weight in weights.items()
            if not pool.frequency[term]
        }
        self.weights = np.array([weights[term] for term in self.terms])
        known_weight = max(float(self.weights.sum()), 1e-9)
        self.known_share = known_weight / (known_weight + sum(self.unknown.values()))
        self.shares = self.weights / known_weight
        counts = [[held.count(f) for held in self.held] for f in (f" {t} " for t in self.terms)]
        self.counts = np.array(counts, float).reshape(-1, self.size).T
        self.covered: Numbers = (self.counts > 0) * self.shares
        bm25 = saturated(self.counts, self.length[:, None], pool.mean_length) @ self.weights
        self.bm25: Numbers = bm25 / max(bm25.max(), 1e-9)

    def cue(self, cue: Cue) -> Numbers:
        return np.asarray(self._cues & cue.value > 0, float)

    def beside(self, values: Numbers, step: int) -> Numbers:
        """The values of the neighbours so many steps on, and 0 where there is none."""
        padded: Numbers = np.concatenate([values, np.zeros_like(values[:1])])
        return padded.take(self._beside[step], axis=0)

    def answering(self, values: Numbers) -> Numbers:
        """The previous passage's values. "I nod" after a long reply takes on little of them."""
        fullness = 3 * (self.length + 1) / (self.beside(self.length, -1) + 1)
        return np.asarray(self.beside(values, -1) * np.minimum(fullness, 1))

    def window(self, *steps: int) -> Numbers:
        """The share of the query that each passage and these neighbours hold between them."""
        around = [self.covered, *(self.beside(self.covered, step) for step in steps)]
        return np.asarray(np.maximum.reduce(around).sum(axis=1))

    def best_of_scene(self, values: Numbers) -> Numbers:
        starts = np.flatnonzero(np.diff(self.scene, prepend=-1))
        return np.asarray(np.maximum.reduceat(values, starts)[self.scene])

    def holding(self, text: str) -> Numbers:
        return np.array([text in held for held in self.held], float)

    def about(self, names: list[str]) -> Numbers:
        """Whether one of these speaks, or is told of."""
        found = np.array([speaker in names for speaker in self.speakers], float)
        for term in {term for name in names for term in _telling(name)} & self.names:
            found = np.maximum(found, self.holding(f" {term} ") * self.narrated)
        return found

    @property
    def subjects(self) -> list[str]:
        """The speakers whom the query is about, as opposed to those whom it calls."""
        addressed = self.query.addressed
        return [name for name in self.named if addressed.isdisjoint(_telling(name))]


def _named(query: Query, speakers: set[str]) -> list[str]:
    """In the query's order. Part of a name counts only as a name: "the bell" is not Bell Tower."""
    places = {}
    for speaker in speakers:
        own = _telling(speaker)
        found = [at for at, term in enumerate(query.terms) if term in own]
        if found and (
            len(found) == len(set(own)) or any(query.terms[at] in query.capitalised for at in found)
        ):
            places[speaker] = found[0]
    return sorted(places, key=lambda speaker: (places[speaker], speaker))


@lru_cache(maxsize=1024)
def _terms_of(name: str) -> tuple[str, ...]:
    return tuple(terms(name))


def _telling(name: str) -> tuple[str, ...]:
    return tuple(term for term in _terms_of(name) if len(term) > 1) or _terms_of(name)
