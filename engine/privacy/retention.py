"""How long the call log is kept, and what SQLite keeps of rows that were deleted."""

import asyncio
import sqlite3
from contextlib import closing
from pathlib import Path

import sqlalchemy as sa
import structlog

from engine.config import Config
from engine.models.tables import call_inputs, call_texts, model_calls
from engine.privacy.batches import DELETED_AT_ONCE, delete_all
from engine.privacy.inventory import table
from engine.store.database import Database
from engine.story.tables import branches

log = structlog.get_logger()

DAY_SECONDS = 24 * 3600
# Writers wait while a checkpoint waits for another process's readers, such as a backup.
_CHECKPOINT_WAIT_SECONDS = 1


async def expire_calls(db: Database, config: Config) -> None:
    """Their text goes first, and what they cost much later."""
    if config.call_text_days is not None:
        before = db.clock() - config.call_text_days * DAY_SECONDS
        await _expire(db, call_texts.c.call_id, before)
        prompts, idle = table("last_prompts"), branches.c.played_at < before
        await delete_all(db, prompts, prompts.c.branch_id.in_(sa.select(branches.c.id).where(idle)))
    if config.call_cost_days is not None:
        await _expire(db, model_calls.c.id, db.clock() - config.call_cost_days * DAY_SECONDS)


async def _expire(db: Database, key: sa.Column[int], before: float) -> None:
    """From the oldest on, until a batch has none that is old enough. So it reads little else."""
    calls = model_calls.c
    oldest = sa.select(key).order_by(key).limit(DELETED_AT_ONCE).correlate(None)
    expired = sa.select(calls.id).where(calls.id.in_(oldest), calls.created_at < before)
    while True:
        async with db.read() as tx:
            if not (ids := await tx.values(expired)):
                return
        async with db.write() as tx:
            await tx.run(call_inputs.delete().where(call_inputs.c.call_id.in_(ids)))
            await tx.run(key.table.delete().where(key.in_(ids)))


async def empty_log(db: Database) -> None:
    """SQLite's write-ahead log has earlier versions of pages until it is cut off."""
    url = sa.make_url(db.where)
    if url.get_backend_name() != "sqlite" or not url.database:
        return
    if not await asyncio.to_thread(_checkpoint, Path(url.database)):
        log.warning("the write-ahead log is in use, and may hold erased text until it is reused")


def _checkpoint(path: Path) -> bool:
    with closing(sqlite3.connect(path, timeout=_CHECKPOINT_WAIT_SECONDS)) as connection:
        busy, *_ = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    return not busy
