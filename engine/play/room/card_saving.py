"""Putting a draft into the library: once, as it was previewed, and over nothing unseen."""

from engine.cards import library
from engine.cards.card import Card, parse_card
from engine.cards.dialects import SPEC
from engine.cards.library import StoredCard
from engine.cards.revising import revised
from engine.cards.starters import stock
from engine.cards.writer import as_v3
from engine.errors import NeedsConfirmation
from engine.locales import commas, tr
from engine.lore.book import Lorebook
from engine.names import unused_name
from engine.play.access import require_admin
from engine.play.core import Core
from engine.play.room.card_sheets import lore_of
from engine.play.room.card_writing import Desk, desk_at
from engine.play.seat import Seat
from engine.store.database import Tx
from engine.writing.cardwright import drafts
from engine.writing.cardwright.drafts import Body
from engine.writing.cardwright.sheet import Sheet
from engine.writing.cardwright.storing import check_changes, store_changes


class NameTaken(NeedsConfirmation):
    def __init__(self, name: str, free: str) -> None:
        super().__init__(
            tr("The library has a card called “{name}” already, so nothing was saved.", name=name)
        )
        self.free = free


async def save(core: Core, seat: Seat, draft_id: int, step: int, *, numbered: bool = False) -> Desk:
    """If the draft or the card has changed since that step, it comes back unsaved, with a note.

    A new card that is `numbered` takes a free name, such as "Oda (2)".
    """
    await stock(core.db, require_admin(seat, tr("write cards")))
    async with core.db.write() as tx:
        await drafts.hold(tx, draft_id)
        desk = await desk_at(core, tx, seat, draft_id)
        draft, body = desk.draft, desk.draft.body
        if body.saved or body.owed or not body.patch:
            return desk
        if step != draft.step:
            body.notes = [
                tr("Not saved: the draft has changed since that preview. This is it now.")
            ]
            return desk
        if clashes := desk.sheet.catch_up():
            body.earlier = None
            body.notes = [
                tr(
                    "Not saved: someone has changed the card meanwhile ({items}). “Before” now"
                    " shows their text, and Save would replace it.",
                    items=commas(clashes),
                )
            ]
        elif desk.stored:
            held = await lore_of(core, tx, desk.stored)
            await store_changes(tx, desk.sheet, desk.stored, held, book_id=desk.stored.lorebook_id)
            draft.body = Body(card_id=desk.stored.id, saved=True)
        else:
            draft.body = Body(card_id=(await _add(tx, desk, numbered)).id, saved=True)
        await drafts.keep(tx, draft)
    # Only now, since a parsed card is cached by its revision, which a rollback would free again.
    async with core.db.read() as tx:
        return await desk_at(core, tx, seat, draft_id)


async def _add(tx: Tx, desk: Desk, numbered: bool) -> StoredCard:
    server_id, sheet = desk.draft.server_id, desk.sheet
    check_changes(sheet)
    if other := await library.namesake(tx, server_id, _card(sheet)):
        free = unused_name(sheet.name, (one.name for one in await library.cards_of(tx, server_id)))
        if not numbered:
            raise NameTaken(other.name, free)
        sheet.put("nickname", sheet.speaker)
        sheet.put("name", free)
    return await library.write_card(tx, server_id, _card(sheet), None, None, old=None)


def _card(sheet: Sheet) -> Card:
    changes = {name: after for name, (_, after) in sheet.patch.fields.items()}
    card = revised(parse_card(SPEC | {"data": {}}, fallback_name=sheet.name), changes)
    book = Lorebook(
        name=sheet.name, entries=tuple(sheet.entries.values()), raw={"name": sheet.name}
    )
    return parse_card(as_v3(card, book), fallback_name=sheet.name)
