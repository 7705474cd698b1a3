"""How far a model's tokenizer is from our estimate, judged from what its provider reports.

Reports go wrong mostly by being low: a server cuts a prompt short, or leaves out what it had
cached. A count that is too low also does more harm, so the fit follows the highest reports that
bear each other out.
"""

import operator
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.models.tokens import KINDS, Amounts

UNSCALED: Amounts = (1, 1, 1)
# No real tokenizer lies outside these, by kind of text.
_LEAST: Amounts = (0.6, 0.33, 0.25)
_MOST: Amounts = (1.6, 2, 2)

_MARGIN = 1.04
_TEMPLATE_TOKENS = 40
_WITNESSES = 3
# A count that is stuck looks right at one size, so reports must agree over a range of sizes.
_RANGE = 1.3
_AGREEMENT = (0.94, 1.1)
# A kind of text that is never this much of a prompt keeps its estimate.
_TELLING_SHARE = 0.15
# Settles kinds that have only been seen in one mixture.
_PULL = 0.001
_ROUNDS = 4


class Sample(NamedTuple):
    estimated: Amounts
    reported: int

    @property
    def size(self) -> float:
        return sum(self.estimated)

    @property
    def plausible(self) -> bool:
        return self.expected(_LEAST) <= self.reported <= self.expected(_MOST)

    def expected(self, scale: Amounts) -> float:
        return float(sum(map(operator.mul, self.estimated, scale)))

    def excess(self, scale: Amounts) -> float:
        """The report over what `scale` expects, less what a chat template adds to any prompt."""
        return self.reported / (self.expected(scale) + _TEMPLATE_TOKENS)


def fit(samples: Sequence[Sample]) -> Amounts | None:
    """The scale that covers the samples, with a margin. None until enough of them agree."""
    if len(samples) < _WITNESSES:
        return None
    kept = samples
    for _ in range(_ROUNDS):
        told = [k for k in KINDS if any(s.estimated[k] >= _TELLING_SHARE * s.size for s in kept)]
        scale = _least_squares(kept, told)
        if min(scale) <= 0:
            return None
        level = sorted(sample.excess(scale) for sample in samples)[-2]
        low, high = (level * share for share in _AGREEMENT)
        kept = [sample for sample in samples if low <= sample.excess(scale) <= high]
    sizes = [sample.size for sample in kept]
    if len(kept) < _WITNESSES or max(sizes) < _RANGE * min(sizes):
        return None
    lift = max(sample.excess(scale) for sample in kept) * _MARGIN
    if any(scale[kind] * lift < _LEAST[kind] for kind in told):
        return None
    return tuple(round(min(scale[k] * lift, _MOST[k]), 3) if k in told else 1 for k in KINDS)


def _least_squares(samples: Sequence[Sample], told: Sequence[int]) -> Amounts:
    """Of relative errors."""
    shares = np.array([[one.estimated[kind] / one.size for one in samples] for kind in told])
    shares = shares.reshape(len(told), len(samples))
    errors = np.array([sample.reported / sample.size - 1 for sample in samples])
    solved = np.linalg.solve(shares @ shares.T + _PULL * np.eye(len(told)), shares @ errors)
    changes = dict(zip(told, solved.tolist(), strict=True))
    return tuple(1 + changes.get(kind, 0) for kind in KINDS)
