"""The list of a table's players, in the order in which they joined."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Literal

import sqlalchemy as sa

from engine.store.database import Tx
from engine.story.ids import ChatId, PlayerId
from engine.story.tables import players
from engine.table.roster_tables import roster

MAX_SEATS = 25

# One who is "asking" has pressed Join at a closed table. One who has "left" keeps their position,
# from which the order goes on. One who is "watching" has never had a seat.
Status = Literal["here", "away", "asking", "left", "watching"]

_OF_CHAT = (
    sa.select(
        *(column for column in roster.c if column.name != "name"),
        sa.func.coalesce(players.c.name, roster.c.name).label("name"),
    )
    .outerjoin_from(
        roster,
        players,
        (players.c.chat_id == roster.c.chat_id) & (players.c.player_id == roster.c.player_id),
    )
    .where(roster.c.chat_id == sa.bindparam("chat_id"))
)
_LISTED = _OF_CHAT.where(roster.c.status != "watching").order_by(
    roster.c.position, roster.c.player_id
)
_ONE = _OF_CHAT.where(roster.c.player_id == sa.bindparam("player_id"))


@dataclass(frozen=True, slots=True)
class Member:
    player_id: PlayerId
    name: str
    status: Status = "watching"
    position: int = 0
    ping: bool = False
    missed: int = 0
    told_at: float | None = None

    @property
    def is_here(self) -> bool:
        return self.status == "here"

    @property
    def is_seated(self) -> bool:
        return self.status in ("here", "away")


async def roster_of(tx: Tx, chat_id: ChatId) -> list[Member]:
    """Without those who have only ever watched."""
    return await tx.all(Member, _LISTED, chat_id=chat_id)


async def get_member(tx: Tx, chat_id: ChatId, player_id: PlayerId) -> Member | None:
    return await tx.first(Member, _ONE, chat_id=chat_id, player_id=player_id)


async def put_member(tx: Tx, chat_id: ChatId, member: Member) -> None:
    await tx.put(roster, chat_id=chat_id, **asdict(member))


def in_turn_after(everyone: Sequence[Member], player_id: PlayerId | None) -> list[Member]:
    """Those who are here, going round the table from the next after this player."""
    start = next((n + 1 for n, one in enumerate(everyone) if one.player_id == player_id), 0)
    return [one for one in (*everyone[start:], *everyone[:start]) if one.is_here]
