"""`greenroom chat import`, and `chat export --format tavern`. Neither needs Discord."""

import asyncio
import logging
from contextlib import nullcontext
from pathlib import Path

from bot.cli.display import Display
from bot.cli.imports import checked_same_name, import_card, operators_seat
from bot.cli.launch import with_model
from bot.cli.local_file import LocalFile, save_file, typed_path
from bot.cli.logs import start_logging
from bot.cli.opening import Wish, card_name
from bot.cli.operating import engine_on, say, typed_server
from bot.cli.stage import TerminalStage
from bot.cli.terminal import SERVER, resuming
from bot.commands.views import counted
from engine.cards.library import StoredCard
from engine.config import Config, load_config
from engine.play import cards, chat_export, chat_import
from engine.play.engine import Engine
from engine.play.importing.job import Destination
from engine.play.importing.report import SameName
from engine.play.seat import Seat
from engine.store.database import Database
from engine.story.ids import ServerId
from engine.tavern.chat_file import LoadedChat, read_chat


def import_chat(
    path: str,
    *,
    card: str,
    name: str,
    no_model: bool,
    server: str | None,
    player: str | None,
    same_name: str | None = None,
) -> int:
    """Returns the exit code. Both files are read before anything is stored."""
    config, seat = load_config(), operators_seat(typed_server(server) or SERVER, player)
    choice = checked_same_name(same_name)
    file = LocalFile.open(typed_path(path))
    loaded, wish = read_chat(file.data, file.filename), Wish.checked(card, name, None)
    start_logging(config, level=logging.ERROR)
    with nullcontext(config) if no_model else with_model(config) as ready:
        return asyncio.run(_bring_in(ready, seat, loaded, wish, choice, rebuild=not no_model))


def export_chat(name: str, to: str, *, server_id: ServerId | None, branch: str) -> None:
    async def export() -> chat_export.ChatFile:
        db = await Database.open(load_config().database_url)
        try:
            return await chat_export.export_named(
                db, name, server_id=server_id, home=SERVER, branch=branch
            )
        finally:
            await db.close()

    made = asyncio.run(export())
    if _is_outgrown(path := typed_path(to), made.data):
        save_file("", made.data, f"{path}.new").replace(path)
    else:
        path = save_file(made.filename, made.data, to)
    say(f"Exported “{made.chat.name}” to {path}: {counted(made.messages, 'message')}.")


def _is_outgrown(path: Path, new: bytes) -> bool:
    """Whether a file is there, all of whose messages begin the new one."""
    try:
        if not path.is_file() or path.stat().st_size > 2 * len(new):
            return False
        old = path.read_bytes()
    except OSError:
        return False
    messages = old.partition(b"\n")[2]
    return old in (b"", new) or (bool(messages) and new.partition(b"\n")[2].startswith(messages))


async def _card(
    engine: Engine,
    seat: Seat,
    display: Display,
    card: LocalFile | str | None,
    same_name: SameName | None,
) -> StoredCard:
    """Others play with a server's cards, so only the terminal's own are updated unasked."""
    if isinstance(card, LocalFile) and (same_name or seat.servers != (SERVER,)):
        to = Destination(engine.db, engine.config, engine.cards, seat, by_operator=True)
        return await import_card(to, card, same_name)
    name = await card_name(engine, seat, display, card)
    stored = next(one for one in await cards.playable_cards(engine, seat) if one.name == name)
    if isinstance(card, LocalFile) and stored.revision > 1:
        say(f"The card “{name}” was updated from that file, for its other chats too.")
    return stored


async def _bring_in(
    config: Config,
    seat: Seat,
    loaded: LoadedChat,
    wish: Wish,
    same_name: SameName | None,
    *,
    rebuild: bool,
) -> int:
    display = Display(styled=False)
    stage = TerminalStage(display, seat.place_id)
    async with engine_on(stage, config.for_the_operator()) as engine:
        stored = await _card(engine, seat, display, wish.card, same_name)
        imported = await chat_import.import_chat(engine, seat, loaded, stored, name=wish.chat)
        for note in imported.notes:
            say(note)
        messages = counted(len(loaded.chat.messages), "message")
        say(f"Imported “{imported.chat.name}”: {messages}, with {stored.name}.")
        problem = None
        if rebuild:
            say("Rebuilding its state and summary…")
            problem = await chat_import.rebuild(engine, imported)
    if problem or not rebuild:
        say(f"{problem or ''} Its state and summary are rebuilt once it is resumed.".strip())
    if seat.servers == (SERVER,):
        say(f"To go on with it: `{resuming(imported.chat.name, seat.name)}`")
    else:
        say("A member with Manage Server can take it up there with `/chat resume`.")
        if not seat.player_id.isdecimal():
            say("The user's lines belong to no member, as --as named none.")
    return int(problem is not None)
