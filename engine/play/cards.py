"""A server's library of cards."""

import asyncio
from dataclasses import dataclass

from engine.cards import library
from engine.cards.card import Card
from engine.cards.library import StoredCard
from engine.cards.notes import world_of
from engine.cards.reader import read_card
from engine.cards.starters import stock
from engine.errors import PlayError, Stale
from engine.locales import tr
from engine.lore.library import entries_of, unlink
from engine.models.tokens import estimate_tokens
from engine.names import name_key, pick
from engine.play.access import require_admin, usable_servers
from engine.play.core import Core
from engine.play.importing.named_books import linked_world
from engine.play.inspecting import notes_on_card
from engine.play.seat import Seat
from engine.store.database import Tx


@dataclass(frozen=True, slots=True)
class CardSheet:
    stored: StoredCard
    card: Card
    picture: bytes | None
    lore_entries: int
    tokens: int
    chats: int
    notes: tuple[str, ...] = ()


async def playable_cards(core: Core, seat: Seat) -> list[StoredCard]:
    """One card of each name. In a DM, where several servers may have it, the first server's."""
    async with core.db.read() as tx:
        servers = await usable_servers(tx, seat)
    for server_id in servers:
        await stock(core.db, server_id)
    by_key: dict[str, StoredCard] = {}
    async with core.db.read() as tx:
        for server_id in servers:
            for stored in await library.cards_of(tx, server_id):
                by_key.setdefault(name_key(stored.name), stored)
    return list(by_key.values())


async def load_card(core: Core, seat: Seat, data: bytes, filename: str) -> CardSheet:
    """Add a card to the library. One of the same name is updated, and its chats go on with it."""
    server_id = require_admin(seat, tr("load cards"))
    loaded = await asyncio.to_thread(read_card, data, filename)
    notes = await asyncio.to_thread(notes_on_card, loaded)
    await stock(core.db, server_id)
    async with core.db.write() as tx:
        stored = await library.put_card(tx, server_id, loaded.card, loaded.picture, loaded.portrait)
        # An import may have put a linked lorebook in the place of the one inside, which is back.
        if loaded.card.book and (book := await linked_world(tx, stored, world_of(loaded.card))):
            await unlink(tx, book.id, card_id=stored.id)
            notes += (
                tr("It now uses the lorebook inside it, in place of “{name}”.", name=book.name),
            )
    async with core.db.read() as tx:
        return await _sheet(core, tx, stored, notes)


async def list_cards(core: Core, seat: Seat) -> list[StoredCard]:
    require_admin(seat, tr("see the library"))
    return await playable_cards(core, seat)


async def show_card(core: Core, seat: Seat, name: str) -> CardSheet:
    stored = await find_card(core, seat, name)
    async with core.db.read() as tx:
        return await _sheet(core, tx, stored)


async def remove_card(core: Core, seat: Seat, name: str) -> CardSheet:
    stored = await find_card(core, seat, name)
    async with core.db.write() as tx:
        await library.set_removed(tx, stored)
        return await _sheet(core, tx, stored)


async def restore_card(core: Core, seat: Seat, card_id: int) -> CardSheet:
    """Undo a removal. It is the only way back for a bundled card, which has no file to load."""
    server_id = require_admin(seat, tr("load cards"))
    async with core.db.write() as tx:
        if (stored := await library.removed_card(tx, server_id, card_id)) is None:
            raise Stale(
                tr("There is no such removal to undo."), remedy=tr("`/card list` shows the cards.")
            )
        if await library.namesake(tx, server_id, await core.cards.card(tx, stored)):
            raise PlayError(
                tr("Another card is called “{name}” now.", name=stored.name),
                remedy=tr("Remove that one first."),
            )
        await library.put_back(tx, stored)
        return await _sheet(core, tx, stored)


async def find_card(core: Core, seat: Seat, name: str) -> StoredCard:
    by_name = {stored.name: stored for stored in await list_cards(core, seat)}
    return by_name[pick(name, by_name, of="card", remedy=tr("`/card list` shows them."))]


def fit_notes(card: Card, context: int) -> tuple[str, ...]:
    """A warning, if the card leaves the story too little of this many tokens."""
    if (tokens := _tokens(card)) <= context // 2:
        return ()
    return (
        tr(
            "It takes about {tokens:,} of the model's {context:,} tokens of context, which leaves"
            " no room for the story.",
            tokens=tokens,
            context=context,
        )
        if tokens >= context
        else tr(
            "It takes about {tokens:,} of the model's {context:,} tokens of context, which leaves"
            " little room for the story.",
            tokens=tokens,
            context=context,
        ),
    )


def _tokens(card: Card) -> int:
    always_sent = (
        card.system_prompt,
        card.description,
        card.personality,
        card.scenario,
        card.depth_prompt,
        card.post_history_instructions,
    )
    return sum(map(estimate_tokens, always_sent))


async def _sheet(core: Core, tx: Tx, stored: StoredCard, notes: tuple[str, ...] = ()) -> CardSheet:
    card = await core.cards.card(tx, stored)
    return CardSheet(
        stored,
        card,
        await core.cards.picture(tx, stored),
        len(await entries_of(tx, stored.lorebook_id)),
        _tokens(card),
        await library.chat_count(tx, stored.id),
        (*fit_notes(card, core.config.context_tokens), *notes),
    )
