"""Which of a player's chats are due for a recap."""

from dataclasses import dataclass

import sqlalchemy as sa

from engine.cards.tables import chat_cards
from engine.memory.across.acquaintances import Acquaintance
from engine.memory.across.recaps import IS_MAIN
from engine.memory.across.tables import acquaintances, recap_progress, recaps
from engine.store.database import Tx
from engine.store.schema import RowId
from engine.story.ids import BranchId, ChatId, NodeId
from engine.story.tables import branches, nodes, players
from engine.story.tree import Node

CHATS_TAKEN_IN = 10
TURNS_A_RECAP = 20
PLAYERS_EXPECTED = 5
# Someone who plays two chats by turns would otherwise pay for a recap with each.
BURST, BURST_SECONDS = 3, 900
FIRST_PAUSE_SECONDS = 60
LONGEST_PAUSE_SECONDS = 6 * 3600

_ID = sa.bindparam("acquaintance_id", type_=RowId)
_LATELY = sa.select(sa.func.count()).where(
    recaps.c.acquaintance_id == _ID,
    recaps.c.chat_id == branches.c.chat_id,
    recaps.c.created_at > sa.bindparam("since"),
)
_OWN = (recap_progress.c.acquaintance_id == _ID) & (recap_progress.c.chat_id == players.c.chat_id)
_CHATS = (
    sa.select(branches.c.chat_id, branches.c.head_id, nodes.c.turn_number, nodes.c.kind)
    .add_columns(
        branches.c.id.label("branch_id"),
        recap_progress.c.head_id.label("seen_id"),
        sa.func.coalesce(recap_progress.c.turn_number, 0).label("seen_turn"),
        sa.func.coalesce(recap_progress.c.failures, 0).label("failures"),
        recap_progress.c.tried_at,
        _LATELY.scalar_subquery().label("lately"),
    )
    .join_from(players, chat_cards, chat_cards.c.chat_id == players.c.chat_id)
    .join(branches, branches.c.chat_id == players.c.chat_id)
    .join(nodes, nodes.c.id == branches.c.head_id)
    .outerjoin(recap_progress, _OWN)
    .where(players.c.player_id == sa.bindparam("player_id"), players.c.first_played_at.is_not(None))
    .where(chat_cards.c.card_id == sa.bindparam("card_id"), chat_cards.c.position == 0, IS_MAIN)
    .order_by(branches.c.played_at.desc())
    .limit(CHATS_TAKEN_IN)
)

_SEEN = sa.exists().where(
    recap_progress.c.acquaintance_id == acquaintances.c.id,
    recap_progress.c.chat_id == branches.c.chat_id,
    recap_progress.c.head_id == branches.c.head_id,
)
_HERE = chat_cards.alias("here")
_EXPECTED = (
    acquaintances.select()
    .join(_HERE, _HERE.c.card_id == acquaintances.c.card_id)
    .join(players, players.c.player_id == acquaintances.c.player_id)
    .join(chat_cards, chat_cards.c.chat_id == players.c.chat_id)
    .join(branches, branches.c.chat_id == players.c.chat_id)
    .where(_HERE.c.chat_id == sa.bindparam("chat_id"), chat_cards.c.card_id == _HERE.c.card_id)
    .where(acquaintances.c.enabled, players.c.first_played_at.is_not(None), IS_MAIN, ~_SEEN)
    .group_by(*acquaintances.c)
    .order_by(sa.func.max(branches.c.played_at).desc())
    .limit(PLAYERS_EXPECTED)
)


@dataclass(frozen=True, slots=True)
class Progress:
    """A chat's main branch, and where that stood when it was last looked at."""

    chat_id: ChatId
    branch_id: BranchId
    head_id: NodeId
    turn_number: int
    kind: str
    seen_id: NodeId | None
    seen_turn: int
    failures: int
    tried_at: float | None
    lately: int
    """How many recaps it has had in the last `BURST_SECONDS`."""

    def is_resting(self, now: float, longest: float = LONGEST_PAUSE_SECONDS) -> bool:
        pause = min(FIRST_PAUSE_SECONDS * 2 ** min(self.failures - 1, 16), longest)
        return self.failures > 0 and 0 <= now - (self.tried_at or 0) < pause

    def is_due(self, playing: Node, now: float, *, present: bool) -> bool:
        if self.seen_id == self.head_id or self.is_resting(now):
            return False
        # The stretches that were written before a failure do not hold up the rest.
        rested = self.lately < BURST or self.failures > 0
        if self.chat_id != playing.chat_id:
            return rested or (present and playing.turn_number <= 1)
        asked = self.tried_at is not None and self.seen_id is None
        long = abs(self.turn_number - self.seen_turn) >= TURNS_A_RECAP
        return long or ((asked or self.kind == "day_end") and rested)


async def expected_in(tx: Tx, chat_id: ChatId) -> list[Acquaintance]:
    """Who may join a chat that has just begun: those who last left its character unrecapped."""
    return await tx.all(Acquaintance, _EXPECTED, chat_id=chat_id)


async def due_chats(tx: Tx, known: Acquaintance, playing: Node, *, present: bool) -> list[Progress]:
    """The most lately played first, but a chat that keeps failing holds up no other for long."""
    found = await _latest_chats(tx, known)
    if any(one.is_resting(tx.now, FIRST_PAUSE_SECONDS) for one in found):
        return []
    due = (one for one in found if one.is_due(playing, tx.now, present=present))
    return sorted(due, key=lambda one: one.failures)


async def _latest_chats(tx: Tx, known: Acquaintance) -> list[Progress]:
    who = {"acquaintance_id": known.id, "player_id": known.player_id, "card_id": known.card_id}
    return await tx.all(Progress, _CHATS, **who, since=tx.now - BURST_SECONDS)


async def ask_for_recaps(tx: Tx, known: Acquaintance) -> BranchId | None:
    """Make the player's latest chat due. Returns the branch whose errand then takes in them all."""
    if not (found := await _latest_chats(tx, known)):
        return None
    key = {"acquaintance_id": known.id, "chat_id": found[0].chat_id}
    await tx.insert_new(recap_progress, **key, tried_at=tx.now)
    await tx.run(recap_progress.update().filter_by(**key).values(head_id=None))
    return found[0].branch_id


async def mark_seen(tx: Tx, known: Acquaintance, chat: Progress) -> None:
    seen = {"head_id": chat.head_id, "turn_number": chat.turn_number}
    await _put(tx, known, chat, **seen, failures=0, problem="")


async def mark_failed(tx: Tx, known: Acquaintance, chat: Progress, problem: str) -> None:
    await _put(tx, known, chat, head_id=None, failures=chat.failures + 1, problem=problem)


async def _put(tx: Tx, known: Acquaintance, chat: Progress, **values: object) -> None:
    key = {"acquaintance_id": known.id, "chat_id": chat.chat_id}
    await tx.put(recap_progress, **key, tried_at=tx.now, **values)
