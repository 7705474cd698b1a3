"""One SQLite connection, on which transactions take turns.

Handing a statement to a thread costs more than most statements do. So what is sure to be brief
runs on the event loop, and whatever may be long, or may wait for the disk, runs in a thread.
"""

import asyncio
import itertools
import sqlite3
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from contextvars import copy_context
from pathlib import Path
from typing import Any, TypeVar, cast

import sqlalchemy as sa
from sqlalchemy.dialects import sqlite

from engine.store.connections import Connection, Params, Take

T = TypeVar("T")

# How long to wait for another process's write lock, and how often to ask for it.
BUSY_SECONDS = 30
_POLL_SECONDS = 0.01
# Only a transaction that was opened inside another should wait this long for its turn.
_QUEUE_SECONDS = 120
# A query leaves the loop after so many thousands of SQLite's instructions: a few milliseconds.
_BRIEF_THOUSANDS = 50


def create_engine(url: sa.URL, **options: Any) -> sa.Engine:
    if url.database and url.database != ":memory:":
        path = Path(url.database).expanduser()
        path.parent.mkdir(parents=True, exist_ok=True)
        url = url.set(database=str(path))
    engine = sa.create_engine(
        url,
        poolclass=sa.QueuePool,
        pool_size=1,
        connect_args={
            "timeout": BUSY_SECONDS,
            "isolation_level": None,
            "check_same_thread": False,
            "cached_statements": 512,
        },
        **options,
    )

    @sa.event.listens_for(engine, "connect")
    def configure(driver: sqlite3.Connection, _: object) -> None:
        for pragma in ("journal_mode=WAL", "synchronous=NORMAL", "foreign_keys=ON"):
            driver.execute(f"PRAGMA {pragma}")
        _wait_for_locks(driver, seconds=0)

    return engine


class Sqlite:
    """SQLite has one writer, and queueing for one connection beats polling for its lock."""

    def __init__(self, engine: sa.Engine) -> None:
        self._engine = engine
        self._turn = asyncio.Lock()
        self._next_writer = asyncio.Lock()
        # Its own, so that no commit waits behind a long job in the loop's usual threads.
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="sqlite")

    async def migrate(self, upgrade: Callable[[sa.Connection], None]) -> None:
        def work() -> None:
            with self._engine.connect() as connection:
                driver = _driver(connection)
                _wait_for_locks(driver, seconds=BUSY_SECONDS)
                # SQLite alters a table by dropping it, which would cascade to the rows it owns.
                driver.execute("PRAGMA foreign_keys=OFF")
                connection.exec_driver_sql("BEGIN IMMEDIATE")
                upgrade(connection)
                connection.commit()
                driver.execute("PRAGMA foreign_keys=ON")
                _wait_for_locks(driver, seconds=0)

        await self._in_thread(work)

    @asynccontextmanager
    async def transaction(self, *, writes: bool) -> AsyncIterator[Connection]:
        connection = await (self._take_to_write() if writes else self._take())
        try:
            turn, driver = _Turn(connection, self._in_thread), _driver(connection)
            changes = driver.total_changes
            yield turn
            if writes and driver.total_changes == changes:
                connection.commit()
                await asyncio.sleep(0)
            elif writes:
                # Now and then a commit also copies the log into the file, and syncs it.
                await turn.patiently(connection.commit)
        finally:
            self._give_back(connection)

    async def close(self) -> None:
        await self._in_thread(self._engine.dispose)

    async def _take(self) -> sa.Connection:
        async with asyncio.timeout(_QUEUE_SECONDS if self._turn.locked() else None):
            await self._turn.acquire()
        try:
            return self._engine.connect()
        except BaseException:
            self._turn.release()
            raise

    async def _take_to_write(self) -> sa.Connection:
        """While another process is writing, reads go on, and writes wait in their order."""
        async with self._next_writer:
            give_up_at = time.monotonic() + BUSY_SECONDS
            while True:
                connection = await self._take()
                try:
                    # A plain BEGIN that later writes fails at once if another process wrote first.
                    connection.exec_driver_sql("BEGIN IMMEDIATE")
                    return connection
                except BaseException as error:
                    self._give_back(connection)
                    if _code(error) != sqlite3.SQLITE_BUSY or time.monotonic() > give_up_at:
                        raise
                await asyncio.sleep(_POLL_SECONDS)

    def _give_back(self, connection: sa.Connection) -> None:
        """Undoes what was not committed. It awaits nothing, so it cannot be cancelled."""
        try:
            with connection:
                # After a commit that was refused, SQLAlchemy takes the transaction to be over.
                if not connection.invalidated:
                    _driver(connection).rollback()
        finally:
            self._turn.release()

    async def _in_thread(self, work: Callable[[], T]) -> T:
        """A task that is cancelled still waits for the work, which has the connection."""
        running = asyncio.get_running_loop().run_in_executor(self._thread, copy_context().run, work)
        try:
            return await asyncio.shield(running)
        except asyncio.CancelledError:
            while not running.done():
                with suppress(asyncio.CancelledError, Exception):
                    await asyncio.shield(running)
            raise


class _Turn:
    insert = staticmethod(sqlite.insert)

    def __init__(
        self, connection: sa.Connection, in_thread: Callable[[Callable[[], Any]], Awaitable[Any]]
    ) -> None:
        self._connection, self._in_thread = connection, in_thread

    async def execute(
        self, statement: sa.Executable, params: Params, take: Take[T], *, small: bool = False
    ) -> T:
        def work() -> T:
            return take(self._connection.execute(statement, params))

        # A write cannot be tried on the loop first: interrupting one undoes its whole transaction.
        if not (small or statement.is_select):
            return await self.patiently(work)
        try:
            result = work() if small else self._briefly(work)
        except sa.exc.OperationalError as error:
            if _code(error) not in (sqlite3.SQLITE_INTERRUPT, sqlite3.SQLITE_BUSY):
                raise
            return await self.patiently(work)
        # Or a long run of brief statements would hold the loop as one long statement does.
        await asyncio.sleep(0)
        return result

    async def patiently(self, work: Callable[[], T]) -> T:
        driver = _driver(self._connection)
        _wait_for_locks(driver, seconds=BUSY_SECONDS)
        try:
            return cast(T, await self._in_thread(work))
        finally:
            _wait_for_locks(driver, seconds=0)

    def _briefly(self, query: Callable[[], T]) -> T:
        driver, thousands = _driver(self._connection), itertools.count()
        driver.set_progress_handler(lambda: next(thousands) >= _BRIEF_THOUSANDS, 1000)
        try:
            return query()
        finally:
            driver.set_progress_handler(None, 0)


def _driver(connection: sa.Connection) -> sqlite3.Connection:
    return cast(sqlite3.Connection, connection.connection.dbapi_connection)


def _wait_for_locks(driver: sqlite3.Connection, *, seconds: float) -> None:
    driver.execute(f"PRAGMA busy_timeout={seconds * 1000:.0f}").close()


def _code(error: BaseException) -> int:
    """SQLite's primary result code, which is the low byte of its extended one."""
    return getattr(getattr(error, "orig", None), "sqlite_errorcode", 0) & 0xFF
