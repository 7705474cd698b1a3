"""Runs extractions in the background. It holds no queue: the database says what is unread."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

import structlog

from engine.canon import library, renaming
from engine.canon.extraction import asking, ledger
from engine.canon.extraction.ledger import Progress
from engine.canon.extraction.recording import Recorder
from engine.canon.extraction.running import Run
from engine.canon.library import Canon
from engine.errors import PlayError, reported
from engine.fleet.crew import Crew
from engine.locales import english
from engine.outages import outage_of
from engine.play.background import Meanwhile
from engine.play.courtesy import unhurried
from engine.play.recovery import Recovery
from engine.settlement.asking import Side
from engine.store.database import Database
from engine.story.ids import PlaceId, ServerId

log = structlog.get_logger()

OnProgress = Callable[[Progress], Awaitable[None]]

ABANDONED_SECONDS = 900
"""A run in another window that has made no call for this long is taken to have died."""


@dataclass(slots=True)
class _Job:
    listeners: list[OnProgress] = field(default_factory=list)
    telling: asyncio.Lock = field(default_factory=asyncio.Lock)
    again: bool = True
    told: Progress | None = None
    task: asyncio.Task[None] = field(init=False)


class Extractor(Meanwhile):
    def __init__(self, db: Database, side: Side, crew: Crew, recovery: Recovery) -> None:
        super().__init__()
        self._db, self._side, self._crew, self._recovery = db, side, crew, recovery
        self._jobs: dict[int, _Job] = {}
        self._runs: dict[int, asyncio.Task[None]] = {}

    def wake(self, canon: Canon, on_progress: OnProgress | None = None) -> asyncio.Task[None]:
        """The run that is under way, else a new one."""
        if (job := self._jobs.get(canon.id)) is None or job.task.done():
            job = self._jobs[canon.id] = _Job()
            job.task = self.start(self._work(canon, job))
        job.again = True
        if on_progress:
            job.listeners.append(on_progress)
        return job.task

    async def stop(self, canon: Canon) -> None:
        """A run in another process ends before its next call. The task here ends, uncancelled."""
        async with self._db.write() as tx:
            extraction = await ledger.get_extraction(tx, canon.id)
            if extraction and extraction.state in ("running", "halted"):
                await ledger.change(tx, canon.id, state="stopped", problem="", runner="")
        if run := self._runs.get(canon.id):
            run.cancel()
            await asyncio.wait([run])
        await self.restore(canon)

    async def restore(self, canon: Canon) -> None:
        """Bring back the claims of a changed file's unchanged stretches, which costs nothing."""
        async with self._db.read() as tx:
            is_begun = await ledger.get_extraction(tx, canon.id) is not None
        if is_begun:
            # The context may have been made too small, as the next estimate will say.
            with suppress(PlayError):
                await Recorder(self._db, canon, asking.stretch_tokens(self._side)).restore()
        await renaming.follow(self._db, canon.id)

    async def resume(
        self,
        serves: Callable[[PlaceId], bool],
        own: ServerId | None,
        has_server: Callable[[ServerId], bool] = lambda _: True,
    ) -> None:
        """Take up those that were asked for in these places, or left behind in the `own` server."""
        async with self._db.read() as tx:
            behind, extractions = await renaming.behind(tx), await ledger.extractions(tx)
            for canon_id in behind - {one.canon_id for one in extractions}:
                if (canon := await library.get_canon(tx, canon_id)) and has_server(canon.server_id):
                    self.start(self._restore_quietly(canon))
            for one in extractions:
                canon = await library.get_canon(tx, one.canon_id)
                if canon is None or canon.id in self._jobs or not has_server(canon.server_id):
                    continue
                is_left = one.state != "running" or tx.now - one.active_at > ABANDONED_SECONDS
                if not (serves(one.place_id) or (canon.server_id == own and is_left)):
                    continue
                if one.state in ("running", "halted"):
                    self.wake(canon)
                elif canon.id in behind or await ledger.uncut(tx, canon.id):
                    self.start(self._restore_quietly(canon))

    async def _restore_quietly(self, canon: Canon) -> None:
        unhurried.set(True)
        try:
            await self.restore(canon)
        except Exception as fault:
            again = partial(self._restore_quietly, canon)
            if not self._recovery.put_off(fault, (self, "restore", canon.id), again):
                log.exception("a canon's claims could not be restored", canon_id=canon.id)

    async def _work(self, canon: Canon, job: _Job) -> None:
        unhurried.set(True)
        try:
            while job.again:
                job.again = False
                await self._run(canon, job)
                await self._tell(canon, job)
        except Exception as fault:
            if not self._recovery.put_off(
                fault, (self, canon.id), partial(self._go_on, canon, job)
            ):
                raise
        finally:
            del self._jobs[canon.id]

    async def _go_on(self, canon: Canon, job: _Job) -> None:
        """After an outage, unless it has been stopped since."""
        async with self._db.read() as tx:
            extraction = await ledger.get_extraction(tx, canon.id)
        if extraction and extraction.state == "running":
            self.wake(canon)
            self._jobs[canon.id].listeners += job.listeners

    async def _run(self, canon: Canon, job: _Job) -> None:
        run = Run(self._db, self._side, canon, lambda: self._tell(canon, job))
        task = self._runs[canon.id] = self.start_watched(self._read(canon, job, run))
        try:
            await asyncio.wait([task])
        finally:
            del self._runs[canon.id]
            if not task.cancelling():
                task.cancel()
        fault = None if task.cancelled() else task.exception()
        if isinstance(fault, Exception):
            if outage_of(fault):
                raise fault
            if not isinstance(fault, PlayError):
                fault = reported(fault, "an extraction failed", canon_id=canon.id)
            async with self._db.write() as tx:
                await ledger.change(
                    tx, canon.id, by=run.runner, state="halted", problem=english(fault.message)
                )

    async def _read(self, canon: Canon, job: _Job, run: Run) -> None:
        """Whichever run begins last has the canon, so one that a worker left needs no release."""
        telling = partial(self._tell, canon, job, if_changed=True)
        lock = f"canon {canon.id}"
        if (
            await self._crew.run("extract", lock=lock, meanwhile=telling, canon_id=canon.id)
            != "done"
        ):
            await run.read()

    async def _tell(self, canon: Canon, job: _Job, *, if_changed: bool = False) -> None:
        if not job.listeners:
            return
        async with job.telling:
            async with self._db.read() as tx:
                progress = await ledger.progress(tx, canon)
            if if_changed and progress == job.told:
                return
            job.told = progress
            for listener in list(job.listeners):
                try:
                    await listener(progress)
                except Exception:
                    # Such as a message that can no longer be edited. The work goes on.
                    log.exception("an extraction's progress could not be shown", canon_id=canon.id)
                    job.listeners.remove(listener)
