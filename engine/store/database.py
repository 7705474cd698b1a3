"""The connection pool, and the transactions that all SQL runs in."""

import dataclasses
import json
import sqlite3
import time
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from functools import cache, partial
from pathlib import Path
from typing import Any, Self, TypeVar, cast

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine, create_async_engine

from engine.errors import PlayError
from engine.store.migrate import migrate

Clock = Callable[[], float]
Row = sa.Row[*tuple[Any, ...]]
T = TypeVar("T")

_DRIVERS = {
    "sqlite": "sqlite+aiosqlite",
    "postgres": "postgresql+asyncpg",
    "postgresql": "postgresql+asyncpg",
}
_CHECK_ADDRESS = "Check GREENROOM_DATABASE_URL, and that its folder or server can be reached."


def record(kind: type[T], row: Row) -> T:
    """Fill a dataclass from the row's columns of the same names."""
    return kind(**{name: getattr(row, name) for name in _field_names(cast(type, kind))})


@cache
def _field_names(kind: type) -> list[str]:
    return [field.name for field in dataclasses.fields(kind)]


class Tx:
    """One transaction. Never hold it across a model call, and never open one inside another."""

    def __init__(self, connection: AsyncConnection, now: float) -> None:
        self._connection = connection
        self.now = now

    async def rows(self, query: sa.Executable) -> Sequence[Row]:
        return (await self._connection.execute(query)).all()

    async def row(self, query: sa.Executable) -> Row | None:
        return (await self._connection.execute(query)).first()

    async def value(self, query: sa.Executable) -> Any:
        return await self._connection.scalar(query)

    async def values(self, query: sa.Executable) -> list[Any]:
        return list(await self._connection.scalars(query))

    async def all(self, kind: type[T], query: sa.Executable) -> list[T]:
        return [record(kind, row) for row in await self.rows(query)]

    async def first(self, kind: type[T], query: sa.Executable) -> T | None:
        row = await self.row(query)
        return record(kind, row) if row else None

    async def run(self, statement: sa.Executable) -> int:
        """Returns the number of rows changed."""
        return (await self._connection.execute(statement)).rowcount

    async def insert(self, table: sa.Table, /, **values: Any) -> int:
        """Returns the first column of the new row's key."""
        key = (await self._connection.execute(table.insert(), values)).inserted_primary_key
        assert key is not None
        return int(key[0])

    async def insert_many(self, table: sa.Table, rows: Sequence[Mapping[str, Any]]) -> None:
        if rows:
            await self._connection.execute(table.insert(), rows)

    async def insert_new(self, table: sa.Table, /, **values: Any) -> bool:
        """Insert unless a unique key is taken. Returns whether it did."""
        return bool(await self.run(self._insert(table).values(values).on_conflict_do_nothing()))

    async def put(self, table: sa.Table, /, **values: Any) -> None:
        """Insert, or update the row that has this primary key."""
        keys = [column.name for column in table.primary_key]
        changes = {name: value for name, value in values.items() if name not in keys}
        insert = self._insert(table).values(values)
        await self.run(insert.on_conflict_do_update(index_elements=keys, set_=changes))

    async def update(self, table: sa.Table, row_id: int, /, **values: Any) -> None:
        await self.run(table.update().where(table.c.id == row_id).values(values))

    def _insert(self, table: sa.Table) -> sqlite.Insert | postgresql.Insert:
        on_sqlite = self._connection.dialect.name == "sqlite"
        return sqlite.insert(table) if on_sqlite else postgresql.insert(table)


