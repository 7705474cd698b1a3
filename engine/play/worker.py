"""A process that does what gateways hand over, with the functions that they would have used."""

import asyncio
from typing import Self

import psycopg
import structlog

from engine.canon import library
from engine.config import Config
from engine.errors import PlayError
from engine.fleet import jobs
from engine.fleet.lease import Lease
from engine.outages import Outage
from engine.play.background import Meanwhile
from engine.play.canon import handing_over
from engine.play.engine import Engine
from engine.play.stage import Draft
from engine.shards import NONE
from engine.story import branches
from engine.story.ids import BranchId, PlaceId

log = structlog.get_logger()


class _Offstage:
    """A worker has no places. What it wants posted waits in the outbox for a gateway."""

    async def stream(self, place_id: PlaceId, draft: Draft) -> None:
        await draft.done.wait()

    async def show(self, place_id: PlaceId) -> None:
        return

    async def apologise(self, place_id: PlaceId, outage: Outage) -> None:
        return


class Worker:
    def __init__(self, engine: Engine) -> None:
        self.engine, config = engine, engine.config
        engine.served.shards = NONE
        self.lease = Lease(engine.db, config.database_url, NONE)
        self._meanwhile = Meanwhile()
        self._working: asyncio.Task[None] | None = None
        self._jobs = jobs.Jobs(
            config.database_url,
            {"settle": self._settle, "load": self._load, "extract": self._extract},
            at_once=config.settlements_at_once,
            grace_seconds=config.stop_seconds,
        )

    @classmethod
    async def open(cls, config: Config) -> Self:
        engine = await Engine.open(config, _Offstage())
        try:
            await jobs.install(config.database_url)
        except psycopg.Error as error:
            await engine.close()
            raise PlayError(
                f"The workers' tables could not be made: {str(error).splitlines()[0]}.",
                remedy="Let the database's user create a schema, and connect with no pooler.",
            ) from error
        return cls(engine)

    async def serve(self) -> None:
        """Returns if the database is restored, after which nothing in memory holds."""
        await self.lease.look()
        working = self._working = self._meanwhile.start_watched(self._jobs.work())
        keeping = self._meanwhile.start_watched(self.lease.keep())
        log.info("waiting for work", at_once=self.engine.config.settlements_at_once)
        for task in (await asyncio.wait([working, keeping], return_when="FIRST_COMPLETED"))[0]:
            if not task.cancelled():
                task.result()

    async def drain(self) -> None:
        """Take no more jobs. Those that outlast their grace go to another worker."""
        self.engine.draining = True
        if self._working:
            self._working.cancel()
            await asyncio.wait([self._working])

    async def close(self) -> None:
        await self._meanwhile.close()
        await self.engine.stop_work()
        await self.lease.close()
        await self.engine.close()

    async def _settle(self, branch_id: BranchId, *, again: bool) -> None:
        if again:
            await self.engine.take_over(branch_id)
        log.info("settling again" if again else "settling", branch_id=branch_id)
        await self.engine.settle(branch_id)
        async with self.engine.db.read() as tx:
            branch = await branches.get_branch(tx, branch_id)
        # The gateway that asked may have been replaced since.
        if branch and branch.version != branch.shown_version:
            await self.engine.served.nudge(branch_id)

    async def _load(self, handover_id: int, *, again: bool) -> None:
        log.info("loading a canon", handover_id=handover_id, again=again)
        await handing_over.answer(self.engine, handover_id)

    async def _extract(self, canon_id: int, *, again: bool) -> None:
        async with self.engine.db.read() as tx:
            canon = await library.get_canon(tx, canon_id)
        if canon:
            log.info("reading a canon", canon_id=canon_id, again=again)
            await self.engine.extractor.wake(canon)
