"""Which branches may have a settlement to make, and when to try."""

from dataclasses import dataclass

import sqlalchemy as sa

from engine.settlement.tables import owed
from engine.store.database import Tx
from engine.story.ids import BranchId
from engine.story.tables import branches

FIRST_WAIT_SECONDS = 60
LONGEST_WAIT_SECONDS = 3600


@dataclass(frozen=True, slots=True)
class Owed:
    retry_at: float
    failures: int


async def owe(tx: Tx, branch_id: BranchId, *, failures: int = 0) -> None:
    """Whoever calls this wakes the work too. The clock takes it up if that comes to nothing."""
    wait = min(FIRST_WAIT_SECONDS * 2 ** min(max(failures - 1, 0), 16), LONGEST_WAIT_SECONDS)
    await tx.put(owed, branch_id=branch_id, retry_at=tx.now + wait, failures=failures)


async def owed_by(tx: Tx, branch_id: BranchId) -> Owed | None:
    return await tx.first(Owed, owed.select().where(owed.c.branch_id == branch_id))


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
    return branches.c.id.in_(sa.select(owed.c.branch_id).where(owed.c.retry_at <= by))
