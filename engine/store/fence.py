"""Keeps a process that began before a restore from writing after it.

Its caches and its turns in flight belong to data that is gone. A restore adds a row to `restores`
in the transaction that replaces the data, and a process stops at any row that it did not start on.
"""

import sqlite3
from typing import Any

import sqlalchemy as sa

from engine.errors import PlayError
from engine.store.tables import restores

APPLICATION = "greenroom"
"""How PostgreSQL lists our connections."""
LOCK = int.from_bytes(b"greenrm")
"""The advisory lock that a migration or a restore holds until it commits."""
WAIT_FOR_LOCK = f"SELECT pg_advisory_xact_lock_shared({LOCK})"
GENERATION = sa.select(sa.func.coalesce(sa.func.max(restores.c.id), sa.literal_column("0")))
_GENERATION = str(GENERATION)
_END_OTHERS = sa.text(
    "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database()"
    " AND application_name = :name AND pid <> pg_backend_pid()"
).bindparams(name=APPLICATION)


class Restored(PlayError):
    def __init__(self) -> None:
        super().__init__(
            "The database has just been restored from a backup.",
            remedy="Try again once Greenroom has restarted.",
        )


class Fence:
    def __init__(self) -> None:
        self._generation: int | None = None
        self.crossed = False
        """Whether there has been a restore since the database was opened."""
        self.restored_at = 0.0
        """When the last one before that was."""

    def set_up(self, connection: sa.Connection) -> None:
        self._generation = connection.scalar(GENERATION)
        if self._generation:
            self.restored_at = connection.scalar(sa.func.max(restores.c.restored_at).select()) or 0

    def check(self, generation: int) -> None:
        if generation != self._generation:
            self.crossed = True
            raise Restored

    def check_sqlite(self, driver: sqlite3.Connection) -> None:
        """With the write lock held. It takes a few microseconds."""
        self.check(driver.execute(_GENERATION).fetchone()[0])

    def guard_postgres(self, engine: sa.Engine) -> None:
        """A restore ends every connection, so only new ones need checking, and no transaction."""

        async def admit(driver: Any) -> None:
            await driver.execute(WAIT_FOR_LOCK)
            if self._generation is not None:
                self.check(await driver.fetchval(_GENERATION))

        sa.event.listen(engine, "connect", lambda adapted, _: adapted.run_async(admit))


def take_lock(connection: sa.Connection) -> None:
    """On PostgreSQL. New connections wait until this transaction ends."""
    connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({LOCK})")


def shut_out_others(connection: sa.Connection) -> None:
    take_lock(connection)
    connection.execute(_END_OTHERS)
