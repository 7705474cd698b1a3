"""Runs work for a branch in the background, one run at a time."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from contextvars import copy_context

import structlog

from engine.locales import speaking
from engine.play.recovery import Recovery
from engine.store.connections import lane
from engine.story.ids import BranchId

log = structlog.get_logger()


class Background:
    """Holds no queue: the work finds what there is to do in the database.

    A run that the database fails is made again once that is back.
    """

    def __init__(self, work: Callable[[BranchId], Awaitable[None]], recovery: Recovery) -> None:
        self._work, self._recovery = work, recovery
        self._tasks: dict[BranchId, asyncio.Task[None]] = {}
        self._again: set[BranchId] = set()
        self._closed = False

    def wake(self, branch_id: BranchId) -> asyncio.Task[None]:
        """Run the work, or run it once more if it has already begun."""
        self._again.add(branch_id)
        if branch_id not in self._tasks:
            self._tasks[branch_id] = asyncio.create_task(self._run(branch_id))
        return self._tasks[branch_id]

    def current(self, branch_id: BranchId) -> asyncio.Task[None]:
        """The run that is under way, else a new one."""
        return self._tasks.get(branch_id) or self.wake(branch_id)

    async def _run(self, branch_id: BranchId) -> None:
        lane.set(None)  # That of whichever command woke it.
        try:
            while branch_id in self._again and not self._closed:
                self._again.discard(branch_id)
                # Not in the language of whoever woke it: models read what it makes.
                with speaking("en"):
                    await self._work(branch_id)
        except Exception as fault:
            if not self._recovery.put_off(fault, (self, branch_id), lambda: self.wake(branch_id)):
                log.exception("background work failed", branch_id=branch_id)
        finally:
            del self._tasks[branch_id]

    @property
    def tasks(self) -> list[asyncio.Task[None]]:
        return [task for task in self._tasks.values() if not task.done()]

    async def close(self) -> None:
        self._closed = True
        for task in (tasks := self.tasks):
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


class Meanwhile:
    """Work that whoever asked for it does not wait for. A failure that escapes it is logged."""

    def __init__(self) -> None:
        self._tasks: set[asyncio.Task[None]] = set()

    def start(self, work: Coroutine[None, None, None]) -> asyncio.Task[None]:
        task = self.start_watched(work)
        task.add_done_callback(_log_failure)
        return task

    def start_watched(self, work: Coroutine[None, None, None]) -> asyncio.Task[None]:
        """For a caller that looks at the outcome itself."""
        (context := copy_context()).run(lane.set, None)
        task = asyncio.create_task(work, context=context)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    @property
    def tasks(self) -> list[asyncio.Task[None]]:
        return [task for task in self._tasks if not task.done()]

    async def close(self) -> None:
        for task in (tasks := self.tasks):
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


def _log_failure(task: asyncio.Task[None]) -> None:
    if not task.cancelled() and (fault := task.exception()):
        log.error("background work failed", exc_info=fault)
