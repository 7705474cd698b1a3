import pytest

from engine.store.database import Database
from tests.support.canon_recall import Library
from tests.support.databases import database_url


@pytest.fixture
async def library(tmp_path):
    db = await Database.open(database_url(tmp_path))
    yield Library(db)
    await db.close()
