"""The days of a past that was played elsewhere. They are cut by length, and only summarised."""

import math
from collections.abc import Sequence
from dataclasses import replace

from engine.days.events import Played
from engine.locales import tr_later
from engine.prompt.windows import tokens_of
from engine.settlement.boundaries import Boundary
from engine.story.ids import PlayerId

CLOSED_BY = PlayerId("import")
MAX_DAYS = 12
MAX_PARTS = 5
READ_IN_PART = tr_later(
    "This day of an imported chat was too long to read whole, so excerpts were read."
)

# However long the past, so many of its last days are short enough to be read whole.
_WHOLE_DAYS = 4
_EXCERPTS = 4
_MOST_DAY_TOKENS = 48_000
_MOST_TODAY_TOKENS = 4_000


def is_imported(boundary: Boundary) -> bool:
    return boundary.closed_by == CLOSED_BY


def day_ends(tokens: Sequence[int], *, context_tokens: int) -> list[int]:
    """Given each turn's tokens, the turns after which a day closes.

    The last turns are left as today's, so that the very last can be swiped. So is the whole of a
    chat that is short enough to need no summary.
    """
    today_tokens = min(context_tokens // 8, _MOST_TODAY_TOKENS)
    if sum(tokens) <= 2 * today_tokens:
        return []
    ends: list[int] = []
    start = _start_within(tokens, len(tokens), today_tokens)
    # The greeting alone is no day.
    while start > 1 and len(ends) < MAX_DAYS:
        budget = _day_tokens(context_tokens)
        if len(ends) >= _WHOLE_DAYS:
            budget = max(budget, math.ceil(sum(tokens[:start]) / (MAX_DAYS - len(ends))))
        ends.append(start - 1)
        start = _start_within(tokens, start, budget)
    return ends[::-1]


def sample(played: Sequence[Played], *, context_tokens: int) -> Sequence[Played]:
    """The day itself, or if it is too long, evenly spread runs from its first turn to its last."""
    turns = [turn for one in played for turn in one.turns]
    tokens = list(map(tokens_of, turns))
    budget = _day_tokens(context_tokens)
    if sum(tokens[1:]) <= budget:
        return played
    share = budget // _EXCERPTS
    kept = set(range(len(turns) - _start_within(tokens[::-1], len(turns), share)))
    for run in range(1, _EXCERPTS):
        end = math.ceil(len(turns) * run / (_EXCERPTS - 1))
        kept.update(range(_start_within(tokens, end, share), end))
    ids = {turns[at].node.id for at in kept}
    return [replace(one, turns=[t for t in one.turns if t.node.id in ids]) for one in played]


def _day_tokens(context_tokens: int) -> int:
    """Four parts of what is left of a small context, beside the rules and the answer."""
    return min(context_tokens * 8 // 5, _MOST_DAY_TOKENS)


def _start_within(tokens: Sequence[int], end: int, budget: int) -> int:
    """Where the longest run before `end` that fits begins. It has one turn at least."""
    start, used = end - 1, tokens[end - 1]
    while start and (used := used + tokens[start - 1]) <= budget:
        start -= 1
    return start
