import os

import pytest

from engine.store.database import Database
from tests.support.shelves import Shelf


@pytest.fixture
async def db():
    """Set GREENROOM_TEST_DATABASE_URL to run these on a scratch PostgreSQL database instead."""
    database = await Database.open(os.environ.get("GREENROOM_TEST_DATABASE_URL", "sqlite://"))
    yield database
    await database.close()


@pytest.fixture
async def shelf(db):
    return await Shelf.begin(db)
