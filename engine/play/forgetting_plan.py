"""What forgetting something would take, and how much of that a player may have taken."""

from collections.abc import Sequence
from dataclasses import dataclass

from engine.cards import library
from engine.errors import NotAllowed, PlayError
from engine.locales import tr
from engine.memory import pins
from engine.memory.forgetting_scan import Mention, mentions_of, restating_turns
from engine.memory.forgetting_sources import echoes_of, sentences_of
from engine.memory.forgetting_target import Target
from engine.memory.lookups import Lookup, Memory
from engine.memory.pins import Pin
from engine.play import pinning
from engine.play.access import HOSTS_ARE, Table
from engine.play.engine import Engine
from engine.play.memories import Which, lookup_of, memory_of
from engine.play.seat import Seat
from engine.prompt.forgotten import Forgotten
from engine.prompt.traces import Trace, tombstone_of
from engine.store.database import Tx
from engine.story import branches, players, tombstones, tree
from engine.story.tombstones import MAX_TOMBSTONES, Tombstone
from engine.story.tree import Node
from engine.story.turns import Section
from engine.table.whispers import Whisper, all_whispers_by
from engine.world.snapshots import state_at
from engine.world.source import state_lines

# So that members cannot use them all up.
_KEPT_FOR_HOSTS = 50
_TELLINGS_FOLLOWED = 10


@dataclass(frozen=True, slots=True, kw_only=True)
class Loss:
    """What forgetting something takes."""

    words: str
    correction: str
    pins: Sequence[Pin]
    whispers: Sequence[Whisper]
    """This player's own, which go whole. No one is told what others have whispered."""
    said: Sequence[tuple[str, str]]
    """Speakers and sentences, on this line."""
    rest: Sequence[str]
    """What is left of those players' messages, which may give it away."""
    unseen: int
    """Messages and pins that are on other lines, or that this player was not shown."""
    records: int
    """Summaries and days' records that restate it."""
    others: int
    """Messages and pins that stay, because they are other players'."""
    in_state: Sequence[str]
    """The lines of the state that it is cut from, and that this player may see."""
    still_in_state: Sequence[str]
    """Those that share words with it, and that models are still told."""
    shared: bool
    """State or records restate it, and only a host can have it kept out of those."""

    @property
    def is_empty(self) -> bool:
        return not (self.pins or self._is_told)

    @property
    def is_one_pin(self) -> bool:
        return len(self.pins) == 1 and not self._is_told

    @property
    def _is_told(self) -> bool:
        return bool(self.said or self.whispers or self.unseen or self.records or self.in_state)


@dataclass(frozen=True, slots=True)
class Plan:
    loss: Loss
    mentions: Sequence[Mention]
    pins: Sequence[Pin]
    restating: Sequence[Node]
    tombstone: Tombstone | None
    """None while others' words still tell it, or if only a pin ever did."""
    everywhere: bool
    """Whether it may have been told to a model before any of its mentions."""


async def meant(tx: Tx, table: Table, which: Which) -> tuple[Lookup, Memory | None]:
    if which.position is None:
        return await lookup_of(tx, table, which), None
    lookup, memory = await memory_of(tx, table, which)
    if memory.pin_id:
        await pinning.own_pin(tx, table, memory.pin_id)
    return lookup, memory


