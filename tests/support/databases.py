"""Every test's database, of the kind that `pytest --database` names."""

import sqlite3
from contextlib import closing
from pathlib import Path

import sqlalchemy as sa

from tests.support.postgres import Scratch


class Supply:
    """What conftest.py sets for the run, and learns about the test under way."""

    postgres: Scratch | None = None
    sqlite_only = postgres_only = False
    asked = asked_before = 0


def database_url(folder: Path) -> str:
    """An empty database, and the same one whenever the test names this folder again."""
    Supply.asked += 1
    if Supply.postgres and not Supply.sqlite_only:
        return Supply.postgres.lend(folder)
    return f"sqlite+aiosqlite:///{folder / 'greenroom.db'}"


def postgres_url(folder: Path, *, tables: bool = True) -> str:
    """For a test marked `postgres`. Without `tables`, no migration has run."""
    assert Supply.postgres, "Mark this test `postgres`."
    return Supply.postgres.lend(folder, tables=tables)


def sql(url: str, statement: str) -> list[tuple]:
    """Run one statement behind the product's back, and commit it."""
    address = sa.make_url(url)
    if address.get_backend_name() == "sqlite":
        with closing(sqlite3.connect(address.database, timeout=30)) as connection, connection:
            return connection.execute(statement).fetchall()
    return Supply.postgres.sql(address.database, statement)


def contents(url: str) -> dict[str, list[tuple]]:
    """All that the database holds, by table, with documents as their text."""
    if url.startswith("sqlite"):
        names = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite_%'"
        # Each new connection reads the whole schema.
        with closing(sqlite3.connect(sa.make_url(url).database, timeout=30)) as connection:
            run = connection.execute
            return {
                name: run(f'SELECT * FROM "{name}"').fetchall() for (name,) in run(names).fetchall()
            }
    names = "SELECT tablename FROM pg_tables WHERE schemaname = 'public'"
    return {name: sql(url, f'SELECT * FROM "{name}" ORDER BY 1') for (name,) in sql(url, names)}


def untouched(url: str) -> bool:
    """SQLite's file was never made, or PostgreSQL's tables have no rows."""
    if url.startswith("sqlite"):
        return not Path(sa.make_url(url).database).exists()
    return not any(rows for name, rows in contents(url).items() if name != "alembic_version")
