import pytest

from tests.support.extractions import open_desk


@pytest.fixture
async def desk(tmp_path):
    async with open_desk(tmp_path, prices="side: input 2, output 10") as desk:
        yield desk
