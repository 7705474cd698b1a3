"""What the owner of a shelf may know of a query beyond its words."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

Orders = NDArray[np.int64]
"""Passages by their order on a shelf, rising, each once."""

NOWHERE: Orders = np.zeros(0, np.int64)
NOWHERE.flags.writeable = False


@dataclass(frozen=True, slots=True)
class Topic:
    """One word of a query."""

    word: str
    term: str
    others: Mapping[str, float] = field(default_factory=dict)
    """The terms that may stand for it, and how surely, from 0 to 1."""
    share: float = 1
    """Less for a word that is ordinary, however rare the shelf has it."""
    is_thing: bool = False
    """Whether it follows a word such as "the"."""
    is_name: bool = False
    may_be_slip: bool = False

    @property
    def forms(self) -> dict[str, float]:
        return {**self.others, self.term: 1}


@dataclass(frozen=True, slots=True)
class Whereabouts:
    """Of someone whom a query is about."""

    speaks: Orders = field(default_factory=lambda: NOWHERE)
    named: Orders = field(default_factory=lambda: NOWHERE)
    present: Orders = field(default_factory=lambda: NOWHERE)
    terms: Sequence[str] = ()
    """These name them too, such as "father"."""


@dataclass(frozen=True, slots=True)
class Focus:
    """For a shelf that belongs to no line. Its topics take the place of the query's terms."""

    within: Orders
    """All that may be seen."""
    topics: Sequence[Topic] = ()
    people: Sequence[Whereabouts] = ()
    own: Orders = field(default_factory=lambda: NOWHERE)
    """Where the query's "you" speaks."""
    preferred: Orders = field(default_factory=lambda: NOWHERE)
    """These come first among passages that match about as well."""

    @property
    def near_terms(self) -> list[str]:
        others = (term for topic in self.topics for term in topic.others)
        return list(dict.fromkeys([*others, *(term for one in self.people for term in one.terms)]))


@dataclass(frozen=True, slots=True)
class Held:
    """What a passage and those near it hold of a focus. All but the last go by topic."""

    worths: NDArray[np.float64]
    """What the topic's own term would be worth."""
    surest: NDArray[np.float64]
    """How surely it is anywhere that may be seen."""
    shelved: NDArray[np.float64]
    """And anywhere on the shelf."""
    sure: NDArray[np.float64]
    """How surely it is here."""
    worth: NDArray[np.float64]
    people: NDArray[np.float64]
    """1 for each who speaks or is named, and a half for one who is only present."""


def among(values: NDArray[np.int64], rising: Orders) -> NDArray[np.bool_]:
    if not len(rising):
        return np.zeros(values.shape, np.bool_)
    return np.asarray(rising.take(rising.searchsorted(values), mode="clip") == values)


def union(parts: Sequence[NDArray[np.int64]]) -> Orders:
    """Quicker than `np.unique` where the parts are mostly in order already."""
    every = np.sort(np.concatenate([NOWHERE, *parts]), kind="stable")
    distinct: Orders = every[np.diff(every, prepend=every[:1] - 1) > 0]
    return distinct
