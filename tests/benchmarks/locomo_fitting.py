"""Fits the ranker's weights: a softmax over each question's candidates, by Newton's method."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.search.features import Features

PENALTY = 0.02
"""On the squares of the weights, for features of unit spread."""
_STEPS = 12


@dataclass(frozen=True)
class Example:
    features: Features
    credit: np.ndarray
    """The share of the question's evidence that each candidate is."""


def fit(examples: Sequence[Example]) -> dict[str, float]:
    names = list(examples[0].features)
    x = np.vstack([np.array([one.features[name] for name in names]).T for one in examples])
    credit = np.concatenate([one.credit for one in examples])
    sizes = np.array([len(one.credit) for one in examples])
    starts, spread = np.cumsum(sizes) - sizes, x.std(axis=0) + 1e-9
    x, totals = x / spread, np.add.reduceat(credit, starts)
    penalty, weights = PENALTY * len(examples), np.zeros(len(names))
    for step in range(_STEPS):
        scores = x @ weights
        odds = np.exp(scores - np.repeat(np.maximum.reduceat(scores, starts), sizes))
        chances = odds / np.repeat(np.add.reduceat(odds, starts), sizes)
        expected = chances * np.repeat(totals, sizes)
        means = np.add.reduceat(x * chances[:, None], starts)
        slope = (expected - credit) @ x + penalty * weights
        curve = (x.T * expected) @ x - (means.T * totals) @ means + penalty * np.eye(len(names))
        # Whole steps overshoot while the weights are far off.
        weights -= np.linalg.solve(curve, slope) * min(0.15 * (step + 1), 1)
    return dict(zip(names, (weights / spread).round(4).tolist(), strict=True))
