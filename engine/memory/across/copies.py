"""The copies of a recap that other chats' prompts leave behind, and how they are erased."""

from collections.abc import Collection
from typing import Any, NamedTuple, Self

import sqlalchemy as sa

from engine.cards.tables import chat_cards
from engine.memory.across.tables import (
    APPENDS_A_COPY,
    LOGS_A_COPY,
    acquaintances,
    recaps,
    unswept_chats,
)
from engine.models.call_texts import forget_rounds
from engine.models.tables import call_texts
from engine.store.database import Database, Tx
from engine.story.ids import BranchId, ChatId
from engine.story.tables import branches, chats, inputs, nodes, players, turn_calls
from engine.story.turns import rewrite_appended

KIND = "acquaintance"

_WAITING = sa.exists().where(inputs.c.branch_id == branches.c.id, inputs.c.status == "waiting")
_IS_REPLYING = sa.exists().where(
    branches.c.chat_id == chats.c.id, branches.c.writing_since.is_not(None) | _WAITING
)
_UNSWEPT = unswept_chats.select().where(
    ~sa.exists().where(chats.c.id == unswept_chats.c.chat_id, _IS_REPLYING)
)
# Named, not imported: it belongs to play, which imports memory.
_LAST_PROMPTS = sa.table("last_prompts", sa.column("branch_id"))


class Origin(NamedTuple):
    """Where a section came from, which its key begins with."""

    acquaintance_id: int
    chat_id: int
    recap_id: int

    @classmethod
    def of(cls, key: str) -> Self | None:
        """None for a key that we did not write, as in an imported world."""
        try:
            return cls(*map(int, key.split()[:3]))
        except (TypeError, ValueError):
            return None

    def key(self, part: str) -> str:
        return " ".join([*map(str, self), part])


def quotes_acquaintance(column: sa.ColumnElement[Any]) -> sa.ColumnElement[bool]:
    return sa.cast(column, sa.Text).contains(f"<{KIND}>")


async def hold_meetings(
    tx: Tx, acquaintance_ids: Collection[int], *, wait: bool
) -> dict[ChatId, bool]:
    """The chats that these players have had with the character, and whether each is now held."""
    meetings = await tx.values(
        sa.select(chat_cards.c.chat_id)
        .join(acquaintances, acquaintances.c.card_id == chat_cards.c.card_id)
        .join(players, players.c.chat_id == chat_cards.c.chat_id)
        .where(acquaintances.c.id.in_(acquaintance_ids))
        .where(players.c.player_id == acquaintances.c.player_id)
    )
    held = await _hold(tx, meetings, wait=wait)
    return {chat_id: chat_id in held for chat_id in meetings}


async def erase_copies(tx: Tx, acquaintance_ids: Collection[int]) -> list[BranchId]:
    """Of recaps that no longer exist, from every chat that may have been told.

    A chat that another transaction holds, or whose reply is under way, is left for `sweep` to
    finish. Returns the branches whose last prompts the caller must forget.
    """
    meetings = await hold_meetings(tx, acquaintance_ids, wait=False)
    held = {chat_id for chat_id in meetings if meetings[chat_id]}
    replying = await tx.values(sa.select(chats.c.id).where(chats.c.id.in_(held), _IS_REPLYING))
    busy = meetings.keys() - held | set(replying)
    await tx.insert_many(unswept_chats, [{"chat_id": chat_id} for chat_id in busy])
    return await _erase_in(tx, held)


async def unswept(tx: Tx) -> dict[int, ChatId]:
    """What there is for `sweep` to do now."""
    return {row.id: row.chat_id for row in await tx.rows(_UNSWEPT)}


async def sweep(db: Database, due: dict[int, ChatId]) -> None:
    if not due:
        return
    async with db.write() as tx:
        told = await _erase_in(tx, await _hold(tx, set(due.values()), wait=True))
        await tx.run(_LAST_PROMPTS.delete().where(_LAST_PROMPTS.c.branch_id.in_(told)))
        await tx.run(unswept_chats.delete().where(unswept_chats.c.id.in_(list(due))))


async def _hold(tx: Tx, chat_ids: Collection[ChatId], *, wait: bool) -> set[ChatId]:
    query = sa.select(chats.c.id).where(chats.c.id.in_(chat_ids)).order_by(chats.c.id)
    return set(await tx.values(query.with_for_update(key_share=True, skip_locked=not wait)))


async def _erase_in(tx: Tx, chat_ids: Collection[ChatId]) -> list[BranchId]:
    await tx.run(call_texts.delete().where(call_texts.c.chat_id.in_(chat_ids), LOGS_A_COPY))
    for met_in in chat_ids:
        await forget_rounds(tx, met_in)
    # A subquery, since a join would have SQLite walk the chats' nodes in place of the copies.
    chat_id = sa.select(nodes.c.chat_id).filter_by(id=turn_calls.c.node_id).scalar_subquery()
    telling = sa.select(*turn_calls.c["node_id", "position", "appended"], chat_id.label("chat_id"))
    rows = await tx.rows(telling.where(APPENDS_A_COPY, chat_id.in_(chat_ids)))
    copied = {_recap_in(section) for row in rows for section in row.appended} - {None}
    gone = copied - set(await tx.values(sa.select(recaps.c.id).where(recaps.c.id.in_(copied))))
    changed = set()
    for row in rows:
        if (kept := [one for one in row.appended if _recap_in(one) not in gone]) != row.appended:
            await rewrite_appended(tx, row, kept)
            changed.add(row.chat_id)
    await tx.run(chats.update().where(chats.c.id.in_(changed)).values(edition=chats.c.edition + 1))
    return await tx.values(sa.select(branches.c.id).where(branches.c.chat_id.in_(chat_ids)))


def _recap_in(section: dict[str, Any]) -> int | None:
    origin = Origin.of(section["key"]) if section["kind"] == KIND else None
    return origin.recap_id if origin else None
