"""What stands around a changed turn: the lines that descend from it, and all that they tell."""

from collections.abc import Sequence

import sqlalchemy as sa

from engine.cards.library import CardCache
from engine.store.database import Tx
from engine.story import tree
from engine.story.ids import ChatId, NodeId
from engine.story.tables import branches, inputs, nodes, reply_parts, turn_inputs
from engine.story.tree import Node, is_above
from engine.writing.author.contents import texts_at
from engine.writing.author.library import library_of


async def among_descendants(
    tx: Tx, turn_ids: Sequence[NodeId], column: sa.Column[int], chat_id: ChatId
) -> set[NodeId]:
    """The nodes in a column of the chat's rows that have one of the turns on their line."""
    turn = nodes.alias("turn")
    above = (turn.c.id == nodes.c.id) | is_above(turn, line_id=nodes.c.line_id, depth=nodes.c.depth)
    named = sa.select(column).where(column.table.c.chat_id == chat_id)
    descends = sa.exists().where(turn.c.id.in_(turn_ids), above).correlate(nodes)
    return set(await tx.values(sa.select(nodes.c.id).where(nodes.c.id.in_(named), descends)))


async def standing_texts(tx: Tx, turns: Sequence[Node], notes: Sequence[str]) -> list[str]:
    """The other turns of their longest line, the cards and lore, and the notes of these digests."""
    chat_id, ids = turns[0].chat_id, [one.id for one in turns]
    head_ids = await among_descendants(tx, ids, branches.c.head_id, chat_id)
    heads = [await tree.get_node(tx, one) for one in head_ids]
    line = tree.line_ids(max([*heads, *turns], key=lambda one: one.depth))
    texts: list[str] = []
    for rows, own, node_id in (
        (reply_parts, reply_parts, reply_parts.c.node_id),
        (turn_inputs.join(inputs), inputs, turn_inputs.c.node_id),
    ):
        known = sa.select(sa.func.coalesce(own.c.known, own.c.text)).select_from(rows)
        texts += await tx.values(known.where(node_id.in_(line), node_id.not_in(ids)))
    library = await library_of(tx, CardCache(), chat_id)
    texts += [f"{one.path}\n{one.text}" for one in library.items.values()]
    return [*texts, *(await texts_at(tx, chat_id, notes)).values()]
