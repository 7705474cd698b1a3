"""PostgreSQL's connections, which stay open between transactions.

Each exchange with the server costs more than most statements do. So nothing is pinged, a read
sends only its queries, and a connection that turns out to be dead is replaced on the spot.
"""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, nullcontext, suppress
from functools import partial
from hashlib import blake2b
from typing import Any, TypeVar
from weakref import WeakValueDictionary

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine

from engine.outages import NoConnection
from engine.store.connections import Connection, Params, Take, finished, lane
from engine.store.postgres_driver import Options, is_passing, keep_alive, run_prepared, translated
from engine.store.prepared import shortcut

T = TypeVar("T")

# How long to wait for a server that is restarting, and how often to try it.
RESTART_SECONDS = 30.0
_RETRY_SECONDS = 0.25
# Only a transaction that was opened inside another should wait this long for a connection.
_QUEUE_SECONDS = 120
# A router may forget a quiet connection without a word, and a query on it would hang.
_IDLE_SECONDS = 120
# A process that freezes or vanishes in a transaction must not keep its locks from its successor.
_BEGIN = "BEGIN; SET LOCAL idle_in_transaction_session_timeout = '20s'"


class Postgres:
    """Transactions queue for a few connections, since one process cannot keep more of them busy."""

    def __init__(self, engine: AsyncEngine) -> None:
        self._engine = engine
        self._options = Options.of(engine)
        self._places = asyncio.Semaphore(self._options.pool_size)
        self._idle: list[tuple[AsyncConnection, Any, float]] = []
        self._lanes: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._closed = False
        self._down_since: float | None = None
        self._given_up_at = -1.0

    async def migrate(self, upgrade: Callable[[sa.Connection], None]) -> None:
        async with self._lent("BEGIN", time.monotonic(), patience_seconds=0) as lent:
            await lent.connection.run_sync(upgrade)
            await lent.commit()

    @asynccontextmanager
    async def transaction(self, *, writes: bool) -> AsyncIterator[Connection]:
        # Outside a transaction, a pooler could prepare a query on one server and run it on another.
        begin = _BEGIN if writes or self._options.pooled else None
        asked_at = time.monotonic()
        turn: Any = nullcontext()
        if writes and (name := lane.get()):
            key = int.from_bytes(blake2b(name.encode(), digest_size=8).digest(), signed=True)
            begin = f"{_BEGIN}; SELECT pg_advisory_xact_lock({key})"
            # Queueing here first, a busy lane holds one connection and not all of them.
            turn = self._lanes.setdefault(name, asyncio.Lock())
        async with turn, self._lent(begin, asked_at, RESTART_SECONDS) as lent:
            yield lent
            if begin:
                await lent.commit()

    async def close(self) -> None:
        """A transaction that is under way keeps its connection until it ends."""
        self._closed = True
        while self._idle:
            _drop(self._idle.pop()[0])
        await self._engine.dispose()

    @asynccontextmanager
    async def _lent(
        self, begin: str | None, asked_at: float, patience_seconds: float
    ) -> AsyncIterator["_Lent"]:
        if self._places.locked():
            try:
                async with asyncio.timeout(_QUEUE_SECONDS):
                    await self._places.acquire()
            except TimeoutError:
                raise NoConnection("every connection was busy for too long") from None
        else:
            await self._places.acquire()
        lent = None
        try:
            take = partial(self._take, asked_at, patience_seconds)
            lent = _Lent(take, *await take())
            if begin:
                await lent.begin(begin)
            yield lent
        except Exception:
            if lent:
                await lent.undo()
            raise
        finally:
            self._places.release()
            if lent and lent.is_clean and not self._closed:
                self._down_since = None
                self._idle.append((lent.connection, lent.driver, time.monotonic()))
            elif lent:
                _drop(lent.connection)

    async def _take(self, asked_at: float, patience_seconds: float) -> tuple[AsyncConnection, Any]:
        """The one used last, whose server process has the most statements ready."""
        now = time.monotonic()
        while self._idle and self._idle[0][2] < now - _IDLE_SECONDS:
            _drop(self._idle.pop(0)[0])
        while self._idle:
            connection, driver, _ = self._idle.pop()
            if not driver.is_closed():
                return connection, driver
            _drop(connection)
        # The wait is the outage's and not each transaction's, or the queue would only grow.
        if self._down_since is not None and self._given_up_at > asked_at:
            raise NoConnection("the server could not be reached a moment ago")
        since = self._down_since or now
        while True:
            try:
                return await self._connect()
            except Exception as error:
                if not is_passing(error):
                    raise
                self._down_since = self._down_since or since
                if time.monotonic() >= since + patience_seconds:
                    self._given_up_at = time.monotonic()
                    raise
            await asyncio.sleep(_RETRY_SECONDS)

    async def _connect(self) -> tuple[AsyncConnection, Any]:
        connection = await self._engine.connect()
        try:
            adapted: Any = _sync(connection).connection.dbapi_connection
            adapted.autocommit = True
            await keep_alive(adapted.driver_connection, pooled=self._options.pooled)
        except BaseException:
            _drop(connection)
            raise
        self._down_since = None
        return connection, adapted.driver_connection


