"""Forgetting: saying what would go, and then taking it from every model, on every branch."""

from collections.abc import Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass, replace

from engine.cards import library
from engine.errors import NotAllowed, PlayError
from engine.memory import pins
from engine.memory.forgetting import strike_mentions
from engine.memory.forgetting_scan import Mention, mentions_of, restating_turns
from engine.memory.forgetting_sources import sentences_of
from engine.memory.lookups import Lookup, Memory
from engine.memory.pins import Pin
from engine.play import pinning
from engine.play.access import HOSTS_ARE, Table, table_of
from engine.play.engine import Engine
from engine.play.memories import Which, lookup_of, memory_of
from engine.play.moves import moved
from engine.play.seat import Seat
from engine.play.withdrawing import withdraw_turns
from engine.prompt.forgotten import Forgotten
from engine.prompt.traces import Trace, pieces
from engine.store.database import Tx
from engine.story import branches, chats, players, tombstones, tree
from engine.story.ids import BranchId
from engine.story.tables import chats as chat_rows
from engine.story.tables import nodes
from engine.story.tombstones import Tombstone
from engine.story.tree import Node
from engine.world.snapshots import state_at
from engine.world.source import state_lines

# Of the sentences that mention forgotten words, so many are watched for restatements.
_SENTENCES_WATCHED = 20


@dataclass(frozen=True, slots=True, kw_only=True)
class Loss:
    """What forgetting something takes."""

    words: str
    correction: str
    pins: Sequence[Pin]
    said: Sequence[tuple[str, str]]
    """Speakers and sentences, on this line."""
    unseen: int
    """Messages and pins that are on other lines, or that this player was not shown."""
    records: int
    """Summaries and days' records that restate it."""
    others: int
    """Messages and pins that stay, because they are other players'."""
    in_state: Sequence[str]
    """The lines of the state that have it, and that this player may see."""

    @property
    def is_empty(self) -> bool:
        return not (self.pins or self.said or self.unseen or self.records or self.in_state)

    @property
    def is_one_pin(self) -> bool:
        return len(self.pins) == 1 and not (self.said or self.unseen or self.records)


@dataclass(frozen=True, slots=True)
class _Plan:
    loss: Loss
    mentions: Sequence[Mention]
    pins: Sequence[Pin]
    restating: Sequence[Node]
    tombstone: Tombstone | None
    """None while others' words still tell it, since the story then has it anyway."""


async def preview(engine: Engine, seat: Seat, which: Which) -> Loss:
    return (await _plan(engine, seat, which)).loss


async def forget(engine: Engine, seat: Seat, which: Which) -> Loss:
    """A correction is pinned in its place. If that has no room, nothing is forgotten either."""
    async with engine.db.read() as tx:
        table = await pinning.table_to_change(tx, seat)
        everywhere = await branches.branches_of(tx, table.chat.id)
    async with AsyncExitStack() as held:
        # A reply that is being written has read it, and may say it again.
        for branch in everywhere:
            await held.enter_async_context(engine.turn_locks[branch.id])
        plan = await _plan(engine, seat, which)
        if plan.loss.is_empty and not plan.loss.correction:
            raise PlayError("Nothing of that is remembered any more.")
        room_tokens = await pinning.room_for_pins(engine, seat) if plan.loss.correction else 0
        async with engine.db.write() as tx:
            # The chat first, as a turn's commit locks it first.
            await chats.change_chat(tx, table.chat.id, edition=chat_rows.c.edition + 1)
            # Any change to the text since the plan was made has taken the lookup away.
            await _meant(tx, table := await table_of(tx, seat), which)
            waking = await _carry_out(tx, table, plan)
            if plan.loss.correction:
                table = await table_of(tx, seat, to_play=True)
                await pinning.put_pin(engine, tx, table, plan.loss.correction, room_tokens)
        if plan.loss.correction:
            await moved(engine, table.branch)
    for branch_id in waking:
        engine.chores.wake(branch_id)
    return plan.loss


