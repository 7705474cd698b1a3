"""Opening the database, and the transactions that all SQL runs in."""

import dataclasses
import json
import sqlite3
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from functools import cache, partial
from operator import itemgetter
from typing import Any, Self, TypeVar, cast

import sqlalchemy as sa
from sqlalchemy.ext.asyncio import AsyncEngine

from engine.errors import PlayError
from engine.store import fence, postgres_driver, sqlite
from engine.store.connections import Connection, Insert
from engine.store.migrate import migrate
from engine.store.postgres import Postgres

Clock = Callable[[], float]
Row = sa.Row[*tuple[Any, ...]]
T = TypeVar("T")

_DRIVERS = {
    "sqlite": "sqlite",
    "postgres": "postgresql+asyncpg",
    "postgresql": "postgresql+asyncpg",
}
_CHECK_ADDRESS = "Check GREENROOM_DATABASE_URL, and that its folder or server can be reached."
_FEW = 20


def record(kind: type[T], row: Row) -> T:
    """Fill a dataclass from the row's columns of the same names."""
    made: T = _filler(cast(type, kind), row._fields)(row)
    return made


@cache
def _filler(kind: type, columns: tuple[str, ...]) -> Callable[[Row], Any]:
    """By position where it can be, which takes a third of the time, for hundreds of rows a turn."""
    fields = dataclasses.fields(kind)
    places = {field.name: columns.index(field.name) for field in fields}
    if len(fields) == 1 or any(field.kw_only for field in fields):
        return lambda row: kind(**{name: row[at] for name, at in places.items()})
    pick = itemgetter(*places.values())
    return lambda row: kind(*pick(row))


class Tx:
    """One transaction. Never hold it across a model call, and never open one inside another.

    Building a statement costs several times what running it does. One that every turn runs is
    built once, with `sa.bindparam`, and given its `params` here.
    """

    def __init__(self, connection: Connection, now: float) -> None:
        self._connection = connection
        self.now = now

    async def rows(self, query: sa.Executable, **params: Any) -> Sequence[Row]:
        return await self._connection.execute(query, params, _rows)

    async def row(self, query: sa.Executable, **params: Any) -> Row | None:
        return await self._connection.execute(query, params, lambda result: result.first())

    async def value(self, query: sa.Executable, **params: Any) -> Any:
        return await self._connection.execute(query, params, lambda result: result.scalar())

    async def values(self, query: sa.Executable, **params: Any) -> list[Any]:
        return [row[0] for row in await self.rows(query, **params)]

    async def all(self, kind: type[T], query: sa.Executable, **params: Any) -> list[T]:
        rows = await self.rows(query, **params)
        return list(map(_filler(cast(type, kind), rows[0]._fields), rows)) if rows else []

    async def first(self, kind: type[T], query: sa.Executable, **params: Any) -> T | None:
        row = await self.row(query, **params)
        return record(kind, row) if row else None

    async def run(self, statement: sa.Executable, **params: Any) -> int:
        """Returns the number of rows changed."""
        return await self._connection.execute(statement, params, _changed)

    async def change_row(self, statement: sa.Executable, /, **params: Any) -> bool:
        """A quicker `run`, for a statement that finds one row by a key. Returns whether it did."""
        return bool(await self._connection.execute(statement, params, _changed, small=True))

    async def changed_rows(self, statement: sa.Executable, /, **params: Any) -> Sequence[Row]:
        """A quicker `rows`, for a statement that writes a few by their keys and returns them."""
        return await self._connection.execute(statement, params, _rows, small=True)

    async def insert(self, table: sa.Table, /, **values: Any) -> int:
        """Returns the first column of the new row's key."""
        key = await self._connection.execute(
            _insert(table), values, lambda result: result.inserted_primary_key, small=True
        )
        assert key is not None
        return int(key[0])

    async def insert_many(self, table: sa.Table, rows: Sequence[Mapping[str, Any]]) -> None:
        if rows:
            await self._connection.execute(_insert(table), rows, _changed, small=len(rows) <= _FEW)

    async def insert_new(self, table: sa.Table, /, **values: Any) -> bool:
        """Insert unless a unique key is taken. Returns whether it did."""
        return await self._write(_insert_new(self._connection.insert, table, tuple(values)), values)

    async def put(self, table: sa.Table, /, **values: Any) -> None:
        """Insert, or update the row that has this primary key."""
        await self._write(_put(self._connection.insert, table, tuple(values)), values)

    async def update(self, table: sa.Table, row_id: int, /, **values: Any) -> None:
        await self._write(_update(table, tuple(values)), values, row_id=row_id)

    async def _write(
        self, statement: sa.Insert | sa.Update, values: Mapping[str, Any], **params: Any
    ) -> bool:
        # A value that is itself SQL, such as `count + 1`, cannot be sent as a parameter.
        if any(isinstance(value, sa.ClauseElement) for value in values.values()):
            return await self.change_row(statement.values(values), **params)
        return await self.change_row(statement, **values, **params)


