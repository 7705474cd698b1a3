import pytest

from tests.support.evenings import open_evenings
from tests.support.worlds import thawed


@pytest.fixture
async def play(tmp_path):
    async with open_evenings(tmp_path / "first") as play:
        yield play


@pytest.fixture
def folder(tmp_path):
    return thawed(tmp_path / "world")
