"""The stored card and lore that a draft's changes lie over."""

from engine.cards import library
from engine.cards.library import StoredCard
from engine.cards.notes import world_of
from engine.cards.revising import fields_of
from engine.errors import Stale
from engine.locales import tr
from engine.lore import library as lore
from engine.lore.library import StoredEntry
from engine.play.core import Core
from engine.play.importing.named_books import linked_world
from engine.store.database import Tx
from engine.writing.cardwright.drafts import Draft
from engine.writing.cardwright.sheet import Sheet


async def sheet_of(core: Core, tx: Tx, draft: Draft) -> tuple[Sheet, StoredCard | None]:
    if draft.body.card_id is None:
        return Sheet(draft.body.patch), None
    in_library = await library.cards_of(tx, draft.server_id, after=draft.body.card_id - 1)
    if not in_library or (stored := in_library[0]).id != draft.body.card_id:
        raise Stale(tr("That card is no longer in the library."))
    fields = fields_of(await core.cards.card(tx, stored))
    entries = {number: one.entry for number, (_, one) in (await lore_of(core, tx, stored)).items()}
    return Sheet(draft.body.patch, fields, entries), stored


async def lore_of(core: Core, tx: Tx, stored: StoredCard) -> dict[int, tuple[int, StoredEntry]]:
    """Each entry with its book's id: the card's own, and the one that an import linked for it."""
    named = await linked_world(tx, stored, world_of(await core.cards.card(tx, stored)))
    books = (stored.lorebook_id, *([named.id] if named else []))
    return {one.id: (book, one) for book in books for one in await lore.entries_of(tx, book)}