def _rows(result: sa.CursorResult[Any]) -> Sequence[Row]:
    return result.all()


def _changed(result: sa.CursorResult[Any]) -> int:
    return result.rowcount


@cache
def _insert(table: sa.Table) -> sa.Insert:
    return table.insert()


@cache
def _insert_new(insert: Insert, table: sa.Table, names: tuple[str, ...]) -> sa.Insert:
    return insert(table).values(_bound(names)).on_conflict_do_nothing()


@cache
def _put(insert: Insert, table: sa.Table, names: tuple[str, ...]) -> sa.Insert:
    statement = insert(table).values(_bound(names))
    keys = [column.name for column in table.primary_key]
    changes = {name: statement.excluded[name] for name in names if name not in keys}
    return statement.on_conflict_do_update(index_elements=keys, set_=changes)


@cache
def _update(table: sa.Table, names: tuple[str, ...]) -> sa.Update:
    return table.update().where(table.c.id == sa.bindparam("row_id")).values(_bound(names))


def _bound(names: tuple[str, ...]) -> dict[str, sa.BindParameter[Any]]:
    return {name: sa.bindparam(name) for name in names}


Transaction = AbstractAsyncContextManager[Tx]


class _Timed:
    __slots__ = ("_clock", "_opening")

    def __init__(self, opening: AbstractAsyncContextManager[Connection], clock: Clock) -> None:
        self._opening, self._clock = opening, clock

    async def __aenter__(self) -> Tx:
        return Tx(await self._opening.__aenter__(), self._clock())

    async def __aexit__(self, *raised: Any) -> None:
        await self._opening.__aexit__(*raised)


class Database:
    def __init__(self, engine: sa.Engine | AsyncEngine, clock: Clock) -> None:
        self.fence = fence.Fence()
        self._pool: Postgres | sqlite.Sqlite
        if isinstance(engine, AsyncEngine):
            self.fence.guard_postgres(engine.sync_engine)
            self._pool = Postgres(engine)
        else:
            self._pool = sqlite.Sqlite(engine, before_writing=self.fence.check_sqlite)
        self.clock = clock
        self.where = shown(engine.url)

    @classmethod
    async def open(cls, url: str, *, clock: Clock = time.time) -> Self:
        """Connect, and bring the tables up to date."""
        remedy = _CHECK_ADDRESS
        try:
            database = cls(create_engine(address(url)), clock)
        except ModuleNotFoundError as error:
            raise PlayError(
                f"The database driver {error.name} is not installed.",
                remedy="Greenroom uses SQLite, or PostgreSQL with its `postgres` extra installed.",
            ) from error
        except (sa.exc.SQLAlchemyError, sqlite3.Error, OSError, ValueError) as error:
            raise PlayError(f"The database address is unusable: {error}.", remedy=remedy) from error
        try:
            await database._pool.migrate(database._prepare)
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

    def _prepare(self, connection: sa.Connection) -> None:
        migrate(connection)
        self.fence.set_up(connection)

    async def ping(self) -> None:
        """Raises unless it answers, and `Restored` if it has been since it was opened."""
        async with self._pool.transaction(writes=False) as connection:
            self.fence.check(await Tx(connection, self.clock()).value(fence.GENERATION))

    def read(self) -> Transaction:
        return self._transaction(writes=False)

    def write(self) -> Transaction:
        """Commits on leaving the block, or changes nothing if it raises."""
        return self._transaction(writes=True)

    def _transaction(self, *, writes: bool) -> Transaction:
        return _Timed(self._pool.transaction(writes=writes), self.clock)

    async def close(self) -> None:
        await self._pool.close()


def shown(url: sa.URL) -> str:
    """A password may be in the query, too."""
    return url.difference_update_query(["password"]).render_as_string(hide_password=True)


def address(text: str) -> sa.URL:
    try:
        url = sa.make_url(text)
        return url.set(drivername=_DRIVERS[url.get_backend_name()])
    except (sa.exc.ArgumentError, ValueError, KeyError):
        # The parser's own words may quote the password.
        raise PlayError(
            "GREENROOM_DATABASE_URL is not the address of an SQLite or PostgreSQL database.",
            remedy="Write it as sqlite:///path/greenroom.db or postgresql://user:password@host/name.",
        ) from None


def create_engine(url: sa.URL) -> sa.Engine | AsyncEngine:
    to_json = partial(json.dumps, ensure_ascii=False, separators=(",", ":"))
    options = {"json_serializer": to_json, "hide_parameters": True}
    if url.get_backend_name() == "sqlite":
        return sqlite.create_engine(url, **options)
    named = {"server_settings": {"application_name": fence.APPLICATION}}
    return postgres_driver.create_engine(url, connect_args=named, **options)
