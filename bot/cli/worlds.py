"""`greenroom chat export`, `world import` and `world verify`. None needs a model or Discord."""

import asyncio
from pathlib import Path

from bot.cli import books, chat_files
from bot.cli.local_file import is_folder, typed_path
from bot.cli.operating import say, typed_server
from bot.cli.syntax import spelled_out
from bot.cli.terminal import DEFAULT_NAME, SERVER, resuming
from bot.commands.exports import BOOK_FORMATS, about_world, check_no_book_options
from bot.commands.views import counted
from engine.archive.world import World
from engine.config import load_config
from engine.errors import PlayError
from engine.files import quoted
from engine.names import checked_name, name_key
from engine.play import worlds
from engine.store.database import Database

FORMATS = ("world", "tavern", *BOOK_FORMATS)
_BY_SUFFIX = {".zip": "world", ".jsonl": "tavern", ".epub": "epub", ".md": "markdown"}


def export_chat(
    name: str,
    format: str | None,
    to: str,
    *,
    server: str | None,
    branch: str,
    by: str = "",
    title: str = "",
) -> None:
    path, server_id = _path(to), typed_server(server)
    suffix = None if is_folder(to) else path.suffix.lower()
    meant = _BY_SUFFIX.get(suffix or "")
    key = (meant or "world") if format is None else spelled_out(name_key(format))
    if key not in FORMATS:
        raise PlayError(
            f"There is no format called {quoted(format or '')}.",
            remedy=f"Choose from: {', '.join(FORMATS)}.",
        )
    if key in BOOK_FORMATS:
        if meant not in (None, key):
            raise PlayError(
                f"A file that ends in {suffix} is for the format {meant}, and this would be {key}.",
                remedy="Change `--format` or `--to`.",
            )
        books.export_book(name, key, to, by=by, title=title, server_id=server_id, branch=branch)
        return
    check_no_book_options(by, title)
    if key == "tavern":
        chat_files.export_chat(name, to, server_id=server_id, branch=branch)
        return

    async def export() -> worlds.Export:
        db = await Database.open(load_config().database_url)
        try:
            made = await worlds.export_named(
                db, name, server_id=server_id, home=SERVER, branch=branch
            )
        finally:
            await db.close()
        await made.save(path)
        return made

    made = asyncio.run(export())
    about = about_world(made)
    say(f"Exported “{made.world.name}” to {path}: {_extent(made.world)}. {about}".strip())


def verify_world(path: str) -> int:
    """Returns the exit code."""
    if world := _verified(path):
        say(f"“{world.name}” is whole: {_extent(world)}.")
    return int(world is None)


def import_world(path: str, *, name: str | None, server: str | None) -> None:
    name = None if name is None else checked_name(name, of="chat")
    config, server_id = load_config(), typed_server(server) or SERVER
    if (world := _verified(path)) is None:
        raise PlayError("Nothing was imported.", remedy="Mend what is listed, and try again.")

    async def bring_in() -> worlds.Imported:
        db = await Database.open(config.database_url)
        try:
            return await worlds.import_world(db, config, world, server_id, name=name)
        finally:
            await db.close()

    imported = asyncio.run(bring_in())
    for note in imported.notes:
        say(note)
    name = imported.chat.name
    say(f"Imported “{name}”: {_extent(world)}.")
    if server_id == SERVER:
        say(f"To go on with it: `{resuming(name, _terminal_player(world))}`")
    else:
        say("A member with Manage Server can take it up there with `/chat resume`.")


def _verified(path: str) -> World | None:
    verdict = worlds.verify(_path(path))
    for problem in verdict.problems:
        say(str(problem))
    for note in verdict.notes:
        say(f"Note: {note}")
    return verdict.world


def _terminal_player(world: World) -> str:
    """The name to give `--as`, to be the first who played it in a terminal."""
    for one in world.members:
        if (key := one.player_id.removeprefix(f"{SERVER}-")) != one.player_id:
            usual = (name for name in (DEFAULT_NAME, one.name) if name_key(name) == key)
            return next(usual, key)
    return DEFAULT_NAME


def _path(typed: str) -> Path:
    if not typed.strip():
        raise PlayError("The path is empty.", remedy="Give a folder, or a file: .zip for a world.")
    return typed_path(typed)


def _extent(world: World) -> str:
    return f"{counted(len(world.days), 'day')}, {counted(world.last_turn, 'turn')}"
