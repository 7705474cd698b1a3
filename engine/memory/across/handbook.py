"""The handbook: every recap of one acquaintance, on a shelf of its own in the search index."""

from collections.abc import Collection, Sequence

import sqlalchemy as sa

from engine.memory.across import recaps as stored
from engine.memory.across.acquaintances import Acquaintance, hold_acquaintances
from engine.memory.across.copies import erase_copies
from engine.memory.across.echoes import last_node_id
from engine.memory.across.missed import PURPOSE as CATCH_UP
from engine.memory.across.missed import forget_retellings
from engine.memory.across.tables import acquaintances, recap_progress, recap_traces, recaps
from engine.memory.across.writing import PURPOSE
from engine.models.call_texts import forget_texts
from engine.search import index
from engine.search.index import Passage
from engine.store.database import Tx
from engine.story import tree
from engine.story.ids import BranchId, ChatId
from engine.story.tables import inputs, nodes
from engine.story.tree import Node

MOST_CHATS = 100
RECAPS_A_CHAT = 3
# More than a recap has lines, so that those of two are never neighbours.
_ORDER_STEP = 100


def shelf_of(acquaintance_id: int) -> str:
    return f"handbook {acquaintance_id}"


async def shelve(tx: Tx, acquaintance_id: int, chat_id: ChatId) -> None:
    """Make the chat's part of the handbook the recap that now speaks for it, and keep in bounds."""
    shelf, own = shelf_of(acquaintance_id), recaps.c.acquaintance_id == acquaintance_id
    rows = await tx.rows(sa.select(*recaps.c["id", "chat_id"]).where(own).order_by(-recaps.c.id))
    of_chat = [row.id for row in rows if row.chat_id == chat_id]
    oldest = set(list(dict.fromkeys(row.chat_id for row in rows))[MOST_CHATS:])
    surplus = [*of_chat[RECAPS_A_CHAT:], *(row.id for row in rows if row.chat_id in oldest)]
    await index.remove(tx, shelf, source_ids={*of_chat, *surplus})
    await tx.run(recaps.delete().where(recaps.c.id.in_(surplus)))
    speaking = stored.latest(await stored.standing(tx, [acquaintance_id]))
    found = await stored.read_recaps(tx, [one.id for one in speaking if one.chat_id == chat_id])
    passages = [
        Passage(
            shelf=shelf,
            kind="fact",
            source_id=recap.id,
            part=part,
            order=recap.id * _ORDER_STEP + part,
            speaker=recap.name,
            at=recap.played_at,
            text=line,
        )
        for recap in found.values()
        for part, line in enumerate(recap.lines)
    ]
    await index.add(tx, passages)


async def withdraw_recaps(tx: Tx, chat_id: ChatId, turns: Sequence[Node]) -> list[BranchId]:
    """These turns' text has changed. Returns the branches whose last prompts may quote it."""
    await hold_acquaintances(tx, chat_id)
    await forget_retellings(tx, chat_id)
    await forget_texts(tx, chat_id, purposes=(PURPOSE, CATCH_UP))
    citing = sa.select(recaps.c.id, recaps.c.node_id).where(recaps.c.chat_id == chat_id)
    doomed = []
    for row in await tx.rows(citing):
        if await _follows_any(tx, await tree.get_node(tx, row.node_id), turns):
            doomed.append(row.id)
    return await _remove(tx, chat_id, doomed)


async def _follows_any(tx: Tx, cited: Node, turns: Sequence[Node]) -> bool:
    for turn in turns:
        if turn.depth <= cited.depth and await tree.on_line(tx, cited, turn.id):
            return True
    return False


async def withdraw_chat(tx: Tx, chat_id: ChatId) -> list[BranchId]:
    """Call before it is erased. Returns the branches whose last prompts may quote it."""
    await hold_acquaintances(tx, chat_id)
    # A trace serves only chats that have been played since it was left.
    played = sa.select(sa.func.max(nodes.c.id)).where(nodes.c.chat_id != chat_id)
    unheard = recap_traces.c.after_node >= (await tx.value(played) or 0)
    await tx.run(recap_traces.delete().where(recap_traces.c.chat_id == chat_id, unheard))
    return await _remove(
        tx, chat_id, await tx.values(sa.select(recaps.c.id).filter_by(chat_id=chat_id))
    )


async def _remove(tx: Tx, chat_id: ChatId, doomed: Collection[int]) -> list[BranchId]:
    if not doomed:
        return []
    gone = recaps.delete().where(recaps.c.id.in_(doomed)).returning(recaps.c.acquaintance_id)
    owners = sorted(set(await tx.values(gone)))
    for owner in owners:
        await index.remove(tx, shelf_of(owner), source_ids=doomed)
        await shelve(tx, owner, chat_id)
        progress = recap_progress.update().filter_by(acquaintance_id=owner, chat_id=chat_id)
        await tx.run(progress.values(head_id=None))
    return await erase_copies(tx, owners)


async def erase_handbook(tx: Tx, known: Acquaintance) -> list[BranchId]:
    """For good: nothing said so far is recapped again. Returns as `withdraw_chat` does."""
    said = await tx.value(sa.select(sa.func.max(inputs.c.id))) or 0
    played = await last_node_id(tx)
    await tx.update(acquaintances, known.id, erased_through=played, erased_inputs=said)
    recapped = sa.select(recap_progress.c.chat_id).filter_by(acquaintance_id=known.id)
    for chat_id in await tx.values(recapped):
        await forget_texts(tx, chat_id, purposes=(PURPOSE,))
    for table in (recaps, recap_progress, recap_traces):
        await tx.run(table.delete().where(table.c.acquaintance_id == known.id))
    await index.remove(tx, shelf_of(known.id))
    return await erase_copies(tx, [known.id])
