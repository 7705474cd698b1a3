"""Having the side model read a canon, and checking what came of it. For admins."""

import asyncio

from engine.canon import library
from engine.canon.extraction import asking, auditing, estimating, ledger
from engine.canon.extraction.auditing import Audit
from engine.canon.extraction.estimating import Estimate
from engine.canon.extraction.ledger import Progress, progress
from engine.canon.library import Canon
from engine.errors import Stale
from engine.locales import tr
from engine.play.access import require_admin
from engine.play.canon.extractor import OnProgress
from engine.play.core import Core
from engine.play.engine import Engine
from engine.play.seat import Seat
from engine.settlement.asking import Side

__all__ = [
    *("Audit", "Estimate", "Progress"),
    *("audit", "begin", "estimate", "progress", "restore", "stop"),
]


async def estimate(core: Core, seat: Seat, typed: str) -> Estimate:
    canon = await _canon(core, seat, typed, tr("have a canon read"))
    return await estimating.estimate(core.db, Side(core.models, core.config), canon)


async def begin(
    engine: Engine, seat: Seat, typed: str, on_progress: OnProgress | None = None
) -> asyncio.Task[None]:
    """Read what is unread, and what failed before, in the background.

    However the task ends, it raises nothing: `progress` says how, and `on_progress` is told that
    last. If a run is under way, this joins it.
    """
    canon = await _canon(engine, seat, typed, tr("have a canon read"))
    asking.stretch_tokens(Side(engine.models, engine.config))
    async with engine.db.write() as tx:
        if not await library.touch(tx, canon.id):
            raise Stale(tr("“{name}” has just been removed.", name=canon.name))
        await ledger.ask_for(tx, canon.id, seat.place_id, seat.player_id)
    return engine.extractor.wake(canon, on_progress)


async def stop(engine: Engine, seat: Seat, typed: str) -> Progress:
    """What was read is kept, and only `begin` takes it up again."""
    canon = await _canon(engine, seat, typed, tr("stop the reading of a canon"))
    await engine.extractor.stop(canon)
    async with engine.db.read() as tx:
        return await progress(tx, canon)


async def restore(engine: Engine, canon: Canon) -> None:
    """Call after a load. It brings back the claims that were paid for, and calls no model."""
    await engine.extractor.restore(canon)


async def audit(core: Core, seat: Seat, typed: str) -> Audit:
    return await auditing.audit(core.db, await _canon(core, seat, typed, tr("audit a canon")))


async def _canon(core: Core, seat: Seat, typed: str, to: str) -> Canon:
    server_id = require_admin(seat, to)
    async with core.db.read() as tx:
        return await library.pick_canon(tx, server_id, typed)
