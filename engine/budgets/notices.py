"""Where a budget's warning is posted."""

import sqlalchemy as sa

from engine.budgets.accounts import Holder
from engine.models.calls import Occasion
from engine.store.database import Tx
from engine.story import outbox
from engine.story.tables import branches, chats


async def warn(tx: Tx, occasion: Occasion, holder: Holder, text: str) -> None:
    """Where the chat was last played. A server's goes to a channel, if the call was in none."""
    places = (
        sa.select(branches.c.id)
        .join_from(branches, chats, branches.c.chat_id == chats.c.id)
        .where(chats.c.server_id == occasion.server_id, branches.c.place_id.is_not(None))
        .limit(1)
    )
    here = chats.c.id == (occasion.chat_id or 0)
    if holder.scope == "server":
        places = places.order_by(chats.c.direct)
    elif holder.scope != "total":
        places = places.where(here)
    writing = branches.c.writing_since.is_not(None)
    latest = places.order_by(here.desc(), writing.desc(), branches.c.head_id.desc())
    if branch_id := await tx.value(latest):
        await outbox.announce(tx, branch_id, "warning", text)
