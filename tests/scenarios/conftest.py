import pytest
from structlog.testing import capture_logs

from tests.support.evenings import open_evenings
from tests.support.table import open_table


@pytest.fixture
def logs():
    """The bot survives its own faults and logs them, so a test fails on any that is left here."""
    with capture_logs() as entries:
        yield entries
    for entry in entries:
        if entry["log_level"] == "error":
            cause = entry.get("exc_info")
            raise AssertionError(entry) from (cause if isinstance(cause, Exception) else None)


@pytest.fixture
async def table(tmp_path, logs):
    async with open_table(tmp_path) as table:
        yield table


@pytest.fixture
async def game(tmp_path, logs):
    async with open_evenings(tmp_path) as game:
        yield game


@pytest.fixture
async def tooled(tmp_path, logs):
    """A table whose lead has its tools, with a chat begun."""
    async with open_table(tmp_path, tools="true") as table:
        await table.start()
        yield table
