"""Runs the Alembic migrations that a database still lacks."""

from functools import cache
from pathlib import Path

import sqlalchemy as sa
import structlog
from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory

from engine.errors import PlayError
from engine.resources import MIGRATIONS
from engine.store import fence, snapshots

log = structlog.get_logger()


def alembic_config(connection: sa.Connection | None) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    return config


@cache
def formats() -> tuple[str, ...]:
    """Those that this Greenroom knows, oldest first."""
    scripts = ScriptDirectory.from_config(alembic_config(None))
    return tuple(script.revision for script in scripts.walk_revisions())[::-1]


def format_of(connection: sa.Connection, what: str = "The database") -> str | None:
    """None if Greenroom has never used it. A newer one is refused."""
    found = MigrationContext.configure(connection).get_current_revision()
    if found and found not in formats():
        raise PlayError(
            f"{what} has format {found}, and this Greenroom knows formats up to {formats()[-1]}.",
            remedy="Upgrade Greenroom, or go back as docs/database.md says under Upgrading."
            " The database was not changed.",
        )
    return found


def upgrade(connection: sa.Connection, to: str = "head") -> None:
    command.upgrade(alembic_config(connection), to)


def migrate(connection: sa.Connection) -> None:
    """In the caller's transaction, which on SQLite holds the write lock."""
    if (found := format_of(connection)) == formats()[-1]:
        return
    if connection.dialect.name == "postgresql":
        fence.take_lock(connection)
        format_of(connection)  # Whoever held the lock may have been newer.
    elif found:
        _back_up(Path(str(connection.engine.url.database)), found)
    upgrade(connection)


def _back_up(path: Path, found: str) -> None:
    # One name for each format, or a migration that fails at every start would fill the disk.
    backup = path.parent / snapshots.FOLDER / f"{path.stem}-format-{found}.db"
    try:
        with snapshots.new_backup(backup) as empty:
            snapshots.copy_file(path, empty)
    except PlayError as error:
        raise PlayError(
            f"The database is backed up before it is upgraded. {error.problem}",
            remedy=f"{error.remedy} The database was not changed.",
        ) from error
    if structlog.is_configured():  # Or it would be printed among a command's results.
        log.info("the database was backed up before its upgrade", backup=str(backup))
