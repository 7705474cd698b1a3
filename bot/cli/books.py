"""`greenroom chat export --format markdown|epub`. It needs no model and no Discord."""

import asyncio
from pathlib import Path
from typing import cast, get_args

from bot.cli.local_file import is_folder, save_file, typed_path
from bot.cli.operating import say
from bot.cli.terminal import SERVER
from bot.commands.exports import about_book
from engine.config import load_config
from engine.errors import PlayError
from engine.files import quoted
from engine.names import name_key
from engine.play.room import books
from engine.store.database import Database
from engine.story.ids import ServerId
from engine.writing.book.manuscript import Division


def export_book(
    name: str, format: str, to: str, *, by: str, title: str, server_id: ServerId | None, branch: str
) -> None:
    if name_key(by) not in ("", *get_args(Division)):
        raise PlayError(f"A book cannot be divided by {quoted(by)}.", remedy="Use chapter or day.")
    order = books.Order(cast(books.Format, format), cast(Division, name_key(by)) or None, title)

    async def export() -> books.Printed:
        db = await Database.open(load_config().database_url)
        try:
            return await books.export_named(
                db, name, order, server_id=server_id, home=SERVER, branch=branch
            )
        finally:
            await db.close()

    made = asyncio.run(export())
    filename, data = made.files[0]
    has_suffix = is_folder(to) or typed_path(to).suffix
    path = save_file(filename, data, to if has_suffix else to + Path(filename).suffix)
    say(f"Exported “{made.title}” to {path}: {about_book(made, order)}")
