"""The quiet notice that each change has in its place."""

import sqlalchemy as sa

from engine.files import quoted
from engine.locales import tr
from engine.store.database import Tx
from engine.story import outbox
from engine.story.ids import BranchId
from engine.story.tables import outbox as notices
from engine.story.tree import Node
from engine.writing.lore.changes import Change
from engine.writing.lore.tables import lore_changes


def headline(change: Change) -> str:
    title = quoted(change.title)
    if change.status == "landed":
        if change.content:
            return tr("Written in this chat's lore: {title}", title=title)
        return tr("Deleted from this chat's lore: {title}", title=title)
    if change.status == "declined":
        if change.content:
            return tr("Declined: to write {title}.", title=title)
        return tr("Declined: to delete {title}.", title=title)
    if change.content:
        return tr("The model proposes to write {title} in this chat's lore.", title=title)
    return tr("The model proposes to delete {title} in this chat's lore.", title=title)


def _shown(change: Change) -> dict[str, object]:
    """Only a proposal shows its text, so no copy of that outlasts the answer."""
    waits = change.status == "proposed"
    return {
        "open": waits,
        "content": change.content if waits else "",
        "keys": list(change.keys) if waits else [],
    }


async def announce(tx: Tx, branch_id: BranchId, turn: Node, change: Change) -> None:
    notice_id = await outbox.attach(
        tx, branch_id, turn, "lore", headline(change), change_id=change.id, **_shown(change)
    )
    await tx.update(lore_changes, change.id, notice_id=notice_id)


async def show_answer(tx: Tx, change: Change) -> None:
    await revise_notice(tx, change.notice_id, headline(change), **_shown(change))


async def revise_notice(tx: Tx, notice_id: int | None, text: str, **details: object) -> None:
    if notice := await outbox.get_notice(tx, notice_id):
        branch_id = await tx.value(sa.select(notices.c.branch_id).filter_by(id=notice.id))
        await outbox.revise(tx, branch_id, notice, text, **details)
