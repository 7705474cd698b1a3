"""Taking hold of a branch in order to move its head."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING

from engine.errors import PlayError, Stale
from engine.locales import tr, tr_later
from engine.play.access import Table, table_of
from engine.play.core import Core
from engine.play.seat import Seat
from engine.store.database import Tx
from engine.story import inputs, tree
from engine.story.branches import Branch
from engine.story.ids import NodeId

if TYPE_CHECKING:
    from engine.play.engine import Engine

MOVED_ON = tr_later("The story has moved on since then.")


class Busy(PlayError):
    def __init__(self) -> None:
        super().__init__(tr("A reply is being written."), remedy=tr("Wait for it, or press Stop."))


async def require_quiet(core: Core, tx: Tx, branch: Branch) -> None:
    said = await inputs.unanswered(tx, branch.id)
    if branch.id in core.drafts or any(one.status == "waiting" for one in said):
        raise Busy


@asynccontextmanager
async def holding(core: "Engine", seat: Seat, *, at: NodeId | None = None) -> AsyncIterator[Table]:
    """Hold the seat's branch between turns, where it stood when the player asked.

    `at` is the turn that the player's button belongs to, which must still be the last.
    """
    async with core.db.read() as tx:
        seen = await table_of(tx, seat, to_play=True)
        if at is not None and (await tree.last_turn(tx, seen.head)).id != at:
            raise Stale(tr(MOVED_ON), remedy=tr("Use the buttons under the last reply."))
        await require_quiet(core, tx, seen.branch)
    async with core.turn_locks[seen.branch.id]:
        async with core.db.read() as tx:
            table = await table_of(tx, seat, to_play=True)
            await require_quiet(core, tx, table.branch)
        if (table.branch.id, table.head) != (seen.branch.id, seen.head):
            raise Stale(
                tr("The story moved on just now."), remedy=tr("Look again, then try again.")
            )
        try:
            yield table
        finally:
            if table.branch.wait_due_at is not None:
                core.replies.wake(table.branch.id)


@asynccontextmanager
async def between_turns(core: Core, seat: Seat) -> AsyncIterator[Branch]:
    """Hold the seat's branch once any reply is written, so that what was typed is not lost."""
    async with core.db.read() as tx:
        branch = (await table_of(tx, seat, to_play=True)).branch
    async with core.turn_locks[branch.id]:
        async with core.db.read() as tx:
            if (await table_of(tx, seat, to_play=True)).branch.id != branch.id:
                raise Stale(tr(MOVED_ON))
        yield branch


async def moved(core: Core, branch: Branch) -> None:
    """Call after a move is committed."""
    core.chores.wake(branch.id)
    await core.show(branch.place_id)
