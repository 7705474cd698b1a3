"""Stores a work that a test has read or made itself."""

from engine.canon import library, storing
from engine.canon.work import Work
from engine.store.database import Database


async def store(db: Database, server_id: str, name: str, work: Work) -> storing.Stored:
    async with db.write() as tx:
        canon = await library.named_or_made(tx, server_id, name)
    return await storing.store(db, canon, work)
