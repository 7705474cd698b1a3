"""Writing a past that was played elsewhere, in a few statements however many turns it has."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import sqlalchemy as sa

from engine.store.database import Tx
from engine.story import tables, tree
from engine.story.ids import BranchId, InputId, NodeId
from engine.story.inputs import InputStatus
from engine.story.tables import nodes
from engine.story.tree import Node, NodeKind
from engine.story.turns import Part, Prefix, Reply

Rows = list[tuple[sa.Table, dict[str, Any]]]


@dataclass(frozen=True, slots=True)
class NewNode:
    kind: NodeKind
    times: Sequence[float]
    """When each of its takes was made."""
    chosen: int = 0
    """The take that the line goes on from."""


async def append_all(tx: Tx, parent: Node, new: Sequence[NewNode]) -> list[list[Node]]:
    """As appending them one by one to a leaf would leave the tree. Returns the takes of each."""
    first = await tree.append(tx, parent, new[0].kind)
    rows: list[dict[str, Any]] = []
    turn, day = parent.turn_number, parent.today
    for depth, one in enumerate(new, start=first.depth):
        turn += one.kind == "turn"
        same = {"chat_id": parent.chat_id, "kind": one.kind, "line_id": first.line_id}
        same |= {"depth": depth, "turn_number": turn, "day": day, "dawn_id": first.dawn_id}
        rows += [
            same | {"created_at": at, "segment_id": first.line_id if take == one.chosen else None}
            for take, at in enumerate(one.times)
        ]
        day += one.kind == "day_end"
    await tx.update(nodes, first.id, **rows[0])
    await tx.insert_many(nodes, rows[1:])
    added = sa.and_(nodes.c.chat_id == parent.chat_id, nodes.c.id >= first.id)
    await _link(tx, first, added, swiped=len(rows) > len(new))
    found = await tx.all(Node, nodes.select().where(added).order_by(nodes.c.id))
    takes = [list(same_depth) for _, same_depth in groupby(found, lambda node: node.depth)]
    # A node joins a segment only when it gains a child.
    await tx.update(nodes, takes[-1][new[-1].chosen].id, segment_id=None)
    return takes


async def _link(tx: Tx, first: Node, added: sa.ColumnElement[bool], *, swiped: bool) -> None:
    """Fill in the columns that hold other new nodes' ids."""
    other = nodes.alias()
    above = sa.select(other.c.id).where(
        other.c.segment_id == first.line_id, other.c.depth == nodes.c.depth - 1
    )
    await tx.run(nodes.update().where(added).values(parent_id=above.scalar_subquery()))
    if swiped:
        eldest = sa.select(sa.func.min(other.c.id)).where(other.c.parent_id == nodes.c.parent_id)
        take_of = sa.func.nullif(eldest.scalar_subquery(), nodes.c.id)
        await tx.run(nodes.update().where(added).values(take_of=take_of))
    ends = sa.select(nodes.c.id).where(added, nodes.c.kind == "day_end").order_by(nodes.c.id)
    dawns: list[NodeId] = await tx.values(ends)
    for dawn_id, last_id in zip(dawns, [*dawns[1:], 2**62], strict=False):
        that_day = sa.and_(
            nodes.c.chat_id == first.chat_id, nodes.c.id.between(dawn_id + 1, last_id)
        )
        await tx.run(nodes.update().where(that_day).values(dawn_id=dawn_id))


async def add_inputs(
    tx: Tx, branch_id: BranchId, said: Sequence[Mapping[str, Any]], status: InputStatus
) -> list[InputId]:
    """Each is a row of `inputs`, less its branch and status. Returns their ids, in order."""
    if not said:
        return []
    inputs, common = tables.inputs, {"branch_id": branch_id, "status": status}
    before = await tx.value(sa.select(sa.func.max(inputs.c.id))) or 0
    await tx.insert_many(inputs, [{**one, **common} for one in said])
    own = sa.select(inputs.c.id).where(inputs.c.branch_id == branch_id, inputs.c.id > before)
    return await tx.values(own.order_by(inputs.c.id))


def turn_rows(
    reply: Reply,
    input_ids: Iterable[InputId],
    revisions: Mapping[str, int],
    carried_id: int | None = None,
) -> Rows:
    """With no sections appended, so the first new turn says all that the lead needs afresh."""
    turn = {"origin": reply.origin, "finish": reply.finish, "options": list(reply.options)}
    call: dict[str, Any] = _row(reply.prefix) | {
        "appended": [],
        "messages": [],
        "audience": reply.audience,
    }
    calls = len(reply.parts) if reply.audience else 1
    return [
        (tables.turns, turn | {"revisions": revisions, "carried_id": carried_id}),
        *((tables.turn_calls, call | {"position": at}) for at in range(calls)),
        *((tables.turn_inputs, {"input_id": input_id}) for input_id in input_ids),
        *(
            (tables.reply_parts, _row(part) | {"position": at, "audience": reply.audience})
            for at, part in enumerate(reply.parts)
        ),
    ]


def _row(flat: Part | Prefix) -> dict[str, Any]:
    """`asdict` would copy each value, which takes longer than storing it."""
    return {name: getattr(flat, name) for name in flat.__dataclass_fields__}


async def add_rows(tx: Tx, by_node: Iterable[tuple[NodeId, Rows]]) -> None:
    """One statement for each table."""
    by_table: dict[sa.Table, list[dict[str, Any]]] = {}
    for node_id, rows in by_node:
        for table, row in rows:
            by_table.setdefault(table, []).append(row | {"node_id": node_id})
    for table, own in by_table.items():
        await tx.insert_many(table, own)
