"""Changes to the server's cards and lore, which wait for an admin."""

from dataclasses import dataclass, replace
from typing import Any, Literal

import sqlalchemy as sa

from engine.errors import Stale
from engine.locales import tr
from engine.store.database import Tx
from engine.story.ids import ChatId
from engine.story.tree import Node
from engine.writing.author import conversation
from engine.writing.author.checkpoints import Edit, add_checkpoint, as_message
from engine.writing.author.library import Item, Library, store
from engine.writing.author.tables import author_proposals as rows

State = Literal["waiting", "approved", "declined", "stale", "replaced", "withdrawn"]


@dataclass(frozen=True, slots=True)
class Proposal:
    """Its texts never change, so a button approves only what was shown with it."""

    id: int
    chat_id: ChatId
    number: int
    path: str
    target: dict[str, Any]
    old_text: str
    new_text: str
    author: str
    message: str
    state: State
    decided_by: str
    created_at: float


async def propose(
    tx: Tx, chat_id: ChatId, item: Item, text: str, *, author: str, message: str
) -> int | None:
    """It replaces any that waits for the same document. None if the text is the present one."""
    for earlier in await waiting(tx, chat_id):
        if earlier.path == item.path:
            await close(tx, earlier, "replaced")
    if text == item.text:
        return None
    made = await tx.value(sa.select(sa.func.count()).where(rows.c.chat_id == chat_id))
    return await tx.insert(
        rows,
        chat_id=chat_id,
        number=made + 1,
        path=item.path,
        target=item.target,
        old_text=item.text,
        new_text=text,
        author=author,
        message=as_message(message),
        state="waiting",
        decided_by="",
        created_at=tx.now,
    )


async def waiting(tx: Tx, chat_id: ChatId) -> list[Proposal]:
    query = rows.select().filter_by(chat_id=chat_id, state="waiting")
    return await tx.all(Proposal, query.order_by(rows.c.id))


async def get_proposal(tx: Tx, chat_id: ChatId, proposal_id: int | None) -> Proposal:
    found = await tx.first(Proposal, rows.select().filter_by(chat_id=chat_id, id=proposal_id))
    if found is None:
        raise Stale(tr("That proposal belongs to a chat that is no longer here."))
    return found


async def close(tx: Tx, proposal: Proposal, state: State, *, by: str = "") -> Proposal:
    await tx.update(rows, proposal.id, state=state, decided_by=by)
    await conversation.redraw_proposal(tx, proposal.id)
    return replace(proposal, state=state, decided_by=by)


async def approve(tx: Tx, head: Node, library: Library, proposal: Proposal, *, by: str) -> Proposal:
    """It comes back stale, with nothing changed, if its document is not what it was."""
    item = library.find(proposal.path)
    if item is None or item.target != proposal.target:
        return await close(tx, proposal, "stale")
    edits = [Edit(*changed) for changed in await store(tx, item, proposal.new_text)]
    await add_checkpoint(
        tx,
        head,
        edits,
        author=f"{proposal.author}, approved by {by}",
        message=proposal.message,
        of_library=True,
    )
    return await close(tx, proposal, "approved", by=by)
