"""Closes the days that are due and retries what is owed, a few at a time, and rings deadlines.

APScheduler only wakes it. What is due, and what is done, is in the database, so a wake that is
missed, repeated or made by two processes changes nothing.
"""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from datetime import UTC, datetime, timedelta

import structlog
from apscheduler.schedulers.asyncio import AsyncIOScheduler

from engine.budgets.accounts import drop_lapsed
from engine.days import closing
from engine.fleet.crew import Crew, purge_handovers
from engine.play import budget_waits
from engine.play.background import Background, Meanwhile
from engine.play.core import Core
from engine.play.courtesy import unhurried
from engine.play.importing import waiting
from engine.settlement import owed
from engine.story import branches
from engine.story.ids import BranchId
from engine.table import waits
from engine.writing.cardwright import drafts

log = structlog.get_logger()

# An alarm is set for whatever is due next. This look round is for what it cannot know of: a clock
# that was changed, or another process that died.
LOOK_ROUND_SECONDS = 300
# What is overdue, but is being dealt with elsewhere, is looked at again after this long.
OVERDUE_SECONDS = 5
# It rests between two branches, which spreads out their calls and their evening cards.
REST_SECONDS = 0.25
# After so many, a round begins again if more has come due, which may be of a quieter server.
LEAST_IN_A_ROUND = 32
# A round also deletes what imports and card drafts left behind, at most this often.
TIDY_SECONDS = 3600


