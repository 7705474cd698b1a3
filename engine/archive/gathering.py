"""Reads a branch's line out of the database, a day at a time so that live turns get theirs."""

import asyncio
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import sqlalchemy as sa

from engine.archive import shelf
from engine.archive.author_gathering import authored_at
from engine.archive.canon_use_gathering import canon_uses
from engine.archive.cast_gathering import CastIds, add_whispers, add_witnesses, cast_at
from engine.archive.chapter import ChapterStep
from engine.archive.chapter_gathering import chapter_steps, on_offer
from engine.archive.chat_lore_rows import add_chat_lore
from engine.archive.kept_gathering import add_kept
from engine.archive.prose import tidy
from engine.archive.recall import Recall
from engine.archive.seating import seating_of
from engine.archive.shapes import LongTerm
from engine.archive.table import Details
from engine.archive.tavern_gathering import add_tavern
from engine.archive.world import (
    DayMeta,
    Dossier,
    LoggedCall,
    Member,
    Message,
    Outlined,
    Said,
    Saved,
    Spoken,
    Step,
    Unanswered,
    World,
    WorldDay,
    Written,
    key_of,
)
from engine.cards.library import CardCache, castings
from engine.days import line, plans
from engine.days.events import Played, events_of
from engine.days.line import Day
from engine.days.memory import Memory
from engine.days.tables import day_memories
from engine.files import parse_json
from engine.models.tables import model_calls
from engine.settlement import boundaries
from engine.store.database import Database, Row, Tx
from engine.story import branches, chats, inputs, players, saves, tree
from engine.story.branches import Branch
from engine.story.chats import Chat
from engine.story.gathering import unplayed
from engine.story.ids import InputId, NodeId, PlayerId
from engine.story.settings import overridden, server_defaults
from engine.story.tables import inputs as input_rows
from engine.story.tables import nodes
from engine.story.turns import Part
from engine.world.changes import Change, changes
from engine.world.deltas import delta
from engine.world.state import WorldState
from engine.world.tables import corrections, unread_stretches, world_states

_CALLS_AT_ONCE = 2000

M = TypeVar("M", bound=Message)


@dataclass(slots=True)
class Gathered:
    """A world, and what is worked out from it for the files that only show it."""

    world: World
    state: WorldState = field(default_factory=WorldState)
    """The last that the scribe recorded."""
    events: list[list[Played]] = field(default_factory=list)
    """For each day."""
    changes: list[list[list[Change]]] = field(default_factory=list)
    """For each day, and each of its steps."""
    whispers_withheld: int = 0


@dataclass(frozen=True, slots=True)
class _Stored:
    """One day's rows, as they came."""

    day: WorldDay
    nodes: Sequence[Row]
    played: list[Played]
    plans: list[plans.Plan]
    memory: dict[str, Any] | None


async def gather(
    db: Database, cards: CardCache, branch: Branch, *, reader: PlayerId | None = None
) -> Gathered:
    """The line as it stood when `branch` was read, whatever is played meanwhile.

    A `reader` gets no other player's whispers.
    """
    async with db.read() as tx:
        await branches.check_exists(tx, branch)
        unanswered = await _unanswered(tx, branch)
        head = await tree.get_node(tx, branch.head_id)
        chat, cast = await chats.get_chat(tx, branch.chat_id), await castings(tx, branch.chat_id)
        dossiers = await shelf.dossiers_of(tx, cards, chat.id, [one.stored for one in cast])
        world = await _chat(tx, chat, branch, dossiers[0], list(unanswered.values()))
        cast_ids = CastIds(cast, dossiers)
        if chat.ensemble:
            world.cast = await cast_at(tx, head, cast, dossiers, cast_ids)
            await add_witnesses(tx, cards, chat, head, unanswered, cast_ids)
        world.seating = await seating_of(tx, chat.id)
        chaptered = await chapter_steps(tx, head) if world.is_adventure else {}
        world.offered = await on_offer(tx, branch.id, head) if world.is_adventure else None
        days = await line.days_of(tx, head)
        saved = defaultdict(list)
        for one in sorted(await saves.saves_of(tx, branch.chat_id), key=lambda one: one.name):
            saved[one.node_id].append(Saved(name=one.name, by=one.saved_by))
    assembly = _Assembly(Gathered(world), saved, cast_ids, chaptered)
    for day in days:
        async with db.read() as tx:
            await branches.check_exists(tx, branch)
            stored = await _day(tx, day)
        await asyncio.to_thread(assembly.add, stored)
    world.ended_on = assembly.recall.ended_on
    async with db.read() as tx:
        withheld = await add_whispers(tx, head, list(world.steps), cast_ids, only_of=reader)
        world.canons = await canon_uses(tx, head, list(world.steps), cast_ids)
        await add_chat_lore(tx, head, list(world.steps), assembly.messages)
        world.authored = await authored_at(tx, head)
    assembly.gathered.whispers_withheld = withheld
    await add_kept(db, branch, world, assembly.messages | unanswered, cast_ids)
    await add_tavern(db, branch, world, cast_ids)
    calls = model_calls.select().filter_by(chat_id=branch.chat_id).order_by(model_calls.c.id)
    last_id = 0
    while True:
        async with db.read() as tx:
            rows = await tx.rows(calls.where(model_calls.c.id > last_id).limit(_CALLS_AT_ONCE))
        if not rows:
            return assembly.gathered
        world.calls += [LoggedCall.model_validate(row, from_attributes=True) for row in rows]
        last_id = rows[-1].id


