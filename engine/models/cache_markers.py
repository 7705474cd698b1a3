"""Where a request asks to be cached, for models that cache only when asked, and for how long.

Writing to the cache costs more than plain input, so it pays only if a later request reads it.
"""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise, takewhile

from engine.models.request import HOUR, CacheLife, Request, Usage
from engine.models.tokens import estimate_tokens
from engine.prices import HOUR_WRITE_SHARE, READ_SHARE, WRITE_SHARE

CALLS_JUDGED = 10
_SECONDS: dict[CacheLife, int] = {"5m": 300, "1h": 3_600}
_WRITE_SHARES: dict[CacheLife, float] = {"5m": WRITE_SHARE, "1h": HOUR_WRITE_SHARE}
# About how much of a lead's request is new.
_FRESH_SHARE = 0.1
# Each gap counts this much of the one after it.
_FADING = 0.65
_MOST_MARKERS = 4
# No provider caches less.
_LEAST_TOKENS = 512
# A side call may be the only one of its kind, so it is marked once it has proved to recur.
_SIDE_CALLS_SEEN = 2
_HOUR_MISSES_BORNE = 2


@dataclass(slots=True)
class Pace:
    """The latest calls that share a prefix."""

    times: deque[float] = field(default_factory=lambda: deque(maxlen=CALLS_JUDGED))
    messages: Sequence[int] = ()
    """Hashes of the last request's."""
    marked: Sequence[int] = ()
    life: CacheLife | None = None
    stored_for_an_hour: bool = False
    due_a_hit: bool = False
    """Whether the last request came while only the hour's cache could hold its start."""
    hour_misses: int = 0

    def mark(
        self, request: Request, lives: Sequence[CacheLife], now: float, *, lead: bool
    ) -> Request:
        """Take note of a request, and return it with the markers that are likely to pay."""
        hashes = [hash((message["role"], message["content"])) for message in request.messages]
        shared = len(list(takewhile(bool, map(int.__eq__, hashes, self.messages))))
        if request.rounds:
            return self._mark_round(request, shared, lead=lead)
        self.times.append(now)
        gaps = [later - earlier for earlier, later in pairwise(self.times)]
        self.due_a_hit = (
            self.stored_for_an_hour
            and _SECONDS["5m"] < gaps[-1] < _SECONDS[HOUR]
            and shared > self.marked[-1]
        )
        life = cheapest_life(gaps, lives)
        if life is None or (not lead and len(gaps) < _SIDE_CALLS_SEEN):
            positions = []
        elif request.verbatim is not None:
            positions = self._where_it_repeats(shared)
        else:
            positions = _ends_of_requests(request) if lead else [0]
        self.messages, self.marked, self.stored_for_an_hour = hashes, positions, False
        self.life = life if positions else None
        return _with_markers(request, positions, self.life)

    def hour_is_ignored(self, request: Request, usage: Usage) -> bool:
        """Take note of a request's usage. A proxy may drop a marker's lifetime in silence."""
        if request.rounds:
            return False
        if usage.cached_tokens or usage.cache_write_tokens:
            if self.due_a_hit:
                self.hour_misses = 0 if usage.cached_tokens else self.hour_misses + 1
            self.stored_for_an_hour = bool(self.marked) and request.cache_life == HOUR
        return request.cache_life == HOUR and self.hour_misses >= _HOUR_MISSES_BORNE

    def _mark_round(self, request: Request, shared: int, *, lead: bool) -> Request:
        """It follows its turn's first call at once, and so says nothing of the chat's pace."""
        if request.verbatim is not None:
            kept = [position for position in self.marked if position < shared]
        else:
            kept = _ends_of_requests(request) if lead else [0]
        # Two markers are left for the rounds.
        return mark_rounds(_with_markers(request, [*kept[:1], *kept[1:][-1:]], self.life))

    def _where_it_repeats(self, shared: int) -> list[int]:
        """A preset may change any part of its prompt, so only what came twice is marked."""
        if not shared:
            return []
        kept = [position for position in self.marked if position < shared - 1]
        return [*kept[:1], *kept[1:][2 - _MOST_MARKERS :], shared - 1]


def mark_rounds(request: Request) -> Request:
    """The last round, for the next call to read, and the one before, which this call reads."""
    # One look-up is usually all, which does not repay the writing of a whole prompt.
    first = 0 if "cache" in request.messages[-1] else 1
    count = len(request.rounds)
    wanted = range(max(first, count - 2), count if request.may_call else count - 1)
    rounds = [replace(one, cached=n in wanted) for n, one in enumerate(request.rounds)]
    return replace(request, rounds=rounds)


def _with_markers(request: Request, positions: Sequence[int], life: CacheLife | None) -> Request:
    if life is None:
        return request
    messages = list(request.messages)
    for position in positions:
        messages[position] = {**messages[position], "cache": life}
    return replace(request, messages=messages)


def shared_opening(request: Request) -> int | None:
    """A hash of what side calls of one kind share in every chat, if that is enough to cache."""
    first = request.messages[0]
    if first["role"] != "system" or estimate_tokens(first["content"]) < _LEAST_TOKENS:
        return None
    return hash(first["content"])


def cheapest_life(gaps: Sequence[float], lives: Sequence[CacheLife]) -> CacheLife | None:
    """The lifetime that would have cost least over these gaps, oldest first. None is no cache.

    The longest gap is left out, so that one pause changes nothing.
    """
    usual = list(reversed(gaps))
    if usual:
        usual.remove(max(usual))
    weights = [_FADING**age for age in range(len(usual))]

    def cost(life: CacheLife | None) -> float:
        if life is None:
            return 1
        in_time = (w for w, gap in zip(weights, usual, strict=True) if gap < _SECONDS[life])
        read = (sum(in_time) / sum(weights) if usual else 1) * (1 - _FRESH_SHARE)
        return read * READ_SHARE + (1 - read) * _WRITE_SHARES[life]

    return min((None, *lives), key=cost)


def _ends_of_requests(request: Request) -> list[int]:
    """The system prompt, which outlives a compaction, and where this and earlier requests end.

    Two earlier ones, since the last may have ended in a note that is not sent again.
    """
    users = [n for n, message in enumerate(request.messages) if n and message["role"] == "user"]
    return [0, *users[1 - _MOST_MARKERS :]]
