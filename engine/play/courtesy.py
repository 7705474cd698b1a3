"""Lets work that no one is waiting for use the database only in the gaps between live work."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from contextvars import ContextVar

import sqlalchemy as sa
from sqlalchemy.ext.asyncio import AsyncEngine

from engine.store.database import Clock, Database, Tx

# A turn is a quick run of transactions, so a shorter silence than this is not a gap.
GAP_SECONDS = 0.05
# On a bot that is never quiet, the days must still be settled.
LONGEST_YIELD_SECONDS = 1.0

unhurried: ContextVar[bool] = ContextVar("unhurried", default=False)
"""Once a task sets this, it gives way, and so do the tasks that it starts."""


class CourteousDatabase(Database):
    """Nearly every step of a turn opens a transaction, so taking turns here is enough."""

    def __init__(self, engine: sa.Engine | AsyncEngine, clock: Clock) -> None:
        super().__init__(engine, clock)
        self._live = 0
        self._quiet_from = 0.0
        self._one_at_a_time = asyncio.Lock()

    @asynccontextmanager
    async def read(self) -> AsyncIterator[Tx]:
        async with self._in_turn(), super().read() as tx:
            yield tx

    @asynccontextmanager
    async def write(self) -> AsyncIterator[Tx]:
        async with self._in_turn(), super().write() as tx:
            yield tx

    async def _gap(self, until: float) -> None:
        while True:
            now = time.monotonic()
            wait = min(GAP_SECONDS if self._live else self._quiet_from - now, until - now)
            if wait <= 0:
                return
            await asyncio.sleep(wait)

    @asynccontextmanager
    async def _in_turn(self) -> AsyncIterator[None]:
        if unhurried.get():
            until = time.monotonic() + LONGEST_YIELD_SECONDS
            async with self._one_at_a_time:
                await self._gap(until)
                yield
            return
        self._live += 1
        try:
            yield
        finally:
            self._live -= 1
            self._quiet_from = time.monotonic() + GAP_SECONDS
