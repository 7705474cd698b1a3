"""Which hits are best, and whether they are evidence at all or only the least bad of a poor lot.

`python -m tests.benchmarks.canon_recall --fit` fits the weights.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from engine.canon.wording import RELATED, SYNONYM, specific
from engine.search.finding import Hit
from engine.search.focus import Focus
from engine.search.ranking import Ranker
from engine.search.terms import unspaced
from engine.search.traces import size_of

WEIGHTS = Path(__file__).with_name("weights.json")
_BEST_FEW = 8
_LEAST = 1e-9


@dataclass(frozen=True, slots=True)
class Scales:
    ranking: Mapping[str, float]
    spaced: Mapping[str, float]
    unspaced: Mapping[str, float]
    """The weights of the `signs`, for questions in scripts with spaces and without."""

    @property
    def ranker(self) -> Ranker:
        return Ranker(self.ranking, self.ranking)

    def odds(self, focus: Focus, hits: Sequence[Hit]) -> float:
        """Their logarithm, that the hits are of what was asked."""
        weights = self.unspaced if is_unspaced(focus) else self.spaced
        return sum(weights[name] * value for name, value in signs(focus, hits).items())


@cache
def fitted() -> Scales:
    return Scales(**json.loads(WEIGHTS.read_text(encoding="utf-8")))


def is_unspaced(focus: Focus) -> bool:
    return any(unspaced(topic.term) for topic in focus.topics)


def is_whole(hit: Hit) -> bool:
    """Whether it has everyone who was asked about, and every word or a synonym."""
    return bool(hit.held and (hit.held.sure >= SYNONYM).all() and (hit.held.people > 0).all())


def signs(focus: Focus, hits: Sequence[Hit]) -> dict[str, float]:
    """The hits are the best first, and of a focus with topics."""
    held = [hit.held for hit in hits[:_BEST_FEW] if hit.held]
    worths, surest, shelved = held[0].worths, held[0].surest, held[0].shelved
    shares = worths / max(float(worths.sum()), _LEAST)
    sure = np.array([one.sure for one in held])
    people = np.array([one.people.min(initial=1) for one in held])
    telling, things, names = np.array(
        [(one.share, one.is_thing, one.is_name) for one in focus.topics]
    ).T
    named = np.array(
        [not specific().isdisjoint((one.term, one.word)) for one in focus.topics], float
    )
    return {
        "always": 1,
        "score": hits[0].score,
        "seen": float(np.log(size_of(focus))),
        "people_asked": min(len(focus.people), 2),
        "cover_with_people": float((sure @ shares * people).max()),
        "exact_together": float(np.log1p(((sure == 1) @ telling).max())),
        "rarest": float(max(one.worth.max() for one in held)),
        "thing_elsewhere": float(((1 - sure) @ (things * telling)).min()),
        "of_the_source": float(shelved @ shares),
        "foreign": float((shelved < RELATED) @ telling),
        "specific_foreign": float(((shelved < 1) * named).any()),
        "specific_unwitnessed": float(((surest < 1) * named).any()),
        "specific_elsewhere": float(((sure < 1) @ named).min()),
        "specific_far": float(((sure < SYNONYM) @ named).min()),
        "unknown_name": float(((surest < SYNONYM) * names).any()),
    }
