import pytest

from engine.store.database import Database
from tests.support.databases import database_url
from tests.support.shelves import Shelf


@pytest.fixture
async def db(tmp_path):
    database = await Database.open(database_url(tmp_path))
    yield database
    await database.close()


@pytest.fixture
async def shelf(db):
    return await Shelf.begin(db)
