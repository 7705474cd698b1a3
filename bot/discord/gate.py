"""Holds all of a process's requests to Discord within the limit on requests a second.

No header tells how much of that limit is left, so discord.py only learns of it from a 429. The
gate sits under discord.py, in its HTTP session, where it also sees retries and look-ups.
"""

import asyncio
import re
from collections import OrderedDict, deque
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from contextvars import ContextVar
from dataclasses import dataclass
from enum import IntEnum
from types import SimpleNamespace

import aiohttp
import discord
from discord.http import Route

from engine.config import Config
from engine.scoped import scoped
from engine.shards import Shards

DISCORDS_RATE = 50
# What can wait leaves the rest free, so that text seldom has to.
_SPARE_SHARE = 0.7
_LONGEST_FLIGHT_SECONDS = 2.0
_RESERVED_SECONDS = 1.0
# The loop's clock is read once a pass, in whole milliseconds, so it may be behind an answer.
_CLOCK_SLACK_SECONDS = 0.02
_ROUTE = re.compile(r"/(\w+)/(\d*)")
_channel_id: ContextVar[int] = ContextVar("channel_id", default=0)


class Rank(IntEnum):
    TEXT = 0
    """First and final text, and any request that gives no rank."""
    TIDYING = 1
    SPARE = 2


@dataclass(slots=True, eq=False)
class Slot:
    """A request's place in the limit. It reached Discord before its answer came, so counting a
    second from the answer is safe however unevenly the network carried it."""

    free_at: float


def rate_for(config: Config, shards: Shards | None) -> tuple[float, bool]:
    """This process's requests a second, and whether to wait for a sign that there is a limit."""
    if config.discord_rate is not None:
        return config.discord_rate, False
    share = len(shards.ids) / shards.count if shards else 1
    return DISCORDS_RATE * share, config.discord_api is not None


def on_behalf_of(channel_id: int) -> AbstractContextManager[None]:
    """A webhook's address does not say whose turn its requests take."""
    return scoped(_channel_id, channel_id)


class Gate:
    """Waiting requests go by rank, and within a rank each server in turn."""

    def __init__(
        self,
        rate: float,
        *,
        unproven: bool = False,
        server_of: Callable[[int], int] = lambda channel_id: channel_id,
    ) -> None:
        """A rate of 0 is no limit. An `unproven` one holds from the first sign of a limit."""
        self._rate, self._server_of = rate, server_of
        self._holds = bool(rate) and not unproven
        self._size = max(1, int(rate))
        self._seconds = max(1.0, 1 / rate) if rate else 0.0
        self._taken: list[Slot] = []
        self._reserved: dict[int, Slot] = {}
        self._waiting: list[OrderedDict[int, deque[asyncio.Future[Slot]]]] = [
            OrderedDict() for _ in Rank
        ]
        self._shut_until = 0.0
        self._timer: asyncio.TimerHandle | None = None

    @property
    def is_crowded(self) -> bool:
        """Whether a request that can wait would have to."""
        return self._holds and (any(self._waiting) or not self._has_room(Rank.SPARE))

    async def reserve(self, channel_id: int, rank: Rank) -> None:
        """Wait for the channel's turn. Its next request then leaves at once, if it comes soon, so
        what that request says can be decided after the wait. Safe to cancel."""
        if self._holds:
            slot = await self._slot(channel_id, rank)
            slot.free_at = (now := _now()) + _RESERVED_SECONDS
            self._reserved = {n: one for n, one in self._reserved.items() if one.free_at > now}
            self._reserved[channel_id] = slot
            self._admit()

    async def enter(self, channel_id: int) -> Slot:
        slot = self._reserved.pop(channel_id, None)
        if slot is None or slot.free_at <= _now() or self._shut_until > _now():
            slot = await self._slot(channel_id, Rank.TEXT)
        slot.free_at = _now() + _LONGEST_FLIGHT_SECONDS + self._seconds
        return slot

    def leave(self, slot: Slot, status: int = 0, headers: Mapping[str, str] | None = None) -> None:
        slot.free_at, headers = _now() + self._seconds + _CLOCK_SLACK_SECONDS, headers or {}
        # A proxy that does the pacing may claim route limits that Discord would never allow.
        tight = 0 < _number(headers.get("X-RateLimit-Limit")) <= DISCORDS_RATE
        if self._rate and (tight or status == 429):
            self._holds = True
        if status == 429 and "X-RateLimit-Global" in headers:
            self._shut_until = _now() + (_number(headers.get("Retry-After")) or 1)
        self._admit()

    def watch(self, trace: aiohttp.TraceConfig, client: discord.Client) -> aiohttp.TraceConfig:
        """Have every request that passes the client's `http_trace` wait at the gate."""

        async def start(
            _: object, request: SimpleNamespace, what: aiohttp.TraceRequestStartParams
        ) -> None:
            request.slot, url = None, str(what.url)
            if not url.startswith(f"{Route.BASE}/"):
                return  # An attachment, or the gateway.
            found = _ROUTE.match(url, len(Route.BASE))
            kind, number = (found[1], int(found[2] or 0)) if found else ("", 0)
            # Answers to interactions are outside the limit.
            if kind != "interactions" and (kind, number) != ("webhooks", client.application_id):
                request.slot = await self.enter(_channel_id.get() or number)

        async def end(
            _: object, request: SimpleNamespace, what: aiohttp.TraceRequestEndParams
        ) -> None:
            if request.slot:
                self.leave(request.slot, what.response.status, what.response.headers)

        trace.on_request_start.append(start)
        trace.on_request_end.append(end)
        return trace

    async def _slot(self, channel_id: int, rank: Rank) -> Slot:
        if not self._holds or (not any(self._waiting[: rank + 1]) and self._has_room(rank)):
            return self._take()
        turn: asyncio.Future[Slot] = asyncio.get_running_loop().create_future()
        self._waiting[rank].setdefault(self._server_of(channel_id), deque()).append(turn)
        self._admit()
        return await turn

    def _take(self) -> Slot:
        self._taken.append(slot := Slot(_now() + _LONGEST_FLIGHT_SECONDS + self._seconds))
        del self._taken[: -self._size]
        return slot

    def _has_room(self, rank: Rank) -> bool:
        now = _now()
        self._taken = [slot for slot in self._taken if slot.free_at > now]
        room = self._size * (1 if rank is Rank.TEXT else _SPARE_SHARE)
        return len(self._taken) < room and self._shut_until <= now

    def _admit(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None
        for rank, servers in zip(Rank, self._waiting, strict=True):
            while servers:
                if not self._has_room(rank):
                    soonest = min((slot.free_at for slot in self._taken), default=0)
                    # uvloop's timers are in whole milliseconds, and may ring a little early.
                    due = max(soonest, self._shut_until) + 0.002
                    self._timer = asyncio.get_running_loop().call_at(due, self._admit)
                    return
                server, turns = servers.popitem(last=False)
                if not (turn := turns.popleft()).cancelled():
                    turn.set_result(self._take())
                if turns:
                    servers[server] = turns


def _now() -> float:
    return asyncio.get_running_loop().time()


def _number(text: str | None) -> float:
    try:
        return float(text or 0)
    except ValueError:
        return 0.0