async def _carry_out(tx: Tx, table: Table, plan: _Plan) -> list[BranchId]:
    await pins.remove_pins(tx, (pin.id for pin in plan.pins))
    await strike_mentions(tx, plan.mentions)
    if plan.tombstone:
        await tombstones.add_tombstone(tx, table.chat.id, plan.tombstone)
    await pinning.forget_copies(tx, table)
    struck = {node_id for mention in plan.mentions for node_id in mention.node_ids}
    changed = await tx.all(Node, nodes.select().where(nodes.c.id.in_(struck)))
    changed = list(dict.fromkeys([*changed, *plan.restating]))
    return await withdraw_turns(tx, table.chat.id, changed) if changed else []


async def _meant(tx: Tx, table: Table, which: Which) -> tuple[Lookup, Memory | None]:
    if which.position is None:
        return await lookup_of(tx, table, which), None
    lookup, memory = await memory_of(tx, table, which)
    if memory.pin_id:
        await pinning.own_pin(tx, table, memory.pin_id)
    return lookup, memory


async def _plan(engine: Engine, seat: Seat, which: Which) -> _Plan:
    async with engine.db.read() as tx:
        table = await pinning.table_to_change(tx, seat)
        chat_id, player_id = table.chat.id, seat.player_id
        lookup, memory = await _meant(tx, table, which)
        everyone = await players.players_of(tx, chat_id)
        state = (await state_at(tx, table.head)).state
        cast = await library.speakers(tx, engine.cards, chat_id)
        pinned, here = await pins.pins_of(tx, chat_id), await pins.pins_at(tx, table.head.id)
    names = tuple(dict.fromkeys([*cast, *(one.name for one in everyone), *state.roster]))
    if memory:
        sentences = tuple(await sentences_of(engine.db, chat_id, memory, names))
        tombstone = Tombstone(sentences=sentences, instead=lookup.correction, names=names)
    else:
        tombstone = Tombstone(words=lookup.words, names=names)
    trace = Trace(tombstone)
    every_mention = await mentions_of(engine.db, chat_id, trace)
    every_pin = [
        pin
        for pin in pinned
        if (memory and pin.id == memory.pin_id) or any(map(trace.is_repeated_by, pieces(pin.text)))
    ]

    playing = {one.player_id for one in everyone if one.first_played_at}
    alone = table.is_host or (playing or {table.chat.started_by}) == {player_id}
    mentions = [one for one in every_mention if alone or player_id in one.owners]
    doomed = [pin for pin in every_pin if table.is_host or pin.player_id == player_id]
    others = len(every_mention) + len(every_pin) - len(mentions) - len(doomed)
    if not (alone or mentions or doomed) and (others or memory):
        raise NotAllowed(
            "Only a host can have that forgotten: it is not in your own words, in a reply to them"
            " or in your own pins.",
            remedy=HOSTS_ARE,
        )

    if not memory:
        told = [*(pin.text for pin in doomed), *(s for one in mentions for s in one.sentences)]
        mentioning = (s.strip() for text in told for s in pieces(text) if trace.is_repeated_by(s))
        watched = tuple(dict.fromkeys(mentioning))[:_SENTENCES_WATCHED]
        tombstone = replace(tombstone, sentences=watched)
    whole = not others and bool(alone or mentions or doomed)
    restating = await restating_turns(engine.db, chat_id, Trace(tombstone)) if whole else []
    async with engine.db.read() as tx:
        seen = [one for one in mentions if one.shown and await _is_here(tx, table, one)]
    lines = state_lines(state if table.is_host else state.for_players(), budget_tokens=2**31)
    gone = Forgotten(((tombstone, ()),))
    shown_pins = [pin for pin in doomed if pin in here]
    loss = Loss(
        words=tombstone.words,
        correction=tombstone.instead,
        pins=shown_pins,
        said=list(dict.fromkeys((one.speaker, text) for one in seen for text in one.shown)),
        unseen=len(mentions) - len(seen) + len(doomed) - len(shown_pins),
        records=len(restating),
        others=others,
        in_state=[line.text for line in lines if whole and gone.from_section(line) != line],
    )
    return _Plan(loss, mentions, doomed, restating, tombstone if whole else None)


async def _is_here(tx: Tx, table: Table, mention: Mention) -> bool:
    for node_id in mention.node_ids:
        if await tree.on_line(tx, table.head, node_id):
            return True
    return not mention.node_ids and mention.branch_id == table.branch.id
