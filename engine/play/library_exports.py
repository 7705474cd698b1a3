"""Taking cards and lorebooks out of a server's library, as files that other apps load."""

import asyncio
from dataclasses import dataclass
from typing import Literal

from engine.archive.layout import ids_for
from engine.cards import library as cards
from engine.cards.library import CardCache
from engine.cards.starters import stock
from engine.cards.writer import card_json, card_png, export_notes
from engine.files import json_bytes
from engine.locales import tr
from engine.lore import library as lore
from engine.lore.notes import some
from engine.lore.writer import as_world_info
from engine.names import pick
from engine.play.access import require_admin
from engine.play.core import Core
from engine.play.importing.named_books import book_to_export
from engine.play.seat import Seat
from engine.store.database import Database
from engine.story.ids import ServerId

CardFormat = Literal["png", "json"]


@dataclass(frozen=True, slots=True)
class ExportedFile:
    name: str
    """The card's or the lorebook's, in the library."""
    server_id: ServerId
    filename: str
    data: bytes
    entries: int
    notes: tuple[str, ...] = ()


async def export_card(core: Core, seat: Seat, name: str, format: CardFormat) -> ExportedFile:
    server_id = require_admin(seat, tr("export cards"))
    await stock(core.db, server_id)
    return await card_file(core.db, server_id, name, format)


async def export_lorebook(core: Core, seat: Seat, name: str) -> ExportedFile:
    server_id = require_admin(seat, tr("export lorebooks"))
    await stock(core.db, server_id)
    return await lorebook_file(core.db, server_id, name)


async def card_file(
    db: Database, server_id: ServerId, name: str, format: CardFormat, *, remedy: str = ""
) -> ExportedFile:
    """For the operator. The card has its lorebook as it is now, with what was edited here."""
    async with db.read() as tx:
        by_name = {one.name: one for one in await cards.cards_of(tx, server_id)}
        stored = by_name[
            pick(name, by_name, of="card", remedy=remedy or tr("`/card list` shows them."))
        ]
        card = await CardCache().card(tx, stored)
        book, named = await book_to_export(tx, stored, card)
        linked = [one.name for one in await lore.linked_to_card(tx, stored.id) if one != named]
        image = await cards.portrait_of(tx, stored) if format == "png" else None
    if format == "png":
        data = await asyncio.to_thread(card_png, card, book, image)
    else:
        data = await asyncio.to_thread(card_json, card, book)
    filename = file_name(stored.name, "card", format)
    notes = export_notes(card)
    if linked:
        notes.append(
            tr(
                "Its linked lorebooks are not inside it, so export those too: {linked}.",
                linked=some(linked),
            )
        )
    return ExportedFile(stored.name, server_id, filename, data, len(book.entries), tuple(notes))


async def lorebook_file(
    db: Database, server_id: ServerId, name: str, *, remedy: str = ""
) -> ExportedFile:
    """For the operator. A World Info file, whichever format the book came in."""
    async with db.read() as tx:
        by_name = {one.name: one for one in await lore.books_of(tx, server_id)}
        name = pick(name, by_name, of="lorebook", remedy=remedy or tr("`/lore list` shows them."))
        book = await lore.whole_book(tx, by_name[name].id)
    data = await asyncio.to_thread(lambda: json_bytes(as_world_info(book), indent=2))
    return ExportedFile(name, server_id, file_name(name, "lore", "json"), data, len(book.entries))


def file_name(name: str, kind: str, extension: str) -> str:
    return f"{ids_for([name], kind)[name]}.{extension}"