async def plan_for(engine: Engine, seat: Seat, which: Which) -> Plan:
    async with engine.db.read() as tx:
        table = await pinning.table_to_change(tx, seat)
        chat_id, player_id = table.chat.id, seat.player_id
        lookup, memory = await meant(tx, table, which)
        everyone = await players.players_of(tx, chat_id)
        state = (await state_at(tx, table.head)).state
        cast = await library.speakers(tx, engine.cards, chat_id)
        pinned, here = await pins.pins_of(tx, chat_id), await pins.pins_at(tx, table.head.id)
        own = await all_whispers_by(tx, chat_id, player_id)
    names = tuple(dict.fromkeys([*cast, *(one.name for one in everyone), *state.roster]))
    words, instead = ("", lookup.correction) if memory else (lookup.words, "")
    claims, echoes = await sentences_of(engine.db, chat_id, memory, names) if memory else ([], [])
    target = Target(words, [*claims, *echoes], instead=instead, names=names)
    every_mention = await mentions_of(engine.db, chat_id, target)
    if not memory and (echoes := await _echoes(engine, every_mention, target, names)):
        every_mention = await mentions_of(engine.db, chat_id, Target(words, echoes, names=names))
    chosen = memory and memory.pin_id
    every_pin = [pin for pin in pinned if pin.id == chosen or target.repeats_in([pin.text])]
    whispered = [one for one in own if target.repeats_in([one.text, one.answer])]

    playing = {one.player_id for one in everyone if one.first_played_at}
    alone = table.is_host or (playing or {table.chat.started_by}) == {player_id}
    mentions = [one for one in every_mention if alone or player_id in one.owners]
    doomed = [pin for pin in every_pin if table.is_host or pin.player_id == player_id]
    others = len(every_mention) + len(every_pin) - len(mentions) - len(doomed)
    if not (alone or mentions or doomed or whispered) and (others or memory):
        raise NotAllowed(
            tr(
                "Only a host can have that forgotten: it is not in your own words, in a reply to"
                " them or in your own pins."
            ),
            remedy=tr(HOSTS_ARE),
        )

    if not memory:
        claims = [*target.repeats_in(pin.text for pin in doomed)]
        claims += target.repeats_in(sentence for one in mentions for sentence in one.sentences)
    tombstone = tombstone_of(words=words, sentences=claims, instead=instead, names=names)
    trace, gone = Trace(tombstone), Forgotten(((tombstone, ()),))
    # What the story never told can have left nothing behind, so whatever is like it is innocent.
    watched = not others and bool(mentions or (alone and not chosen))
    restating = await restating_turns(engine.db, chat_id, trace) if watched else []
    lines = state_lines(state if table.is_host else state.for_players(), budget_tokens=2**31)
    shared = False
    async with engine.db.read() as tx:
        seen = [one for one in mentions if one.shown and await _is_here(tx, table, one)]
        if watched and not alone:
            # Hidden state counts too, but saying so would confirm a guess at a secret.
            shared = bool(restating or _cut(gone, lines))
            watched = not (shared or await _is_in_any_state(tx, table, gone))
        if watched:
            await _check_room(tx, table, MAX_TOMBSTONES - (0 if alone else _KEPT_FOR_HOSTS))
    restating, left = (restating, gone.from_sections(lines)) if watched else ([], lines)
    shown_pins = [pin for pin in doomed if pin in here]
    loss = Loss(
        words=words,
        correction=instead,
        pins=shown_pins,
        whispers=whispered,
        said=list(dict.fromkeys((one.speaker, text) for one in seen for text in one.shown)),
        rest=list(dict.fromkeys(one.rest for one in seen if one.rest)),
        unseen=len(mentions) - len(seen) + len(doomed) - len(shown_pins),
        records=len(restating),
        others=others,
        in_state=_cut(gone, lines) if watched else [],
        still_in_state=[line.text for line in left if trace.is_touched_by(line.text)],
        shared=shared,
    )
    everywhere = bool(whispered) or (watched and alone)
    return Plan(loss, mentions, doomed, restating, tombstone if watched else None, everywhere)


async def _echoes(
    engine: Engine, mentions: Sequence[Mention], target: Target, names: Sequence[str]
) -> list[str]:
    """How the replies took up the first tellings, without the words that were asked for."""
    told = [one for one in mentions if one.kind == "input" and one.node_ids][:_TELLINGS_FOLLOWED]
    found = [await echoes_of(engine.db, one.node_ids[0], one.sentences, names) for one in told]
    return [echo for echoes in found for echo in echoes if not target.is_repeated_by(echo)]


def _cut(gone: Forgotten, lines: Sequence[Section]) -> list[str]:
    return [line.text for line in lines if gone.from_section(line) != line]


async def _is_in_any_state(tx: Tx, table: Table, gone: Forgotten) -> bool:
    for branch in await branches.branches_of(tx, table.chat.id):
        known = await state_at(tx, await tree.get_node(tx, branch.head_id))
        if _cut(gone, state_lines(known.state, budget_tokens=2**31)):
            return True
    return False


async def _check_room(tx: Tx, table: Table, most: int) -> None:
    if len(await tombstones.tombstones_of(tx, table.chat.id)) >= most:
        raise PlayError(
            tr(
                "This chat has forgotten {most} things or more, and every turn is checked for"
                " each.",
                most=most,
            ),
            remedy=tr(
                "A host can have up to {max_tombstones} forgotten. Past that, edit or delete the"
                " message, or pin a correction.",
                max_tombstones=MAX_TOMBSTONES,
            ),
        )


async def _is_here(tx: Tx, table: Table, mention: Mention) -> bool:
    for node_id in mention.node_ids:
        if await tree.on_line(tx, table.head, node_id):
            return True
    return not mention.node_ids and mention.branch_id == table.branch.id
