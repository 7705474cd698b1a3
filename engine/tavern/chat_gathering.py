"""Reads a branch's line with every take, a piece at a time so that live turns get theirs."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

import sqlalchemy as sa

from engine.cards import library
from engine.cards.library import CardCache
from engine.store.database import Database, Tx, record
from engine.story import branches, chats, inputs, players, tables, tree
from engine.story.branches import Branch
from engine.story.carried import carried_at
from engine.story.ids import NodeId
from engine.story.inputs import Input
from engine.story.tables import nodes, reply_parts, turn_calls, turn_inputs, turns
from engine.story.tree import Node
from engine.story.turns import Origin, Part
from engine.tavern.chat_tables import imported_headers, imported_messages
from engine.tavern.library import chat_options
from engine.tavern.options import AuthorNote

_AT_ONCE = 400
_FIRST_TAKE = sa.func.coalesce(nodes.c.take_of, nodes.c.id)


@dataclass(frozen=True, slots=True)
class Sent:
    said: Input
    at: float


@dataclass(frozen=True, slots=True)
class Take:
    parts: list[Part]
    at: float
    origin: Origin
    answers: list[dict[str, Any]]
    """The model's messages, as they came."""


@dataclass(frozen=True, slots=True)
class Told:
    """A turn of the line."""

    first_take: NodeId
    inputs: list[Sent]
    takes: list[Take]
    chosen: int


@dataclass(frozen=True, slots=True)
class Original:
    """A message of the file that the chat was imported from."""

    position: int
    input_id: int | None
    node_id: NodeId | None
    raw: dict[str, Any]


@dataclass(slots=True, kw_only=True)
class Gathered:
    user_name: str
    character_name: str
    created_at: float
    header: dict[str, Any] | None
    variables: dict[str, Any]
    note: AuthorNote
    unanswered: list[Sent]
    told: list[Told] = field(default_factory=list)
    originals: list[Original] = field(default_factory=list)
    """In the file's order, whether or not they are on the line."""


async def gather(db: Database, cards: CardCache, branch: Branch) -> Gathered:
    """The line as it stood when `branch` was read, whatever is played meanwhile."""
    async with db.read() as tx:
        await branches.check_exists(tx, branch)
        head = await tree.get_node(tx, branch.head_id)
        gathered = await _chat(tx, cards, branch, head)
    while head.depth:
        async with db.read() as tx:
            await branches.check_exists(tx, branch)
            head, *line = await tree.line(tx, head, from_depth=max(head.depth - _AT_ONCE, 0))
            gathered.told += reversed(await _told(tx, [one for one in line if one.kind == "turn"]))
    gathered.told.reverse()
    own = imported_messages.select().filter_by(chat_id=branch.chat_id)
    position = imported_messages.c.position
    while True:
        async with db.read() as tx:
            await branches.check_exists(tx, branch)
            query = own.where(position >= len(gathered.originals)).order_by(position)
            if not (found := await tx.all(Original, query.limit(_AT_ONCE))):
                return gathered
        gathered.originals += found


async def _chat(tx: Tx, cards: CardCache, branch: Branch, head: Node) -> Gathered:
    chat = await chats.get_chat(tx, branch.chat_id)
    said = tables.inputs
    waiting = said.c.id.in_([one.id for one in await inputs.unanswered(tx, branch.id)])
    rows = await tx.rows(said.select().where(waiting).order_by(said.c.id))
    root = sa.select(nodes.c.created_at).filter_by(chat_id=chat.id).order_by(nodes.c.id).limit(1)
    return Gathered(
        user_name=(await players.players_of(tx, chat.id))[0].name,
        character_name=(await cards.card(tx, await library.lead_card(tx, chat.id))).name,
        created_at=await tx.value(root),
        header=await tx.value(sa.select(imported_headers.c.raw).filter_by(chat_id=chat.id)),
        variables=(await carried_at(tx, head)).get("variables", {}),
        note=(await chat_options(tx, chat.id)).note,
        unanswered=[Sent(record(Input, row), row.created_at) for row in rows],
    )


async def _told(tx: Tx, line: list[Node]) -> list[Told]:
    said: dict[NodeId, list[Sent]] = defaultdict(list)
    for row in await tx.rows(
        sa.select(turn_inputs.c.node_id, tables.inputs)
        .join_from(turn_inputs, tables.inputs)
        .where(turn_inputs.c.node_id.in_([node.id for node in line]))
        .order_by(tables.inputs.c.id)
    ):
        said[row.node_id].append(Sent(record(Input, row), row.created_at))
    of_line = sa.and_(
        nodes.c.parent_id.in_([node.parent_id for node in line]),
        _FIRST_TAKE.in_([node.first_take for node in line]),
    )
    parts: dict[NodeId, list[Part]] = defaultdict(list)
    query = reply_parts.select().join(nodes).where(of_line).order_by(reply_parts.c.position)
    for row in await tx.rows(query):
        parts[row.node_id].append(record(Part, row))
    takes: dict[NodeId, dict[NodeId, Take]] = defaultdict(dict)
    for row in await tx.rows(
        sa.select(*nodes.c["id", "take_of", "created_at"], turns.c.origin, turn_calls.c.messages)
        .join_from(nodes, turns)
        .join_from(nodes, turn_calls)
        .where(of_line, turn_calls.c.position == 0)
        .order_by(nodes.c.id)
    ):
        take = Take(parts[row.id], row.created_at, row.origin, row.messages)
        takes[row.take_of or row.id][row.id] = take
    return [
        Told(node.first_take, said[node.id], list(own.values()), list(own).index(node.id))
        for node in line
        if (own := takes[node.first_take])
    ]
