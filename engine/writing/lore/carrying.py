"""Handing a turn's changes on to another take of it."""

import sqlalchemy as sa

from engine.store.database import Tx
from engine.story.tree import Node
from engine.writing.lore.announcing import revise_notice
from engine.writing.lore.tables import lore_change_turns, lore_changes


async def carry_lore(tx: Tx, old_turn: Node, new_turn: Node) -> None:
    """Let an edited, revised or continued reply keep what its original wrote or proposed."""
    made = sa.select(*lore_changes.c["id", "notice_id"]).join(lore_change_turns)
    for row in await tx.rows(made.where(lore_change_turns.c.node_id == old_turn.id)):
        await tx.insert_new(lore_change_turns, change_id=row.id, node_id=new_turn.id)
        await revise_notice(tx, row.notice_id, None, node_id=new_turn.id)
