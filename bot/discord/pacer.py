"""Decides when each request to Discord goes out, and whether it is tried again.

discord.py obeys a route's limit once Discord reports it. The pacer keeps streaming edits from using
that limit up, so that first and final text never queue behind them. The gate does the same for the
limit that all routes share.
"""

import asyncio
from collections import OrderedDict
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TypeVar

import aiohttp
import discord

from bot.discord.gate import Gate, Rank

T = TypeVar("T")

CONNECTION_ERRORS = (aiohttp.ClientError, OSError)

# A sleep that ends this late shows a process with more to do than it can, so an edit is left out.
_LATE_SECONDS = 0.1
_EDITS_LEFT_OUT = 3
_ATTEMPTS = 4
# Error codes for caps that a short wait does not lift, some of which come as a 429.
_MAXIMUM_REACHED = range(30000, 40000)
_LONGEST_RETRY_SECONDS = 30.0


def _loop_time() -> float:
    return asyncio.get_running_loop().time()


@dataclass(slots=True)
class _Lane:
    """One of Discord's route limits: a webhook's, or a channel's for the bot's own posts."""

    queue: asyncio.Lock = field(default_factory=asyncio.Lock)
    landed: asyncio.Event = field(default_factory=asyncio.Event)
    next_spare_at: float = 0.0
    in_flight: int = 0
    users: int = 0


class Pacer:
    def __init__(
        self,
        gate: Gate,
        *,
        edit_interval_seconds: float,
        clock: Callable[[], float] = _loop_time,
    ) -> None:
        self._interval = edit_interval_seconds
        self._gate = gate
        self._clock = clock
        self._lanes: OrderedDict[int, _Lane] = OrderedDict()

    async def request(
        self, lane_id: int, call: Callable[[], Awaitable[T]], *, repeatable: bool
    ) -> T:
        """Make a request ahead of every spare turn.

        A 429 is tried again. A 5xx or a broken connection may have taken effect, so it is
        tried again only when the call is `repeatable`. The last failure is raised.
        """
        with self._lane(lane_id) as lane:
            lane.in_flight += 1
            try:
                return await self._with_retries(call, repeatable=repeatable)
            finally:
                lane.in_flight -= 1
                lane.next_spare_at = self._clock() + self._interval
                lane.landed.set()

    async def spare_turn(self, lane_id: int, channel_id: int) -> None:
        """Wait, first come first served, until a request that could be skipped is affordable."""
        with self._lane(lane_id) as lane:
            async with lane.queue:
                while True:
                    await self._lane_rested(lane)
                    await self._gate.reserve(channel_id, Rank.SPARE)
                    if not lane.in_flight and lane.next_spare_at <= self._clock():
                        break
                lane.next_spare_at = self._clock() + self._interval

    async def _with_retries(self, call: Callable[[], Awaitable[T]], *, repeatable: bool) -> T:
        for attempt in range(_ATTEMPTS - 1):
            delay = self._interval * 2**attempt
            try:
                return await call()
            except discord.HTTPException as error:
                delay = max(delay, _retry_after(error))
                throttled = error.status == 429 and error.code not in _MAXIMUM_REACHED
                passing = throttled or (repeatable and error.status >= 500)
                if not passing or delay > _LONGEST_RETRY_SECONDS:
                    raise
            except CONNECTION_ERRORS:
                if not repeatable:
                    raise
            await asyncio.sleep(delay)
        return await call()

    async def _lane_rested(self, lane: _Lane) -> None:
        left_out = 0
        while lane.in_flight or lane.next_spare_at > self._clock():
            if lane.in_flight:
                lane.landed.clear()
                await lane.landed.wait()
            else:
                await asyncio.sleep(lane.next_spare_at - self._clock())
                late = self._clock() - lane.next_spare_at > _LATE_SECONDS
                if late and (left_out := left_out + 1) <= _EDITS_LEFT_OUT:
                    lane.next_spare_at = self._clock() + self._interval

    @contextmanager
    def _lane(self, lane_id: int) -> Iterator[_Lane]:
        lane = self._lanes.get(lane_id) or self._lanes.setdefault(lane_id, _Lane())
        lane.users += 1
        try:
            yield lane
        finally:
            lane.users -= 1
            self._lanes.move_to_end(lane_id)
            self._forget_rested_lanes()

    def _forget_rested_lanes(self) -> None:
        rested = []
        for lane_id, lane in self._lanes.items():
            if lane.users:
                continue
            if lane.next_spare_at > self._clock():
                break
            rested.append(lane_id)
        for lane_id in rested:
            del self._lanes[lane_id]


def _retry_after(error: discord.HTTPException) -> float:
    try:
        return float(error.response.headers.get("Retry-After", 0))
    except ValueError:
        return 0.0
