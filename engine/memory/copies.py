"""The copies of old turns that summaries and recall leave in later turns' records."""

from collections.abc import Sequence

import sqlalchemy as sa

from engine.memory.recall import RECALLED
from engine.models.call_texts import forget_rounds
from engine.models.tables import call_texts
from engine.prompt.transcript import SUMMARY
from engine.store.database import Tx
from engine.story.ids import ChatId
from engine.story.tables import nodes, turn_calls
from engine.story.tree import Node
from engine.story.turns import rewrite_appended

_KINDS = (RECALLED, SUMMARY)


async def erase_copies(tx: Tx, chat_id: ChatId, turns: Sequence[Node]) -> None:
    """From every prompt that these turns had left. A summary that still holds is told again."""
    await forget_rounds(tx, chat_id)
    appended = sa.cast(turn_calls.c.appended, sa.Text)
    later = (
        sa.select(*turn_calls.c["node_id", "position", "appended"])
        .join_from(nodes, turn_calls)
        .where(nodes.c.chat_id == chat_id, nodes.c.id > min(turn.id for turn in turns))
        .where(turn_calls.c.history_from > min(turn.depth for turn in turns))
    )
    if not await tx.row(later.limit(1)):
        return
    for row in await tx.rows(later.where(sa.or_(*(appended.contains(f'"{k}"') for k in _KINDS)))):
        kept = [section for section in row.appended if section["kind"] not in _KINDS]
        await rewrite_appended(tx, row, kept)
    quoting = sa.or_(*(call_texts.c.prompt.contains(f"<{kind}>") for kind in _KINDS))
    await tx.run(call_texts.delete().where(call_texts.c.chat_id == chat_id, quoting))
