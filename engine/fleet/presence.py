"""A lock that a process holds while it lives, so that its death is known at once."""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Any, Protocol

import sqlalchemy as sa
from filelock import FileLock, Timeout
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine

from engine.store.database import Tx, address, create_engine
from engine.store.postgres_driver import Options, keep_alive

_HELD = sa.text(
    "SELECT (classid::bigint << 32) | objid::bigint FROM pg_locks"
    " WHERE locktype = 'advisory' AND objsubid = 1 AND granted"
)
_ONE_AT_A_TIME = (
    # A process that freezes here must not hold up the one that would replace it.
    sa.text("SET LOCAL idle_in_transaction_session_timeout = '5s'"),
    sa.text("LOCK TABLE leases IN EXCLUSIVE MODE"),
)


class Presence(Protocol):
    doubt_seconds: float
    """How long a lock must be seen free before its process is taken to have stopped acting."""

    @property
    def is_held(self) -> bool: ...

    async def hold(self) -> None:
        """Take the lock, or take it again if it was lost."""

    async def absent(self, tx: Tx, process_ids: Collection[int]) -> set[int]: ...

    async def exclude_others(self, tx: Tx) -> None:
        """No other process changes the leases until this transaction ends."""

    async def close(self) -> None: ...


def presence_for(database_url: str, process_id: int) -> Presence:
    url = address(database_url)
    if url.get_backend_name() != "sqlite":
        return _Unseen() if Options.read(url).pooled else _Session(url, process_id)
    in_memory = url.database in (None, "", ":memory:")
    return _File(None if in_memory else Path(str(url.database)).expanduser().resolve(), process_id)


class _File:
    """SQLite's processes share a machine, whose system frees a dead one's locks."""

    doubt_seconds = 0.0
    is_held = True

    def __init__(self, database: Path | None, process_id: int) -> None:
        self._folder = database and database.with_name(f"{database.name}-processes")
        self._lock = self._lock_of(process_id) if database else None

    def _lock_of(self, process_id: int) -> FileLock:
        return FileLock(f"{self._folder}/{process_id}.lock", blocking=False, thread_local=False)

    async def hold(self) -> None:
        if self._lock and not self._lock.is_locked:
            self._lock.acquire()

    async def absent(self, tx: Tx, process_ids: Collection[int]) -> set[int]:
        return {one for one in process_ids if self._is_free(self._lock_of(one))}

    def _is_free(self, lock: FileLock) -> bool:
        if not Path(lock.lock_file).exists():
            return True
        try:
            lock.acquire()
        except (Timeout, PermissionError):
            return False
        _remove(lock)
        return True

    async def exclude_others(self, tx: Tx) -> None:
        """SQLite has one writer as it is."""

    async def close(self) -> None:
        if self._lock:
            _remove(self._lock)


def _remove(lock: FileLock) -> None:
    lock.release()
    with suppress(OSError):
        Path(lock.lock_file).unlink()


class _Unseen:
    """Behind a pooler a process has no session of its own, so only its silence tells."""

    doubt_seconds = 0.0

    @property
    def is_held(self) -> bool:
        return True

    async def hold(self) -> None:
        """There is no lock."""

    async def absent(self, tx: Tx, process_ids: Collection[int]) -> set[int]:
        return set()

    async def exclude_others(self, tx: Tx) -> None:
        for statement in _ONE_AT_A_TIME:
            await tx.run(statement)

    async def close(self) -> None:
        """There is no lock."""


class _Session(_Unseen):
    """PostgreSQL frees a session's locks when its connection ends."""

    # The connection may have been cut with its process alive. That process sees it too, and stops.
    doubt_seconds = 0.3

    def __init__(self, url: sa.URL, process_id: int) -> None:
        engine = create_engine(url)
        assert isinstance(engine, AsyncEngine)
        self._engine = engine.execution_options(isolation_level="AUTOCOMMIT")
        self._process_id = process_id
        self._connection: AsyncConnection | None = None
        self._driver: Any = None

    @property
    def is_held(self) -> bool:
        return self._driver is not None and not self._driver.is_closed()

    async def hold(self) -> None:
        if self.is_held:
            return
        await self.close()
        self._connection = connection = await self._engine.connect()
        driver = (await connection.get_raw_connection()).driver_connection
        await keep_alive(driver, pooled=False)
        await connection.execute(sa.select(sa.func.pg_advisory_lock(self._process_id)))
        self._driver = driver

    async def absent(self, tx: Tx, process_ids: Collection[int]) -> set[int]:
        held = set(await tx.values(_HELD))
        if self._process_id not in held:  # The server lost our session without a word.
            self._driver = None
        return set(process_ids) - held

    async def close(self) -> None:
        connection, self._connection, self._driver = self._connection, None, None
        if connection:
            await connection.invalidate()
            await connection.close()
