"""`greenroom import`. It needs neither a model nor Discord."""

import asyncio
from dataclasses import replace
from typing import get_args

import typer

from bot.cli.display import can_ask
from bot.cli.local_file import LocalFile, typed_path
from bot.cli.operating import say, typed_server
from bot.cli.terminal import SERVER, resuming, seat_of
from bot.commands.import_report import PRESET_HINT, clash_question, full_text, stray_question
from engine.cards.library import CardCache, StoredCard
from engine.config import load_config
from engine.errors import PlayError
from engine.files import quoted
from engine.names import name_key
from engine.play.importing.job import Destination
from engine.play.importing.parcel import Sent
from engine.play.importing.questions import import_card_now, import_now
from engine.play.importing.report import Report, SameName
from engine.play.seat import Seat
from engine.play.worlds import NOWHERE
from engine.store.database import Database
from engine.story.ids import PlayerId, ServerId

_ANSWERS: dict[str, SameName] = {one: one for one in get_args(SameName)}


def import_path(
    path: str, *, server: str | None, same_name: str | None, card: str | None, player: str | None
) -> int:
    """Returns the exit code, which is 1 if nothing of it is in the library."""
    if not path.strip():
        raise PlayError("The path is empty.", remedy="Give a file, a zip or a folder.")
    chosen = checked_same_name(same_name)
    config, server_id = load_config(), typed_server(server) or SERVER
    seat = operators_seat(server_id, player)
    has_player = server_id == SERVER or player is not None

    async def bring_in() -> Report:
        db = await Database.open(config.database_url)
        try:
            to = Destination(db, config, CardCache(), seat, by_operator=True, has_player=has_player)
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


async def import_card(to: Destination, file: LocalFile, same_name: SameName | None) -> StoredCard:
    sent = Sent(file.filename, file.data)
    report, stored = await import_card_now(to, sent, same_name=same_name, ask=_ask)
    if stored is None:
        raise PlayError(
            f"{clash_question(report)} Nothing was imported.",
            remedy="Add `--same-name replace` or `--same-name both`, or give --card that name.",
        )
    for line in full_text(report).splitlines():
        say(line)
    return stored


def checked_same_name(typed: str | None) -> SameName | None:
    if typed is not None and name_key(typed) not in _ANSWERS:
        raise PlayError(f"--same-name takes replace or both, which {quoted(typed)} is not.")
    return _ANSWERS.get(name_key(typed or ""))


def operators_seat(server_id: ServerId, player: str | None) -> Seat:
    if server_id == SERVER:
        return seat_of(player)
    seat = replace(seat_of(None), servers=(server_id,), place_id=NOWHERE, age_restricted=False)
    if player is None:
        return seat
    if not ((member := name_key(player)).isascii() and member.isdecimal()):
        raise PlayError(
            f"{quoted(player)} is not a member's id.",
            remedy="With --server, give --as the number from Copy User ID in Discord.",
        )
    return replace(seat, player_id=PlayerId(member))


def _ask(report: Report) -> SameName | None:
    if not can_ask():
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
        lines.append(
            "Those files were left out. To load them, import again with `--same-name replace`,"
            " or with `--same-name both` to keep both."
        )
    if report.stray is not None:
        lines.append(stray_question(report))
        lines.append("It was not loaded. Import its card first, or name one with `--card NAME`.")
    if "preset" in report.loaded:
        lines.append(PRESET_HINT)
    if report.chats and player:
        lines.append(f"To go on with a chat: `{resuming([*report.chats.values()][-1], player)}`")
    elif report.chats:
        lines.append("A member with Manage Server can take up a chat there with `/chat resume`.")
    return lines
