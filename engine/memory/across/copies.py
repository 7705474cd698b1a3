"""The copies of a recap that other chats' prompts leave behind, and how they are erased."""

from collections.abc import Callable
from typing import Any, NamedTuple, Self

import sqlalchemy as sa

from engine.cards.tables import chat_cards
from engine.memory.across.tables import acquaintances
from engine.models.tables import call_texts
from engine.store.database import Tx
from engine.story.ids import BranchId
from engine.story.tables import branches, chats, nodes, players, turn_calls

KIND = "acquaintance"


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


async def erase_copies(
    tx: Tx, acquaintance_id: int, gone: Callable[[Origin], bool]
) -> list[BranchId]:
    """From the stored sections and the call log of every chat that may have been told.

    Returns those chats' branches, whose last prompts the caller must forget.
    """
    meetings = (
        sa.select(chat_cards.c.chat_id)
        .join(acquaintances, acquaintances.c.card_id == chat_cards.c.card_id)
        .join(players, players.c.chat_id == chat_cards.c.chat_id)
        .where(acquaintances.c.id == acquaintance_id)
        .where(players.c.player_id == acquaintances.c.player_id)
    )
    await tx.run(
        call_texts.delete().where(
            call_texts.c.chat_id.in_(meetings), quotes_acquaintance(call_texts.c.prompt)
        )
    )

    def stays(section: dict[str, Any]) -> bool:
        origin = Origin.of(section["key"]) if section["kind"] == KIND else None
        return not (origin and origin.acquaintance_id == acquaintance_id and gone(origin))

    telling = (
        sa.select(*turn_calls.c["node_id", "position", "appended"], nodes.c.chat_id)
        .join_from(turn_calls, nodes)
        .where(nodes.c.chat_id.in_(meetings))
        .where(sa.cast(turn_calls.c.appended, sa.Text).contains(f'"{KIND}"'))
    )
    changed = set()
    for row in await tx.rows(telling):
        if (kept := list(filter(stays, row.appended))) != row.appended:
            call = turn_calls.update().filter_by(node_id=row.node_id, position=row.position)
            await tx.run(call.values(appended=kept))
            changed.add(row.chat_id)
    if changed:
        await tx.run(
            chats.update().where(chats.c.id.in_(changed)).values(edition=chats.c.edition + 1)
        )
    return await tx.values(sa.select(branches.c.id).where(branches.c.chat_id.in_(meetings)))
