"""What a transaction needs of a connection, and how PostgreSQL's pool supplies it."""

from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from typing import Any, Protocol, TypeVar

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine

T = TypeVar("T")
Params = Mapping[str, Any] | Sequence[Mapping[str, Any]]
Take = Callable[[sa.CursorResult[Any]], T]
Insert = Callable[[sa.Table], sqlite.Insert | postgresql.Insert]


class Connection(Protocol):
    @property
    def insert(self) -> Insert:
        """Makes the database's own kind of insert, which can say what to do on a conflict."""

    async def execute(
        self, statement: sa.Executable, params: Params, take: Take[T], *, small: bool = False
    ) -> T:
        """Returns what `take` makes of the result. A `small` statement writes only a few rows."""


class Postgres:
    def __init__(self, engine: AsyncEngine) -> None:
        self._engine = engine

    async def migrate(self, upgrade: Callable[[sa.Connection], None]) -> None:
        async with self._engine.begin() as connection:
            await connection.run_sync(upgrade)

    @asynccontextmanager
    async def transaction(self, *, writes: bool) -> AsyncIterator[Connection]:
        async with self._engine.begin() if writes else self._engine.connect() as connection:
            yield _Pooled(connection)

    async def close(self) -> None:
        await self._engine.dispose()


class _Pooled:
    insert = staticmethod(postgresql.insert)

    def __init__(self, connection: AsyncConnection) -> None:
        self._connection = connection

    async def execute(
        self, statement: sa.Executable, params: Params, take: Take[T], *, small: bool = False
    ) -> T:
        return take(await self._connection.execute(statement, params))
