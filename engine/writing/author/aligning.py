"""Pairing the paragraphs or sentences of two texts by likeness."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from engine.writing.diffs import WORD, Hunk, hunks

ALIKE = 0.6
# So many items are looked through for the like of one, which keeps the cost linear.
_AHEAD = 12
_SPEAKER = re.compile(r"> \*\*[^\n]*\n")

_Profile = tuple[str, Counter[str]]
"""The line that names a quote's player, if there is one, and the other words."""


def aligned(old: Sequence[str], new: Sequence[str]) -> Iterator[Hunk]:
    """One for each item that was touched up or cut, and one for each run that was rewritten."""
    for hunk in hunks(old, new):
        start, first = hunk.start, 0
        for at, like in _pairs(old[hunk.start : hunk.end], hunk.new):
            yield from _unpaired(start, hunk.start + at, hunk.new[first:like])
            start, first = hunk.start + at + 1, like + 1
            if old[start - 1] != hunk.new[like]:
                yield Hunk(start - 1, start, [hunk.new[like]])
        yield from _unpaired(start, hunk.end, hunk.new[first:])


def are_alike(one: str, other: str) -> bool:
    return _likeness(_profile(one), _profile(other)) >= ALIKE


def _pairs(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[int, int]]:
    went, came, first = list(map(_profile, old)), list(map(_profile, new)), 0
    for at, one in enumerate(went):
        near = range(first, min(first + _AHEAD, len(came)))
        best, like = max(((_likeness(one, came[i]), -i) for i in near), default=(0, 0))
        rivals = went[at + 1 : at + _AHEAD]
        if best >= ALIKE and all(_likeness(rival, came[-like]) <= best for rival in rivals):
            yield at, -like
            first = 1 - like


def _unpaired(start: int, end: int, new: Sequence[str]) -> list[Hunk]:
    return [Hunk(start, end, new)] if new else [Hunk(at, at + 1, []) for at in range(start, end)]


def _profile(text: str) -> _Profile:
    speaker = named[0] if (named := _SPEAKER.match(text)) else ""
    return speaker, Counter(filter(str.isalnum, WORD.findall(text[len(speaker) :].casefold())))


def _likeness(one: _Profile, other: _Profile) -> float:
    """Two quotes of the same player are alike, whatever they say."""
    share = 2 * (one[1] & other[1]).total() / (one[1].total() + other[1].total() or 1)
    return share + (one[0] == other[0] != "")
