"""The log of a line's state: every change, with its cause."""

from collections.abc import Iterable
from dataclasses import dataclass

import sqlalchemy as sa

from engine.store.database import Tx, record
from engine.story import tree
from engine.story.ids import NodeId, PlayerId
from engine.story.tables import nodes
from engine.story.tree import Node
from engine.world.changes import Change, changes
from engine.world.ops import OP, EndEvent, Op
from engine.world.state import WorldState
from engine.world.tables import corrections, world_states


@dataclass(frozen=True, slots=True)
class Step:
    """What one node did to the state. Its cause is the node: a turn, or a host's correction."""

    node: Node
    changes: list[Change]
    corrected_by: PlayerId | None


async def steps(tx: Tx, head: Node, *, from_depth: int) -> list[Step]:
    """Oldest first, as far as the scribe has got. Nodes that changed nothing are left out."""
    first_take = sa.func.coalesce(nodes.c.take_of, nodes.c.id)
    query = (
        sa.select(nodes, world_states.c.state, corrections.c.corrected_by)
        .join_from(nodes, world_states)
        .outerjoin(corrections, corrections.c.node_id == first_take)
        .where(nodes.c.id.in_(tree.line_ids(head, from_depth=from_depth - 1)))
    )
    found, before, stored = [], None, None
    for row in await tx.rows(query.order_by(nodes.c.depth)):
        if row.state == stored:
            continue
        state, stored = WorldState.model_validate(row.state), row.state
        if before and (changed := changes(before, state)):
            found.append(Step(record(Node, row), changed, row.corrected_by))
        before = state
    return found


async def patches(tx: Tx, head: Node, *, from_depth: int) -> dict[NodeId, list[Op]]:
    """What the scribe applied at each node that it has reached."""
    within = world_states.c.node_id.in_(tree.line_ids(head, from_depth=from_depth))
    rows = await tx.rows(sa.select(world_states.c.node_id, world_states.c.patch).where(within))
    return {row.node_id: [OP.validate_python(op) for op in row.patch] for row in rows}


async def states_of(tx: Tx, node_ids: Iterable[NodeId | None]) -> dict[NodeId, WorldState]:
    """Of those nodes that the scribe has reached."""
    query = sa.select(world_states.c.node_id, world_states.c.state)
    rows = await tx.rows(query.where(world_states.c.node_id.in_(set(node_ids))))
    return {row.node_id: WorldState.model_validate(row.state) for row in rows}


async def forget_endings(tx: Tx, node_ids: Iterable[NodeId]) -> None:
    """These turns' inputs have changed. An event still ends there, but what was said of it goes."""
    query = sa.select(world_states.c.node_id, world_states.c.patch)
    for row in await tx.rows(query.where(world_states.c.node_id.in_(list(node_ids)))):
        blank = EndEvent(title="").model_dump()
        patch = [blank if op["op"] == blank["op"] else op for op in row.patch]
        await tx.run(world_states.update().filter_by(node_id=row.node_id).values(patch=patch))