class Timekeeper:
    def __init__(self, core: Core, replies: Background, crew: Crew) -> None:
        self._served, self._crew = core.served, crew
        self._core, self._replies = core, replies
        self._ringing = Meanwhile()
        lenient = {"coalesce": True, "misfire_grace_time": None}
        self._scheduler = AsyncIOScheduler(timezone=UTC, job_defaults=lenient)
        self._woken = False
        self._tidy_at = 0.0
        self.also: Callable[[], Coroutine[None, None, None]] | None = None
        """Begun after each round unless it is still running. It reports its own failures."""
        self._also = Meanwhile()
        self.after_budget: Callable[[], Awaitable[None]] | None = None
        """Takes up the work outside any chat that a budget held back."""
        self._first_round = True
        self._round: asyncio.Task[None] | None = None
        self._attending: dict[BranchId, asyncio.Task[None]] = {}
        self._closed = False

    async def start(self) -> None:
        """Begin to keep time for the places that are served. Calling it again does no harm."""
        await self._wind()
        if not (self._scheduler.running or self._closed):
            self._scheduler.start()
        await self.wake()

    async def wake(self) -> None:
        self._woken = True
        self.expect()
        await self._ring()
        if not self._closed and (self._round is None or self._round.done()):
            self._round = asyncio.create_task(self._make_rounds())

    def expect(self, *times: float | None) -> None:
        """Have the alarm go off by the earliest of these, or for the next look round."""
        first = min((time for time in times if time is not None), default=closing.NEVER)
        wait = min(first - self._core.db.clock(), LOOK_ROUND_SECONDS)
        self._set_alarm("alarm", self.wake, wait if wait > 0 else OVERDUE_SECONDS)

    def expect_deadline(self, due_at: float | None) -> None:
        """Players are watching for a table's deadline, so it never queues behind a day's end."""
        if due_at is not None and due_at < closing.NEVER:
            self._set_alarm("deadline", self._ring, max(due_at - self._core.db.clock(), 0))

    def _set_alarm(self, name: str, ring: Callable[[], Awaitable[None]], seconds: float) -> None:
        if self._closed or not self._scheduler.running:
            return
        then = datetime.now(UTC) + timedelta(seconds=seconds)
        if (alarm := self._scheduler.get_job(name)) is None or then < alarm.next_run_time:
            self._scheduler.add_job(ring, "date", run_date=then, id=name, replace_existing=True)

    async def _ring(self) -> None:
        if not self._closed:
            self._ringing.start(self._wake_tables())

    async def _wake_tables(self) -> None:
        unhurried.set(False)
        try:
            async with self._core.db.read() as tx:
                due = await branches.running(tx, waits.is_due(tx.now))
                self.expect_deadline(await waits.next_due(tx))
            due = await self._served.among(due)
        except Exception as fault:
            self._failed(fault, "the tables' deadlines could not be read")
            return
        for branch in due:
            self._replies.wake(branch.id)

    @property
    def tasks(self) -> list[asyncio.Task[None]]:
        tasks = (self._round, *self._attending.values(), *self._ringing.tasks, *self._also.tasks)
        return [task for task in tasks if task and not task.done()]

    async def close(self) -> None:
        if self._scheduler.running and not self._closed:
            self._scheduler.shutdown(wait=False)
        self._closed = True
        for task in (tasks := self.tasks):
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def _wind(self) -> None:
        async with self._core.db.read() as tx:
            unwound = await branches.running(tx, closing.is_unwound(tx.now))
        ours = await self._served.on_shards([branch.id for branch in unwound])
        for branch in (one for one in unwound if one.id in ours):
            try:
                async with self._core.db.write() as tx:
                    await closing.wind(tx, branch.id)
            except Exception as fault:
                self._failed(fault, "a day could not be given its time to end", branch_id=branch.id)

    async def _make_rounds(self) -> None:
        unhurried.set(True)
        try:
            while self._woken:
                self._woken = False
                await self._make_round()
                await self._tidy()
                if self.also and not (self._also.tasks or self._closed):
                    self._also.start(self.also())
        except Exception as fault:
            self._failed(fault, "the days that are due could not be read")

    def _failed(self, fault: Exception, event: str, **context: object) -> None:
        if not self._core.recovery.put_off(fault, self, self.wake):
            log.error(event, exc_info=fault, **context)

    async def _tidy(self) -> None:
        if self._core.db.clock() < self._tidy_at:
            return
        self._tidy_at = self._core.db.clock() + TIDY_SECONDS
        try:
            await waiting.purge(self._core.db)
            await drafts.purge(self._core.db)
            async with self._core.db.write() as tx:
                await drop_lapsed(tx)
            await purge_handovers(self._core.db)
        except Exception as fault:
            self._failed(fault, "what has expired could not be deleted")

    async def _make_round(self) -> None:
        first, self._first_round = self._first_round, False
        outside = await budget_waits.release(self._core.db, self._served, everything=first)
        if outside and self.after_budget:
            await self.after_budget()
        await self._wind()
        async with self._core.db.read() as tx:
            found = await branches.listening(tx, closing.is_due(tx.now) | owed.is_owed(by=tx.now))
            found = await budget_waits.in_fair_order(tx, found)
            self.expect(await closing.next_due(tx), await owed.next_retry(tx))
        due = [one.id for one in await self._served.among(found)]
        for number, branch_id in enumerate(one for one in due if one not in self._attending):
            if self._woken and number >= LEAST_IN_A_ROUND:
                return
            if number:
                await asyncio.sleep(REST_SECONDS)
            at_once = self._core.config.settlements_at_once * max(self._crew.size, 1)
            while len(self._attending) >= at_once:
                await asyncio.wait(self._attending.values(), return_when=asyncio.FIRST_COMPLETED)
            self._attending[branch_id] = asyncio.create_task(self._attend(branch_id))

    async def _attend(self, branch_id: BranchId) -> None:
        core = self._core
        try:
            # The end of a turn sees to its own day.
            if branch_id not in core.drafts and await self._has_work(branch_id):
                await asyncio.wait([core.chores.wake(branch_id)])
                await asyncio.wait([core.slow_chores.current(branch_id)])
        except Exception as fault:
            self._failed(fault, "a day could not be closed", branch_id=branch_id)
        finally:
            del self._attending[branch_id]

    async def _has_work(self, branch_id: BranchId) -> bool:
        """Closes the day if it is due. Of two processes, only the one that did so goes on."""
        async with self._core.turn_locks[branch_id], self._core.db.write() as tx:
            if await closing.close_if_due(tx, branch_id):
                return True
            branch = await branches.get_branch(tx, branch_id)
            debt = await owed.soonest(tx, branch_id)
        if debt and debt.is_due(tx.now):
            return True
        self.expect(branch.due_at if branch else None, debt.retry_at if debt else None)
        return False
