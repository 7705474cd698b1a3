"""The turns that a character missed, going by who the world state says was present."""

from collections.abc import Collection

import sqlalchemy as sa

from engine.store.database import Tx
from engine.story.tables import nodes
from engine.story.tree import Node
from engine.world.matching import match_name
from engine.world.snapshots import state_at
from engine.world.tables import world_states

_BEFORE, _AFTER = world_states.alias("state_before"), world_states.alias("state_after")
_AROUND = (
    sa.select(
        nodes.c.id,
        _BEFORE.c.state["present"].label("present_before"),
        _AFTER.c.state["present"].label("present_after"),
    )
    .join_from(nodes, _BEFORE, _BEFORE.c.node_id == nodes.c.parent_id)
    .join(_AFTER, _AFTER.c.node_id == nodes.c.id)
    .where(nodes.c.id.in_(sa.bindparam("ids", expanding=True)))
)
_ROSTERS = _AROUND.with_only_columns(nodes.c.id, _AFTER.c.state["roster"])


async def missed_by(tx: Tx, character: str, head: Node, turn_ids: Collection[int]) -> set[int]:
    """Those of the turns before and after which the character was in the roster, and away.

    None while the character is away now, since the lead then speaks for others.
    """
    away = [
        row.id
        for row in await tx.rows(_AROUND, ids=list(turn_ids))
        if not _among(character, [*(row.present_before or ()), *(row.present_after or ())])
    ]
    if not away or not _among(character, (await state_at(tx, head)).state.present):
        return set()
    rosters = await tx.rows(_ROSTERS, ids=away)
    return {node_id for node_id, roster in rosters if _among(character, roster or ())}


def _among(character: str, names: Collection[str]) -> bool:
    return character in names or bool(match_name(character, names))
