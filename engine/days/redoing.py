"""Having what was written about closed days made again. What was played is never touched."""

from collections.abc import Collection, Sequence

from engine.days.memory import forget_memories
from engine.models.call_texts import forget_texts
from engine.models.calls import LEAD_PURPOSES
from engine.settlement import boundaries, owed
from engine.settlement.boundaries import Boundary
from engine.store.database import Tx
from engine.story import branches, tree
from engine.story.ids import BranchId, ChatId, NodeId
from engine.story.tree import Node
from engine.world.history import forget_endings

# The calls whose prompts may hold what was written about a day.
_REMEMBERING = ("memory", "outline", *LEAD_PURPOSES)


async def rebuild(tx: Tx, boundary: Boundary, *, rewrite: bool) -> list[BranchId]:
    """Make the memory again from this day on, and with `rewrite` this day's record first.

    Until then the old ones serve. Returns the branches to wake.
    """
    node = boundary.node
    if rewrite:
        await boundaries.change(tx, [node.id], rewrite=True)
    later = _from(await boundaries.boundaries_of(tx, node.chat_id), {node.id})
    return await _unsettle(tx, node.chat_id, later)


async def withdraw_days(tx: Tx, chat_id: ChatId, changed: Sequence[Node]) -> bool:
    """Hide, on every line, what was written about the days of these turns, and say if any was."""
    await forget_endings(tx, (turn.id for turn in changed))
    closed = await boundaries.boundaries_of(tx, chat_id)
    quoting = [one.node.id for one in closed if await _holds_any(tx, one.node, changed)]
    if quoting:
        later = _from(closed, quoting)
        # This comes first, since it waits for a settlement that is being committed.
        await _unsettle(tx, chat_id, later)
        await boundaries.withdraw(tx, quoting)
        await forget_memories(tx, later)
        await forget_texts(tx, chat_id, purposes=_REMEMBERING)
    return bool(quoting)


async def forget_attempt(tx: Tx, tried: Boundary) -> None:
    """An attempt that an edit overtook went on quoting the old words, into the call log."""
    now = await boundaries.get_boundary(tx, tried.node.id)
    if now and not now.whole and now.edition != tried.edition:
        purposes = ("summary", "diary", "seeds", "memory")
        await forget_texts(tx, tried.node.chat_id, purposes=purposes)


async def _holds_any(tx: Tx, day_end: Node, changed: Sequence[Node]) -> bool:
    for turn in changed:
        if turn.dawn_id == day_end.dawn_id and await tree.on_line(tx, day_end, turn.id):
            return True
    return False


def _from(closed: Sequence[Boundary], first: Collection[NodeId]) -> set[NodeId]:
    """These boundaries, and those that follow them on any line."""
    found = set(first)
    for boundary in closed:
        if boundary.node.dawn_id in found:
            found.add(boundary.node.id)
    return found


async def _unsettle(tx: Tx, chat_id: ChatId, node_ids: set[NodeId]) -> list[BranchId]:
    await boundaries.unsettle(tx, node_ids)
    waking = []
    for branch in await branches.branches_of(tx, chat_id):
        if (await tree.get_node(tx, branch.head_id)).last_day_end in node_ids:
            await owed.owe(tx, branch.id)
            waking += [branch.id] * bool(branch.place_id)
    return waking
