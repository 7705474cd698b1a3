import pytest

from engine.store.database import Database
from tests.support.worldlines import Grove


@pytest.fixture
async def grove():
    db = await Database.open("sqlite://")
    async with db.write() as tx:
        yield await Grove.plant(tx)
    await db.close()
