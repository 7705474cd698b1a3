"""A line's own lore, out of the database and back."""

from collections.abc import Mapping, Sequence
from typing import Any

import sqlalchemy as sa

from engine.archive.chat_lore import Borrowed, Cited, LoreChange
from engine.archive.world import Message, Step, World
from engine.names import counted
from engine.store.database import Row, Tx
from engine.story import tree
from engine.story.ids import ChatId, InputId, NodeId
from engine.story.tables import nodes
from engine.story.tree import Node
from engine.writing.lore.changes import STORED, lore_at
from engine.writing.lore.tables import lore_change_turns, lore_changes

_ITS_TURN = nodes.c.id == lore_change_turns.c.node_id

_Place = tuple[int, int]
"""A message's turn, and its number there."""


async def add_chat_lore(
    tx: Tx, head: Node, steps: Sequence[Step], messages: Mapping[InputId, Message]
) -> None:
    """`messages` are those of the steps, in order. What was declined stays behind."""
    query = (
        sa.select(nodes.c.depth, lore_changes)
        .select_from(lore_changes.join(lore_change_turns).join(nodes, _ITS_TURN))
        .where(lore_changes.c.chat_id == head.chat_id, lore_changes.c.status != "declined")
        .where(nodes.c.id.in_(tree.line_ids(head)))
        .order_by(lore_changes.c.id)
    )
    places = dict(zip(messages, _places(steps), strict=True))
    for row in await tx.rows(query):
        step = steps[row.depth]
        step.lore = [*(step.lore or ()), _portable(row, places)]


async def restore_chat_lore(
    tx: Tx, chat_id: ChatId, world: World, ids: Sequence[NodeId], input_ids: Sequence[InputId]
) -> None:
    """`ids` are those of the world's steps, and `input_ids` of their inputs."""
    steps = list(world.steps)
    by_place = dict(zip(_places(steps), input_ids, strict=True))
    for step, node_id in zip(steps, ids, strict=True):
        for one in step.lore or ():
            change_id = await tx.insert(
                lore_changes,
                chat_id=chat_id,
                status="proposed" if one.proposed else "landed",
                grounds=_grounds(one, by_place),
                created_at=step.at if one.at is None else one.at,
                **one.model_dump(include=set(STORED)),
            )
            await tx.insert_new(lore_change_turns, change_id=change_id, node_id=node_id)


async def report_proposals(tx: Tx, head_id: NodeId) -> list[str]:
    """Their buttons stayed in the old channel, so nothing else would show them."""
    if not (waiting := (await lore_at(tx, head_id)).waiting):
        return []
    return [
        f"Its own lore has {counted(len(waiting), 'proposal')} waiting. `/chat lore list` shows"
        " what waits, and `/play approve` answers it."
    ]


def _places(steps: Sequence[Step]) -> list[_Place]:
    return [(step.turn or 0, at) for step in steps for at, _ in enumerate(step.inputs, start=1)]


def _portable(row: Row, places: Mapping[InputId, _Place]) -> LoreChange:
    asked = places.get(row.grounds.get("asked"))
    borrowed = sorted(
        (place, " ".join(terms))
        for input_id, terms in row.grounds.get("borrowed", {}).items()
        if (place := places.get(InputId(int(input_id))))
    )
    return LoreChange(
        **{name: getattr(row, name) for name in STORED},
        deleted=not row.content,
        proposed=row.status == "proposed",
        amends=row.grounds.get("amends", False),
        asked_in=Cited(turn=asked[0], input=asked[1]) if asked else None,
        borrowed=[Borrowed(turn=turn, input=at, terms=terms) for (turn, at), terms in borrowed],
        at=row.created_at,
    )


def _grounds(change: LoreChange, ids: Mapping[_Place, InputId]) -> dict[str, Any]:
    borrowed = {str(ids[one.turn, one.input]): one.terms.split() for one in change.borrowed}
    asked = change.asked_in
    grounds = {"borrowed": borrowed, "amends": change.amends}
    return grounds | ({"asked": ids[asked.turn, asked.input]} if asked else {})
