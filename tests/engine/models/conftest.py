import pytest

from engine.config import Config
from engine.models.provider import Provider
from engine.models.request import Request
from tests.support.model_server import ModelServer


class Caller:
    """A provider, and what a front end would be showing of its last answer."""

    def __init__(self, provider):
        self.provider = provider
        self.pieces = []
        self.call_pieces = []
        self.restarts = 0

    async def ask(self, *, stream=True, halt=None, **fields):
        usual = {"model": "lead", "messages": [{"role": "user", "content": "Hello"}]}
        request = Request(**{**usual, "max_tokens": 200, **fields})
        self.pieces, self.call_pieces = [], []
        return await self.provider.complete(
            request,
            on_text=self.pieces.append if stream else None,
            on_restart=self._restart,
            on_call=(lambda *piece: self.call_pieces.append(piece)) if stream else None,
            halt=halt,
        )

    def _restart(self):
        self.pieces.clear()
        self.restarts += 1


@pytest.fixture
def server():
    with ModelServer() as running:
        yield running


@pytest.fixture
async def connect(server):
    providers = []

    def connect(provider="other", **settings):
        settings = {"base_url": server.url, "api_key": "sk-secret", **settings}
        providers.append(Provider(Config(_env_file=None, provider=provider, **settings)))
        return Caller(providers[-1])

    yield connect
    for provider in providers:
        await provider.close()


@pytest.fixture
def caller(connect):
    return connect()
