"""Turns: the players' inputs and the reply, written once and never changed.

Players' screens and exports have the whole text. Models have it without what was forgotten.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

import sqlalchemy as sa

from engine.store.database import Row, Tx, record
from engine.store.schema import RowId
from engine.story import tree
from engine.story.carried import keep_carried
from engine.story.chats import Chat
from engine.story.ids import NodeId, PlayerId
from engine.story.inputs import Input, known_input
from engine.story.tables import inputs, nodes, reply_parts, turn_calls, turn_inputs, turns
from engine.story.tree import Node
from engine.story.witness import Audience

Origin = Literal["greeting", "reply", "swipe", "continue", "scene", "narration"]
Finish = Literal["stop", "length", "stopped", "cut", "repeat"]

_PREFIX = (turn_calls.c.history_from, turn_calls.c.sections_from)
_PREFIX_OF = sa.select(*_PREFIX).filter_by(node_id=sa.bindparam("node_id"), position=0)


@dataclass(frozen=True, slots=True)
class Part:
    speaker: str
    card_id: int | None
    text: str
    """As it is shown."""
    stored: str | None = None
    """Where that differs, the text before display scripts, and with its HTML and options."""

    @property
    def written(self) -> str:
        return self.text if self.stored is None else self.stored


@dataclass(frozen=True, slots=True)
class Section:
    """A piece of a prompt. Of the sections with one kind and key, the latest is what holds."""

    kind: str
    key: str
    text: str
    order: int = 0
    """Among those of its kind in one message, a higher one is read later, and so counts more."""


@dataclass(frozen=True, slots=True)
class Prefix:
    """The stretch of the line that a request carries, as depths.

    Turns before `sections_from` are sent without the sections that they appended: the turn at
    that depth opened a new prefix, and said everything afresh.
    """

    history_from: int = 0
    sections_from: int = 0


@dataclass(frozen=True, slots=True)
class Call:
    """In an ensemble, the lead call that wrote one part."""

    appended: tuple[Section, ...]
    prefix: Prefix
    audience: Audience
    """Those who knew just what its speaker did, and may be sent what it appended."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Reply:
    parts: tuple[Part, ...]
    options: tuple[str, ...] = ()
    origin: Origin
    finish: Finish = "stop"
    appended: tuple[Section, ...] = ()
    prefix: Prefix = field(default_factory=Prefix)
    audience: Audience | None = None
    """Of the whole turn. None until the chat is an ensemble."""
    calls: tuple[Call, ...] = ()
    """In an ensemble, one for each part. `appended` and `prefix` are the first's."""

    @property
    def text(self) -> str:
        return "\n\n".join(part.text for part in self.parts)

    @property
    def written(self) -> str:
        return "\n\n".join(part.written for part in self.parts)


@dataclass(frozen=True, slots=True)
class Turn:
    node: Node
    inputs: tuple[Input, ...]
    reply: Reply

    def is_of(self, player_id: PlayerId, chat: Chat) -> bool:
        """A greeting is the turn of whoever started the chat, and a later scene is anyone's."""
        if self.reply.origin == "narration":
            return False
        if self.node.turn_number > 0 and not self.inputs:
            return True
        return player_id in ({said.player_id for said in self.inputs} or {chat.started_by})


async def add_turn(
    tx: Tx,
    parent: Node,
    played: Sequence[Input],
    reply: Reply,
    *,
    take_of: NodeId | None = None,
    revisions: Mapping[str, int],
    messages: Sequence[Mapping[str, Any]] = (),
    carried: Mapping[str, Any] | None = None,
) -> Node:
    """`revisions` names the cards and lorebooks used; `messages` are the model's, as they came."""
    node = await tree.append(tx, parent, "turn", take_of=take_of)
    await tx.insert(
        turns,
        node_id=node.id,
        origin=reply.origin,
        finish=reply.finish,
        options=list(reply.options),
        revisions=dict(revisions),
        carried_id=await keep_carried(tx, parent, carried or {}),
    )
    for position, call in enumerate(reply.calls or [Call(reply.appended, reply.prefix, ())]):
        await tx.insert(
            turn_calls,
            node_id=node.id,
            position=position,
            audience=call.audience or None,
            appended=[asdict(section) for section in call.appended],
            **asdict(call.prefix),
            messages=list(messages[position : position + 1] if reply.calls else messages),
        )
    await tx.insert_many(turn_inputs, [{"node_id": node.id, "input_id": i.id} for i in played])
    await tx.insert_many(
        reply_parts,
        [
            {"node_id": node.id, "position": n, "audience": reply.audience, **asdict(part)}
            for n, part in enumerate(reply.parts)
        ],
    )
    for said in played if reply.audience else ():
        await tx.update(inputs, said.id, audience=reply.audience)
    return node


