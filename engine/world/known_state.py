"""The state as one of the cast knows it: as it last saw each thing, whatever has happened since."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import sqlalchemy as sa

from engine.prompt.transcript import spoken_lines, spoken_reply
from engine.store.database import Database, Tx
from engine.story import chats, tree, turns
from engine.story.ids import NodeId
from engine.story.knowing import Seen, audiences_of
from engine.story.tables import nodes
from engine.story.tree import Node
from engine.story.witness import Viewpoint
from engine.world.learning import Stored, in_the_scene, learn
from engine.world.pace import CourseAt
from engine.world.snapshots import Known, state_at
from engine.world.tables import known_states, world_states

# What a character knows is stored once so many turns have been gone through for it.
_TURNS_A_ROW = 8
_TURNS_A_READ = 50

_OWN = sa.and_(
    known_states.c.card_id == sa.bindparam("card_id"),
    known_states.c.known_to == sa.bindparam("known_to"),
)
_IS_KEPT = sa.exists().where(known_states.c.node_id == nodes.c.id, _OWN)
_KEPT = sa.select(known_states.c.state).where(known_states.c.node_id == sa.bindparam("id"), _OWN)
_STATES = sa.select(world_states.c.node_id, world_states.c.state).where(
    world_states.c.node_id.in_(sa.bindparam("ids", expanding=True))
)


@dataclass(frozen=True, slots=True)
class _Step:
    """A witnessed turn. Hosts' corrections count with it if the turn before was witnessed too."""

    since: NodeId
    turn: Node


async def state_known_to(
    db: Database, viewpoint: Viewpoint, head: Node, course_at: CourseAt | None
) -> Known:
    """For one who is in the scene. `course_at` is the scribe's.

    Never call this inside a transaction: it may write.
    """
    async with db.read() as tx:
        true = await state_at(tx, head)
        if viewpoint.knows_all:
            return true
        own, seen = await _last_known(tx, viewpoint, head)
    recorded = seen[: max(len(seen) - true.turns_behind, 1)]
    steps = [
        _Step(before.id if viewpoint.witnessed(before, there) else turn.parent_id, turn)
        for (before, there), (turn, audience) in pairwise(recorded)
        if viewpoint.witnessed(turn, audience) and turn.parent_id
    ]
    while steps:
        first = steps[0].turn.turn_number
        page = [
            one for one in steps[:_TURNS_A_READ] if one.turn.turn_number < first + _TURNS_A_READ
        ]
        own, steps = await _after(db, own, page, course_at), steps[len(page) :]
        await asyncio.sleep(0)
    last = recorded[-1][0]
    if len(recorded) > _TURNS_A_ROW:
        await _keep(db, viewpoint, last, own)
    if last.id != head.id and all(viewpoint.witnessed(*one) for one in seen[len(recorded) - 1 :]):
        async with db.read() as tx:
            before = (await _states(tx, [last.id])).get(last.id)
        own = learn(own, before, true.state.model_dump(mode="json"), "") if before else own
    return replace(true, state=in_the_scene(own, true.state), warnings=[])


async def _last_known(tx: Tx, viewpoint: Viewpoint, head: Node) -> tuple[Stored, list[Seen]]:
    """What it knew after some turn, and the turns from that one on."""
    whose = {"card_id": viewpoint.card_id, "known_to": viewpoint.known_to}
    if kept := await tree.nearest(tx, head, _IS_KEPT, **whose):
        own = await tx.value(_KEPT, id=kept.id, **whose)
        return own, await audiences_of(tx, head, from_depth=kept.depth)
    seen = await audiences_of(tx, head, from_depth=0)
    missed = next((at for at, one in enumerate(seen) if not viewpoint.witnessed(*one)), len(seen))
    last = seen[missed - 1][0]
    return (await state_at(tx, last)).state.model_dump(mode="json"), seen[missed - 1 :]


async def _after(
    db: Database, own: Stored, steps: Sequence[_Step], course_at: CourseAt | None
) -> Stored:
    async with db.read() as tx:
        states = await _states(tx, [at for one in steps for at in (one.since, one.turn.id)])
        changing = [one for one in steps if states.get(one.since) != states.get(one.turn.id)]
        if not changing:
            return own
        told = await turns.read_turns(tx, changing[-1].turn, from_depth=changing[0].turn.depth)
        chat = await chats.get_chat(tx, changing[0].turn.chat_id)
        courses = [await course_at(tx, chat, one.turn) if course_at else None for one in changing]
    passages = {t.node.id: f"{spoken_lines(t.inputs)}\n{spoken_reply(t.reply)}" for t in told}
    for step, course in zip(changing, courses, strict=True):
        before, after = states[step.since], states[step.turn.id]
        own = learn(own, before, after, passages[step.turn.id], plan=course.plan if course else "")
    return own


async def _states(tx: Tx, node_ids: Sequence[NodeId]) -> dict[NodeId, Stored]:
    return {row.node_id: row.state for row in await tx.rows(_STATES, ids=list(set(node_ids)))}


async def _keep(db: Database, viewpoint: Viewpoint, at: Node, own: Stored) -> None:
    async with db.write() as tx:
        if await tree.find_node(tx, at.chat_id, at.id):
            key = {"node_id": at.id, "card_id": viewpoint.card_id}
            await tx.put(known_states, **key, known_to=viewpoint.known_to, state=own)
