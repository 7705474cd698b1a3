"""Where a focus's topics and people lie on a shelf, worked out from the index's entries alone."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from engine.search.candidates import Numbers, Pool
from engine.search.entries import Entries
from engine.search.focus import NOWHERE, Focus, Held, Orders, Topic, among, union

REACH = 8
"""How many passages to either side of one are looked at."""
_STEPS = np.arange(-REACH, REACH + 1)
_FADING = np.array([1, 0.8, 0.55, 0.4, 0.3, 0.25, 0.2, 0.2, 0.2])[np.abs(_STEPS)]
_SEEDS, _MOST_MARKS = 200, 256
_HELD_REACH = 2
_SMALLEST = 60
# In the rough score, where a rare word is worth about 5.
_PERSON, _PREFERRED = 3.0, 0.5


@dataclass(frozen=True, slots=True)
class Strips:
    """For each topic or person, each of some passages, and each step from it within the reach."""

    best: Numbers
    """The worth of the topic's best term there."""
    total: Numbers
    """Of all its terms."""
    sure: Numbers
    """How surely the best term stands for it: 1 for its own."""
    speaks: Numbers
    named: Numbers
    present: Numbers
    own: Numbers
    """With no axis for topics or people."""
    seen: Numbers


def size_of(focus: Focus) -> int:
    """A word is not common for being in one passage of three."""
    return max(len(focus.within), _SMALLEST)


def nearest(strips: Numbers) -> Numbers:
    """The best along each strip, counting less the further off it lies."""
    return np.asarray((strips * _FADING).max(axis=-1))


def within(strips: Numbers, reach: int) -> Numbers:
    return strips[..., REACH - reach : REACH + reach + 1]


class Traces:
    def __init__(self, focus: Focus, pool: Pool) -> None:
        self.focus, listed, weight = focus, pool.listed, replace(pool, size=size_of(focus)).weight
        self.worths = np.array([weight(topic.term) * topic.share for topic in focus.topics])
        self._topics = [_trace(topic, listed, weight) for topic in focus.topics]
        self._people = [
            (one.speaks, union([one.named, *(listed[t]["depth"] for t in one.terms)]), one.present)
            for one in focus.people
        ]
        self._surest = np.array([values[:, 2].max(initial=0) for _, values in self._topics])
        self._shelved = np.array(
            [
                max((sure for term, sure in one.forms.items() if term in pool.on_shelf), default=0)
                for one in focus.topics
            ]
        ).clip(min=self._surest)
        self.rarities = np.array([self._rarity(*one[:2]) for one in self._people])

    def _rarity(self, speaks: Orders, named: Orders) -> float:
        """About 1, and less for someone who is in most of what may be seen."""
        seen = self.focus.within
        count = sum(int(among(some, seen).sum()) for some in (speaks, named))
        return float(np.clip(np.log((len(seen) + 1) / (count + 1)) / 3, 0.35, 1.5))

    def strips(self, depths: Orders) -> Strips:
        around = depths[:, None] + _STEPS
        seen = among(around, self.focus.within)
        topics = np.zeros((len(self._topics), *around.shape, 3))
        for own, (held, values) in zip(topics, self._topics, strict=True):
            if len(held):
                at = held.searchsorted(around).clip(max=len(held) - 1)
                own[:] = values[at] * (held[at] == around)[..., None]
        people = np.array([[among(around, some) & seen for some in one] for one in self._people])
        speaks, named, present = people.reshape(len(people), 3, *around.shape).swapaxes(0, 1) * 1.0
        best, total, sure = np.moveaxis(topics, -1, 0)
        own = (among(around, self.focus.own) & seen).astype(float)
        return Strips(best, total, sure, speaks, named, present, own, seen.astype(float))

    def promising(self) -> Orders:
        """The passages that are worth ranking."""
        marks = [
            some[among(some, self.focus.within)][-_MOST_MARKS:]
            for one in self._people
            for some in one[:2]
        ]
        seeds = union([*(held for held, _ in self._topics), *marks])
        seeds = union([seeds + step for step in (-1, 0, 1)])
        seeds = seeds[among(seeds, self.focus.within)]
        if len(seeds) > _SEEDS:
            seeds = np.sort(seeds[np.argsort(self._roughly(seeds), kind="stable")[-_SEEDS:]])
        return seeds

    def held(self, found: Strips, chosen: NDArray[np.intp]) -> list[Held]:
        sure, worth = within(found.sure, _HELD_REACH).max(axis=-1), nearest(found.best)
        there = within(np.maximum(found.speaks, found.named), _HELD_REACH).max(axis=-1)
        there = np.maximum(there, found.present[..., REACH] / 2)
        whole = (self.worths, self._surest, self._shelved)
        return [Held(*whole, sure[:, at], worth[:, at], there[:, at]) for at in chosen]

    def _roughly(self, seeds: Orders) -> Numbers:
        """At a cost that does not grow with the reach."""
        score = _PREFERRED * among(seeds, self.focus.preferred).astype(float)
        for held, values in self._topics:
            if len(held):
                after = held.searchsorted(seeds).clip(max=len(held) - 1)
                sides = np.array([after, (after - 1).clip(0)])
                score += (values[sides, 0] / (1 + np.abs(held[sides] - seeds) / 3)).max(axis=0)
        for rarity, (speaks, named, _) in zip(self.rarities, self._people, strict=True):
            near = [
                some.searchsorted(seeds + 3) > some.searchsorted(seeds - 2)
                for some in (speaks, named)
            ]
            score += _PERSON * rarity * (near[0] | near[1])
        return np.asarray(score)


def _trace(
    topic: Topic, listed: Mapping[str, Entries], weight: Callable[[str], float]
) -> tuple[Orders, Numbers]:
    """The depths that hold it, and at each the best worth, the total and the sureness."""
    forms = {term: sure for term, sure in topic.forms.items() if len(listed[term])}
    if not forms:
        return NOWHERE, np.zeros((0, 3))
    # A rare synonym of a common word says no more than the word does.
    most = weight(topic.term)
    counts = [len(listed[term]) for term in forms]
    worth = np.repeat([s * min(weight(t), most) * topic.share for t, s in forms.items()], counts)
    sure = np.repeat(list(forms.values()), counts)
    depths = np.concatenate([listed[term]["depth"] for term in forms])
    order = np.argsort(depths, kind="stable")
    held, starts = np.unique(depths[order], return_index=True)
    worth, sure = worth[order], sure[order]
    columns = (np.maximum.reduceat(worth, starts), np.add.reduceat(worth, starts))
    return held, np.array([*columns, np.maximum.reduceat(sure, starts)]).T
