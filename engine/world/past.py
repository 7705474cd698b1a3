"""The state of a past that was played elsewhere, which the scribe reads a stretch at a time.

Each of its nodes has a state from the start, so that no turn waits for the reading, or looks far
back for a state. The nodes after it get none until it has been read, as theirs build on it.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from engine.store.database import Tx, record
from engine.story import tree
from engine.story.ids import ChatId
from engine.story.tables import nodes
from engine.story.tree import Node
from engine.world.patch import Outcome
from engine.world.snapshots import carried_through
from engine.world.state import WorldState
from engine.world.tables import unread_stretches, world_states

MAX_STRETCHES = 24
_MOST_STRETCH_TOKENS = 4_000

_ANY_UNREAD = (
    sa.select(unread_stretches.c.node_id).filter_by(chat_id=sa.bindparam("chat_id")).limit(1)
)


@dataclass(frozen=True, slots=True)
class Stretch:
    from_depth: int
    last: Node
    """Its last turn, or the day's end that follows that turn."""


def stretches(
    tokens_by_depth: Sequence[int], day_ends: Collection[int], *, context_tokens: int
) -> dict[int, int]:
    """For the last depth of each stretch, its first. None runs on past a day's end.

    What comes before the last `MAX_STRETCHES` is not read: little of it would still hold.
    """
    budget = min(context_tokens // 4, _MOST_STRETCH_TOKENS)
    found: dict[int, int] = {}
    last = len(tokens_by_depth) - 1
    # Depth 1 is the greeting, which is read with whatever follows it.
    while last > 1 and len(found) < MAX_STRETCHES:
        first = last - (last in day_ends)
        used = tokens_by_depth[first]
        while first > 1 and first - 1 not in day_ends:
            if (used := used + tokens_by_depth[first - 1]) > budget and first > 2:
                break
            first -= 1
        found[last], last = first, first - 1
    return found


async def leave_unread(tx: Tx, stretch: Stretch) -> None:
    node = stretch.last
    await tx.insert(
        unread_stretches, node_id=node.id, chat_id=node.chat_id, from_depth=stretch.from_depth
    )


async def is_unread(tx: Tx, chat_id: ChatId) -> bool:
    return await tx.value(_ANY_UNREAD, chat_id=chat_id) is not None


async def next_unread(tx: Tx, chat_id: ChatId) -> Stretch | None:
    query = (
        sa.select(nodes, unread_stretches.c.from_depth)
        .join_from(unread_stretches, nodes)
        .where(unread_stretches.c.chat_id == chat_id)
    )
    row = await tx.row(query.order_by(unread_stretches.c.from_depth).limit(1))
    return Stretch(row.from_depth, record(Node, row)) if row else None


async def state_before(tx: Tx, stretch: Stretch) -> WorldState:
    """A greeting's own state is where the story starts."""
    depth = max(stretch.from_depth - 1, 1)
    node = (await tree.line(tx, stretch.last, from_depth=depth))[0]
    query = sa.select(world_states.c.state).filter_by(node_id=node.id)
    return WorldState.model_validate(await tx.value(query))


async def record_stretch(tx: Tx, stretch: Stretch, before: WorldState, outcome: Outcome) -> None:
    """Its changes all fall on its last turn, so a rollback into it knows nothing that came later.

    The first to record a stretch stands.
    """
    last = stretch.last
    if not await tx.run(unread_stretches.delete().filter_by(node_id=last.id)):
        return

    async def put(from_depth: int, state: WorldState, **more: object) -> None:
        within = world_states.c.node_id.in_(tree.line_ids(last, from_depth=from_depth))
        stored = state.model_dump(mode="json")
        await tx.run(world_states.update().where(within).values(state=stored, **more))

    await put(max(stretch.from_depth, 2), before)
    patch = [op.model_dump(mode="json") for op in outcome.applied]
    closes = last.kind == "day_end"
    await put(last.depth - closes, outcome.state, patch=patch, warnings=outcome.warnings)
    if closes:
        await put(last.depth, await carried_through(tx, outcome.state, last), patch=[], warnings=[])
