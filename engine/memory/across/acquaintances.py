"""Players' choices to be remembered by a character.

Whatever changes a recap locks chats and then acquaintances, each in the order of their ids. Having
begun, it takes a further chat only if that needs no waiting.
"""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import sqlalchemy as sa
from cachetools import LRUCache

from engine.cards.tables import chat_cards
from engine.memory.across.tables import acquaintances, branch_circles, recap_progress, recaps
from engine.store.database import Database, Tx
from engine.story.branches import Branch
from engine.story.ids import ChatId, PlayerId
from engine.story.tables import players

_PROBLEM = (
    sa.select(sa.func.max(recap_progress.c.problem))
    .where(recap_progress.c.acquaintance_id == acquaintances.c.id)
    .scalar_subquery()
)
_CIRCLE = sa.select(branch_circles.c.circle).filter_by(branch_id=sa.bindparam("branch_id"))
_PRESENT = (
    sa.select(acquaintances, players.c.name, players.c.first_played_at)
    .add_columns(_PROBLEM.label("problem"), _CIRCLE.scalar_subquery().label("circle"))
    .join_from(players, chat_cards, chat_cards.c.chat_id == players.c.chat_id)
    .join(acquaintances, acquaintances.c.card_id == chat_cards.c.card_id)
    .where(acquaintances.c.player_id == players.c.player_id, acquaintances.c.enabled)
    .where(players.c.chat_id == sa.bindparam("chat_id"), chat_cards.c.position == 0)
    .order_by(players.c.first_played_at.asc().nulls_last(), players.c.player_id)
)
_STRANGERS: WeakKeyDictionary[Database, LRUCache[ChatId, bool]] = WeakKeyDictionary()


@dataclass(frozen=True, slots=True)
class Acquaintance:
    id: int
    card_id: int
    player_id: PlayerId
    enabled: bool
    erased_through: int
    erased_inputs: int


@dataclass(frozen=True, slots=True)
class Present(Acquaintance):
    """One whose player is in the chat that is being played."""

    name: str
    first_played_at: float | None
    problem: str | None
    """Why a recap could not be written."""
    circle: dict[str, object] | None
    """The branch's."""


async def present_in(tx: Tx, branch: Branch) -> list[Present]:
    """Those who have it switched on, in the order in which they first played."""
    return await tx.all(Present, _PRESENT, chat_id=branch.chat_id, branch_id=branch.id)


def strangers(db: Database) -> LRUCache[ChatId, bool]:
    """By chat, whether its last prompt found no one present, so that no errand need ask again."""
    if db not in _STRANGERS:
        _STRANGERS[db] = LRUCache(10_000)
    return _STRANGERS[db]


async def find_acquaintance(
    tx: Tx, card_id: int, player_id: PlayerId, *, lock: bool = False
) -> Acquaintance | None:
    query = acquaintances.select().filter_by(card_id=card_id, player_id=player_id)
    return await tx.first(Acquaintance, query.with_for_update(key_share=True) if lock else query)


async def hold_acquaintances(tx: Tx, chat_id: ChatId) -> None:
    """Those that have recapped the chat, or tried to. The caller holds the chat."""
    rows = (recaps, recap_progress)
    owners = sa.union(*(sa.select(t.c.acquaintance_id).filter_by(chat_id=chat_id) for t in rows))
    query = sa.select(acquaintances.c.id).where(acquaintances.c.id.in_(owners))
    await tx.rows(query.order_by(acquaintances.c.id).with_for_update(key_share=True))


async def switch(tx: Tx, card_id: int, player_id: PlayerId, *, on: bool) -> None:
    key = {"card_id": card_id, "player_id": player_id}
    await tx.insert_new(acquaintances, **key, enabled=on, erased_through=0, erased_inputs=0)
    await tx.run(acquaintances.update().filter_by(**key).values(enabled=on))