async def _unanswered(tx: Tx, branch: Branch) -> dict[InputId, Unanswered]:
    said = await unplayed(tx, branch.id)
    waiting = input_rows.c.id.in_([one.id for one in said])
    rows = await tx.rows(input_rows.select().where(waiting).order_by(input_rows.c.id))
    return {row.id: _message(row, Unanswered) for row in rows}


def _message(said: Row | inputs.Input, shape: type[M]) -> M:
    message = shape.model_validate(said, from_attributes=True)
    if message.details == Details():
        message.details = None
    return message


async def _chat(
    tx: Tx, chat: Chat, branch: Branch, dossier: Dossier, unanswered: list[Unanswered]
) -> World:
    everyone = await players.players_of(tx, chat.id)
    ids = [player.player_id for player in everyone]
    personas = await players.personas_of(tx, chat.server_id, chat.id, ids)
    members = [Member.model_validate(player, from_attributes=True) for player in everyone]
    for member in members:
        member.other_names = member.other_names or None
        if persona := personas.get(member.player_id):
            member.persona_name, member.persona = persona.name, persona.description
    return World(
        name=chat.name,
        started_by=chat.started_by,
        age_restricted=branch.age_restricted,
        settings=overridden(await server_defaults(tx, chat.server_id), chat.settings),
        dossier=dossier,
        members=members,
        days=[],
        unanswered=unanswered,
        calls=[],
    )


async def _day(tx: Tx, day: Day) -> _Stored:
    within = tree.line_ids(day.last, from_depth=day.from_depth if day.number > 1 else 0)
    first_take = sa.func.coalesce(nodes.c.take_of, nodes.c.id)
    # As text, so that they are parsed after the transaction.
    texts = (sa.cast(world_states.c[name], sa.Text).label(name) for name in ("state", "patch"))
    query = (
        sa.select(nodes, *texts, world_states.c.warnings)
        .add_columns(*corrections.c["correction", "corrected_by"])
        .add_columns(unread_stretches.c.from_depth)
        .outerjoin_from(nodes, world_states)
        .outerjoin(unread_stretches, unread_stretches.c.node_id == nodes.c.id)
        .outerjoin(corrections, corrections.c.node_id == first_take)
        .where(nodes.c.id.in_(within))
        .order_by(nodes.c.depth)
    )
    meta, written, memory = DayMeta(day=day.number, status="open"), [], None
    if closing := day.boundary:
        written = [
            Written.model_validate({"written_at": one.created_at, "record": one.record})
            for one in await boundaries.settlements_at(tx, closing.node.id)
            if not one.withdrawn and one.id <= (closing.settlement_id or 0)
        ]
        meta.status = "settled" if written else "pending"
        meta.closed_by, meta.errors = closing.closed_by, closing.errors
        if written:
            kept = sa.select(day_memories.c.memory).filter_by(node_id=closing.node.id)
            memory = await tx.value(kept)
            if not (closing.whole and memory):
                meta.rebuild = "summary" if closing.rewrite else "memory"
    made = await plans.plans_of(tx, day.last, day.number)
    return _Stored(
        WorldDay(meta, [], await _outlines(tx, day, made), written),
        await tx.rows(query),
        await events_of(tx, day if written else replace(day, record=None)),
        made,
        memory,
    )


