"""Runs the Alembic migrations that a database still lacks."""

import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory

from engine.errors import PlayError
from engine.resources import MIGRATIONS


def alembic_config(connection: sa.Connection) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    return config


def migrate(connection: sa.Connection) -> None:
    config = alembic_config(connection)
    scripts = ScriptDirectory.from_config(config)
    found = MigrationContext.configure(connection).get_current_revision()
    latest = scripts.get_current_head()
    if found == latest:
        return
    if found and found not in {script.revision for script in scripts.walk_revisions()}:
        raise PlayError(
            f"The database has format {found}, and this Greenroom knows formats up to {latest}.",
            remedy="Upgrade Greenroom. The database was not changed.",
        )
    command.upgrade(config, "head")