async def read_turn(tx: Tx, node: Node) -> Turn:
    """Whole, for players to read."""
    (turn,) = await _read(tx, _OF_ONE, whole=True, node_id=node.id)
    return turn


async def read_turns(tx: Tx, head: Node, *, from_depth: int, whole: bool = False) -> list[Turn]:
    """The turns of the head's line from a depth on, oldest first, as models may know them."""
    if from_depth == head.depth:
        return await _read(tx, _OF_ONE, whole=whole, node_id=head.id)
    return await _read(tx, _OF_LINE, whole=whole, **tree.line_params(head, from_depth=from_depth))


async def read_prefix(tx: Tx, head: Node) -> tuple[Prefix, list[Turn]]:
    """The prefix that the last turn was written on, and the turns that it now holds."""
    if head.turn_number < 0:
        return Prefix(), []
    last = await tree.last_turn(tx, head)
    prefix = await tx.first(Prefix, _PREFIX_OF, node_id=last.id)
    assert prefix is not None
    return prefix, await read_turns(tx, last, from_depth=prefix.history_from)


async def last_prefix(tx: Tx, head: Node) -> Prefix:
    if head.turn_number < 0:
        return Prefix()
    last = await tree.last_turn(tx, head)
    return await tx.first(Prefix, _PREFIX_OF, node_id=last.id) or Prefix()


class _Queries:
    """What reads the turns at these nodes."""

    def __init__(self, ids: Sequence[sa.BindParameter[Any]] | sa.SelectBase) -> None:
        self.inputs = (
            sa.select(turn_inputs.c.node_id, inputs)
            .join_from(turn_inputs, inputs)
            .where(turn_inputs.c.node_id.in_(ids))
            .order_by(inputs.c.id)
        )
        self.parts = (
            reply_parts.select()
            .where(reply_parts.c.node_id.in_(ids))
            .order_by(reply_parts.c.position)
        )
        self.calls = (
            sa.select(*turn_calls.c["node_id", "audience", "appended"], *_PREFIX)
            .where(turn_calls.c.node_id.in_(ids), turn_calls.c.audience.is_not(None))
            .order_by(turn_calls.c.position)
        )
        self.turns = (
            sa.select(nodes, *turns.c["origin", "finish", "options", "known_options"])
            .add_columns(turn_calls.c.appended, *_PREFIX)
            .join_from(nodes, turns)
            .join_from(nodes, turn_calls)
            .where(nodes.c.id.in_(ids), turn_calls.c.position == 0)
            .order_by(nodes.c.depth)
        )


_OF_ONE = _Queries([sa.bindparam("node_id", type_=RowId)])
_OF_LINE = _Queries(tree.LINE_IDS)


def _known_part(row: Row) -> Part:
    if row.known is None:
        return record(Part, row)
    return Part(row.speaker, row.card_id, row.known, row.known_stored)


async def _read(tx: Tx, queries: _Queries, *, whole: bool, **params: Any) -> list[Turn]:
    said: dict[NodeId, list[Input]] = defaultdict(list)
    for row in await tx.rows(queries.inputs, **params):
        said[row.node_id].append(record(Input, row) if whole else known_input(row))
    parts: dict[NodeId, list[Part]] = defaultdict(list)
    audiences: dict[NodeId, Audience] = {}
    for row in await tx.rows(queries.parts, **params):
        if row.audience is not None:
            audiences[row.node_id] = tuple(row.audience)
        parts[row.node_id].append(record(Part, row) if whole else _known_part(row))
    calls: dict[NodeId, list[Call]] = defaultdict(list)
    for row in await tx.rows(queries.calls, **params) if audiences else ():
        appended = tuple(Section(**section) for section in row.appended)
        calls[row.node_id].append(Call(appended, record(Prefix, row), tuple(row.audience)))
    return [
        Turn(
            record(Node, row),
            tuple(said[row.id]),
            Reply(
                parts=tuple(parts[row.id]),
                options=tuple(
                    row.options if whole or row.known_options is None else row.known_options
                ),
                origin=row.origin,
                finish=row.finish,
                appended=tuple(Section(**section) for section in row.appended),
                prefix=record(Prefix, row),
                audience=audiences.get(row.id),
                calls=tuple(calls.get(row.id, ())),
            ),
        )
        for row in await tx.rows(queries.turns, **params)
    ]


async def rewrite_appended(tx: Tx, call: Row, sections: Sequence[Mapping[str, Any]]) -> None:
    """Of a row of `turn_calls`, to take out sections that quote what is gone."""
    own = turn_calls.update().filter_by(node_id=call.node_id, position=call.position)
    await tx.run(own.values(appended=sections))
