"""The lorebook that a card names, for those who need it outside an import."""

import sqlalchemy as sa

from engine.cards.card import Card
from engine.cards.library import StoredCard
from engine.cards.notes import world_of
from engine.lore import library
from engine.lore.book import Lorebook
from engine.lore.library import StoredBook
from engine.names import name_keys
from engine.play.importing.index import key_of, spelling
from engine.play.tables import imported_files
from engine.store.database import Tx


async def linked_world(tx: Tx, card: StoredCard, world: str) -> StoredBook | None:
    """Of the card's linked lorebooks, the one that it names, by its file's name or its own."""
    linked = await library.linked_to_card(tx, card.id) if world else []
    query = sa.select(imported_files.c.target_id).filter_by(server_id=card.server_id)
    for kind, key in (("lorebook name", spelling(world)), ("lorebook", key_of(world))):
        book_id = await tx.value(query.filter_by(kind=kind, key=key))
        if book := next((one for one in linked if one.id == book_id), None):
            return book
    return next((one for one in linked if key_of(world) in name_keys(one.name)), None)


async def book_to_export(
    tx: Tx, stored: StoredCard, card: Card
) -> tuple[Lorebook, StoredBook | None]:
    """The lorebook for the inside of a card's file, and the linked one that is part of it."""
    book = await library.whole_book(tx, stored.lorebook_id)
    named = await linked_world(tx, stored, world := world_of(card))
    # An import empties the copy inside a card once the lorebook itself is here.
    if not named or any(one.from_file for one in await library.entries_of(tx, stored.lorebook_id)):
        return book, None
    entries = (*(await library.whole_book(tx, named.id)).entries, *book.entries)
    return Lorebook(name=world, entries=entries, raw=card.book.raw if card.book else {}), named
