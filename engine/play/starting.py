"""Starting a chat with a card."""

import asyncio
import secrets

from engine.cards import library
from engine.cards.card import Card
from engine.cards.library import StoredCard
from engine.errors import NotAllowed
from engine.names import checked_name, pick, unused_name
from engine.play import places
from engine.play.access import is_host, table_if_any
from engine.play.cards import playable_cards
from engine.play.chats import may_manage, neighbours
from engine.play.engine import Engine
from engine.play.frame import frame_for, macros_of
from engine.play.greetings import greetings_of
from engine.play.seat import Seat
from engine.prompt.clean import Cleaned
from engine.store.database import Tx
from engine.story import branches, chats, players, tree, turns
from engine.story.chats import Chat
from engine.story.ids import NodeId
from engine.story.settings import Settings, claim_welcome, settings_for
from engine.story.turns import Part, Reply
from engine.world.opening import opening_states
from engine.world.snapshots import put_state


async def cards_to_start(engine: Engine, seat: Seat) -> list[StoredCard]:
    """Refuses whoever may not start a chat, before they go to the trouble of choosing."""
    if not seat.direct:
        async with engine.db.read() as tx:
            settings = await settings_for(tx, seat.servers[0], None)
        if settings.starters == "hosts" and not is_host(seat, settings):
            raise NotAllowed(
                "Only a host can start a chat, but anyone can join one by typing in its channel.",
                remedy="An admin can name a host role in `/settings`, or let everyone start chats.",
            )
    return await playable_cards(engine, seat)


async def start_chat(
    engine: Engine, seat: Seat, card: str, *, name: str = ""
) -> tuple[Chat, Chat | None]:
    """Bind the place to a new chat and show its greeting.

    Returns the chat, and the one that it took the place of, which is kept.
    """
    by_name = {stored.name: stored for stored in await cards_to_start(engine, seat)}
    stored = by_name[pick(card, by_name, of="card", remedy="`/start` alone lists them.")]
    async with engine.db.read() as tx:
        parsed = await engine.cards.card(tx, stored)
        user = await players.wanted_name(tx, stored.server_id, None, seat.player_id, seat.name)
    fill = macros_of(parsed, user=user, seed=secrets.token_hex(8))
    greetings = await asyncio.to_thread(greetings_of, parsed, fill)
    async with engine.db.write() as tx:
        settings = await settings_for(tx, stored.server_id, None)
        before = await table_if_any(tx, seat)
        if before and not await may_manage(tx, seat, before.chat):
            raise NotAllowed(
                f"“{before.chat.name}” is being played here.",
                remedy="Start yours in another channel, or in a new thread.",
            )
        taken = [chat.name for chat in await neighbours(tx, seat)]
        name = unused_name(checked_name(name.strip() or stored.name, of="chat"), taken)
        chat = await chats.add_chat(
            tx,
            stored.server_id,
            name,
            started_by=seat.player_id,
            home_id=seat.home_id,
            direct=seat.direct,
        )
        await claim_welcome(tx, chat.server_id)  # Whoever got this far needs none.
        await library.cast_in(tx, chat.id, stored)
        await players.enrol(tx, chat, seat.player_id, seat.name, cast=[parsed.speaker], plays=False)
        # A card that the model could never read is refused now, with the numbers.
        await frame_for(
            engine,
            tx,
            chat,
            settings,
            age_restricted=seat.age_restricted,
            context_tokens=engine.config.context_tokens,
        )
        greeting = await _greet(tx, chat, stored, parsed, greetings, settings)
        branch = await branches.add_branch(tx, chat.id, branches.MAIN, greeting)
        await places.occupy(engine, tx, branch, seat.place_id, seat)
    await engine.show(seat.place_id)
    return chat, before.chat if before else None


async def _greet(
    tx: Tx, chat: Chat, stored: StoredCard, card: Card, greetings: list[Cleaned], settings: Settings
) -> NodeId:
    """Plant the tree, with each greeting as a take of turn 0. Returns the first."""
    root = await tree.plant(tx, chat.id)
    before, after_each = opening_states(card)
    await put_state(tx, root.id, before)
    first = None
    for cleaned, state in zip(greetings, after_each, strict=True):
        reply = Reply(
            parts=(Part(card.speaker, stored.id, cleaned.text),),
            options=cleaned.options if settings.options != "never" else (),
            origin="greeting",
        )
        revisions = {f"card:{stored.id}": stored.revision}
        node = await turns.add_turn(tx, root, [], reply, take_of=first, revisions=revisions)
        await put_state(tx, node.id, state)
        first = first or node.id
    assert first is not None
    return first
