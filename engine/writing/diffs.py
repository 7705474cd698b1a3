"""What changed between two texts, in a form that suits prose."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import pairwise

from engine.files import one_line
from engine.locales import tr
from engine.prompt.sentences import pieces

# Matching is quadratic at worst. Stretches with more pairs than this count as wholly replaced.
_MOST_PAIRS = 250_000
WORD = re.compile(r"[0-9A-Za-zÀ-ӿ'’]+|.", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Hunk:
    """The old items from `start` to `end` give way to `new`."""

    start: int
    end: int
    new: Sequence[str]


def hunks(old: Sequence[str], new: Sequence[str]) -> list[Hunk]:
    """Patience diff: it costs little however long the texts, so long as most items are unique."""
    found = []
    marks = [(-1, -1), *_landmarks(old, new), (len(old), len(new))]
    for (start, first), (end, last) in pairwise(marks):
        if (went := old[start + 1 : end]) != (came := new[first + 1 : last]):
            found += _between(went, came, start + 1)
    return found


def _landmarks(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int]]:
    """The places of the most items that each side has once, and in the same order."""
    in_old, in_new = Counter(old), Counter(new)
    places = {one: at for at, one in enumerate(new) if in_old[one] == in_new[one] == 1}
    piles: list[tuple[int, int]] = []
    before: dict[tuple[int, int], tuple[int, int] | None] = {}
    for mark in ((at, places[one]) for at, one in enumerate(old) if one in places):
        pile = bisect_left(piles, mark[1], key=lambda top: top[1])
        before[mark] = piles[pile - 1] if pile else None
        piles[pile : pile + 1] = [mark]
    run = piles[-1:]
    while run and (earlier := before[run[-1]]):
        run.append(earlier)
    return run[::-1]


def _between(old: Sequence[str], new: Sequence[str], offset: int) -> list[Hunk]:
    lead, trail = _common_ends(old, new)
    old, new, at = old[lead : len(old) - trail], new[lead : len(new) - trail], offset + lead
    if len(old) * len(new) > _MOST_PAIRS:
        return [Hunk(at, at + len(old), new)]
    return [
        Hunk(at + start, at + end, new[first:last])
        for tag, start, end, first, last in SequenceMatcher(None, old, new).get_opcodes()
        if tag != "equal"
    ]


def sentences_of(text: str) -> list[str]:
    return list(filter(None, map(one_line, pieces(text))))


def diff_lines(old: str, new: str) -> list[str]:
    """The sentences that went (−) and came (+). ⟦Brackets⟧ show where a pair of them differs."""
    before = sentences_of(old)
    lines = [
        line
        for hunk in hunks(before, sentences_of(new))
        for line in _lines(before[hunk.start : hunk.end], hunk.new)
    ]
    return lines or [tr("Only spacing changed.")] * (old != new)


def _lines(went: Sequence[str], came: Sequence[str]) -> Iterator[str]:
    if len(went) != len(came):
        yield from (f"− {one}" for one in went)
        yield from (f"+ {one}" for one in came)
        return
    for pair in zip(went, came, strict=True):
        old, new = map(WORD.findall, pair)
        lead, trail = _common_ends(old, new)
        alike = 3 * (lead + trail) >= min(len(old), len(new))
        for sign, words in (("−", old), ("+", new)):
            end = len(words) - trail
            if alike and lead < end:
                words = [*words[:lead], "⟦", *words[lead:end], "⟧", *words[end:]]
            yield f"{sign} {''.join(words)}"


def _common_ends(old: Sequence[str], new: Sequence[str]) -> tuple[int, int]:
    most = min(len(old), len(new))
    lead = next((at for at in range(most) if old[at] != new[at]), most)
    return lead, next((at for at in range(most - lead) if old[~at] != new[~at]), most - lead)
