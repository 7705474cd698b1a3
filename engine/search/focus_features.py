"""The measures of a passage that a focus adds. A change here calls for fitting them again."""

import numpy as np

from engine.search.candidates import Numbers
from engine.search.traces import REACH, Strips, Traces, nearest, within

_LEAST = 1e-9
_SYNONYM = 0.7


def measure(traces: Traces, found: Strips) -> dict[str, Numbers]:
    topics, people = _topics(traces, found), _people(traces, found)
    cover = topics["topics_near"]
    return {
        **topics,
        **people,
        "topics_and_people": cover * people["all_there"],
        "topics_and_speaker": cover * people["speaks"],
        "own_words": within(found.own, 1).mean(axis=-1),
        "topics_and_own_words": cover * within(found.own, 1).mean(axis=-1),
        "mid_scene": within(found.seen, 2).mean(axis=-1),
    }


def _topics(traces: Traces, found: Strips) -> dict[str, Numbers]:
    whole = max(float(traces.worths.sum()), _LEAST)

    def share(values: Numbers) -> Numbers:
        return np.asarray(values.sum(axis=0) / whole)

    def dense(reach: int) -> Numbers:
        """Several of a topic's terms together show that it is more than a figure of speech."""
        total = within(found.total, reach).sum(axis=-1)
        worths = traces.worths[:, None] + _LEAST
        return share(worths * np.log1p(total / worths))

    near = nearest(found.best)
    exact = found.best * (found.sure == 1)
    return {
        "topics_here": share(found.best[..., REACH]),
        "topics_beside": share(within(found.best, 1).max(axis=-1)),
        "topics_near": share(near),
        "topics_around": share(found.best.max(axis=-1)),
        "topics_before": share(found.best[..., REACH - 3 : REACH].max(axis=-1)),
        "topics_exact": share(nearest(exact)),
        "topics_sure": share(nearest(found.best * (found.sure > _SYNONYM))),
        "topics_dense": dense(1),
        "topics_dense_near": dense(3),
        "topics_dense_around": dense(REACH),
        "topics_worth": near.sum(axis=0) / 10,
        "rarest_topic": near.max(axis=0, initial=0) / 5,
        "topics_held": (within(found.best, 2).max(axis=-1) > 0).sum(axis=0) / max(len(near), 1),
    }


def _people(traces: Traces, found: Strips) -> dict[str, Numbers]:
    weights = traces.rarities / max(len(traces.rarities), 1) ** 0.5
    there = np.maximum(found.speaks, found.named)
    anyhow = np.maximum(nearest(there), found.present[..., REACH])
    return {
        "speaks": weights @ within(found.speaks, 1).mean(axis=-1),
        "first_speaks": within(found.speaks[:1], 1).mean(axis=-1).sum(axis=0),
        "is_named": weights @ within(found.named, 1).max(axis=-1),
        "named_around": weights @ np.log1p(found.named.sum(axis=-1)),
        "is_present": weights @ found.present[..., REACH],
        "is_near": weights @ nearest(there),
        "all_there": anyhow.min(axis=0, initial=1),
    }
