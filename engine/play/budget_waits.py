"""Background work that waits: for a budget to reset or be raised, or for its server's turn."""

from collections.abc import Sequence

import sqlalchemy as sa

from engine.budgets.tables import budget_waits
from engine.budgets.tabs import end_waits_in
from engine.fairness import in_turns
from engine.fleet.served import Served
from engine.search.pages import batches
from engine.settlement import owed
from engine.store.database import Database, Tx
from engine.story import branches
from engine.story.branches import Branch
from engine.story.ids import ServerId
from engine.story.tables import chats


async def release(db: Database, served: Served, *, everything: bool) -> bool:
    """Make it due. Returns whether any is outside a chat, as a canon's extraction is.

    `everything` is for a start, when the operator may have raised a ceiling.
    """
    async with db.read() as tx:
        over = sa.true() if everything else budget_waits.c.until <= tx.now
        rows = await tx.rows(budget_waits.select().where(over))
    ours = [row for row in rows if row.chat_id or served.has_server(row.server_id)]
    for row in ours:
        async with db.write() as tx:
            if await tx.run(budget_waits.delete().filter_by(**row._asdict())):
                for branch in await branches.branches_of(tx, row.chat_id):
                    await owed.bring_forward(tx, branch.id)
    return any(not row.chat_id for row in ours)


async def in_fair_order(tx: Tx, due: Sequence[Branch]) -> list[Branch]:
    """Each server's first, then each one's second, and so on."""
    servers: dict[int, str] = {}
    for some in batches({one.chat_id for one in due}):
        rows = await tx.rows(sa.select(chats.c.id, chats.c.server_id).where(chats.c.id.in_(some)))
        servers.update((row.id, row.server_id) for row in rows)
    return in_turns(due, lambda one: servers.get(one.chat_id))


async def end_for(tx: Tx, server_id: ServerId) -> None:
    await tx.run(budget_waits.update().filter_by(server_id=server_id).values(until=0))
    await end_waits_in(tx, server_id)
