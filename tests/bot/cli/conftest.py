import io
import logging
import os
import socket
import sys
from dataclasses import dataclass

import discord
import pytest
import structlog
from discord.gateway import DiscordWebSocket
from discord.http import HTTPClient, Route

from tests.support.databases import database_url
from tests.support.loopback import Loopback
from tests.support.model_server import ModelServer


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    @property
    def text(self):
        return self.out + self.err


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty working folder, with none of the developer's own settings."""
    monkeypatch.chdir(tmp_path)
    for name in list(os.environ):
        if name.startswith(("GREENROOM_", "OPENAI_", "DISCORD_")):
            monkeypatch.delenv(name)
    return tmp_path


@pytest.fixture
def discord_rest(folder, monkeypatch):
    # Pointing discord.py elsewhere lasts for the process, so put back what was there.
    monkeypatch.setattr(Route, "BASE", Route.BASE)
    monkeypatch.setattr(DiscordWebSocket, "DEFAULT_GATEWAY", DiscordWebSocket.DEFAULT_GATEWAY)
    monkeypatch.setattr(HTTPClient, "get_bot_gateway", HTTPClient.get_bot_gateway)
    with Loopback() as fake:
        fake.add_server("The Lantern", id=1000, everyone=discord.Permissions.none())
        monkeypatch.setenv("GREENROOM_DISCORD_API", fake.url)
        yield fake


@pytest.fixture
def models():
    with ModelServer(api_key="sk-the-right-key") as server:
        yield server


@pytest.fixture
def dead_url():
    """A loopback port that this test holds, and on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


@pytest.fixture
def greenroom(folder, discord_rest, monkeypatch, capsys):
    """Runs the command line, with `answers` piped in."""
    from bot.cli.app import main

    monkeypatch.setenv("GREENROOM_DATABASE_URL", database_url(folder))

    def run(*arguments, answers=(), piped=b""):
        piped += "".join(f"{answer}\n" for answer in answers).encode()
        monkeypatch.setattr(sys, "argv", ["greenroom", *arguments])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(piped), "utf-8"))
        with pytest.raises(SystemExit) as stopped:
            main()
        return Outcome(stopped.value.code, *capsys.readouterr())

    root, logs = logging.getLogger(), structlog.get_config()
    monkeypatch.setattr(root, "handlers", [])
    level = root.level
    yield run
    root.setLevel(level)
    structlog.configure(**logs)


@pytest.fixture
def with_model(greenroom, models, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", models.url)
    monkeypatch.setenv("OPENAI_API_KEY", models.api_key)
    monkeypatch.setenv("GREENROOM_MODEL", "lead")
