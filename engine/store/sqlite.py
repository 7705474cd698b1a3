"""One SQLite connection, on which transactions take turns.

Handing a statement to a thread costs more than most statements do. So what is sure to be brief
runs on the event loop, and whatever may be long, or may wait for the disk, runs in a thread.
"""

import asyncio
import itertools
import sqlite3
import time
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from contextvars import copy_context
from pathlib import Path
from typing import Any, TypeVar, cast

import sqlalchemy as sa
from sqlalchemy.dialects import sqlite

from engine.store.connections import Connection, Params, Take, finished
from engine.store.prepared import prepared

T = TypeVar("T")

# How long to wait for another process's write lock, and how often to ask for it.
BUSY_SECONDS = 30
_POLL_SECONDS = 0.01
# Only a transaction that was opened inside another should wait this long for its turn.
_QUEUE_SECONDS = 120
# A query leaves the loop after so many thousands of SQLite's instructions: a few milliseconds.
_BRIEF_THOUSANDS = 50
# Other tasks get the loop after so many statements, or many brief ones would be one long one.
_STATEMENTS_A_RUN = 8
# Past this size the write-ahead log is copied into the database, and then cut back to it.
LOG_BYTES = 4 * 2**20
_PRAGMAS = (
    "journal_mode=WAL",
    "synchronous=NORMAL",
    "foreign_keys=ON",
    # Or what was erased could be read from the file's free pages.
    "secure_delete=ON",
    "wal_autocheckpoint=0",
    f"journal_size_limit={LOG_BYTES}",
)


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
        for pragma in _PRAGMAS:
            driver.execute(f"PRAGMA {pragma}")
        _wait_for_locks(driver, seconds=0)

    return engine


class Sqlite:
    """SQLite has one writer, and queueing for one connection beats polling for its lock."""

    def __init__(
        self, engine: sa.Engine, *, before_writing: Callable[[sqlite3.Connection], None]
    ) -> None:
        self._engine, self._before_writing = engine, before_writing
        self._turn = asyncio.Lock()
        self._next_writer = asyncio.Lock()
        # Its own, so that no commit waits behind a long job in the loop's usual threads.
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="sqlite")
        self._open: _Open | None = None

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

        await _in_thread(self._thread, work)

    @asynccontextmanager
    async def transaction(self, *, writes: bool) -> AsyncIterator[Connection]:
        connection = await (self._take_to_write() if writes else self._take())
        try:
            yield connection
            if writes:
                await connection.commit()
        finally:
            self._give_back(connection)

    async def close(self) -> None:
        """A transaction that is under way keeps its connection until it ends."""
        unused = None if self._turn.locked() else self._open
        self._open = None
        if unused:
            unused.close()
        await _in_thread(self._thread, self._engine.dispose)

    async def _take(self) -> "_Open":
        if self._turn.locked():
            async with asyncio.timeout(_QUEUE_SECONDS):
                await self._turn.acquire()
        else:
            await self._turn.acquire()
        try:
            self._open = self._open or _Open(self._engine.connect(), self._thread)
        except BaseException:
            self._turn.release()
            raise
        return self._open

    async def _take_to_write(self) -> "_Open":
        """While another process is writing, reads go on, and writes wait in their order."""
        async with self._next_writer:
            give_up_at = time.monotonic() + BUSY_SECONDS
            while True:
                connection = await self._take()
                try:
                    connection.begin(self._before_writing)
                    return connection
                except BaseException as error:
                    self._give_back(connection)
                    if _code(error) != sqlite3.SQLITE_BUSY or time.monotonic() > give_up_at:
                        raise
                await asyncio.sleep(_POLL_SECONDS)

    def _give_back(self, connection: "_Open") -> None:
        """Undoes what was not committed. It awaits nothing, so it cannot be cancelled."""
        kept, self._open = self._open is connection, None
        try:
            if connection.undo() and kept:
                self._open = connection
        finally:
            self._turn.release()
            if self._open is None:
                connection.close()


