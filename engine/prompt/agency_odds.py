"""Weighs a sentence's cues, to catch the oversteps that the grammar has no rule for.

The weights are a logistic regression's, which `python -m tests.benchmarks.agency_fit` writes.
"""

import json
from collections.abc import Iterable, Mapping
from functools import cache
from importlib.resources import files
from itertools import repeat

WEIGHTS_FILE = "agency_weights.json"
BIAS = ""
"""The key of the weight that every sentence starts from. The threshold is part of it."""


@cache
def _weights() -> dict[str, int]:
    weights: dict[str, int] = json.loads(files(__package__).joinpath(WEIGHTS_FILE).read_bytes())
    return weights


def odds(cues: Iterable[str], weights: Mapping[str, int]) -> int:
    return sum(map(weights.get, cues, repeat(0)), weights[BIAS])


def is_likely(cues: Iterable[str]) -> bool:
    return odds(cues, _weights()) > 0
