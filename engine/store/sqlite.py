"""One SQLite connection, on which transactions take turns.

Handing a statement to a thread costs more than most statements do. So what is sure to be brief
runs on the event loop, and whatever may be long, or may wait for the disk, runs in a thread.
"""

import asyncio
import math
import sqlite3
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractAsyncContextManager, suppress
from contextvars import copy_context
from pathlib import Path
from typing import Any, TypeVar, cast

import sqlalchemy as sa
from sqlalchemy.dialects import sqlite

from engine.store.baton import Baton
from engine.store.connections import Connection, Params, Take, finished
from engine.store.prepared import shortcut

T = TypeVar("T")

# How long to wait for another process's write lock, and how often to ask for it.
BUSY_SECONDS = 30
_POLL_SECONDS = 0.01
# Only a transaction that was opened inside another should wait this long for its turn.
_QUEUE_SECONDS = 120
# A query leaves the loop after so many thousands of SQLite's instructions: a few milliseconds.
_BRIEF_THOUSANDS = 50
# Other tasks get the loop after so many statements, or many brief ones would be one long one.
STATEMENTS_A_RUN = 32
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
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Its logs take its mode. Closing a file that exists would drop this process's locks on it.
        with suppress(OSError):
            path.touch(mode=0o600, exist_ok=False)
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
        self._baton = Baton(stint=STATEMENTS_A_RUN, patience_seconds=_QUEUE_SECONDS)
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

    def transaction(self, *, writes: bool) -> AbstractAsyncContextManager[Connection]:
        return _Transaction(self, writes)

    async def close(self) -> None:
        """A transaction that is under way keeps its connection until it ends."""
        unused = None if self._baton.is_held else self._open
        self._open = None
        if unused:
            unused.close()
        await _in_thread(self._thread, self._engine.dispose)

    async def take(self) -> "_Open":
        if not self._baton.take_at_once():
            await self._baton.take()
        try:
            self._open = self._open or _Open(self._engine.connect(), self._thread)
        except BaseException:
            self._baton.release()
            raise
        return self._open

    async def take_to_write(self) -> "_Open":
        """While another process is writing, reads go on, and writes wait in their order."""
        if not self._next_writer.locked() and (connection := await self._begin(math.inf)):
            return connection
        async with self._next_writer:
            give_up_at = time.monotonic() + BUSY_SECONDS
            while True:
                if connection := await self._begin(give_up_at):
                    return connection
                await asyncio.sleep(_POLL_SECONDS)

    async def _begin(self, give_up_at: float) -> "_Open | None":
        connection = await self.take()
        try:
            connection.begin(self._before_writing)
        except BaseException as error:
            self.give_back(connection)
            if _code(error) != sqlite3.SQLITE_BUSY or time.monotonic() > give_up_at:
                raise
            return None
        return connection

    def give_back(self, connection: "_Open") -> None:
        """Undoes what was not committed. It awaits nothing, so it cannot be cancelled."""
        kept, self._open = self._open is connection, None
        self._baton.work += connection.statements or 1
        try:
            if connection.undo() and kept:
                self._open = connection
        finally:
            self._baton.release()
            if self._open is None:
                connection.close()


class _Transaction:
    """A class, since a turn opens forty and a generator costs several times as much."""

    __slots__ = ("_connection", "_pool", "_writes")

    def __init__(self, pool: Sqlite, writes: bool) -> None:
        self._pool, self._writes = pool, writes

    async def __aenter__(self) -> Connection:
        self._connection = await (self._pool.take_to_write() if self._writes else self._pool.take())
        return self._connection

    async def __aexit__(self, kind: type[BaseException] | None, *_: object) -> None:
        try:
            if self._writes and kind is None:
                await self._connection.commit()
        finally:
            self._pool.give_back(self._connection)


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
        self.statements = 0
        """Of this transaction."""
        self._brief = True
        self._thousands_left = math.inf
        self._watch(True)

    def begin(self, check: Callable[[sqlite3.Connection], None]) -> None:
        # A plain BEGIN that later writes fails at once if another process wrote first.
        self._direct("BEGIN IMMEDIATE")
        check(self._driver)
        self._brief = True

    async def execute(
        self, statement: sa.Executable, params: Params, take: Take[T], *, small: bool = False
    ) -> T:
        # A write cannot be tried on the loop first: interrupting one undoes its whole transaction.
        if not (small or statement.is_select):
            return await self._patiently(lambda: take(self._connection.execute(statement, params)))
        self._thousands_left = math.inf if small else _BRIEF_THOUSANDS
        try:
            result = take(self._result(statement, params))
        except sa.exc.OperationalError as error:
            if _code(error) not in (sqlite3.SQLITE_INTERRUPT, sqlite3.SQLITE_BUSY):
                raise
            return await self._patiently(lambda: take(self._result(statement, params)))
        finally:
            self._thousands_left = math.inf
        self.statements += 1
        if self.statements % STATEMENTS_A_RUN == 0:
            await asyncio.sleep(0)
        return result

    def _result(self, statement: sa.Executable, params: Params) -> Any:
        if found := shortcut(self._connection, statement, params):
            ready, values = found
            return ready.run(self._driver, values)
        return self._connection.execute(statement, params)

    async def commit(self) -> None:
        """Adding to the log waits for no disk. Copying it does, and so does starting it afresh."""
        if self._brief and 0 < self._log_bytes() <= LOG_BYTES:
            self._direct("COMMIT")
        else:
            await self._patiently(self._commit_and_copy_log)

    def undo(self) -> bool:
        """Returns whether the connection can be used again."""
        self.statements = 0
        if self._connection.invalidated:
            return False
        self._driver.rollback()
        return True

    def close(self) -> None:
        if not self._connection.invalidated:
            self._watch(False)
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
        self._brief, self._thousands_left = False, math.inf
        _wait_for_locks(self._driver, seconds=BUSY_SECONDS)
        self._watch(False)
        try:
            return await _in_thread(self._thread, work)
        finally:
            self._watch(True)
            _wait_for_locks(self._driver, seconds=0)

    def _watch(self, on: bool) -> None:
        """In a thread, every look would wait for the interpreter."""
        self._driver.set_progress_handler(self._is_too_long if on else None, 1000)

    def _is_too_long(self) -> bool:
        self._thousands_left -= 1
        return self._thousands_left < 0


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
