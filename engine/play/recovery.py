"""Takes up again the work that the database failed, once it accepts writes."""

import asyncio
import secrets
import time
from collections.abc import Awaitable, Callable, Hashable

import structlog

from engine.outages import cause_of, outage_of
from engine.play.tables import probes
from engine.store.connections import lane
from engine.store.database import Database

log = structlog.get_logger()

Work = Callable[[], Awaitable[object]]

FIRST_WAIT_SECONDS = 0.5
_LONGEST_WAIT_SECONDS = 5.0
# A turn that fails again is paid for again, so relapses are waited out for longer each time.
_LONGEST_REST_SECONDS = 300.0
CALM_SECONDS = 120.0
_REMINDER_SECONDS = 600.0
# A disk with less room than this would fail the next turn too.
_ROOM_BYTES = 256 * 1024


class Recovery:
    """It remembers only where to look again. What there is to do is in the database or Discord."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._failed: dict[Hashable, Work] = {}
        self._watch: asyncio.Task[None] | None = None
        self._running: set[asyncio.Task[None]] = set()
        self._rest_seconds, self._back_at = 0.0, -CALM_SECONDS
        self._told = self._closed = False

    @property
    def waiting(self) -> bool:
        """Whether some work is waiting for the database."""
        return self._watch is not None

    def put_off(self, fault: Exception, key: Hashable, work: Work) -> bool:
        """If the fault is an outage, have the work done after it, once for each key."""
        if not (outage := outage_of(fault)):
            return False
        if not self._told:
            self._told = True
            event = "the database has no room" if outage == "full" else "the database is away"
            log.error(f"{event}; play waits for it", cause=cause_of(fault))
        self.afterwards(key, work)
        return True

    def afterwards(self, key: Hashable, work: Work) -> None:
        """Have the work done once the database is found to be working."""
        self._failed[key] = work
        if self._watch is None and not self._closed:
            self._watch = asyncio.create_task(self._wait_it_out())

    async def attempt(self, key: Hashable, work: Work) -> None:
        """Do the work now, or after the outage that stops it."""
        try:
            await work()
        except Exception as fault:
            if not self.put_off(fault, key, work):
                raise

    async def close(self) -> None:
        self._closed = True
        for task in (tasks := [*self._running, *filter(None, [self._watch])]):
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def _wait_it_out(self) -> None:
        lane.set(None)  # That of whichever command failed first.
        began = told_at = time.monotonic()
        relapse = began - self._back_at < CALM_SECONDS
        rest = self._rest_seconds * 2 if relapse else FIRST_WAIT_SECONDS
        self._rest_seconds = min(rest, _LONGEST_REST_SECONDS)
        await asyncio.sleep(self._rest_seconds)
        wait = FIRST_WAIT_SECONDS
        while fault := await self._probe():
            if time.monotonic() - told_at > _REMINDER_SECONDS:
                told_at = time.monotonic()
                log.error("play is still waiting for the database", cause=cause_of(fault))
            await asyncio.sleep(wait)
            wait = min(wait * 2, _LONGEST_WAIT_SECONDS)
        self._back_at = time.monotonic()
        log.info("the database is back", seconds=round(self._back_at - began))
        self._told = False
        failed, self._failed, self._watch = self._failed, {}, None
        for key, work in failed.items():
            task = asyncio.create_task(self._take_up(key, work))
            self._running.add(task)
            task.add_done_callback(self._running.discard)

    async def _probe(self) -> Exception | None:
        """Reading, or a small write, goes on working on a disk that is as good as full."""
        try:
            async with self._db.write() as tx:
                await tx.insert(probes, filler=secrets.token_hex(_ROOM_BYTES // 2))
            async with self._db.write() as tx:
                await tx.run(probes.delete())
        except Exception as fault:
            return fault
        return None

    async def _take_up(self, key: Hashable, work: Work) -> None:
        try:
            await self.attempt(key, work)
        except Exception:
            log.exception("work that waited for the database failed")
