"""Lets work that no one is waiting for use the database only in the gaps between live work."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from contextvars import ContextVar
from typing import Any

import sqlalchemy as sa
from sqlalchemy.ext.asyncio import AsyncEngine

from engine.store.database import Clock, Database, Transaction, Tx

# A turn is a quick run of transactions, so a shorter silence than this is not a gap.
GAP_SECONDS = 0.05
# On a bot that is never quiet, the days must still be settled.
LONGEST_YIELD_SECONDS = 1.0

unhurried: ContextVar[bool] = ContextVar("unhurried", default=False)
"""Once a task sets this, it gives way, and so do the tasks that it starts."""


class _Traffic:
    live = 0
    quiet_from = 0.0

    def end(self) -> None:
        self.live -= 1
        self.quiet_from = time.monotonic() + GAP_SECONDS


class _Live:
    """A transaction that someone is waiting for."""

    __slots__ = ("_inner", "_traffic")

    def __init__(self, inner: Transaction, traffic: _Traffic) -> None:
        self._inner, self._traffic = inner, traffic

    async def __aenter__(self) -> Tx:
        self._traffic.live += 1
        try:
            return await self._inner.__aenter__()
        except BaseException:
            self._traffic.end()
            raise

    async def __aexit__(self, *raised: Any) -> None:
        try:
            await self._inner.__aexit__(*raised)
        finally:
            self._traffic.end()


class CourteousDatabase(Database):
    """Nearly every step of a turn opens a transaction, so taking turns here is enough."""

    def __init__(self, engine: sa.Engine | AsyncEngine, clock: Clock) -> None:
        super().__init__(engine, clock)
        self._traffic = _Traffic()
        self._one_at_a_time = asyncio.Lock()

    def _transaction(self, *, writes: bool) -> Transaction:
        inner = super()._transaction(writes=writes)
        if unhurried.get():
            return self._in_a_gap(inner)
        return _Live(inner, self._traffic)

    @asynccontextmanager
    async def _in_a_gap(self, inner: Transaction) -> AsyncIterator[Tx]:
        until = time.monotonic() + LONGEST_YIELD_SECONDS
        async with self._one_at_a_time:
            await self._gap(until)
            async with inner as tx:
                yield tx

    async def _gap(self, until: float) -> None:
        while True:
            now, traffic = time.monotonic(), self._traffic
            wait = min(GAP_SECONDS if traffic.live else traffic.quiet_from - now, until - now)
            if wait <= 0:
                return
            await asyncio.sleep(wait)
