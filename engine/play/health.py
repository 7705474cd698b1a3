"""What `greenroom doctor` asks of the database."""

from dataclasses import dataclass

from engine.store.database import Database
from engine.story.branches import shared_places


@dataclass(frozen=True, slots=True)
class DatabaseReport:
    where: str
    places: list[tuple[str, str]]
    """The server and channel or thread of each chat that is being played in Discord."""


async def check_database(url: str) -> DatabaseReport:
    """Raises PlayError if it cannot be opened, migrated and written."""
    db = await Database.open(url)
    try:
        async with db.write() as tx:
            found = await shared_places(tx)
    finally:
        await db.close()
    return DatabaseReport(db.where, [(s, p) for s, p in found if s.isdecimal() and p.isdecimal()])
