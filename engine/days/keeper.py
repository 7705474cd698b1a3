"""The days' work in the background: it finds what a branch's line lacks, and makes it."""

from engine.cards.library import CardCache
from engine.days import closing
from engine.days.planner import outline_day
from engine.days.redoing import forget_attempt
from engine.days.settling import DaySpan
from engine.outages import outage_of
from engine.settlement import boundaries, owed
from engine.settlement.asking import Side
from engine.settlement.boundaries import Boundary
from engine.store.database import Database, Tx
from engine.story import branches, tree
from engine.story.branches import Branch
from engine.story.ids import BranchId
from engine.story.tree import Node
from engine.world.scribe import Scribe
from engine.world.settler import Settler


class DayKeeper:
    def __init__(self, db: Database, side: Side, cards: CardCache, scribe: Scribe) -> None:
        self._db, self._side, self._cards = db, side, cards
        span = DaySpan(db, side, cards)
        self._settler = Settler(db, scribe, "day", span, _unsettled, forget_attempt)

    async def behind(self) -> list[Branch]:
        return await self._settler.behind()

    async def take_over(self, branch: Branch) -> None:
        await self._settler.take_over(branch)

    async def catch_up(self, branch_id: BranchId) -> None:
        async with self._db.read() as tx:
            if not (branch := await branches.get_branch(tx, branch_id)):
                return
            head = await tree.get_node(tx, branch.head_id)
            waiting, debt = await _unsettled(tx, head), await owed.owed_by(tx, branch_id)
        if branch.stirred_at is not None and branch.due_at is None:
            async with self._db.write() as tx:
                await closing.wind(tx, branch_id)
        if not await self._settler.worth_trying(branch, debt):
            return
        try:
            await self._settler.settle_all(branch_id, head, waiting)
            await outline_day(self._db, self._side, self._cards, branch_id, head)
        except Exception as fault:
            if outage_of(fault):
                raise
            await self._settler.put_off(branch_id, head, fault)
            return
        if waiting or debt:
            await self._settler.reckon(branch_id, head)


async def _unsettled(tx: Tx, head: Node) -> list[Boundary]:
    """Oldest first. Every day before a whole one is whole, so this is usually one look."""
    found, node_id = [], head.last_day_end
    while (boundary := await boundaries.get_boundary(tx, node_id)) and not boundary.whole:
        found.append(boundary)
        node_id = boundary.node.dawn_id
    return found[::-1]
