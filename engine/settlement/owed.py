"""Which branches may have a settlement to make, and when to try.

Days and chapters each have a ledger, so that neither strikes off or puts off the other's work.
"""

from dataclasses import dataclass

import sqlalchemy as sa

from engine.settlement.tables import SpanKind, chapters_owed, owed
from engine.store.database import Tx
from engine.story.ids import BranchId
from engine.story.tables import branches

FIRST_WAIT_SECONDS = 60
LONGEST_WAIT_SECONDS = 3600
# An attempt may pay for several calls before it fails, so what keeps failing is tried only daily.
HOURLY_FAILURES = 16
DAILY_SECONDS = 24 * 3600
# A time further off than this was set by a clock that has since been put right.
_FURTHEST_SECONDS = 2 * DAILY_SECONDS

_LEDGERS: dict[SpanKind, sa.Table] = {"day": owed, "chapter": chapters_owed}
_OWED = {
    kind: ledger.select().where(ledger.c.branch_id == sa.bindparam("branch_id"))
    for kind, ledger in _LEDGERS.items()
}
_OF_ANY_KIND = sa.union_all(*_OWED.values()).order_by("retry_at")


@dataclass(frozen=True, slots=True)
class Owed:
    retry_at: float
    failures: int

    @property
    def since(self) -> float:
        """When the work was last put off."""
        return self.retry_at - _wait(self.failures)

    def is_due(self, now: float) -> bool:
        return not now < self.retry_at <= now + _FURTHEST_SECONDS


def _wait(failures: int) -> int:
    if failures > HOURLY_FAILURES:
        return DAILY_SECONDS
    return min(FIRST_WAIT_SECONDS << max(failures - 1, 0), LONGEST_WAIT_SECONDS)


async def owe(tx: Tx, branch_id: BranchId, *, failures: int = 0, kind: SpanKind = "day") -> None:
    """Whoever calls this wakes the work too. The clock takes it up if that comes to nothing."""
    retry_at = tx.now + _wait(failures)
    await tx.put(_LEDGERS[kind], branch_id=branch_id, retry_at=retry_at, failures=failures)


async def fail(tx: Tx, branch_id: BranchId, *, kind: SpanKind = "day") -> int:
    """Put the work off for longer. Returns how many times in a row it has failed."""
    before = await owed_by(tx, branch_id, kind=kind)
    failures = (before.failures if before else 0) + 1
    await owe(tx, branch_id, failures=failures, kind=kind)
    return failures


async def owed_by(tx: Tx, branch_id: BranchId, *, kind: SpanKind = "day") -> Owed | None:
    return await tx.first(Owed, _OWED[kind], branch_id=branch_id)


async def soonest(tx: Tx, branch_id: BranchId) -> Owed | None:
    """Of either kind."""
    return await tx.first(Owed, _OF_ANY_KIND, branch_id=branch_id)


async def next_retry(tx: Tx) -> float | None:
    times = (sa.select(one.c.retry_at).where(one.c.retry_at > tx.now) for one in _LEDGERS.values())
    coming = sa.union_all(*times).subquery()
    retry_at: float | None = await tx.value(sa.select(sa.func.min(coming.c.retry_at)))
    return retry_at


async def paid(tx: Tx, branch_id: BranchId, *, kind: SpanKind = "day") -> None:
    await tx.run(_LEDGERS[kind].delete().filter_by(branch_id=branch_id))


async def hasten(tx: Tx, branch_id: BranchId, *, kind: SpanKind = "day") -> None:
    await tx.run(_LEDGERS[kind].update().filter_by(branch_id=branch_id).values(retry_at=0))


async def wait(tx: Tx, branch_id: BranchId, until: float) -> None:
    """Put off whatever is owed, of either kind, and count no failure."""
    retry_at = min(until, tx.now + DAILY_SECONDS)
    for ledger in _LEDGERS.values():
        await tx.run(ledger.update().filter_by(branch_id=branch_id).values(retry_at=retry_at))


async def bring_forward(tx: Tx, branch_id: BranchId) -> None:
    """Have the clock look at all of the branch's background work in its next round."""
    await tx.insert_new(owed, branch_id=branch_id, retry_at=0, failures=0)
    for kind in _LEDGERS:
        await hasten(tx, branch_id, kind=kind)


def is_owed(*, by: float = float("inf"), kind: SpanKind | None = None) -> sa.ColumnElement[bool]:
    """A condition on branches. With no kind, either will do."""

    def due_in(ledger: sa.Table) -> sa.ColumnElement[bool]:
        due = (ledger.c.retry_at <= by) | (ledger.c.retry_at > by + _FURTHEST_SECONDS)
        return branches.c.id.in_(sa.select(ledger.c.branch_id).where(due))

    return sa.or_(*(due_in(ledger) for one, ledger in _LEDGERS.items() if kind in (None, one)))
