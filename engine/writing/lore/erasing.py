"""Taking changes from every line, with their notices and the copies that prompts kept."""

from collections.abc import Iterable

import sqlalchemy as sa

from engine.locales import tr, tr_later
from engine.models.tables import call_texts
from engine.store.database import Tx
from engine.story.ids import ChatId
from engine.story.tables import nodes, turn_calls
from engine.story.turns import rewrite_appended
from engine.writing.lore.announcing import revise_notice
from engine.writing.lore.changes import Change
from engine.writing.lore.source import section_of
from engine.writing.lore.tables import lore_changes

_GONE = tr_later("A change to this chat's lore was taken back.")


async def erase(tx: Tx, chat_id: ChatId, changes: Iterable[Change]) -> None:
    for change in changes:
        await tx.run(lore_changes.delete().filter_by(id=change.id))
        emptied = {"retracted": True, "open": False, "content": "", "keys": []}
        await revise_notice(tx, change.notice_id, tr(_GONE), **emptied)
        if change.status == "landed" and change.content:
            await _erase_copies(tx, chat_id, change)


async def _erase_copies(tx: Tx, chat_id: ChatId, change: Change) -> None:
    told = section_of(change)
    telling = (
        sa.select(*turn_calls.c["node_id", "position", "appended"])
        .join_from(nodes, turn_calls)
        .where(nodes.c.chat_id == chat_id)
        .where(sa.cast(turn_calls.c.appended, sa.Text).contains(f'"{told.key}"'))
    )
    for row in await tx.rows(telling):
        kept = [one for one in row.appended if (one["kind"], one["key"]) != (told.kind, told.key)]
        await rewrite_appended(tx, row, kept)
    quoting = call_texts.c.prompt.contains(told.text, autoescape=True)
    await tx.run(call_texts.delete().where(call_texts.c.chat_id == chat_id, quoting))
