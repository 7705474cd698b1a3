"""Which branches may have a settlement to make, and when to try."""

from dataclasses import dataclass

import sqlalchemy as sa

from engine.settlement.tables import owed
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

_OWED = owed.select().where(owed.c.branch_id == sa.bindparam("branch_id"))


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


async def owe(tx: Tx, branch_id: BranchId, *, failures: int = 0) -> None:
    """Whoever calls this wakes the work too. The clock takes it up if that comes to nothing."""
    await tx.put(owed, branch_id=branch_id, retry_at=tx.now + _wait(failures), failures=failures)


async def fail(tx: Tx, branch_id: BranchId) -> int:
    """Put the work off for longer. Returns how many times in a row it has failed."""
    before = await owed_by(tx, branch_id)
    failures = (before.failures if before else 0) + 1
    await owe(tx, branch_id, failures=failures)
    return failures


async def owed_by(tx: Tx, branch_id: BranchId) -> Owed | None:
    return await tx.first(Owed, _OWED, branch_id=branch_id)


async def next_retry(tx: Tx) -> float | None:
    first = sa.select(sa.func.min(owed.c.retry_at)).where(owed.c.retry_at > tx.now)
    retry_at: float | None = await tx.value(first)
    return retry_at


async def paid(tx: Tx, branch_id: BranchId) -> None:
    await tx.run(owed.delete().where(owed.c.branch_id == branch_id))


async def hasten(tx: Tx, branch_id: BranchId) -> None:
    await tx.run(owed.update().where(owed.c.branch_id == branch_id).values(retry_at=0))


def is_owed(*, by: float = float("inf")) -> sa.ColumnElement[bool]:
    """A condition on branches."""
    due = (owed.c.retry_at <= by) | (owed.c.retry_at > by + _FURTHEST_SECONDS)
    return branches.c.id.in_(sa.select(owed.c.branch_id).where(due))
