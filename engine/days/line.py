"""The days of one line of the story."""

from dataclasses import dataclass

from engine.days.record import DayRecord
from engine.settlement import boundaries
from engine.settlement.boundaries import Boundary
from engine.store.database import Tx
from engine.story.tree import Node


@dataclass(frozen=True, slots=True)
class Day:
    number: int
    from_depth: int
    last: Node
    """The node that closed it, or for today the head."""
    boundary: Boundary | None
    """None for today."""
    record: DayRecord | None
    """None until it is settled."""


async def closings(tx: Tx, head: Node) -> list[Boundary]:
    """Oldest first."""
    known = {one.node.id: one for one in await boundaries.boundaries_of(tx, head.chat_id)}
    found, node_id = [], head.last_day_end
    while node_id:
        found.append(known[node_id])
        node_id = known[node_id].node.dawn_id
    return found[::-1]


async def days_of(tx: Tx, head: Node) -> list[Day]:
    """Oldest first. The last is today, even if nothing has happened on it."""
    closed = await closings(tx, head)
    written = await boundaries.current_records(tx, closed)
    days, from_depth = [], 1
    for boundary in closed:
        node = boundary.node
        record = DayRecord.model_validate(written[node.id]) if node.id in written else None
        days.append(Day(node.day, from_depth, node, boundary, record))
        from_depth = node.depth + 1
    return [*days, Day(head.today, from_depth, head, None, None)]


async def closed_day(tx: Tx, boundary: Boundary) -> Day:
    node, before = boundary.node, await boundaries.get_boundary(tx, boundary.node.dawn_id)
    from_depth = before.node.depth + 1 if before else 1
    return Day(node.day, from_depth, node, boundary, await record_at(tx, boundary))


async def record_at(tx: Tx, boundary: Boundary) -> DayRecord | None:
    written = (await boundaries.current_records(tx, [boundary])).get(boundary.node.id)
    return DayRecord.model_validate(written) if written else None
