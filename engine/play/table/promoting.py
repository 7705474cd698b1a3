"""Promoting someone who has appeared in play to a card, and to the cast."""

import asyncio
from dataclasses import dataclass

from engine.cards import library
from engine.cards.card import Card
from engine.cards.picture import make_avatar
from engine.days.briefing import closing_rules
from engine.errors import PlayError, Stale
from engine.locales import commas, tr, tr_later, trc
from engine.memory.indexing import withdraw_passages
from engine.memory.summaries import withdraw_summaries
from engine.models.calls import Occasion
from engine.models.request import ModelError
from engine.play.access import Table, table_of
from engine.play.engine import Engine
from engine.play.seat import Seat
from engine.play.table import casting
from engine.prompt.forgotten import forgotten_at
from engine.settlement.asking import Side
from engine.store.database import Tx
from engine.story import chats, tree
from engine.story.ids import ChatId
from engine.story.tables import chats as chat_rows
from engine.story.tree import Node
from engine.table.appearances import add_witness, appearances_of
from engine.table.portrayal import billing_of, facts_of, portray, promoted_card
from engine.table.presence import roster_names
from engine.world.snapshots import state_at
from engine.world.state import WorldState

_PROMOTE = tr_later("promote a character")


@dataclass(frozen=True, slots=True)
class Promotion:
    card_id: int
    card: Card
    picture: bytes
    witnessed: int
    """How many earlier turns the character remembers."""
    shortfall: str
    """Why no model wrote the description, if none did."""


async def promotable(engine: Engine, seat: Seat) -> list[str]:
    """Those in the scene first."""
    async with engine.db.read() as tx:
        table = await table_of(tx, seat)
        table.require_host(tr(_PROMOTE))
        return await _uncast(engine, tx, table, (await state_at(tx, table.head)).state)


async def promote(
    engine: Engine, seat: Seat, typed: str, *, picture: bytes | None = None, filename: str = ""
) -> Promotion:
    """The card is this chat's alone, until an admin puts it in the library."""
    async with engine.db.read() as tx:
        table = await table_of(tx, seat, to_play=True)
        table.require_host(tr(_PROMOTE))
    avatar = None if picture is None else await asyncio.to_thread(make_avatar, picture, filename)
    if picture is not None and avatar is None:
        raise PlayError(
            tr("That file is no picture."), remedy=tr("Use a PNG, JPEG, WebP, GIF or AVIF.")
        )
    await engine.caught_up(table.branch.id, slow=False, seconds=engine.config.scribe_wait_seconds)
    async with engine.db.read() as tx:
        table = await table_of(tx, seat, to_play=True)
        state = (await state_at(tx, table.head)).state
        company = await casting.company_of(engine, tx, table)
        uncast = await _uncast(engine, tx, table, state)
        name = casting.meant(
            typed,
            [*uncast, *(one.name for one in company.characters)],
            of=trc("noun", "character in the story"),
            remedy=tr("Those without a card: {items}.", items=commas(uncast[:10]))
            if uncast
            else tr("`/state` lists who has appeared, and a host can add a name there."),
        )
        if name not in uncast:
            raise PlayError(tr("{name} is already in the cast.", name=name))
        await casting.check_welcome(tx, table, company, name)
        others = {*state.roster, *(player.name for player in state.players.values())} - {name}
        seen = await appearances_of(tx, table.head, name, others)
        first = await library.lead_card(tx, table.chat.id)
        facts = billing_of(name, await engine.cards.card(tx, first))
        facts += facts_of(name, state.roster[name], await forgotten_at(tx, table.head))

    chat, portrayal, shortfall = table.chat, None, tr("The story has told nothing of them yet.")
    if facts or seen.passages:
        quotes = [said.id for turn in seen.witnessed for said in turn.inputs]
        occasion = Occasion("promotion", chat.server_id, chat.id, seat.player_id, quotes)
        side, closing = Side(engine.models, engine.config), closing_rules(table.settings.language)
        try:
            portrayal, shortfall = await portray(side, occasion, name, facts, seen, closing), ""
        except ModelError as error:
            shortfall = error.problem
    card = promoted_card(name, facts, seen, portrayal)

    async with casting.changing_cast(engine, seat) as (tx, now):
        line = await tree.line(tx, now.head, from_depth=table.head.depth)
        edition = await chats.held_edition(tx, chat.id)
        if table.head not in line or edition != chat.edition:
            raise Stale(
                tr("The story changed while the card was written."), remedy=tr("Try again.")
            )
        stored = await library.write_card(tx, chat.server_id, card, avatar, picture, old=None)
        await library.set_removed(tx, stored)
        await casting.bring_in(engine, tx, now, stored, card, knows_story=False, enters=False)
        # Turns may have been played meanwhile.
        witnessed = (await appearances_of(tx, now.head, name, others)).witnessed
        await add_witness(tx, witnessed, stored.id, first_id=first.id)
        await _withdraw_audiences(tx, chat.id, [turn.node for turn in witnessed])
        face = await engine.cards.face(tx, stored)
    engine.errands.wake(now.branch.id)
    return Promotion(stored.id, card, face, len(witnessed), shortfall)


async def _withdraw_audiences(tx: Tx, chat_id: ChatId, changed: list[Node]) -> None:
    """Summaries, the search index and a preset's cached chat each hold a copy of who was there."""
    if changed:
        await chats.change_chat(tx, chat_id, edition=chat_rows.c.edition + 1)
        await withdraw_summaries(tx, chat_id, changed)
        await withdraw_passages(tx, chat_id, changed)


async def _uncast(engine: Engine, tx: Tx, table: Table, state: WorldState) -> list[str]:
    cast = await library.cast_of(tx, table.chat.id)
    cards = [await engine.cards.card(tx, stored) for stored in cast]
    speakers = [card.speaker for card in cards]
    taken = {name for card in cards for name in roster_names(state, card, speakers)}
    return [name for name in dict.fromkeys([*state.present, *state.roster]) if name not in taken]
