"""Starting a chat with a card."""

import secrets
from dataclasses import replace
from typing import Literal

from engine.cards import library
from engine.cards.card import Card
from engine.cards.library import StoredCard
from engine.errors import NotAllowed
from engine.locales import tr
from engine.lore.sandbox import in_pattern_thread
from engine.names import checked_name, pick, unused_name
from engine.play import places
from engine.play.access import is_host, table_if_any
from engine.play.cards import playable_cards
from engine.play.chats import may_manage, neighbours
from engine.play.engine import Engine
from engine.play.frame import frame_for
from engine.play.greetings import Greeting, greetings_of
from engine.play.seat import Seat
from engine.play.sitting import sitting_for
from engine.settlement import owed
from engine.store.database import Tx
from engine.story import branches, chats, players, tree, turns
from engine.story.chats import Chat
from engine.story.ids import NodeId
from engine.story.settings import Settings, claim_welcome, settings_for
from engine.story.turns import Part, Reply
from engine.tavern.forms import Forms, card_scope
from engine.tavern.library import find_preset, kit_with, put_chat_options, usual_preset
from engine.tavern.options import ChatOptions
from engine.world.opening import opening_states
from engine.world.snapshots import put_state
from engine.world.value_rules import linked_entries

Style = Literal["chat", "adventure"]


async def cards_to_start(engine: Engine, seat: Seat) -> list[StoredCard]:
    """Refuses whoever may not start a chat, before they go to the trouble of choosing."""
    if not seat.direct:
        async with engine.db.read() as tx:
            settings = await settings_for(tx, seat.servers[0], None)
        if settings.starters == "hosts" and not is_host(seat, settings):
            raise NotAllowed(
                tr(
                    "Only a host can start a chat, but anyone can join one by typing in its"
                    " channel."
                ),
                remedy=tr(
                    "An admin can name a host role in `/settings`, or let everyone start chats."
                ),
            )
    return await playable_cards(engine, seat)


async def start_chat(
    engine: Engine,
    seat: Seat,
    card: str,
    *,
    name: str = "",
    preset: str = "",
    style: Style = "chat",
) -> tuple[Chat, Chat | None]:
    """Bind the place to a new chat and show its greeting.

    Returns the chat, and the one that it took the place of, which is kept.
    """
    by_name = {stored.name: stored for stored in await cards_to_start(engine, seat)}
    stored = by_name[pick(card, by_name, of="card", remedy=tr("`/start` alone lists them."))]
    async with engine.db.read() as tx:
        parsed = await engine.cards.card(tx, stored)
        user = await players.wanted_name(tx, stored.server_id, None, seat.player_id, seat.name)
        worn = await players.personas_of(tx, stored.server_id, None, [seat.player_id])
        chosen = await find_preset(tx, stored.server_id, preset) if preset else None
        chosen = chosen or await usual_preset(tx, stored.server_id)
        options = ChatOptions(preset_id=chosen.id if chosen else None)
        scripts = (await kit_with(tx, stored.server_id, options)).scripts(parsed)
    persona = worn[seat.player_id].description if worn else ""
    seed = secrets.token_hex(8)

    def new_forms() -> Forms:
        scope = card_scope(parsed, user=user, persona=persona)
        scope.seed = scope.chat_seed = seed
        return Forms(scripts, scope)

    greetings = await in_pattern_thread(greetings_of, parsed, new_forms)
    async with engine.db.write() as tx:
        settings = await settings_for(tx, stored.server_id, None)
        before = await table_if_any(tx, seat)
        if before and not await may_manage(tx, seat, before.chat):
            raise NotAllowed(
                tr("“{name}” is being played here.", name=before.chat.name),
                remedy=tr("Start yours in another channel, or in a new thread."),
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
        if adventure := style == "adventure":
            chat = replace(chat, settings={"style": style})
            await chats.change_chat(tx, chat.id, settings=chat.settings)
            settings = await settings_for(tx, chat.server_id, chat)
        await claim_welcome(tx, chat.server_id)  # Whoever got this far needs none.
        await library.cast_in(tx, chat.id, stored)
        await players.enrol(tx, chat, seat.player_id, seat.name, cast=[parsed.speaker], plays=False)
        if chosen:
            await put_chat_options(tx, chat.id, options)
        else:
            # A card that the model could never read is refused now, with the numbers.
            sitting = await sitting_for(
                engine, tx, chat, settings, age_restricted=seat.age_restricted
            )
            scope = sitting.scope({}, seed=seed)
            await in_pattern_thread(
                frame_for, engine, sitting, scope, context_tokens=engine.config.context_tokens
            )
        greeting = await _greet(tx, chat, stored, parsed, greetings, settings)
        branch = await branches.add_branch(tx, chat.id, branches.MAIN, greeting)
        await places.occupy(engine, tx, branch, seat.place_id, seat)
        if adventure:
            await owed.owe(tx, branch.id, kind="chapter")
    # The chat that a player has just left is recapped while they read the greeting.
    engine.errands.wake(branch.id)
    await engine.show(seat.place_id)
    if adventure:
        engine.chores.wake(branch.id)
    return chat, before.chat if before else None


async def _greet(
    tx: Tx,
    chat: Chat,
    stored: StoredCard,
    card: Card,
    greetings: list[Greeting],
    settings: Settings,
) -> NodeId:
    """Plant the tree, with each greeting as a take of turn 0. Returns the first."""
    root = await tree.plant(tx, chat.id)
    before, after_each = opening_states(card, await linked_entries(tx, chat.id), str(chat.id))
    await put_state(tx, root.id, before)
    first = None
    for greeting, state in zip(greetings, after_each, strict=True):
        written = None if greeting.written == greeting.text else greeting.written
        reply = Reply(
            parts=(Part(card.speaker, stored.id, greeting.text, written),),
            options=greeting.options if settings.options != "never" else (),
            origin="greeting",
        )
        revisions = {f"card:{stored.id}": stored.revision}
        node = await turns.add_turn(
            tx, root, [], reply, take_of=first, revisions=revisions, carried=greeting.carried
        )
        await put_state(tx, node.id, state)
        first = first or node.id
    assert first is not None
    return first
