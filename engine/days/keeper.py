"""The days' work in the background: it finds what a branch's line lacks, and makes it."""

from engine.cards.library import CardCache
from engine.days import closing
from engine.days.planner import outline_day
from engine.days.settling import DaySpan
from engine.settlement import boundaries, owed, pipeline
from engine.settlement.asking import Side
from engine.settlement.boundaries import Boundary
from engine.store.database import Database, Tx
from engine.story import branches, tree
from engine.story.branches import Branch
from engine.story.ids import BranchId
from engine.story.tree import Node
from engine.world import history
from engine.world.scribe import Scribe, failures_of


class DayKeeper:
    def __init__(self, db: Database, side: Side, cards: CardCache, scribe: Scribe) -> None:
        self._db, self._side, self._cards, self._scribe = db, side, cards, scribe
        self._span = DaySpan(db, side, cards)

    async def behind(self) -> list[Branch]:
        async with self._db.read() as tx:
            return await branches.listening(tx, owed.is_owed())

    async def take_over(self, branch: Branch) -> None:
        """After a restart, no attempt waits for its time, or for a process that has gone."""
        async with self._db.write() as tx:
            await owed.hasten(tx, branch.id)
            for boundary in await _unsettled(tx, await tree.get_node(tx, branch.head_id)):
                await pipeline.release(tx, boundary)

    async def catch_up(self, branch_id: BranchId) -> None:
        async with self._db.read() as tx:
            if not (branch := await branches.get_branch(tx, branch_id)):
                return
            head = await tree.get_node(tx, branch.head_id)
            waiting = await _unsettled(tx, head)
            in_debt = bool(waiting or await owed.owed_by(tx, branch_id))
        if branch.stirred_at is not None and branch.due_at is None:
            async with self._db.write() as tx:
                await closing.wind(tx, branch_id)
        while waiting and await self._settle_all(branch_id, waiting):
            async with self._db.read() as tx:
                waiting = await _unsettled(tx, head)
        await outline_day(self._db, self._side, self._cards, branch_id, head)
        if in_debt:
            async with self._db.write() as tx:
                now = await branches.get_branch(tx, branch_id, lock=True)
                if now and now.head_id == head.id and not await _unsettled(tx, head):
                    await owed.paid(tx, branch_id)
                elif now and not (
                    (debt := await owed.owed_by(tx, branch_id)) and debt.retry_at > tx.now
                ):
                    await owed.owe(tx, branch_id, failures=debt.failures if debt else 0)

    async def _settle_all(self, branch_id: BranchId, waiting: list[Boundary]) -> bool:
        """In order, since each day's memory builds on the last. Returns False if one must wait."""
        for one in waiting:
            async with self._db.read() as tx:
                boundary = await boundaries.get_boundary(tx, one.node.id)
                before = await boundaries.get_boundary(tx, one.node.dawn_id)
            if boundary is None or (before and not before.whole):
                return True  # The chat was deleted, or an earlier day reopened by an edit.
            if not boundary.whole and not (
                await self._ready(branch_id, boundary)
                and await pipeline.settle(
                    self._db, self._span, branch_id, boundary, last=one is waiting[-1]
                )
            ):
                return False
        return True

    async def _ready(self, branch_id: BranchId, boundary: Boundary) -> bool:
        """Whether the day's scribes have finished, and an attempt is worth making now."""
        async with self._db.read() as tx:
            debt, failing = await owed.owed_by(tx, branch_id), await failures_of(tx, branch_id)
            recorded = await history.states_of(tx, [boundary.node.id])
        down = failing is not None and not failing.on_node
        # Each turn prompts a retry, for as long as the scribe shows that the model answers.
        hopeless = down or len(boundary.errors) >= pipeline.ERRORS_KEPT
        if hopeless and debt and debt.failures and debt.retry_at > self._db.clock():
            return False
        if recorded:
            return True
        if not down:
            await self._scribe.catch_up(branch_id, insist=True)
        async with self._db.write() as tx:
            if await history.states_of(tx, [boundary.node.id]):
                return True
            if failing := await failures_of(tx, branch_id):
                await pipeline.count_failure(tx, self._span, branch_id, boundary, failing.problem)
        return False


async def _unsettled(tx: Tx, head: Node) -> list[Boundary]:
    """Oldest first. Every day before a whole one is whole, so this is usually one look."""
    found, node_id = [], head.last_day_end
    while (boundary := await boundaries.get_boundary(tx, node_id)) and not boundary.whole:
        found.append(boundary)
        node_id = boundary.node.dawn_id
    return found[::-1]
