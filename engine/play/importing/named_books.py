"""The lorebook that a card names, for those who need it outside an import."""

import sqlalchemy as sa

from engine.cards.library import StoredCard
from engine.lore import library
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
