"""A database as its keeper sees it: whole, in whatever format it has, beside running processes.

Its methods block. On PostgreSQL they must run under SQLAlchemy's `greenlet_spawn`.
"""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import sqlalchemy as sa
from sqlalchemy.ext.asyncio import AsyncEngine

from engine.config import data_folder
from engine.errors import PlayError
from engine.store import copying, database, fence, snapshots
from engine.store.migrate import format_of
from engine.store.sqlite import BUSY_SECONDS


class Site:
    def __init__(self, url: sa.URL) -> None:
        self.url = url
        self.file: Path | None = None
        """None for PostgreSQL."""
        if url.get_backend_name() == "sqlite":
            self.file = Path(url.database or "").expanduser()
        self.where = str(self.file or database.shown(url))

    @property
    def folder(self) -> Path:
        """Where its backups go unless the operator says otherwise."""
        return (self.file.parent if self.file else data_folder()) / snapshots.FOLDER

    @contextmanager
    def connect(self) -> Iterator[sa.Connection]:
        if self.file:
            options = {"timeout": BUSY_SECONDS, "isolation_level": None}
            url = sa.URL.create("sqlite", database=str(self.file))
            engine = sa.create_engine(url, connect_args=options, hide_parameters=True)
        else:
            made = database.create_engine(self.url)
            assert isinstance(made, AsyncEngine)
            engine = made.sync_engine
        try:
            with engine.connect() as connection:
                yield connection
        finally:
            engine.dispose()

    def format(self) -> str | None:
        """None if there is no database here yet."""
        if self.file and not self.file.exists():
            return None
        with self.connect() as connection:
            return format_of(connection)

    @contextmanager
    def alone(self, *, by_force: bool = False) -> Iterator[sa.Connection]:
        """One transaction, during which no one else writes. Force ends others' connections."""
        with self.connect() as connection:
            if self.file:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            else:
                if by_force:
                    fence.shut_out_others(connection)
                if found := format_of(connection):
                    names = _names(connection, found)
                    connection.exec_driver_sql(f"LOCK TABLE {names} IN EXCLUSIVE MODE")
            yield connection
            connection.commit()

    def empty(self, connection: sa.Connection, of_format: str) -> None:
        if not self.file:
            connection.exec_driver_sql(f"TRUNCATE {_names(connection, of_format)}")
            return
        for shape in copying.layout(of_format).tables:
            connection.execute(shape.table.delete())

    def write_snapshot(self, empty: Path, *, held: bool = False) -> None:
        """`held` says that the caller is `alone` here, so no restore can be waited for."""
        if self.file:
            return snapshots.copy_file(self.file, empty)
        with self.connect() as source:
            if not held:
                source.exec_driver_sql(fence.WAIT_FOR_LOCK)
                source.commit()
            source.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
            if not (found := format_of(source)):
                raise nothing_at(self)
            layout = copying.layout(found)
            with closing(sqlite3.connect(empty)) as driver:
                driver.executescript(layout.script)
            with file_site(empty).alone() as target:
                copying.copy_rows(source, target, layout.data)
        return None

    def set_aside(self) -> Path:
        """For a damaged file, which cannot be backed up but may still be of use."""
        assert self.file
        aside = self.file.with_name(f"{self.file.name}.damaged-{stamp()}")
        for old, new in zip(*map(snapshots.with_logs, (self.file, aside)), strict=True):
            if old.exists():
                old.rename(new)
        return aside


def file_site(path: Path) -> Site:
    return Site(sa.URL.create("sqlite", database=str(path)))


def nothing_at(site: Site) -> PlayError:
    return PlayError(
        f"There is no Greenroom database at {site.where}.", remedy="Check its address."
    )


def stamp() -> str:
    """In UTC, so that names sort by age all year."""
    return time.strftime("%Y%m%d-%H%M%S", time.gmtime())


def _names(connection: sa.Connection, of_format: str) -> str:
    quote = connection.dialect.identifier_preparer.quote
    return ", ".join(quote(shape.name) for shape in copying.layout(of_format).tables)
