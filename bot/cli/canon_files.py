"""What `greenroom canon` does. None of it needs Discord."""

import asyncio
import logging
import sys
from collections.abc import Awaitable, Callable
from typing import TypeVar, get_args

import typer

from bot.cli.display import Display
from bot.cli.imports import operators_seat
from bot.cli.local_file import typed_path
from bot.cli.logs import start_logging
from bot.cli.operating import say, typed_server
from bot.cli.stage import TerminalStage
from bot.cli.terminal import SERVER
from bot.commands.canon_views import load_report, shelf_lines
from engine.config import Config, load_config
from engine.errors import PlayError
from engine.files import quoted
from engine.names import name_key
from engine.play.canon import keeping, loading
from engine.play.engine import Engine
from engine.play.seat import Seat

T = TypeVar("T")

_EXISTING: dict[str, loading.Existing] = {one: one for one in get_args(loading.Existing)}


def import_canon(
    path: str, name: str, *, no_model: bool, existing: str | None, server: str | None
) -> int:
    """Returns the exit code."""
    if not path.strip():
        raise PlayError("The path is empty.", remedy="Give a file, a zip or a folder.")
    if existing is not None and name_key(existing) not in _EXISTING:
        raise PlayError(f"--existing takes add or replace, which {quoted(existing)} is not.")
    chosen = _EXISTING.get(name_key(existing or ""))

    async def load(engine: Engine, seat: Seat) -> loading.Loaded:
        given = typed_path(path)
        return await loading.load(engine.db, seat, given, name, existing=chosen, warn=_warn)

    loaded = _run(load, server)
    for line in (*load_report(loaded), *loaded.notes):
        say(line)
    return 0


def _warn(warning: loading.WouldDropPaidWork) -> None:
    say(warning.problem)
    if _can_ask() and not typer.confirm("Go ahead?"):
        raise PlayError("Nothing was changed.", remedy="`--existing add` keeps the other files.")


def list_canons(server: str | None) -> None:
    async def show(engine: Engine, seat: Seat) -> None:
        if not (found := await keeping.canons(engine, seat)):
            say("There are none. `greenroom canon import` adds one.")
        for canon in found:
            say(canon.name)
            for line in shelf_lines(await keeping.look_at(engine, seat, canon.id)):
                say(f"  {line}")

    _run(show, server)


def remove_canon(name: str, *, confirmed: bool, server: str | None) -> None:
    if not name.strip():
        raise PlayError("Which canon?", remedy="`greenroom canon list` names them.")

    def remove(which: keeping.Which, *, sure: bool) -> None:
        canon = _run(
            lambda engine, seat: keeping.remove(engine, seat, which, confirmed=sure), server
        )
        say(f"“{canon.name}” is removed.")

    try:
        remove(name, sure=confirmed)
    except keeping.ConfirmRemoval as question:
        if not _can_ask():
            raise PlayError(question.problem, remedy="Add `--yes` to go ahead.") from question
        say(question.problem)
        typer.confirm("Remove it?", abort=True)
        remove(question.canon_id, sure=True)


def _can_ask() -> bool:
    return bool(sys.stdin and sys.stdin.isatty() and sys.stdout.isatty())


def _run(
    work: Callable[[Engine, Seat], Awaitable[T]], server: str | None, config: Config | None = None
) -> T:
    settings, seat = config or load_config(), operators_seat(typed_server(server) or SERVER, None)
    start_logging(settings, level=logging.ERROR)

    async def run() -> T:
        stage = TerminalStage(Display(styled=False), seat.place_id)
        engine = stage.core = await Engine.open(settings, stage)
        try:
            return await work(engine, seat)
        finally:
            await engine.close()

    return asyncio.run(run())
