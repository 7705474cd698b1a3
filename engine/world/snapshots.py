"""Reading and writing the state that belongs to a node."""

from collections.abc import Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from engine.store.database import Tx
from engine.story import tree, turns
from engine.story.ids import NodeId, PlayerId
from engine.story.tables import nodes
from engine.story.tree import Node
from engine.world.changes import dated
from engine.world.corrections import Correction, corrected
from engine.world.ops import Op
from engine.world.pace import with_pace_lapsed
from engine.world.state import WorldState
from engine.world.tables import corrections, world_states

HAS_STATE = sa.exists().where(world_states.c.node_id == nodes.c.id)

_AT_NODE = world_states.c.node_id == sa.bindparam("node_id")
_STATE = sa.select(world_states.c.state, world_states.c.warnings).where(_AT_NODE)
# Nearly always the head has a state, or else its parent has.
_NEAR_STATE = (
    sa.select(*world_states.c["node_id", "state", "warnings"])
    .where(world_states.c.node_id.in_([sa.bindparam("node_id"), sa.bindparam("parent_id")]))
    .order_by(world_states.c.node_id == sa.bindparam("parent_id"))
    .limit(1)
)
_RECORDED = sa.select(world_states.c.node_id).where(_AT_NODE)


@dataclass(frozen=True, slots=True)
class Snapshot:
    """The last state that was written on a line, and the nodes since."""

    state: WorldState
    warnings: list[str]
    pending: list[Node]


@dataclass(frozen=True, slots=True)
class Known:
    state: WorldState
    turns_behind: int
    warnings: list[str]


async def has_state(tx: Tx, node: Node) -> bool:
    return await tx.value(_RECORDED, node_id=node.id) is not None


async def last_snapshot(tx: Tx, head: Node) -> Snapshot:
    if row := await tx.row(_NEAR_STATE, node_id=head.id, parent_id=head.parent_id):
        pending = [] if row.node_id == head.id else [head]
    else:
        node = await tree.nearest(tx, head, HAS_STATE)
        assert node is not None, "a chat's root is given a state when it starts"
        row = await tx.row(_STATE, node_id=node.id)
        assert row is not None
        pending = await tree.line(tx, head, from_depth=node.depth + 1)
    return Snapshot(WorldState.model_validate(row.state), row.warnings, pending)


async def state_at(tx: Tx, head: Node) -> Known:
    """The best that is known. A host's correction shows at once, even if the scribe is behind."""
    snapshot = await last_snapshot(tx, head)
    state = snapshot.state
    for node in snapshot.pending:
        if node.kind != "turn":
            state = await carried_through(tx, state, node)
    if snapshot.pending:
        for turn in await turns.read_turns(tx, head, from_depth=snapshot.pending[0].depth):
            for said in turn.inputs:
                state.admit(said.player_id, said.name)
    behind = sum(node.kind == "turn" for node in snapshot.pending)
    return Known(state, behind, snapshot.warnings)


async def carried_through(tx: Tx, state: WorldState, node: Node) -> WorldState:
    """The state after a node that is no turn."""
    if node.kind == "correction":
        return dated(state, corrected(state, await correction_at(tx, node)))
    if node.kind == "chapter_end":
        return with_pace_lapsed(state)
    if node.kind == "day_end":
        calendar = state.calendar.model_copy(update={"day": node.today})
        return state.model_copy(update={"calendar": calendar, "events": []})
    return state


async def put_state(
    tx: Tx,
    node_id: NodeId,
    state: WorldState,
    patch: Sequence[Op] = (),
    warnings: Sequence[str] = (),
) -> None:
    """The first state written for a node stands."""
    await tx.insert_new(
        world_states,
        node_id=node_id,
        state=state.model_dump(mode="json"),
        patch=[op.model_dump(mode="json") for op in patch],
        warnings=list(warnings),
    )


async def add_correction(tx: Tx, head: Node, correction: Correction, *, by: PlayerId) -> Node:
    node = await tree.append(tx, head, "correction")
    stored = correction.model_dump(mode="json")
    await tx.insert(corrections, node_id=node.id, corrected_by=by, correction=stored)
    return node


async def correction_at(tx: Tx, node: Node) -> Correction:
    query = sa.select(corrections.c.correction).where(corrections.c.node_id == node.first_take)
    return Correction.model_validate(await tx.value(query))
