"""A worker's side of Procrastinate: its schema, its queues, and the jobs of workers that died."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from datetime import UTC, datetime
from pathlib import Path

import procrastinate
import psycopg
import structlog
from procrastinate.jobs import Status
from procrastinate.schema import SchemaManager

from engine.fleet.crew import QUEUES, SCHEMA, STALLED_SECONDS, Task
from engine.store.database import address

log = structlog.get_logger()

Job = Callable[..., Awaitable[None]]
"""It is given the job's ids, and `again` if another worker had begun it."""

# A job that has outlived so many workers is what killed them.
MOST_ATTEMPTS = 3
_BEAT_SECONDS = 1.0
_LOCK = int.from_bytes(b"grjobs")


def libpq_address(database_url: str) -> str:
    url = address(database_url)
    query = {"sslmode": url.query["ssl"]} if "ssl" in url.query else {}
    url = url.difference_update_query(["pool_size", "pgbouncer", "ssl"]).update_query_dict(query)
    return url.set(drivername="postgresql").render_as_string(hide_password=False)


async def install(database_url: str) -> None:
    """Make Procrastinate's tables in a schema of their own, or apply the migrations they lack."""
    scripts = sorted(Path(SchemaManager.get_migrations_path()).glob("*.sql"))  # noqa: ASYNC240
    async with await psycopg.AsyncConnection.connect(libpq_address(database_url)) as sql:
        await sql.execute("SELECT pg_advisory_xact_lock(%s)", [_LOCK])
        await sql.execute(
            f"CREATE SCHEMA IF NOT EXISTS {SCHEMA}; SET LOCAL search_path = {SCHEMA};"
            " CREATE TABLE IF NOT EXISTS applied (name text PRIMARY KEY)"
        )
        applied = {name async for (name,) in await sql.execute("SELECT name FROM applied")}
        if not applied:
            await sql.execute(SchemaManager.get_schema())
        for script in (one for one in scripts if one.name not in applied):
            if applied:
                await sql.execute(script.read_bytes())
            await sql.execute("INSERT INTO applied VALUES (%s)", [script.name])


class Jobs:
    def __init__(
        self, database_url: str, jobs: Mapping[Task, Job], *, at_once: int, grace_seconds: float
    ) -> None:
        self._at_once, self._grace_seconds = at_once, grace_seconds
        self._connector = procrastinate.PsycopgConnector(
            conninfo=libpq_address(database_url),
            min_size=1,
            max_size=3,
            kwargs={"options": f"-c search_path={SCHEMA}"},
        )
        self._app = procrastinate.App(connector=self._connector)
        for name, job in jobs.items():
            self._add(name, job)
        # Without a periodic task, Procrastinate does not notice that its own heartbeat has failed.
        tidy = self._app.task(name="tidy", queue=QUEUES["settle"])(self._tidy)
        self._app.periodic(cron="0 * * * *")(tidy)

    def _add(self, name: Task, job: Job) -> None:
        # Retrying also hands on a job that its worker's shutdown cut short.
        @self._app.task(name=name, queue=QUEUES[name], pass_context=True, retry=MOST_ATTEMPTS - 1)
        async def run(context: procrastinate.JobContext, /, **ids: int) -> None:
            await job(**ids, again=context.job.attempts > 0)

    async def work(self) -> None:
        """Until it is cancelled, when the jobs under way have their grace."""
        async with self._app.open_async(), asyncio.TaskGroup() as group:
            for queue in set(QUEUES.values()):
                group.create_task(self._serve(queue))
            group.create_task(self._rescue())

    async def _serve(self, queue: str) -> None:
        """Procrastinate's worker ends when the database goes away, so it is started again."""
        while True:
            try:
                await self._app.run_worker_async(
                    queues=[queue],
                    name=queue,
                    concurrency=self._at_once,
                    delete_jobs="successful",
                    install_signal_handlers=False,
                    shutdown_graceful_timeout=self._grace_seconds,
                    fetch_job_polling_interval=_BEAT_SECONDS,
                    update_heartbeat_interval=_BEAT_SECONDS,
                )
            except Exception as error:
                log.warning("jobs could not be fetched", queue=queue, error=type(error).__name__)
            if (task := asyncio.current_task()) and task.cancelling():
                return
            await asyncio.sleep(_BEAT_SECONDS)

    async def _rescue(self) -> None:
        failing = False
        while True:
            # After an outage every worker has been silent, and must have time to be heard again.
            await asyncio.sleep(STALLED_SECONDS if failing else _BEAT_SECONDS)
            try:
                await (self._app.check_connection_async() if failing else self._rescue_once())
                failing = False
            except (procrastinate.exceptions.ConnectorException, psycopg.Error):
                failing = True

    async def _rescue_once(self) -> None:
        manager = self._app.job_manager
        async with self._connector.pool.connection() as sql:
            found = await sql.execute("SELECT pg_try_advisory_xact_lock(%s)", [_LOCK])
            if await found.fetchone() != (True,):
                return
            for job in await manager.get_stalled_jobs(seconds_since_heartbeat=STALLED_SECONDS):
                assert job.id is not None
                log.warning("a job's worker has died", task=job.task_name, job_id=job.id)
                if job.attempts + 1 < MOST_ATTEMPTS:
                    await manager.retry_job_by_id_async(job.id, retry_at=datetime.now(UTC))
                else:
                    await manager.finish_job(job, Status.FAILED, delete_job=False)

    async def _tidy(self, timestamp: int) -> None:
        """A gateway removes a failed job that it waits for. These had no one waiting."""
        await self._app.job_manager.delete_old_jobs(1, include_failed=True, include_aborted=True)