class _Lent:
    """Transactions begin and end on the driver's connection, which SQLAlchemy only runs SQL on."""

    insert = staticmethod(postgresql.insert)

    def __init__(
        self,
        another: Callable[[], Awaitable[tuple[AsyncConnection, Any]]],
        connection: AsyncConnection,
        driver: Any,
    ) -> None:
        self._another, self.connection, self.driver = another, connection, driver
        self._began = self._interrupted = False

    @property
    def is_clean(self) -> bool:
        return not (self._began or self._interrupted or self.driver.is_closed())

    async def begin(self, sql: str) -> None:
        await self._surviving(lambda: self._direct(sql))
        self._began = True

    async def execute(
        self, statement: sa.Executable, params: Params, take: Take[T], *, small: bool = False
    ) -> T:
        return take(await self._surviving(lambda: self._result(statement, params)))

    async def commit(self) -> None:
        """A task that is cancelled still waits for it, so that what it reads next is settled."""
        outcome = await finished(asyncio.ensure_future(self._direct("COMMIT")))
        self._began = False
        if outcome != "COMMIT":
            raise sa.exc.InvalidRequestError("A statement failed, so its transaction was undone.")

    async def undo(self) -> None:
        if self._began and not self._interrupted:
            with suppress(sa.exc.DBAPIError):
                await self._direct("ROLLBACK")
                self._began = False

    async def _surviving(self, work: Callable[[], Awaitable[T]]) -> T:
        """Outside a transaction nothing is lost with a connection, so the work is done again."""
        lives = 3
        while True:
            # It stays set if the task is cancelled, when the server may still be at work.
            self._interrupted = True
            try:
                result = await work()
            except Exception as error:
                self._interrupted = self.driver.is_closed() or is_passing(error)
                if self._began or not self._interrupted or not (lives := lives - 1):
                    self._interrupted |= not self._began and self.driver.is_in_transaction()
                    raise
                _drop(self.connection)
                self.connection, self.driver = await self._another()
            else:
                self._interrupted = False
                return result

    async def _result(self, statement: sa.Executable, params: Params) -> Any:
        connection = _sync(self.connection)
        if found := shortcut(connection, statement, params):
            ready, values = found
            return await run_prepared(ready, self.driver, values, connection.dialect)
        return await self.connection.execute(statement, params)

    async def _direct(self, sql: str) -> str:
        try:
            return str(await self.driver.execute(sql))
        except Exception as error:
            raise translated(error, sql, self.connection.dialect) from error


def _sync(connection: AsyncConnection) -> sa.Connection:
    assert connection.sync_connection is not None
    return connection.sync_connection


def _drop(connection: AsyncConnection) -> None:
    """The server undoes what was not committed. It awaits nothing, so it cannot be cancelled."""
    if not connection.closed:
        _sync(connection).invalidate()
        _sync(connection).close()
