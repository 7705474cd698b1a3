import pytest

from engine.store.database import Database
from engine.story import chats
from tests.support.databases import database_url


@pytest.fixture
async def tx(tmp_path):
    db = await Database.open(database_url(tmp_path))
    async with db.write() as transaction:
        yield transaction
    await db.close()


@pytest.fixture
async def chat(tx):
    return await chats.add_chat(
        tx, "server", "Ferry", started_by="ada", home_id="here", direct=False
    )
