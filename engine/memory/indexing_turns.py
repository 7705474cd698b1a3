"""A passage for each message of a line. Every function that writes expects the chat's lock."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from engine.memory.indexing_tables import indexed_turns, stale_turns
from engine.prompt.panels import without_panels
from engine.search import index, pages
from engine.search.index import Passage
from engine.store.database import Row, Tx
from engine.store.schema import RowId
from engine.story import tree, turns
from engine.story.ids import ChatId, NodeId
from engine.story.tables import inputs, nodes, reply_parts, turn_inputs
from engine.story.tree import Node
from engine.story.turns import Turn

INPUT, REPLY = MESSAGES = ("input", "reply")

_STALE_AT_ONCE = 25

LAST_INDEXED = (
    sa.select(nodes.c.depth, nodes.c.turn_number, indexed_turns.c.messages)
    .join_from(indexed_turns, nodes)
    .where(indexed_turns.c.chat_id == sa.bindparam("chat_id"), tree.IS_ON_LINE)
    .where(indexed_turns.c.depth <= sa.bindparam("head_depth"))
    .order_by(indexed_turns.c.depth.desc())
    .limit(1)
)
"""Run with `place_of`, as is `ANY_STALE`."""
ANY_STALE = sa.exists().where(stale_turns.c.chat_id == sa.bindparam("chat_id"))

_TURNS = (
    nodes.select()
    .where(nodes.c.id.in_(tree.LINE_IDS), nodes.c.depth <= sa.bindparam("to_depth"))
    .where(nodes.c.kind == "turn")
    .order_by(nodes.c.depth.desc())
    .limit(1)
)
_IDS = sa.bindparam("ids", type_=RowId, expanding=True)
_SAID = (
    sa.select(inputs.c.id, inputs.c.created_at, inputs.c.audience)
    .join_from(turn_inputs, inputs)
    .where(turn_inputs.c.node_id.in_(_IDS))
)
_ANSWERED = (
    sa.select(*reply_parts.c["node_id", "position", "audience"], nodes.c.created_at)
    .join_from(reply_parts, nodes)
    .where(reply_parts.c.node_id.in_(_IDS))
)


@dataclass(frozen=True, slots=True)
class Frontier:
    """The last turn of a line that is indexed. So are all before it, unless they are stale."""

    depth: int = 0
    turn_number: int = -1
    messages: int = 0


def shelf_of(chat_id: ChatId) -> str:
    return f"chat {chat_id}"


def place_of(head: Node) -> dict[str, Any]:
    return {"chat_id": head.chat_id, **tree.line_params(head)}


async def frontier_of(tx: Tx, head: Node) -> Frontier:
    return await tx.first(Frontier, LAST_INDEXED, **place_of(head)) or Frontier()


async def index_next(tx: Tx, head: Node, *, most: int) -> bool:
    """Index up to so many of the line's turns. Returns whether any were lacking."""
    frontier = await frontier_of(tx, head)
    if frontier.turn_number >= head.turn_number:
        return False
    last, from_depth = None, frontier.depth + 1
    while last is None:  # Plans and corrections may fill a whole stretch.
        to_depth = from_depth + most - 1
        stretch = tree.line_params(head, from_depth=from_depth)
        stretch["head_depth"] = min(head.depth, to_depth + 1)
        last, most = await tx.first(Node, _TURNS, **stretch, to_depth=to_depth), 2 * most
    counted, marks = [], []
    messages = frontier.messages
    for turn in await turns.read_turns(tx, last, from_depth=from_depth):
        counted.append((turn, messages))
        messages += _size(turn)
        place = {"node_id": turn.node.id, "chat_id": head.chat_id, "depth": turn.node.depth}
        marks.append(place | {"messages": messages})
    await index.add(tx, await _passages(tx, counted))
    await tx.insert_many(indexed_turns, marks)
    return True


async def index_stale(tx: Tx, chat_id: ChatId) -> bool:
    """Index again some turns whose text has changed, on any line. Returns whether any had."""
    query = (
        nodes.select()
        .join(stale_turns)
        .where(stale_turns.c.chat_id == chat_id)
        .limit(_STALE_AT_ONCE)
    )
    if not (stale := await tx.all(Node, query)):
        return False
    counted = []
    for node in stale:
        (turn,) = await turns.read_turns(tx, node, from_depth=node.depth)
        counted.append((turn, (await frontier_of(tx, node)).messages - _size(turn)))
    await index.add(tx, await _passages(tx, counted))
    await tx.run(stale_turns.delete().where(stale_turns.c.node_id.in_([n.id for n in stale])))
    return True


async def withdraw(tx: Tx, chat_id: ChatId, node_ids: Collection[NodeId]) -> None:
    for kind in MESSAGES:
        await index.remove(tx, shelf_of(chat_id), kind=kind, node_ids=node_ids)
    already = sa.exists().where(stale_turns.c.node_id == indexed_turns.c.node_id)
    for ids in pages.batches(node_ids):
        indexed = sa.select(*indexed_turns.c["node_id", "chat_id"]).where(
            indexed_turns.c.node_id.in_(ids), ~already
        )
        await tx.run(stale_turns.insert().from_select(["node_id", "chat_id"], indexed))


def _size(turn: Turn) -> int:
    return len(turn.inputs) + len(turn.reply.parts)


async def _passages(tx: Tx, counted: Sequence[tuple[Turn, int]]) -> list[Passage]:
    """Each turn comes with the number of messages before it."""
    said: dict[int, Row] = {}
    answered: dict[tuple[int, int], Row] = {}
    for ids in pages.batches([turn.node.id for turn, _ in counted]):
        said |= {row.id: row for row in await tx.rows(_SAID, ids=ids)}
        answered |= {(row.node_id, row.position): row for row in await tx.rows(_ANSWERED, ids=ids)}
    found = []
    for turn, before in counted:
        node = turn.node
        messages = [
            *((INPUT, one.id, 0, one.name, one.text, said[one.id]) for one in turn.inputs),
            *(
                (REPLY, node.id, at, part.speaker, without_panels(part.text), answered[node.id, at])
                for at, part in enumerate(turn.reply.parts)
            ),
        ]
        found += [
            Passage(
                shelf=shelf_of(node.chat_id),
                kind=kind,
                source_id=source_id,
                part=part,
                node_id=node.id,
                order=order,
                speaker=speaker,
                at=row.created_at,
                text=text,
                # Takes share their inputs, and may not share an audience.
                audience=turn.reply.audience or row.audience,
            )
            for order, (kind, source_id, part, speaker, text, row) in enumerate(messages, before)
            if text.strip()
        ]
    return found
