import pytest

from tests.support.discord_sim import simulate
from tests.support.send_path import BareBot, Server


@pytest.fixture
async def server():
    async with simulate(BareBot()) as env:
        server = Server(env)
        await env.settle()
        yield server
