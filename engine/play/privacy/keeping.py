"""What the timekeeper's round does for privacy: unfinished erasures, servers left, old calls."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

import sqlalchemy as sa
import structlog

from engine.play.courtesy import unhurried
from engine.play.engine import Engine
from engine.play.privacy import erasing
from engine.play.table import proxying
from engine.privacy import erasures, retention
from engine.privacy.tables import memberships
from engine.story.ids import ServerId

log = structlog.get_logger()

EXPIRE_SECONDS = 3600


@dataclass(frozen=True, slots=True)
class Attendance:
    """What a front end that is connected knows of its servers."""

    bot_id: str
    is_absent: Callable[[ServerId], bool]
    """True only if it would be this process's, and the bot is known not to be in it."""


class Custodian:
    """A front end makes one, and the engine's timekeeper then calls it in every round."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._attendance: Attendance | None = None
        self._expire_at = 0.0
        self._erasures_seen = 0
        engine.timekeeper.also = self.make_round

    async def call_roll(self, attendance: Attendance, present: Collection[ServerId]) -> None:
        """On connecting. A server that is having an outage is present."""
        self._attendance = attendance
        async with self._engine.db.read() as tx:
            own = memberships.select().filter_by(bot_id=attendance.bot_id, left_at=None)
            known = {row.server_id for row in await tx.rows(own)}
        await self.joined(attendance.bot_id, set(present) - known)
        for server_id in filter(attendance.is_absent, known - set(present)):
            await self.left(attendance.bot_id, server_id)

    async def joined(self, bot_id: str, server_ids: Collection[ServerId]) -> None:
        if server_ids:
            async with self._engine.db.write() as tx:
                for server_id in server_ids:
                    await tx.put(memberships, server_id=server_id, bot_id=bot_id, left_at=None)

    async def left(self, bot_id: str, server_id: ServerId) -> None:
        async with self._engine.db.write() as tx:
            await tx.insert_new(memberships, server_id=server_id, bot_id=bot_id)
            own = memberships.update().filter_by(server_id=server_id, bot_id=bot_id, left_at=None)
            noted = await tx.run(own.values(left_at=tx.now))
        if noted:
            days = self._engine.config.leave_grace_days
            log.warning("the bot has left a server", server_id=server_id, erased_in_days=days)

    async def make_round(self) -> None:
        try:
            await self._make_round()
        except Exception:
            log.exception("what is due to be erased could not be, and will be tried again")

    async def _make_round(self) -> None:
        engine = self._engine
        async with engine.db.read() as tx:
            due, finished = await erasures.unfinished(tx), await erasures.count_finished(tx)
        if finished != self._erasures_seen:
            self._erasures_seen = finished
            proxying.forget_cached(engine)  # Another process may have carried it out.
        # An erasure holds its chat's turns, so it must not wait for gaps between others'.
        unhurried.set(False)
        for erasure in due:
            try:
                await erasing.carry_out(engine, erasure)
                log.info("an erasure was carried on", erasure=erasure.key, from_stage=erasure.stage)
            except Exception:
                log.exception("an erasure failed, and will be tried again", erasure=erasure.key)
        unhurried.set(True)
        if engine.db.clock() >= self._expire_at:
            self._expire_at = engine.db.clock() + EXPIRE_SECONDS
            await retention.expire_calls(engine.db, engine.config)
            await self._erase_those_left()

    async def _erase_those_left(self) -> None:
        engine, days = self._engine, self._engine.config.leave_grace_days
        if days is None or (attendance := self._attendance) is None:
            return
        overdue = sa.select(memberships.c.server_id).filter_by(bot_id=attendance.bot_id)
        async with engine.db.read() as tx:
            before = tx.now - days * retention.DAY_SECONDS
            found = await tx.values(overdue.where(memberships.c.left_at <= before))
        for server_id in filter(attendance.is_absent, found):
            await erasing.erase_server(engine, server_id)
            log.info("a server that the bot had left was erased", server_id=server_id)
