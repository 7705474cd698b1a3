"""Nodes, and the indexed test for whether one lies on another's line.

A segment is a run of nodes, each the child of the last. A node joins one only when it gains its
first child, so swipes, which stay leaves, never start a segment: only a real fork does. The line
of a node is the node itself and, below its depth, the stretches that `lineage` lists for its
parent's segment.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal

import sqlalchemy as sa

from engine.store.database import Tx
from engine.store.schema import RowId
from engine.story.ids import ChatId, NodeId
from engine.story.tables import chats, lineage, nodes, segments

NodeKind = Literal[
    "root",
    "turn",
    "correction",
    "plan",
    "day_end",
    "chapter_open",
    "chapter_plan",
    "chapter_end",
    "chapter_reopen",
]

_OPEN_END = 2**62
# Made once: building an alias costs more than running a query on it.
_ANCESTOR = nodes.alias("ancestor")
_SIBLING = nodes.alias("sibling")

_NODE = nodes.select().where(nodes.c.id == sa.bindparam("id"))
_IS_TURN = nodes.c.kind == "turn"
_LOCK_CHAT = (
    sa.select(chats.c.id).where(chats.c.id == sa.bindparam("id")).with_for_update(key_share=True)
)
IS_PASSED_BY = sa.exists().where(
    _SIBLING.c.segment_id == nodes.c.line_id, _SIBLING.c.depth == nodes.c.depth
)
"""Of a node that has no segment: whether a sibling has taken its place in their parent's."""
_SEGMENT = sa.select(nodes.c.segment_id, IS_PASSED_BY.label("taken")).where(
    nodes.c.id == sa.bindparam("id")
)
_TAKES = (
    nodes.select()
    .where(
        nodes.c.parent_id == sa.bindparam("parent_id"),
        sa.func.coalesce(nodes.c.take_of, nodes.c.id) == sa.bindparam("first_take"),
    )
    .order_by(nodes.c.id)
)


@dataclass(frozen=True, slots=True)
class Node:
    id: NodeId
    chat_id: ChatId
    parent_id: NodeId | None
    kind: NodeKind
    depth: int
    turn_number: int
    """The greeting is turn 0. Other kinds of node have the number of the turn before them."""
    line_id: int | None
    take_of: NodeId | None
    day: int = 1
    """The node that closes a day is the last of that day."""
    dawn_id: NodeId | None = None
    """The node that closed the day before."""

    @property
    def first_take(self) -> NodeId:
        return self.take_of or self.id

    @property
    def today(self) -> int:
        """The day that play is on when a branch stands here."""
        return self.day + (self.kind == "day_end")

    @property
    def last_day_end(self) -> NodeId | None:
        return self.id if self.kind == "day_end" else self.dawn_id


async def get_node(tx: Tx, node_id: NodeId | None) -> Node:
    node = await tx.first(Node, _NODE, id=node_id)
    if node is None:
        raise LookupError(f"node {node_id}")
    return node


async def find_node(tx: Tx, chat_id: ChatId, node_id: NodeId) -> Node | None:
    """For an id that came from outside, which may be of another chat or of none."""
    return await tx.first(Node, nodes.select().filter_by(id=node_id, chat_id=chat_id))


async def plant(tx: Tx, chat_id: ChatId) -> Node:
    values = {"chat_id": chat_id, "kind": "root", "depth": 0, "turn_number": -1}
    node_id = await tx.insert(nodes, **values, created_at=tx.now)
    return Node(NodeId(node_id), chat_id, None, "root", 0, -1, None, None)


async def append(tx: Tx, parent: Node, kind: NodeKind, *, take_of: NodeId | None = None) -> Node:
    line_id = await _segment_of(tx, parent)
    depth, number = parent.depth + 1, parent.turn_number + (kind == "turn")
    node_id = await tx.insert(
        nodes,
        chat_id=parent.chat_id,
        parent_id=parent.id,
        kind=kind,
        depth=depth,
        turn_number=number,
        line_id=line_id,
        take_of=take_of,
        day=parent.today,
        dawn_id=parent.last_day_end,
        created_at=tx.now,
    )
    position = (depth, number, line_id, take_of, parent.today, parent.last_day_end)
    return Node(NodeId(node_id), parent.chat_id, parent.id, kind, *position)


async def _segment_of(tx: Tx, node: Node) -> int:
    # Two branches of one chat may reach for the same segment. SQLite has one writer anyway.
    await tx.value(_LOCK_CHAT, id=node.chat_id)
    found = await tx.row(_SEGMENT, id=node.id)
    segment_id: int | None = found.segment_id if found else None
    if segment_id is not None:
        return segment_id
    if node.line_id and not (found and found.taken):
        segment_id = node.line_id
    else:
        segment_id = await tx.insert(segments, chat_id=node.chat_id)
        stretches = await tx.rows(lineage.select().where(lineage.c.segment_id == node.line_id))
        ends = {row.ancestor_id: min(row.last_depth, node.depth - 1) for row in stretches}
        await tx.insert_many(
            lineage,
            [
                {"segment_id": segment_id, "ancestor_id": ancestor_id, "last_depth": end}
                for ancestor_id, end in (ends | {segment_id: _OPEN_END}).items()
            ],
        )
    await tx.update(nodes, node.id, segment_id=segment_id)
    return segment_id


def line_ids(head: Node, *, from_depth: int = 0) -> sa.CompoundSelect[*tuple[NodeId]]:
    """The ids of the head and its ancestors from a depth on, at a cost that grows only with them.

    A derived record is visible from `head` when its node's id is among these.
    """
    return _line_ids(**line_params(head, from_depth=from_depth))


