"""Each model's count of tokens, learned from its calls and kept across restarts."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

from engine.models.request import Request, Usage
from engine.models.rounds import round_tokens
from engine.models.tables import token_scales
from engine.models.token_fit import UNSCALED, Sample, fit
from engine.models.tokens import (
    TOKENS_PER_MESSAGE,
    Amounts,
    estimate_by_kind,
    estimate_tokens,
    scaled_estimate,
)
from engine.models.tools import declared_tokens
from engine.store.database import Tx

# In a smaller prompt, the chat template weighs too much.
_LEAST_TOKENS = 500
# Each provider writes tools into the prompt in its own way, at about this share of our estimate.
_TOOLS_REAL_SHARE = 0.6
_MOST_TOOLS_SHARE = 0.2
_SIZES_A_DOUBLING = 4
_MIXTURES = 4
_MOST_SAMPLES = 48
# So that an odd chat, or a model that was changed under its name, is outgrown.
_SAMPLE_SECONDS = 7 * 86_400
# A count that moved every turn would move the edge of the context with it.
_RISE, _FALL = 1.015, 0.96


@dataclass(slots=True)
class Calibration:
    """One sample for each size and mixture of prompt, so that a long chat crowds out no other."""

    model: str
    scale: Amounts = UNSCALED
    samples: dict[tuple[int, ...], tuple[Sample, float]] = field(default_factory=dict)

    def count(self) -> Callable[[str], int]:
        return scaled_estimate(self.scale)

    def learn(self, request: Request, usage: Usage, now: float) -> bool:
        """Returns whether there is news to store, which soon becomes rare."""
        if not (sample := _sample(request, usage)):
            return False
        self.samples = {k: v for k, v in self.samples.items() if now - v[1] < _SAMPLE_SECONDS}
        if any(sample.reported == other.reported for other, _ in self.samples.values()):
            return False
        slot = _slot(sample)
        if not (first_of_its_size := slot not in self.samples):
            if sample.excess(self.scale) <= self.samples[slot][0].excess(self.scale):
                return False
            del self.samples[slot]
        self.samples = dict([*self.samples.items(), (slot, (sample, now))][-_MOST_SAMPLES:])
        scale = fit([sample for sample, _ in self.samples.values()]) or self.scale
        if all(_FALL <= new / old <= _RISE for new, old in zip(scale, self.scale, strict=True)):
            return first_of_its_size
        self.scale = scale
        return True


async def read_calibration(tx: Tx, model: str) -> Calibration:
    if not (row := await tx.row(token_scales.select().filter_by(model=model))):
        return Calibration(model)
    samples = [
        (Sample(tuple(estimated), reported), at) for (estimated, reported), at in row.samples
    ]
    return Calibration(model, tuple(row.scale), {_slot(one): (one, at) for one, at in samples})


async def keep_calibration(tx: Tx, known: Calibration) -> None:
    samples = list(known.samples.values())
    await tx.put(token_scales, model=known.model, scale=known.scale, samples=samples)


def estimate_prompt(request: Request) -> int:
    """All that a request sends: its messages, its tools and its rounds."""
    said = sum(estimate_tokens(one["content"]) + TOKENS_PER_MESSAGE for one in request.messages)
    return said + declared_tokens(request.tools) + round_tokens(request.rounds)


def _sample(request: Request, usage: Usage) -> Sample | None:
    # There is no telling what a provider counts for a schema, or for the thought in a round.
    if usage.estimated or request.schema is not None or request.rounds:
        return None
    if (tools := declared_tokens(request.tools)) > _MOST_TOOLS_SHARE * usage.prompt_tokens:
        return None
    around = TOKENS_PER_MESSAGE * len(request.messages) + round(_TOOLS_REAL_SHARE * tools)
    estimated = estimate_by_kind("".join(message["content"] for message in request.messages))
    sample = Sample(estimated, usage.prompt_tokens - around)
    return sample if sample.size >= _LEAST_TOKENS and sample.plausible else None


def _slot(sample: Sample) -> tuple[int, ...]:
    mixture = (round(_MIXTURES * amount / sample.size) for amount in sample.estimated)
    return int(_SIZES_A_DOUBLING * math.log2(sample.size)), *mixture
