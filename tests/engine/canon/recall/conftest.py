import pytest

from engine.store.database import Database
from tests.support.canon_recall import Library


@pytest.fixture
async def library():
    db = await Database.open("sqlite://")
    yield Library(db)
    await db.close()
