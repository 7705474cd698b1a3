"""`greenroom import`. It needs neither a model nor Discord."""

import asyncio
import sys
from typing import get_args

import typer

from bot.cli.chat_files import operators_seat
from bot.cli.local_file import typed_path
from bot.cli.operating import say, typed_server
from bot.cli.terminal import SERVER, resuming
from bot.commands.import_report import clash_question, full_text, stray_question
from engine.cards.library import CardCache
from engine.config import load_config
from engine.errors import PlayError
from engine.files import quoted
from engine.names import name_key
from engine.play.importing.job import Destination
from engine.play.importing.questions import import_now
from engine.play.importing.report import Report, SameName
from engine.store.database import Database

_ANSWERS: dict[str, SameName] = {one: one for one in get_args(SameName)}


def import_path(
    path: str, *, server: str | None, same_name: str | None, card: str | None, player: str | None
) -> int:
    """Returns the exit code, which is 1 if nothing of it is in the library."""
    if not path.strip():
        raise PlayError("The path is empty.", remedy="Give a file, a zip or a folder.")
    if same_name is not None and name_key(same_name) not in _ANSWERS:
        raise PlayError(f"--same-name takes replace or both, which {quoted(same_name)} is not.")
    config, server_id = load_config(), typed_server(server) or SERVER
    seat = operators_seat(server_id, player)
    has_player = server_id == SERVER or player is not None

    async def bring_in() -> Report:
        db = await Database.open(config.database_url)
        try:
            to = Destination(db, config, CardCache(), seat, by_operator=True, has_player=has_player)
            chosen = _ANSWERS.get(name_key(same_name or ""))
            return await import_now(to, typed_path(path), same_name=chosen, card=card, ask=_ask)
        finally:
            await db.close()

    report = asyncio.run(bring_in())
    for line in full_text(report).splitlines():
        say(line)
    if advice := _advice(report, seat.name if server_id == SERVER else None):
        say("")
    for line in advice:
        say(line)
    got_in = report.loaded or report.unchanged or report.changes
    return int(not got_in and bool(report.asks or report.refused or report.passed_over))


def _ask(report: Report) -> SameName | None:
    if not (sys.stdin and sys.stdin.isatty() and sys.stdout.isatty()):
        return None
    say(clash_question(report))
    while True:
        try:
            typed = name_key(typer.prompt("Type replace, both or neither", default="neither"))
        except typer.Abort:  # The rest is in already, and is owed its report.
            return None
        for word in (*_ANSWERS, "neither"):
            if typed and word.startswith(typed):
                return _ANSWERS.get(word)


def _advice(report: Report, player: str | None) -> list[str]:
    lines = []
    if report.clashes:
        lines.append(clash_question(report))
        lines.append("What waits was not loaded. Add `--same-name replace` or `--same-name both`.")
    if report.stray is not None:
        lines.append(stray_question(report))
        lines.append("It was not loaded. Import its card first, or name one with `--card NAME`.")
    if report.chats and player:
        lines.append(f"To go on with a chat: `{resuming([*report.chats.values()][-1], player)}`")
    elif report.chats:
        lines.append("A member with Manage Server can take up a chat there with `/chat resume`.")
    return lines
