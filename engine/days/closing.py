"""Closing a day, when a player asks or the clock says so. What is due lives on the branch's row."""

import sqlalchemy as sa

from engine.days.schedule import next_close
from engine.settlement import boundaries, owed
from engine.store.database import Tx
from engine.story import branches, chats, inputs, tree
from engine.story.branches import Branch
from engine.story.ids import BranchId, ChatId, PlayerId, ServerId
from engine.story.settings import Settings, settings_for
from engine.story.tables import branches as rows
from engine.story.tables import chats as chat_rows
from engine.story.tables import nodes, turn_inputs
from engine.story.tree import Node

NEVER = 2.0**62
# A process that dies while it writes a reply holds the day open for this long.
_LONGEST_REPLY_SECONDS = 900
# No schedule gives a time further off than this. One that is was set by a clock since put right.
_FURTHEST_SECONDS = 3 * 24 * 3600


def is_unwound(now: float) -> sa.ColumnElement[bool]:
    """A condition on branches: it has been played, and its day has no sound time to end."""
    too_far = (rows.c.due_at > now + _FURTHEST_SECONDS) & (rows.c.due_at < NEVER)
    return sa.and_(rows.c.stirred_at.is_not(None), rows.c.due_at.is_(None) | too_far)


def is_due(now: float) -> sa.ColumnElement[bool]:
    return sa.and_(rows.c.stirred_at.is_not(None), rows.c.due_at <= now)


async def next_due(tx: Tx) -> float | None:
    coming = sa.and_(rows.c.stirred_at.is_not(None), rows.c.due_at > tx.now)
    due_at: float | None = await tx.value(sa.select(sa.func.min(rows.c.due_at)).where(coming))
    return due_at


async def close_day(tx: Tx, branch: Branch, head: Node, *, by: PlayerId | None) -> Node:
    """Later play belongs to the next day. Raises Stale if another has moved the head."""
    node = await tree.append(tx, head, "day_end")
    before = await boundaries.get_boundary(tx, node.dawn_id)
    await boundaries.add_boundary(tx, node, branch.id, by, after=before)
    await branches.add_aside(tx, branch, node.id)
    await tx.update(rows, branch.id, stirred_at=None, due_at=None)
    await owed.owe(tx, branch.id)
    return node


async def close_if_due(tx: Tx, branch_id: BranchId, *, before_turn: bool = False) -> bool:
    """The caller holds the branch's turn lock, and says if it is itself about to play a turn."""
    branch = await branches.get_branch(tx, branch_id, lock=True)
    if branch is None or branch.due_at is None or branch.due_at > tx.now:
        return False
    if (await chats.get_chat(tx, branch.chat_id)).paused or branch.place_id is None:
        return False
    if being_written(tx, branch):
        return False
    waiting = (said.status == "waiting" for said in await inputs.unanswered(tx, branch.id))
    if any(waiting) and not before_turn:
        return False
    await tx.update(rows, branch.id, stirred_at=None, due_at=None, rung_at=branch.due_at)
    head = await tree.get_node(tx, branch.head_id)
    if not ((await _settings(tx, branch)).day_ends and await played_today(tx, head)):
        return False
    await close_day(tx, branch, head, by=None)
    return True


async def played_today(tx: Tx, head: Node) -> bool:
    answered = sa.exists().where(turn_inputs.c.node_id == nodes.c.id)
    found = await tree.nearest(tx, head, answered | (nodes.c.kind == "day_end"))
    return found is not None and found.kind == "turn"


async def wind(tx: Tx, branch_id: BranchId) -> None:
    """Give a day that has been played its time to end."""
    branch = await branches.get_branch(tx, branch_id, lock=True)
    unwound = sa.select(rows.c.id).where(rows.c.id == branch_id, is_unwound(tx.now))
    if branch and branch.stirred_at is not None and await tx.value(unwound):
        after = min(branch.stirred_at, tx.now)
        # A clock that is set back must not come round to the same evening twice.
        if branch.rung_at and branch.rung_at < tx.now + _FURTHEST_SECONDS / 2:
            after = max(after, branch.rung_at)
        due_at = next_close(await _settings(tx, branch), after)
        await tx.update(rows, branch.id, due_at=due_at or NEVER)


async def reschedule(tx: Tx, server_id: ServerId, chat_id: ChatId | None) -> list[BranchId]:
    """A new schedule counts from now, so a time that has passed today means tomorrow.

    Returns the branches to wake.
    """
    scope = chat_rows.c.id == chat_id if chat_id else chat_rows.c.server_id == server_id
    affected = rows.c.chat_id.in_(sa.select(chat_rows.c.id).where(scope))
    waiting = sa.and_(
        rows.c.stirred_at.is_not(None), sa.func.coalesce(rows.c.due_at, NEVER) > tx.now
    )
    unwind = rows.update().where(affected, waiting).values(stirred_at=tx.now, due_at=None)
    return await tx.values(unwind.returning(rows.c.id))


def being_written(tx: Tx, branch: Branch, *, since: float = 0) -> bool:
    """Whether a reply is under way, as the database shows it: it may be another process's."""
    began = branch.writing_since
    return began is not None and began >= since and abs(tx.now - began) < _LONGEST_REPLY_SECONDS


async def _settings(tx: Tx, branch: Branch) -> Settings:
    chat = await chats.get_chat(tx, branch.chat_id)
    return await settings_for(tx, chat.server_id, chat)
