"""`greenroom card export` and `greenroom lore export`. Neither needs a model or Discord."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import PurePath

from bot.cli.local_file import save_file
from bot.cli.operating import say, typed_server
from bot.cli.terminal import SERVER
from engine.cards.starters import stock
from engine.config import load_config
from engine.errors import PlayError
from engine.files import quoted
from engine.names import name_key
from engine.play.library_exports import CardFormat, ExportedFile, card_file, lorebook_file
from engine.store.database import Database
from engine.story.ids import ServerId

_FORMATS: dict[str, CardFormat] = {"png": "png", "json": "json"}
_ELSEWHERE = "For one in a Discord server's library, give that server's id with `--server`."


def export_card(name: str, to: str, *, format: str | None, server: str | None) -> None:
    """With no format given, the path's ending decides, and failing that it is PNG."""
    ending = PurePath(to).suffix.lower().removeprefix(".")
    key = name_key(format) if format else ending if ending in _FORMATS else "png"
    if key not in _FORMATS:
        raise PlayError(f"There is no card format called {quoted(key)}.", remedy="Use png or json.")
    _export(partial(card_file, name=name, format=_FORMATS[key], remedy=_ELSEWHERE), to, server)


def export_lorebook(name: str, to: str, *, server: str | None) -> None:
    _export(partial(lorebook_file, name=name, remedy=_ELSEWHERE), to, server)


def _export(
    make: Callable[[Database, ServerId], Awaitable[ExportedFile]], to: str, server: str | None
) -> None:
    server_id = typed_server(server) or SERVER

    async def export() -> ExportedFile:
        db = await Database.open(load_config().database_url)
        try:
            if server_id == SERVER:
                await stock(db, server_id)
            return await make(db, server_id)
        finally:
            await db.close()

    made = asyncio.run(export())
    path = save_file(made.filename, made.data, to)
    say(" ".join((f"Exported “{made.name}” to {path}.", *made.notes)))
