"""Branches: a place, and the node that it stands on."""

from dataclasses import dataclass

import sqlalchemy as sa

from engine.errors import Stale
from engine.locales import tr
from engine.store.database import Tx
from engine.story.ids import BranchId, ChatId, NodeId, PlaceId, ServerId
from engine.story.inputs import unanswered
from engine.story.tables import branches, chats, inputs

MAIN = "main"


class _Lookup:
    def __init__(self, column: str) -> None:
        self.plain = branches.select().where(branches.c[column] == sa.bindparam(column))
        self.locking = self.plain.with_for_update(key_share=True)
        owner = self.plain.with_only_columns(branches.c.chat_id).scalar_subquery()
        self.locking_chat = (
            sa.select(chats.c.id).where(chats.c.id == owner).with_for_update(key_share=True)
        )


_BY_ID, _BY_PLACE = _Lookup("id"), _Lookup("place_id")
# Parameters that are named after columns are set as well.
_TOUCH = (
    branches.update()
    .where(branches.c.id == sa.bindparam("row_id"))
    .values(version=branches.c.version + 1)
)
_DIGITS = sa.bindparam("digits", type_=sa.Integer)
_HEARD_DIGITS = sa.func.length(branches.c.heard_id)
_HEAR = branches.update().where(
    branches.c.id == sa.bindparam("row_id"),
    branches.c.heard_id.is_(None)
    | (_HEARD_DIGITS < _DIGITS)
    | ((_HEARD_DIGITS == _DIGITS) & (branches.c.heard_id < sa.bindparam("event"))),
)
_MOVE = _TOUCH.where(branches.c.head_id == sa.bindparam("old_head_id")).values(
    notice_id=None,
    played_at=sa.bindparam("now"),
    writing_since=None,
    stirred_at=sa.func.coalesce(branches.c.stirred_at, sa.bindparam("now", type_=sa.Double)),
)


@dataclass(frozen=True, slots=True)
class Branch:
    id: BranchId
    chat_id: ChatId
    name: str
    head_id: NodeId
    forked_at: NodeId | None
    place_id: PlaceId | None
    age_restricted: bool
    heard_id: str | None
    notice_id: int | None
    version: int
    shown_version: int
    played_at: float
    writing_since: float | None = None
    stirred_at: float | None = None
    due_at: float | None = None
    rung_at: float | None = None
    safety_mark: NodeId | None = None
    retracted_id: NodeId | None = None
    wait_due_at: float | None = None


async def add_branch(
    tx: Tx, chat_id: ChatId, name: str, head_id: NodeId, *, forked_at: NodeId | None = None
) -> Branch:
    branch_id = await tx.insert(
        branches, chat_id=chat_id, name=name, head_id=head_id, forked_at=forked_at, played_at=tx.now
    )
    branch = await get_branch(tx, BranchId(branch_id))
    assert branch is not None
    return branch


async def get_branch(tx: Tx, branch_id: BranchId, *, lock: bool = False) -> Branch | None:
    return await _find(tx, _BY_ID, lock, id=branch_id)


async def check_exists(tx: Tx, branch: Branch) -> None:
    """For work that reads a chat over several transactions."""
    if not await get_branch(tx, branch.id):
        raise Stale(tr("That chat has been deleted."))


async def branch_at(tx: Tx, place_id: PlaceId, *, lock: bool = False) -> Branch | None:
    return await _find(tx, _BY_PLACE, lock, place_id=place_id)


async def _find(tx: Tx, lookup: _Lookup, lock: bool, **key: object) -> Branch | None:
    """Every writer locks a chat before its branches, so that none deadlock on PostgreSQL."""
    if lock:
        await tx.value(lookup.locking_chat, **key)
    return await tx.first(Branch, lookup.locking if lock else lookup.plain, **key)


async def branches_of(tx: Tx, chat_id: ChatId) -> list[Branch]:
    """The main branch comes first."""
    query = branches.select().where(branches.c.chat_id == chat_id)
    return await tx.all(Branch, query.order_by(branches.c.id))


async def move_head(tx: Tx, branch: Branch, to: NodeId) -> None:
    """Compare and swap: raises Stale if the head has moved since `branch` was read."""
    moved = await tx.change_row(
        _MOVE, row_id=branch.id, old_head_id=branch.head_id, head_id=to, now=tx.now
    )
    if not moved:
        raise Stale(
            tr("The story moved on in the meantime."), remedy=tr("Look again, then try again.")
        )


async def add_aside(tx: Tx, branch: Branch, node_id: NodeId) -> None:
    """Move the head to a new node that is no turn. A Retry button is still wanted after it."""
    await move_head(tx, branch, node_id)
    if await unanswered(tx, branch.id):
        await touch(tx, branch.id, notice_id=branch.notice_id)


async def touch(tx: Tx, branch_id: BranchId, **changes: object) -> None:
    """Record that the branch's place needs redrawing."""
    await tx.change_row(_TOUCH, row_id=branch_id, **changes)


async def mark_shown(tx: Tx, branch: Branch) -> None:
    await tx.update(branches, branch.id, shown_version=branch.version)


async def running(tx: Tx, condition: sa.ColumnElement[bool]) -> list[Branch]:
    """The branches that have a place and meet a condition."""
    query = branches.select().where(branches.c.place_id.is_not(None), condition)
    return await tx.all(Branch, query.order_by(branches.c.played_at.desc()))


async def listening(tx: Tx, *conditions: sa.ColumnElement[bool]) -> list[Branch]:
    """The branches that take inputs, the most lately played first."""
    paused = sa.exists().where(chats.c.id == branches.c.chat_id, chats.c.paused)
    return await running(tx, sa.and_(~paused, *conditions))


async def mark_heard(tx: Tx, branch_id: BranchId, event_id: str | None) -> None:
    """It never moves back among numbered events, though a missed one may be dealt with late."""
    if event_id and event_id.isdecimal():
        await tx.change_row(
            _HEAR, row_id=branch_id, heard_id=event_id, event=event_id, digits=len(event_id)
        )
    else:
        await tx.update(branches, branch_id, heard_id=event_id)


async def interrupted(tx: Tx) -> list[Branch]:
    """The branches that were left with an input waiting, or with their place out of date."""
    waiting = sa.exists().where(inputs.c.branch_id == branches.c.id, inputs.c.status == "waiting")
    return await running(tx, waiting | (branches.c.version != branches.c.shown_version))


async def shared_places(tx: Tx) -> list[tuple[ServerId, PlaceId]]:
    """Every place on a server that holds a chat."""
    query = sa.select(chats.c.server_id, branches.c.place_id).join_from(branches, chats)
    rows = await tx.rows(query.where(branches.c.place_id.is_not(None), ~chats.c.direct))
    return [(row.server_id, row.place_id) for row in rows]
