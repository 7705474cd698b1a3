"""When turns leave the context, and which.

A compaction spoils the provider's cache, so it is rare and large. It is foreseen a few turns ahead,
so that the summary is ready when the room runs out.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

# What stays word for word: this share of the room and a few turns besides, within a share of what
# a new prefix has free.
KEPT_SHARE = 0.1
KEPT_TOKENS = 800
_MOST_KEPT_SHARE = 0.4
# Tools take room that the story would grow into. A lead that has them can search for what has left,
# so they are paid for out of what stays, down to this share of it, and not by more compactions.
_KEPT_WITH_TOOLS = 0.6
# More stays if it has no summary yet. A forecast allows itself less, since it may be out.
_MOST_UNSUMMARISED_SHARE, _FORECAST_SHARE = 0.75, 0.6
# A summary is asked for when the room that is left is this share of what is to stay, or so many
# turns if that is more.
_NEAR_SHARE, _NEAR_TURNS = 0.75, 1.5


@dataclass(frozen=True, slots=True)
class Room:
    tokens: int
    free: int
    """What a new prefix has left for its history."""
    tool_tokens: int = 0

    @property
    def kept(self) -> int:
        usual = self.tokens * KEPT_SHARE + KEPT_TOKENS
        usual = min(usual, self.free * _MOST_KEPT_SHARE)
        return int(max(usual - self.tool_tokens, usual * _KEPT_WITH_TOOLS))

    def turns_to_keep(self, sizes: Sequence[int], unsummarised: int) -> int:
        """How many of the last turns a new prefix begins with, given each one's tokens."""
        if unsummarised and sum(sizes[-unsummarised:]) <= self.free * _MOST_UNSUMMARISED_SHARE:
            return max(unsummarised, _last_within(sizes, self.kept // 2))
        return _last_within(sizes, self.kept) or min(_last_within(sizes, self.free), 1)

    def is_near(self, left: int, growth: float) -> bool:
        """There is room for `left` more tokens, and a turn adds `growth`, with its notes."""
        return left <= max(self.kept * _NEAR_SHARE, growth * _NEAR_TURNS)

    def turns_to_spare(
        self, sizes: Sequence[int], unsummarised: int, left: int, growth: float
    ) -> int | None:
        """How many of the last turns a summary written now leaves out. None if none is needed."""
        # The turn that is being played, and those that will still fit, stay too.
        coming = (1 + left // max(growth, 1)) * sum(sizes) / len(sizes)
        staying = sum(sizes[len(sizes) - unsummarised :]) + coming
        if staying <= min(2 * self.kept, self.free * _FORECAST_SHARE):
            return None
        spared = _last_within(sizes, int(self.kept - coming))
        return spared if spared < unsummarised else None


def _last_within(sizes: Sequence[int], budget_tokens: int) -> int:
    return sum(total <= budget_tokens for total in accumulate(reversed(sizes)))
