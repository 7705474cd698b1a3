"""When turns leave the context, and which.

A compaction spoils the provider's cache, so it is rare and large. It is foreseen a few turns ahead,
so that the summary is ready when the room runs out.
"""

from collections.abc import Sequence
from itertools import accumulate

# What stays word for word: this share of the room, and a few turns besides.
KEPT_SHARE = 0.1
KEPT_TOKENS = 800
# A summary is asked for while there is room for at least so many more turns.
_TURNS_AHEAD = 2.5
# A summary that is ready is used even if it leaves this many times as much as is meant to stay.
_SLACK = 1.6


def kept_tokens(room_tokens: int, free_tokens: int) -> int:
    """`free_tokens` is what a new prefix has left for its history."""
    return min(int(room_tokens * KEPT_SHARE) + KEPT_TOKENS, free_tokens // 2)


def turns_to_keep(sizes: Sequence[int], *, unsummarised: int, kept: int, free: int) -> int:
    """How many of the last turns a new prefix begins with, given each one's tokens."""
    if unsummarised and sum(sizes[-unsummarised:]) <= min(kept * _SLACK, free):
        return max(unsummarised, _last_within(sizes, kept // 2))
    return _last_within(sizes, kept) or min(_last_within(sizes, free), 1)


def is_near(*, kept: int, left: int, growth: float) -> bool:
    """There is room for `left` more tokens, and a turn adds `growth`, with its notes."""
    return left <= max(kept / 2, growth * _TURNS_AHEAD)


def turns_to_spare(
    sizes: Sequence[int], *, unsummarised: int, kept: int, left: int, growth: float
) -> int | None:
    """How many of the last turns a summary written now leaves out. None if none is needed."""
    # The turn that is being played, and those that will still fit, stay too.
    coming = (1 + left // max(growth, 1)) * sum(sizes) / len(sizes)
    if sum(sizes[len(sizes) - unsummarised :]) + coming <= kept * _SLACK:
        return None
    spared = _last_within(sizes, int(kept - coming))
    return spared if spared < unsummarised else None


def _last_within(sizes: Sequence[int], budget_tokens: int) -> int:
    return sum(total <= budget_tokens for total in accumulate(reversed(sizes)))
