"""Where a budget's warning is posted."""

import sqlalchemy as sa

from engine.budgets.accounts import Holder
from engine.store.database import Tx
from engine.story import outbox
from engine.story.ids import ChatId, ServerId
from engine.story.tables import branches, chats


async def warn(
    tx: Tx, server_id: ServerId, chat_id: ChatId | None, holder: Holder, text: str
) -> None:
    """Where the chat was last played. A server's or the cap's goes to a channel if it can."""
    places = (
        sa.select(branches.c.id)
        .join_from(branches, chats, branches.c.chat_id == chats.c.id)
        .where(chats.c.server_id == server_id, branches.c.place_id.is_not(None))
        .limit(1)
    )
    here = chats.c.id == (chat_id or 0)
    if holder.scope in ("server", "total"):
        places = places.order_by(chats.c.direct)
    else:
        places = places.where(here)
    writing = branches.c.writing_since.is_not(None)
    latest = places.order_by(here.desc(), writing.desc(), branches.c.head_id.desc())
    if branch_id := await tx.value(latest):
        await outbox.announce(tx, branch_id, "warning", text)
