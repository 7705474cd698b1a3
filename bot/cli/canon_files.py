"""What `greenroom canon` does. None of it needs Discord."""

import asyncio
import json
import logging
import shlex
import time
from collections.abc import Awaitable, Callable
from dataclasses import asdict
from functools import partial
from typing import TypeVar, get_args

import typer

from bot.cli.display import Display, can_ask
from bot.cli.imports import operators_seat
from bot.cli.launch import with_model
from bot.cli.local_file import save_file, typed_path
from bot.cli.logs import start_logging
from bot.cli.operating import engine_on, say, typed_server
from bot.cli.stage import TerminalStage
from bot.cli.terminal import SERVER
from bot.commands.canon_reading_views import audit_parts, audit_text, estimate_text, progress_text
from bot.commands.canon_views import load_report, shelf_lines
from engine.canon.extraction.ledger import Progress
from engine.canon.library import Canon
from engine.config import Config, load_config
from engine.errors import PlayError
from engine.files import quoted
from engine.names import name_key
from engine.play.canon import extracting, keeping, loading
from engine.play.engine import Engine
from engine.play.seat import Seat

T = TypeVar("T")

_STEPS, _QUIET_SECONDS = 20, 15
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
        return await loading.load(engine, seat, given, name, existing=chosen, warn=_warn)

    loaded = _run(load, server)
    for line in (*load_report(loaded), *loaded.notes):
        say(line)
    if no_model:
        return 0
    with with_model(load_config()) as ready:
        return _run(partial(_read, loaded.stored.canon), server, ready)


def _warn(warning: loading.WouldLoseWork) -> None:
    remedy = "`--existing add` keeps what is there, and `--existing replace` goes ahead."
    if warning.for_good and not can_ask():
        raise PlayError(warning.problem, remedy=f"Nothing was changed. {remedy}")
    say(warning.problem)
    if not can_ask():
        say("Its answers are kept, so importing that text again costs nothing.")
    elif not typer.confirm("Go ahead?"):
        raise PlayError("Nothing was changed.", remedy=remedy)


async def _read(canon: Canon, engine: Engine, seat: Seat) -> int:
    estimate = await extracting.estimate(engine, seat, canon.name)
    say(estimate_text(estimate))
    if estimate.calls and can_ask() and not typer.confirm("Begin?", default=True):
        say("It can be used as it is.")
        return 0
    last_step, last_at = -1, 0.0

    async def tell(progress: Progress) -> None:
        nonlocal last_step, last_at
        step = (progress.done + progress.failed) * _STEPS // max(progress.total, 1)
        if progress.state == "running" and (
            step != last_step or time.monotonic() > last_at + _QUIET_SECONDS
        ):
            last_step, last_at = step, time.monotonic()
            say(progress_text(progress))

    await (await extracting.begin(engine, seat, canon.name, tell))
    say(progress_text(end := await keeping.progress(engine, canon)))
    if end.state != "done" or end.failed:
        say("It can be used as it is. The same command goes on from here.")
    if end.refused or end.failed:
        say(f"`{shlex.join(['greenroom', 'canon', 'audit', canon.name])}` lists what failed.")
    return int(end.state != "done")


def audit_canon(name: str, *, as_json: bool, server: str | None) -> None:
    audit = _run(lambda engine, seat: extracting.audit(engine, seat, name), server)
    if as_json:
        totals = {"canon": audit.canon.name, "total": audit.total, "passed": audit.passed}
        typer.echo(json.dumps(asdict(audit) | totals))
        return
    for line in audit_text(audit).splitlines():
        say(line)
    for heading, lines in audit_parts(audit):
        for line in ("", f"{heading}:", *lines) if lines else ():
            say(line)


def export_canon(name: str, to: str, *, server: str | None) -> None:
    canon, filename, data = _run(lambda engine, seat: keeping.export(engine, seat, name), server)
    say(f"Exported “{canon.name}” to {save_file(filename, data, to)}.")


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
        if not can_ask():
            raise PlayError(question.problem, remedy="Add `--yes` to go ahead.") from question
        say(question.problem)
        typer.confirm("Remove it?", abort=True)
        remove(question.canon_id, sure=True)


def _run(
    work: Callable[[Engine, Seat], Awaitable[T]], server: str | None, config: Config | None = None
) -> T:
    settings, seat = config or load_config(), operators_seat(typed_server(server) or SERVER, None)
    start_logging(settings, level=logging.ERROR)

    async def run() -> T:
        stage = TerminalStage(Display(styled=False), seat.place_id)
        async with engine_on(stage, settings.for_the_operator()) as engine:
            return await work(engine, seat)

    return asyncio.run(run())
