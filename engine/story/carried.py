"""What a turn hands on to the next, such as variables and lore timers. It rewinds with the turn."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import sqlalchemy as sa

from engine.store.database import Tx
from engine.story import tree
from engine.story.tables import carried, turns
from engine.story.tree import Node

_OF_TURN = sa.select(carried.c.id, carried.c.contents).where(
    turns.c.node_id == sa.bindparam("node_id"), carried.c.id == turns.c.carried_id
)


@dataclass(frozen=True, slots=True)
class Carried:
    id: int | None = None
    """Turns that change nothing share one row, since a preset's variables can be long."""
    values: Mapping[str, Any] = field(default_factory=dict)


async def last_carried(tx: Tx, head: Node) -> Carried:
    if head.turn_number < 0:
        return Carried()
    turn = await tree.last_turn(tx, head)
    return Carried(*row) if (row := await tx.row(_OF_TURN, node_id=turn.id)) else Carried()


async def carried_at(tx: Tx, head: Node) -> dict[str, Any]:
    """What the last turn of the head's line handed on."""
    return dict((await last_carried(tx, head)).values)


async def keep_carried(tx: Tx, parent: Node, values: Mapping[str, Any]) -> int | None:
    """The row for a new turn under this parent, or None if it has nothing to hand on."""
    if not (values := {name: value for name, value in values.items() if value}):
        return None
    before = await last_carried(tx, parent)
    if before.values == values:
        return before.id
    return await tx.insert(carried, chat_id=parent.chat_id, contents=values)
