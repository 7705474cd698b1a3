import pytest

from engine.store.database import Database
from engine.story import chats


@pytest.fixture
async def tx():
    db = await Database.open("sqlite://")
    async with db.write() as transaction:
        yield transaction
    await db.close()


@pytest.fixture
async def chat(tx):
    return await chats.add_chat(
        tx, "server", "Ferry", started_by="ada", home_id="here", direct=False
    )
