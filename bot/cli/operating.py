"""What the operator's commands share: an engine, a server's name, questions, and their output."""

import sys
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager

import typer

from bot.cli.stage import TerminalStage
from bot.cli.terminal import SERVER
from engine.config import Config
from engine.errors import PlayError
from engine.files import quoted
from engine.names import name_key
from engine.play.engine import Engine
from engine.story.ids import ServerId


@asynccontextmanager
async def engine_on(stage: TerminalStage, config: Config) -> AsyncIterator[Engine]:
    engine = stage.core = await Engine.open(config, stage)
    try:
        yield engine
    finally:
        await engine.close()


def typed_server(typed: str | None) -> ServerId | None:
    if typed is None:
        return None
    if (server := name_key(typed)) != SERVER and not (server.isascii() and server.isdecimal()):
        raise PlayError(
            f"{quoted(typed)} is not a server's id.",
            remedy="Give the number from Copy Server ID in Discord, or `terminal`.",
        )
    return ServerId(server)


def questions() -> Iterator[str]:
    """Each line is read only once the last is answered, so a program can converse with us."""
    if sys.stdin.isatty():
        typer.echo("Type a question on each line.", err=True)
    for line in sys.stdin.buffer:
        yield line.decode("utf-8-sig", errors="replace").strip()


def say(line: str) -> None:
    """A stranger's file must not send control codes to the terminal."""
    typer.echo("".join(filter(str.isprintable, line)))
