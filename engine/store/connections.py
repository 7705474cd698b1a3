"""What a transaction needs of a connection, on either database."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from contextvars import ContextVar
from typing import Any, Protocol, TypeVar

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite

T = TypeVar("T")
Params = Mapping[str, Any] | Sequence[Mapping[str, Any]]
Take = Callable[[sa.CursorResult[Any]], T]
Insert = Callable[[sa.Table], sqlite.Insert | postgresql.Insert]

lane: ContextVar[str | None] = ContextVar("lane", default=None)
"""Writes of tasks that set the same name take turns, in every process, as all do on SQLite.

So what one has checked is still true when it commits, without a lock of its own for each row.
"""


class Connection(Protocol):
    @property
    def insert(self) -> Insert:
        """Makes the database's own kind of insert, which can say what to do on a conflict."""

    async def execute(
        self, statement: sa.Executable, params: Params, take: Take[T], *, small: bool = False
    ) -> T:
        """Returns what `take` makes of the result. A `small` statement writes only a few rows."""


async def finished(work: asyncio.Future[T]) -> T:
    """A task that is cancelled still waits for the work, which has the connection."""
    try:
        return await asyncio.shield(work)
    except asyncio.CancelledError:
        while not work.done():
            with suppress(asyncio.CancelledError, Exception):
                await asyncio.shield(work)
        raise