async def _outlines(tx: Tx, day: Day, made: Sequence[plans.Plan]) -> list[Outlined]:
    """Without those that may have drawn on a summary since withdrawn."""
    edition = None
    eve_id = day.last.dawn_id if day.boundary else day.last.last_day_end
    if made and (eve := await boundaries.get_boundary(tx, eve_id)):
        withdrawn = any(one.withdrawn for one in await boundaries.settlements_at(tx, eve.node.id))
        edition = eve.edition if withdrawn else None
    return [
        Outlined(plan=number, **dict(outline))
        for number, plan in enumerate(made, start=1)
        if (outline := await plans.outline_at(tx, plan.node_id, edition=edition))
    ]


def _spoken(part: Part, ids: CastIds) -> Spoken:
    return Spoken(
        speaker=part.speaker,
        of_cast=part.card_id is not None,
        cast_id=ids.unless_first(part.card_id),
        text=part.text,
        stored=part.stored,
    )


def _touched(state: WorldState, step: Step) -> WorldState:
    """Without the characters, scenes and arcs that the step left alone, which are most of it."""
    paths = {tuple(edit.at[:2]) for edit in step.state}
    kept = {
        part: {name: one for name, one in getattr(state, part).items() if (part, name) in paths}
        for part in ("roster", "scenes", "arcs")
    }
    return state.model_copy(update=kept)


class _Assembly:
    """Turns each day's rows into steps, with each state as its difference from the last."""

    def __init__(
        self,
        gathered: Gathered,
        saved: Mapping[NodeId, list[Saved]],
        cast_ids: CastIds,
        chaptered: Mapping[NodeId, ChapterStep],
    ) -> None:
        self.gathered, self.recall = gathered, Recall()
        self.messages: dict[InputId, Message] = {}
        self._saved, self._cast_ids, self._chaptered = saved, cast_ids, chaptered
        self._state_text, self._state_json = "", gathered.state.model_dump(mode="json")
        self._recorded = True

    def add(self, stored: _Stored) -> None:
        day, changed = stored.day, []
        turns = {turn.node.id: turn for played in stored.played for turn in played.turns}
        made = {plan.node_id: plan for plan in stored.plans}
        for row in stored.nodes:
            fields: dict[str, Any] = {"at": row.created_at, "saves": self._saved.get(row.id, [])}
            if turn := turns.get(row.id):
                reply = turn.reply
                said = [_message(one, Message) for one in turn.inputs]
                self.messages.update(zip((one.id for one in turn.inputs), said, strict=True))
                parts = [_spoken(part, self._cast_ids) for part in reply.parts]
                fields |= {"turn": row.turn_number, "inputs": said, "reply": parts}
                fields |= {"options": reply.options, "origin": reply.origin, "finish": reply.finish}
                fields["witnesses"] = self._cast_ids.of(reply.audience)
            elif plan := made.get(row.id):
                fields["plan"] = Said.model_validate(plan, from_attributes=True)
            elif chapter := self._chaptered.get(row.id):
                fields["chapter"] = chapter
            elif row.correction:
                fields |= {"correction": row.correction, "corrected_by": row.corrected_by}
            else:
                fields["mark"] = "start" if row.kind == "root" else "day_end"
            # The scribe may catch up between two days' reads, and must not leave a hole.
            self._recorded &= row.state is not None
            if self._recorded:
                fields |= {"patch": parse_json(row.patch.encode(), ""), "warnings": row.warnings}
                fields["unread_from"] = row.from_depth
            step = Step(**fields, recorded=self._recorded)
            changed.append(self._move_on(step, row.state) if self._recorded else [])
            day.steps.append(step)
        self._remember(day, Memory.model_validate(stored.memory) if stored.memory else None)
        self.gathered.world.days.append(day)
        self.gathered.events.append(stored.played)
        self.gathered.changes.append(changed)

    def _move_on(self, step: Step, state_text: str) -> list[Change]:
        if state_text == self._state_text:
            return []
        before, after = self.gathered.state, WorldState.model_validate_json(state_text)
        state_json = after.model_dump(mode="json")
        step.state = list(delta(self._state_json, state_json))
        self.gathered.state, self._state_text, self._state_json = after, state_text, state_json
        return changes(_touched(before, step), _touched(after, step))

    def _remember(self, day: WorldDay, stored: Memory | None) -> None:
        if not (record := day.record):
            return
        record.summary = tidy(record.summary)
        if stored is None:
            self.recall.add(record, None, lambda fact: False)
            return
        # One that is waiting to be made again may be of another record than this.
        current, held = not day.meta.rebuild, set(map(key_of, stored.facts))
        long_term = LongTerm(long_term=tidy(stored.long_term), long_term_day=stored.long_term_day)
        day.memory = self.recall.add(
            record, long_term, lambda fact: current and key_of(fact) not in held
        )