class Database:
    def __init__(self, engine: AsyncEngine, clock: Clock) -> None:
        self._engine = engine
        self._writer = engine.execution_options(writes=True)
        self.clock = clock
        self.where = engine.url.render_as_string(hide_password=True)

    @classmethod
    async def open(cls, url: str, *, clock: Clock = time.time) -> Self:
        """Connect, and bring the tables up to date."""
        remedy = _CHECK_ADDRESS
        try:
            database = cls(_create_engine(_address(url)), clock)
        except ModuleNotFoundError as error:
            raise PlayError(
                f"The database driver {error.name} is not installed.",
                remedy="Greenroom uses SQLite, or PostgreSQL with its `postgres` extra installed.",
            ) from error
        except (sa.exc.SQLAlchemyError, sqlite3.Error, OSError, ValueError) as error:
            raise PlayError(f"The database address is unusable: {error}.", remedy=remedy) from error
        try:
            await database._migrate()
        except Exception as error:  # Drivers raise classes of their own while connecting.
            await database.close()
            if isinstance(error, PlayError):
                raise
            cause = getattr(error, "orig", error)
            if getattr(cause, "sqlite_errorname", "") in ("SQLITE_CORRUPT", "SQLITE_NOTADB"):
                remedy = "Restore it from a backup, or move it away to begin with an empty one."
            problem = f"The database at {database.where} cannot be opened: {cause}."
            raise PlayError(problem, remedy=remedy) from error
        return database

    async def _migrate(self) -> None:
        # SQLite alters a table by dropping it, which would cascade to all the rows that it owns.
        await self._enforce_references(False)
        async with self._writer.begin() as connection:
            await connection.run_sync(migrate)
        await self._enforce_references(True)

    async def _enforce_references(self, on: bool) -> None:
        if self._engine.dialect.name == "sqlite":
            async with self._engine.connect() as connection:
                await connection.exec_driver_sql(f"PRAGMA foreign_keys={int(on)}")

    @asynccontextmanager
    async def read(self) -> AsyncIterator[Tx]:
        async with self._engine.connect() as connection:
            yield Tx(connection, self.clock())

    @asynccontextmanager
    async def write(self) -> AsyncIterator[Tx]:
        """Commits on leaving the block, or changes nothing if it raises."""
        async with self._writer.begin() as connection:
            yield Tx(connection, self.clock())

    async def close(self) -> None:
        await self._engine.dispose()


def _address(text: str) -> sa.URL:
    try:
        url = sa.make_url(text)
        return url.set(drivername=_DRIVERS[url.get_backend_name()])
    except (sa.exc.ArgumentError, ValueError, KeyError):
        # The parser's own words may quote the password.
        raise PlayError(
            "GREENROOM_DATABASE_URL is not the address of an SQLite or PostgreSQL database.",
            remedy="Write it as sqlite:///path/greenroom.db or postgresql://user:password@host/name.",
        ) from None


def _create_engine(url: sa.URL) -> AsyncEngine:
    to_json = partial(json.dumps, ensure_ascii=False, separators=(",", ":"))
    if url.get_backend_name() != "sqlite":
        return create_async_engine(
            url, json_serializer=to_json, hide_parameters=True, pool_pre_ping=True
        )
    if url.database and url.database != ":memory:":
        path = Path(url.database).expanduser()
        path.parent.mkdir(parents=True, exist_ok=True)
        # When aiosqlite cannot open a file, its thread prints a traceback after our message.
        sqlite3.connect(path).close()
        url = url.set(database=str(path))
    # One connection: SQLite has one writer, and queueing for it beats polling for its lock.
    engine = create_async_engine(
        url,
        json_serializer=to_json,
        hide_parameters=True,
        poolclass=sa.AsyncAdaptedQueuePool,
        pool_size=1,
        max_overflow=0,
        pool_timeout=120,
        connect_args={"timeout": 30, "isolation_level": None},
    )

    @sa.event.listens_for(engine.sync_engine, "connect")
    def configure(connection: Any, _: object) -> None:
        cursor = connection.cursor()
        for pragma in ("journal_mode=WAL", "synchronous=NORMAL", "foreign_keys=ON"):
            cursor.execute(f"PRAGMA {pragma}")
        cursor.close()

    @sa.event.listens_for(engine.sync_engine, "begin")
    def begin(connection: sa.Connection) -> None:
        # A plain BEGIN that later writes fails at once if another process wrote meanwhile.
        if connection.get_execution_options().get("writes"):
            connection.exec_driver_sql("BEGIN IMMEDIATE")

    return engine
