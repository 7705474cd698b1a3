"""The ranker: a weighted sum of features, fitted by `python -m tests.benchmarks.locomo --fit`."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from engine.search.candidates import Numbers
from engine.search.features import Features

WEIGHTS = Path(__file__).with_name("weights.json")


@dataclass(frozen=True, slots=True)
class Ranker:
    by_words: Mapping[str, float]
    with_vectors: Mapping[str, float]

    def scores(self, features: Features) -> Numbers:
        weights = self.with_vectors if "likeness" in features else self.by_words
        values = np.array([features[name] for name in weights])
        return np.asarray(np.array(list(weights.values())) @ values)


@cache
def fitted() -> Ranker:
    return Ranker(**json.loads(WEIGHTS.read_text(encoding="utf-8")))
