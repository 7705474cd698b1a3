import pytest

from engine.store.database import Database
from tests.support.databases import database_url
from tests.support.worldlines import Grove


@pytest.fixture
async def grove(tmp_path):
    db = await Database.open(database_url(tmp_path))
    async with db.write() as tx:
        yield await Grove.plant(tx)
    await db.close()
