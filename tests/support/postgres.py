"""Scratch databases on a PostgreSQL server, which are emptied between tests and lent again."""

import asyncio
import itertools
import secrets
import threading
from dataclasses import dataclass
from pathlib import Path

import sqlalchemy as sa

from engine.store.database import Database

_SHAPE = """
SELECT md5(string_agg(shape, ',' ORDER BY shape)) FROM (
    SELECT concat_ws(':', oid, relname, relnatts, relhastriggers) FROM pg_class
    WHERE relnamespace = 'public'::regnamespace
) AS shapes (shape)
"""
_EMPTY = """
CREATE PROCEDURE empty_tables() LANGUAGE plpgsql AS $$ BEGIN
    SET LOCAL session_replication_role = replica;
    {deletions}
    PERFORM setval(oid, 1, false) FROM pg_class WHERE relkind = 'S';
END $$
"""
_END_OTHERS = """
SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity
WHERE datname = current_database() AND pid <> pg_backend_pid()
    AND backend_type = 'client backend' AND state <> 'idle'
"""
_VERSION = "SELECT string_agg(version_num, ',') FROM alembic_version"


@dataclass
class _Loan:
    name: str
    tables: bool
    kept: bool = False


class Scratch:
    """Making a database takes many times as long as deleting the rows of one.

    It works on a loop of its own, so that it can be called with or without one running.
    """

    def __init__(self, server_url: str) -> None:
        self._server = sa.make_url(server_url).set(drivername="postgresql")
        self._home = self._server.database or "postgres"
        run = secrets.token_hex(4)
        self._names = (f"test_{run}_{number}" for number in itertools.count())
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self._connections, self._made = {}, []
        self._lent: dict[Path, _Loan] = {}
        self._free: list[str] = []
        self._template = self._wait(self._make_template())

    def lend(self, folder: Path, *, tables: bool = True) -> str:
        if folder not in self._lent:
            if tables and self._free:
                name = self._free.pop()
            else:
                name = self._wait(self._create(self._template if tables else "template0"))
            self._lent[folder] = _Loan(name, tables)
        return self._url(self._lent[folder].name)

    def has_lent(self, name: str) -> bool:
        return any(loan.name == name and loan.tables for loan in self._lent.values())

    def loans(self) -> set[Path]:
        return set(self._lent)

    def keep(self, folders: set[Path]) -> None:
        """These belong to a fixture that outlives the test."""
        for folder in folders:
            self._lent[folder].kept = True

    def take_back(self) -> None:
        for folder, loan in reversed(list(self._lent.items())):
            if not loan.kept:
                del self._lent[folder]
                if loan.tables and self._wait(self._empty(loan.name)):
                    self._free.append(loan.name)
                else:
                    self._wait(self._drop(loan.name))

    def sql(self, name: str, statement: str) -> list[tuple]:
        async def run() -> list[tuple]:
            return [tuple(row) for row in await (await self._connect(name)).fetch(statement)]

        return self._wait(run())

    def close(self) -> None:
        for name in list(self._made):
            self._wait(self._drop(name))
        self._wait(self._disconnect(self._home))
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def _wait(self, work):
        return asyncio.run_coroutine_threadsafe(work, self._loop).result(120)

    def _url(self, name: str) -> str:
        return self._server.set(database=name).render_as_string(hide_password=False)

    async def _connect(self, name: str):
        import asyncpg

        if name not in self._connections or self._connections[name].is_closed():
            self._connections[name] = await asyncpg.connect(self._url(name))
        return self._connections[name]

    async def _disconnect(self, name: str) -> None:
        if connection := self._connections.pop(name, None):
            await connection.close()

    async def _create(self, template: str) -> str:
        name, home = next(self._names), await self._connect(self._home)
        await home.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        self._made.append(name)
        return name

    async def _drop(self, name: str) -> None:
        from tests.support.warm_connections import forget

        forget(name)
        await self._disconnect(name)
        await (await self._connect(self._home)).execute(f"DROP DATABASE {name} WITH (FORCE)")
        self._made.remove(name)

    async def _make_template(self) -> str:
        name = await self._create("template0")
        await (await Database.open(self._url(name))).close()
        connection = await self._connect(name)
        tables = await connection.fetch(
            "SELECT tablename FROM pg_tables"
            " WHERE schemaname = 'public' AND tablename <> 'alembic_version'"
        )
        deletions = "".join(f'DELETE FROM "{table}";' for (table,) in tables)
        await connection.execute(_EMPTY.format(deletions=deletions))
        self._shape = await connection.fetchval(_SHAPE)
        self._version = await connection.fetchval(_VERSION)
        await self._disconnect(name)
        return name

    async def _empty(self, name: str) -> bool:
        """Returns whether it is as new, which it is not if the test changed its tables."""
        connection = await self._connect(name)
        await connection.fetch(_END_OTHERS)
        if await connection.fetchval(_SHAPE) != self._shape:
            return False
        await connection.execute("CALL empty_tables()")
        return await connection.fetchval(_VERSION) == self._version