def line_params(head: Node, *, from_depth: int = 0) -> dict[str, Any]:
    """For a statement that holds `LINE_IDS`."""
    return {
        "head_id": head.id,
        "head_depth": head.depth,
        "head_line_id": head.line_id,
        "from_depth": from_depth,
    }


def _line_ids(
    head_id: Any, head_depth: Any, head_line_id: Any, from_depth: Any
) -> sa.CompoundSelect[*tuple[NodeId]]:
    ancestor = _ANCESTOR
    last = sa.case((lineage.c.last_depth < head_depth, lineage.c.last_depth), else_=head_depth - 1)
    stretch = sa.and_(
        ancestor.c.segment_id == lineage.c.ancestor_id, ancestor.c.depth.between(from_depth, last)
    )
    return sa.union_all(
        sa.select(ancestor.c.id)
        .select_from(lineage.join(ancestor, stretch))
        .where(lineage.c.segment_id == head_line_id, lineage.c.last_depth >= from_depth),
        sa.select(ancestor.c.id).where(ancestor.c.id == head_id, ancestor.c.depth >= from_depth),
    )


LINE_IDS = _line_ids(
    sa.bindparam("head_id", type_=RowId),
    sa.bindparam("head_depth", type_=RowId),
    sa.bindparam("head_line_id", type_=RowId),
    sa.bindparam("from_depth", type_=RowId),
)
"""`line_ids` for a statement that is built once, and run with `line_params`."""

_LINE = nodes.select().where(nodes.c.id.in_(LINE_IDS))
_NUMBERED = _LINE.where(_IS_TURN, nodes.c.turn_number == sa.bindparam("number"))
_OLDEST_FIRST = _LINE.order_by(nodes.c.depth)


def is_above(node: sa.FromClause, *, line_id: Any, depth: Any) -> sa.ColumnElement[bool]:
    """Whether a row of `nodes` is an ancestor of the node with this `line_id` and depth."""
    stretch = sa.exists().where(
        lineage.c.segment_id == line_id,
        lineage.c.ancestor_id == node.c.segment_id,
        lineage.c.last_depth >= node.c.depth,
    )
    return sa.and_(node.c.depth < depth, stretch.correlate_except(lineage))


IS_ON_LINE = (nodes.c.id == sa.bindparam("head_id")) | is_above(
    nodes, line_id=sa.bindparam("head_line_id"), depth=sa.bindparam("head_depth")
)
"""A test of one row of `nodes`, for a statement that is run with `line_params`."""

_ONE_ON_LINE = sa.select(nodes.c.id).where(nodes.c.id == sa.bindparam("id"), IS_ON_LINE)


async def on_line(tx: Tx, head: Node, node_id: NodeId) -> bool:
    """Whether the node is the head or one of its ancestors, however far back it lies."""
    return node_id == head.id or bool(await tx.value(_ONE_ON_LINE, id=node_id, **line_params(head)))


async def line(tx: Tx, head: Node, *, from_depth: int) -> list[Node]:
    """The nodes from a depth down to the head, oldest first."""
    if from_depth >= head.depth:
        return [head] if from_depth == head.depth else []
    return await tx.all(Node, _OLDEST_FIRST, **line_params(head, from_depth=from_depth))


async def nearest(
    tx: Tx, head: Node, condition: sa.ColumnElement[bool], **params: Any
) -> Node | None:
    """The last node of the line that meets a condition, at a cost that grows with its distance."""
    query, reach = _last_that_meets(condition), 8
    while True:
        within = line_params(head, from_depth=head.depth - reach)
        if (node := await tx.first(Node, query, **within, **params)) or reach >= head.depth:
            return node
        reach *= 8


@lru_cache(64)
def _last_that_meets(condition: sa.ColumnElement[bool]) -> sa.Executable:
    """Built once for a condition that is itself built once."""
    return _LINE.where(condition).order_by(nodes.c.depth.desc()).limit(1)


async def turn_numbered(tx: Tx, head: Node, number: int) -> Node | None:
    """Of the head's line. Its depth is its number, and as much more as there are other nodes."""
    deepest = number + head.depth - head.turn_number
    within = line_params(head, from_depth=number + 1) | {"head_depth": min(deepest + 1, head.depth)}
    return await tx.first(Node, _NUMBERED, **within, number=number)


async def last_turn(tx: Tx, head: Node) -> Node:
    """The turn that a branch stands on. Every branch has one, if only an empty greeting."""
    turn = head if head.kind == "turn" else await nearest(tx, head, _IS_TURN)
    assert turn is not None
    return turn


async def takes(tx: Tx, parent_id: NodeId | None, first_take: NodeId) -> list[Node]:
    """The takes of one node under one parent, oldest first."""
    return await tx.all(Node, _TAKES, parent_id=parent_id, first_take=first_take)


async def carry_over(tx: Tx, head: Node, turn: Node, *, onto: Node) -> Node:
    """Repeat the nodes that follow `turn` after another take of it, or after its parent.

    Returns the new head.
    """
    for node in await line(tx, head, from_depth=turn.depth + 1):
        assert node.kind != "day_end", "a closed day's turns have no other takes"
        existing = await takes(tx, onto.id, node.first_take)
        onto = (
            existing[0] if existing else await append(tx, onto, node.kind, take_of=node.first_take)
        )
    return onto
