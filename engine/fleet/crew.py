"""Handing work to workers, and waiting for it.

A job only wakes a worker: what is left to do is in our own rows, so one that is lost or repeated
changes nothing. A gateway calls Procrastinate's versioned SQL functions on its own connections,
and so needs neither that library nor a second driver.
"""

import asyncio
import json
from collections.abc import Awaitable, Callable
from typing import Literal

import sqlalchemy as sa

from engine.fleet.tables import handovers
from engine.store.database import Database, Tx

SCHEMA = "greenroom_jobs"
STALLED_SECONDS = 6
"""A worker that has been silent for this long is taken to have died."""
_FIRST_POLL_SECONDS, _LAST_POLL_SECONDS = 0.1, 1.0
# Discord takes an answer to a command for 15 minutes.
_KEPT_SECONDS = 900

Task = Literal["settle", "load", "extract"]
Outcome = Literal["done", "failed", "no workers"]
# An extraction can take hours, and nothing that a player waits for may queue behind one.
QUEUES: dict[Task, str] = {"settle": "brief", "load": "brief", "extract": "long"}

IN_SCHEMA = sa.text(f"SET LOCAL search_path = {SCHEMA}")
_INSTALLED = sa.text(f"SELECT to_regclass('{SCHEMA}.procrastinate_workers') IS NOT NULL")
_AWAKE = sa.text(
    f"SELECT count(*) FROM {SCHEMA}.procrastinate_workers"
    f" WHERE last_heartbeat > now() - interval '{STALLED_SECONDS} seconds'"
)
_DEFER = sa.text(
    "SELECT unnest(procrastinate_defer_jobs_v1(ARRAY[ROW("
    "CAST(:queue AS text), CAST(:task AS text), 0, CAST(:lock AS text), NULL,"
    " CAST(CAST(:arguments AS text) AS jsonb), NULL)::procrastinate_job_to_defer_v1]))"
)
_STATUS = sa.text(f"SELECT status::text FROM {SCHEMA}.procrastinate_jobs WHERE id = :id")
_WITHDRAW = sa.text("DELETE FROM procrastinate_jobs WHERE id = :id")


class Crew:
    def __init__(self, db: Database) -> None:
        self._db = db
        self.size = 0
        """How many workers were awake at the last count. With none, nothing is handed over."""

    async def count(self, *, any_running: bool) -> None:
        if not any_running:
            self.size = 0
            return
        async with self._db.read() as tx:
            awake = await tx.value(_AWAKE) if await tx.value(_INSTALLED) else 0
        self.size = -(-awake // len(set(QUEUES.values())))

    async def run(
        self,
        task: Task,
        *,
        lock: str,
        meanwhile: Callable[[], Awaitable[None]] | None = None,
        **ids: int,
    ) -> Outcome:
        """Jobs with one lock run one at a time. Only numbers are sent, and never anyone's words."""
        if not self.size:
            return "no workers"
        async with self._db.write() as tx:
            await tx.run(IN_SCHEMA)
            job = {"queue": QUEUES[task], "task": task, "lock": lock, "arguments": json.dumps(ids)}
            job_id = await tx.value(_DEFER, **job)
        wait = _FIRST_POLL_SECONDS
        while True:
            await asyncio.sleep(wait)
            wait = min(wait * 1.2, _LAST_POLL_SECONDS)
            async with self._db.read() as tx:
                # A job that succeeds is deleted.
                if (status := await tx.value(_STATUS, id=job_id)) is None:
                    return "done"
            if status not in ("todo", "doing") or not self.size:
                async with self._db.write() as tx:
                    await _withdraw(tx, job_id)
                return "failed" if status == "failed" else "no workers"
            if meanwhile:
                await meanwhile()


async def purge_handovers(db: Database) -> None:
    """Those whose gateway stopped before it could collect them."""
    async with db.write() as tx:
        await tx.run(handovers.delete().where(handovers.c.created_at < tx.now - _KEPT_SECONDS))


async def _withdraw(tx: Tx, job_id: int) -> None:
    await tx.run(IN_SCHEMA)
    await tx.run(_WITHDRAW, id=job_id)
