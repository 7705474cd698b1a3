"""What a branch is waiting for, between one reply and the next.

A branch whose `wait_due_at` is NULL has no table to keep, and costs its turns nothing. Any other
is looked at after each turn and each move, and by that time at the latest.
"""

import sqlalchemy as sa
from pydantic import BaseModel

from engine.store.database import Tx
from engine.story.ids import BranchId, ChatId, NodeId, PlaceId, PlayerId, ServerId
from engine.story.tables import branches, chats
from engine.table.roster_tables import waits
from engine.table.votes import Vote

_OF_BRANCH = sa.select(waits.c.wait).where(waits.c.branch_id == sa.bindparam("branch_id"))


class Wait(BaseModel):
    """Stored as JSON, so fields are only ever added."""

    turn_id: NodeId | None = None
    """The reply that is to be answered."""
    first_take: NodeId | None = None
    since: float | None = None
    """When the round began, or the go of whoever is `up`."""
    up: PlayerId | None = None
    passed: list[PlayerId] = []
    pinged: list[PlayerId] = []
    hurried: bool = False
    """A host has asked to go on without waiting."""
    vote: Vote | None = None
    place_id: PlaceId | None = None
    """Where the notices were posted."""
    line_id: int | None = None
    card_id: int | None = None


async def wait_of(tx: Tx, branch_id: BranchId) -> Wait:
    return Wait.model_validate(await tx.value(_OF_BRANCH, branch_id=branch_id) or {})


async def put_wait(tx: Tx, branch_id: BranchId, wait: Wait) -> None:
    await tx.put(waits, branch_id=branch_id, wait=wait.model_dump(mode="json"))


async def look_again_at(tx: Tx, branch_id: BranchId, due_at: float | None) -> None:
    await tx.update(branches, branch_id, wait_due_at=due_at)


async def stir(tx: Tx, branch_id: BranchId) -> None:
    """Something has changed. The caller wakes the branch, and a restart would."""
    await look_again_at(tx, branch_id, tx.now)


async def stir_chat(tx: Tx, chat_id: ChatId) -> list[BranchId]:
    """Returns the branches to wake."""
    return await _stir_all(tx, branches.c.chat_id == chat_id)


async def stir_server(tx: Tx, server_id: ServerId) -> list[BranchId]:
    """Only where there is a table to keep. The others find out with their next input."""
    of_server = branches.c.chat_id.in_(sa.select(chats.c.id).where(chats.c.server_id == server_id))
    return await _stir_all(tx, of_server & branches.c.wait_due_at.is_not(None))


async def _stir_all(tx: Tx, condition: sa.ColumnElement[bool]) -> list[BranchId]:
    stirred = branches.update().where(condition, branches.c.place_id.is_not(None))
    return await tx.values(stirred.values(wait_due_at=tx.now).returning(branches.c.id))


def is_due(now: float) -> sa.ColumnElement[bool]:
    return branches.c.wait_due_at <= now


async def next_due(tx: Tx) -> float | None:
    query = sa.select(sa.func.min(branches.c.wait_due_at)).where(branches.c.wait_due_at > tx.now)
    due_at: float | None = await tx.value(query)
    return due_at
