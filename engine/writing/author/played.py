"""The text that some turns have in the book, read without the rest of their chapter."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

import sqlalchemy as sa

from engine.store.database import Tx
from engine.story import tree
from engine.story.ids import NodeId
from engine.story.tables import branches, inputs, nodes, turn_inputs
from engine.story.tombstones import Tombstone
from engine.story.tree import Node
from engine.story.turns import Turn, read_turn, read_turns
from engine.writing.author.tables import author_rooms
from engine.writing.book.language import Words, words_in
from engine.writing.book.manuscript import language_at
from engine.writing.book.passages import joined, passages_of

_HAS_COAUTHOR = sa.exists().where(
    branches.c.chat_id == nodes.c.chat_id, author_rooms.c.branch_id == branches.c.id
)


@dataclass(frozen=True, slots=True)
class Before:
    """Turns as they were before a change, by which it is told what that took out."""

    turns: dict[NodeId, Turn] = field(default_factory=dict)
    retracted: bool = False
    """Their replies are left as they are, but the table has refused them."""
    forgotten: Tombstone | None = None


async def before_changing(
    tx: Tx, node_ids: Iterable[NodeId], *, to_forget: Tombstone | None = None
) -> Before:
    return replace(await _before(tx, nodes.c.id.in_(list(node_ids))), forgotten=to_forget)


async def before_rewriting(tx: Tx, source_ids: Sequence[str]) -> Before:
    """Of the turns that answer these messages."""
    own = inputs.c.source_id.in_(source_ids) | inputs.c.copied_from.in_(source_ids)
    answering = sa.select(turn_inputs.c.node_id).join_from(inputs, turn_inputs).where(own)
    return await _before(tx, nodes.c.id.in_(answering))


async def _before(tx: Tx, which: sa.ColumnElement[bool]) -> Before:
    """One statement, in a chat that has had no co-author."""
    found = await tx.all(Node, nodes.select().where(which, nodes.c.kind == "turn", _HAS_COAUTHOR))
    return Before({node.id: await read_turn(tx, node) for node in found})


async def words_at(tx: Tx, node: Node) -> Words:
    return words_in(await language_at(tx, node))


def played_text(turns: Iterable[Turn], words: Words) -> str:
    return joined([passage for turn in turns for passage in passages_of(turn, words)])


async def played_between(tx: Tx, first_turn: int, last: Node, words: Words) -> str:
    first = await tree.turn_numbered(tx, last, first_turn) or last
    return played_text(await read_turns(tx, last, from_depth=first.depth), words)
