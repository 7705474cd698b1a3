"""Inputs that wait for their turn to form: for a round, a quiet, a vote or their player's go."""

from collections.abc import Iterable

import sqlalchemy as sa

from engine.store.database import Tx
from engine.story.ids import BranchId, InputId
from engine.story.inputs import Input, unanswered
from engine.story.tables import inputs

# Among an input's details: the reply whose option it is, and whether it uses up no one's go.
OPTION_OF = "option_of"
OUT_OF_TURN = "out_of_turn"
# Among a pause's details: the inputs that were gathered before it, and so do not end it.
EARLY = "early"

_IS_GATHERED = inputs.c.status == "gathered"
_OF_BRANCH = inputs.c.branch_id == sa.bindparam("branch")
_STANDING = (_OF_BRANCH, _IS_GATHERED, inputs.c.text != "")
_GATHERED = inputs.select().where(*_STANDING).order_by(inputs.c.id)
_SPAN = sa.select(sa.func.min(inputs.c.created_at), sa.func.max(inputs.c.created_at)).where(
    *_STANDING
)
_NEWEST = sa.select(sa.func.max(inputs.c.id)).where(_OF_BRANCH, inputs.c.status == "waiting")
_GATHER = inputs.update().where(inputs.c.id == _NEWEST.scalar_subquery()).values(status="gathered")


async def gather_newest(tx: Tx, branch_id: BranchId) -> None:
    """The input that this transaction, which holds the branch, has just added."""
    await tx.run(_GATHER, branch=branch_id)


async def gathered(tx: Tx, branch_id: BranchId) -> list[Input]:
    return await tx.all(Input, _GATHERED, branch=branch_id)


async def unplayed(tx: Tx, branch_id: BranchId) -> list[Input]:
    """Those that await a reply, and then those that wait for their turn."""
    return [*await unanswered(tx, branch_id), *await gathered(tx, branch_id)]


async def gathered_between(tx: Tx, branch_id: BranchId) -> tuple[float, float]:
    """When the first and the last were said. There must be one."""
    (row,) = await tx.rows(_SPAN, branch=branch_id)
    return row[0], row[1]


async def branches_gathering(tx: Tx, ids: Iterable[InputId]) -> set[BranchId]:
    query = sa.select(inputs.c.branch_id).where(inputs.c.id.in_(list(ids)), _IS_GATHERED)
    return set(await tx.values(query))