class _Open:
    """It stays open between transactions, as a pool's checkout costs more than most of them do.

    So transactions begin and end on the driver's connection, which SQLAlchemy only runs SQL on.
    """

    insert = staticmethod(sqlite.insert)

    def __init__(self, connection: sa.Connection, thread: ThreadPoolExecutor) -> None:
        self._connection, self._thread = connection, thread
        self._driver = _driver(connection)
        _, _, file = self._driver.execute("PRAGMA database_list").fetchall()[0]
        self._log = Path(f"{file}-wal")
        self._statements = itertools.count(1)
        self._brief = True

    def begin(self, check: Callable[[sqlite3.Connection], None]) -> None:
        # A plain BEGIN that later writes fails at once if another process wrote first.
        self._direct("BEGIN IMMEDIATE")
        check(self._driver)
        self._brief = True

    async def execute(
        self, statement: sa.Executable, params: Params, take: Take[T], *, small: bool = False
    ) -> T:
        def work() -> T:
            return take(self._result(statement, params))

        # A write cannot be tried on the loop first: interrupting one undoes its whole transaction.
        if not (small or statement.is_select):
            return await self._patiently(lambda: take(self._connection.execute(statement, params)))
        try:
            result = work() if small else self._briefly(work)
        except sa.exc.OperationalError as error:
            if _code(error) not in (sqlite3.SQLITE_INTERRUPT, sqlite3.SQLITE_BUSY):
                raise
            return await self._patiently(work)
        if next(self._statements) % _STATEMENTS_A_RUN == 0:
            await asyncio.sleep(0)
        return result

    def _result(self, statement: sa.Executable, params: Params) -> Any:
        one = params[0] if isinstance(params, list) and len(params) == 1 else params
        # Whoever traces SQLAlchemy's statements must hear of them all.
        if isinstance(one, dict) and not self._connection.dispatch.before_cursor_execute:
            ready = prepared(statement, one, self._connection.dialect)
            if ready:
                return ready.run(self._driver, one)
        return self._connection.execute(statement, params)

    async def commit(self) -> None:
        """Adding to the log waits for no disk. Copying it does, and so does starting it afresh."""
        if self._brief and 0 < self._log_bytes() <= LOG_BYTES:
            self._direct("COMMIT")
            await asyncio.sleep(0)
        else:
            await self._patiently(self._commit_and_copy_log)

    def undo(self) -> bool:
        """Returns whether the connection can be used again."""
        if self._connection.invalidated:
            return False
        self._driver.rollback()
        return True

    def close(self) -> None:
        self._connection.close()

    def _commit_and_copy_log(self) -> None:
        self._direct("COMMIT")
        if self._log_bytes() > LOG_BYTES:
            # As with SQLite's own, the commit stands if this fails, and the next one tries again.
            with suppress(sqlite3.OperationalError):
                self._driver.execute("PRAGMA wal_checkpoint(PASSIVE)").close()

    def _log_bytes(self) -> int:
        try:
            return self._log.stat().st_size
        except OSError:
            return 0

    def _direct(self, sql: str) -> None:
        try:
            self._driver.execute(sql)
        except sqlite3.Error as error:
            raise sa.exc.DBAPIError.instance(sql, None, error, sqlite3.Error) from error

    async def _patiently(self, work: Callable[[], T]) -> T:
        self._brief = False
        _wait_for_locks(self._driver, seconds=BUSY_SECONDS)
        try:
            return await _in_thread(self._thread, work)
        finally:
            _wait_for_locks(self._driver, seconds=0)

    def _briefly(self, query: Callable[[], T]) -> T:
        thousands = itertools.count()
        self._driver.set_progress_handler(lambda: next(thousands) >= _BRIEF_THOUSANDS, 1000)
        try:
            return query()
        finally:
            self._driver.set_progress_handler(None, 0)


async def _in_thread(thread: ThreadPoolExecutor, work: Callable[[], T]) -> T:
    loop = asyncio.get_running_loop()
    return await finished(loop.run_in_executor(thread, copy_context().run, work))


def _driver(connection: sa.Connection) -> sqlite3.Connection:
    return cast(sqlite3.Connection, connection.connection.dbapi_connection)


def _wait_for_locks(driver: sqlite3.Connection, *, seconds: float) -> None:
    driver.execute(f"PRAGMA busy_timeout={seconds * 1000:.0f}").close()


def _code(error: BaseException) -> int:
    """SQLite's primary result code, which is the low byte of its extended one."""
    return getattr(getattr(error, "orig", None), "sqlite_errorcode", 0) & 0xFF
