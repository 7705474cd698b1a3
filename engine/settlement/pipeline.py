"""The way that every span is settled: the model proposes, and code commits all of it or none."""

from collections.abc import Awaitable, Callable
from typing import Protocol

import sqlalchemy as sa

from engine import metrics
from engine.errors import PlayError, reported
from engine.locales import sentences, tr
from engine.models.request import ModelError, OverBudget
from engine.outages import outage_of
from engine.settlement import boundaries, owed
from engine.settlement.boundaries import Boundary
from engine.settlement.tables import boundaries as rows
from engine.store.database import Database, Tx
from engine.story import branches, outbox
from engine.story.ids import BranchId

# A claim only saves a second process from paying for the same calls. The commit decides.
CLAIM_SECONDS = 600
# After so many failures in a row the channel is told.
PATIENCE = 3
ERRORS_KEPT = 20

Commit = Callable[[Tx], Awaitable[None]]


class Span(Protocol):
    """A kind of span, such as the day."""

    def name(self, boundary: Boundary) -> str: ...

    async def propose(self, boundary: Boundary, *, last: bool) -> Commit:
        """Make every model call and write nothing. `last` is false if later ones are waiting."""


async def settle(
    db: Database, span: Span, branch_id: BranchId, boundary: Boundary, *, last: bool
) -> bool:
    """Make one attempt. Returns False if it must wait: it failed, or another is making it."""
    here = rows.c.node_id == boundary.node.id
    unchanged = sa.and_(here, ~rows.c.whole, rows.c.edition == boundary.edition)
    async with db.write() as tx:
        # One that lasts too long was made before the clock was set back.
        until = sa.func.coalesce(rows.c.claimed_until, 0)
        free = (until <= tx.now) | (until > tx.now + 2 * CLAIM_SECONDS)
        claim = rows.update().where(unchanged, free).values(claimed_until=tx.now + CLAIM_SECONDS)
        if not await tx.run(claim):
            return False
    try:
        commit = await span.propose(boundary, last=last)
        async with db.write() as tx:
            # Commands lock a branch and then its boundaries, so the other order could deadlock.
            await branches.get_branch(tx, boundary.branch_id, lock=True)
            # What was derived from an earlier settlement here must not outlive it.
            edition = boundary.edition + bool(boundary.settlement_id)
            done = rows.update().values(whole=True, rewrite=False, bad_answers=0, edition=edition)
            if await tx.run(done.where(unchanged)):
                await commit(tx)
            await release(tx, boundary)
    except Exception as fault:
        metrics.settlements.labels(boundary.kind, "failed").inc()
        if outage_of(fault):
            raise
        async with db.write() as tx:
            await _note_failure(tx, span, branch_id, boundary, fault)
        return False
    metrics.settlements.labels(boundary.kind, "settled").inc()
    return True


async def release(tx: Tx, boundary: Boundary) -> None:
    await boundaries.change(tx, [boundary.node.id], claimed_until=None)


async def _note_failure(
    tx: Tx, span: Span, branch_id: BranchId, boundary: Boundary, fault: Exception
) -> None:
    if not await branches.get_branch(tx, branch_id):
        return  # The chat was deleted.
    if isinstance(fault, OverBudget):
        await release(tx, boundary)
        asked = bool(boundary.closed_by or boundary.rewrite)
        await wait_for_budget(tx, branch_id, fault, asked=asked)
        return
    error = fault if isinstance(fault, PlayError) else reported(fault, "a settlement failed")
    await boundaries.change(
        tx,
        [boundary.node.id],
        claimed_until=None,
        bad_answers=rows.c.bad_answers + int(isinstance(error, ModelError) and error.incurable),
        errors=[*boundary.errors, error.problem][-ERRORS_KEPT:],
    )
    await count_failure(tx, span, branch_id, boundary, error.problem)


async def wait_for_budget(tx: Tx, branch_id: BranchId, refusal: OverBudget, *, asked: bool) -> None:
    """It is no failure. Whoever `asked` for the work is told, once in each wait."""
    await owed.wait(tx, branch_id, refusal.until)
    if asked:
        text = sentences(
            refusal.problem, tr("What you asked for is kept, and will be written later.")
        )
        await outbox.warn_once(tx, branch_id, f"budget {refusal.until:.0f}", text)


async def count_failure(
    tx: Tx, span: Span, branch_id: BranchId, boundary: Boundary, problem: str
) -> None:
    """Put off the next attempt. Someone who asked for it is told at once, and others in time."""
    if await owed.fail(tx, branch_id, kind=boundary.kind) == (
        1 if boundary.closed_by or boundary.rewrite else PATIENCE
    ):
        name = span.name(boundary)
        text = sentences(
            tr("{name} is as it was, since it could not be written up yet.", name=name)
            if boundary.settlement_id
            else tr("{name} is closed, but could not be written up yet.", name=name),
            problem,
            tr("Play goes on, and it will be tried again."),
        )
        await outbox.announce(tx, branch_id, "warning", text)
