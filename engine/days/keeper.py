"""The days' work in the background: it finds what a branch's line lacks, and makes it."""

from engine.cards.library import CardCache
from engine.days import closing
from engine.days.planner import outline_day
from engine.days.redoing import forget_attempt
from engine.days.settling import DaySpan
from engine.errors import reported
from engine.settlement import boundaries, owed, pipeline
from engine.settlement.asking import Side
from engine.settlement.boundaries import Boundary
from engine.settlement.owed import Owed
from engine.store.database import Database, Tx
from engine.story import branches, tree
from engine.story.branches import Branch
from engine.story.ids import BranchId
from engine.story.tree import Node
from engine.world import history, past
from engine.world.scribe import Failures, Scribe, failures_of

# So many attempts may follow a turn each. After that, turns prompt one only this often.
EAGER_ATTEMPTS = 5
RESPITE_SECONDS = 900


class DayKeeper:
    def __init__(self, db: Database, side: Side, cards: CardCache, scribe: Scribe) -> None:
        self._db, self._side, self._cards, self._scribe = db, side, cards, scribe
        self._span = DaySpan(db, side, cards)

    async def behind(self) -> list[Branch]:
        async with self._db.read() as tx:
            return await branches.listening(tx, owed.is_owed(kind="day"))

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
            waiting, debt = await _unsettled(tx, head), await owed.owed_by(tx, branch_id)
        if branch.stirred_at is not None and branch.due_at is None:
            async with self._db.write() as tx:
                await closing.wind(tx, branch_id)
        if debt and not await self._worth_trying(branch, debt):
            return
        try:
            await self._settle_all(branch_id, head, waiting)
            await outline_day(self._db, self._side, self._cards, branch_id, head)
        except Exception as fault:
            await self._put_off(branch_id, head, fault)
            return
        if waiting or debt:
            await self._reckon(branch_id, head)

    async def _worth_trying(self, branch: Branch, debt: Owed) -> bool:
        """After a failure, play brings the next attempt forward, but less and less often."""
        now = self._db.clock()
        if not debt.failures or debt.is_due(now):
            return True
        if branch.played_at <= debt.since:
            return False
        if debt.failures >= EAGER_ATTEMPTS and now < debt.since + RESPITE_SECONDS:
            return False
        async with self._db.read() as tx:
            return not _model_is_down(await failures_of(tx, branch.id))

    async def _settle_all(self, branch_id: BranchId, head: Node, waiting: list[Boundary]) -> None:
        """In order, since each day's memory builds on the last, and until one must wait."""
        while waiting:
            boundary = waiting[0]
            if not await self._recorded(branch_id, boundary):
                return
            last = len(waiting) == 1
            done = await pipeline.settle(self._db, self._span, branch_id, boundary, last=last)
            # An edit may have reopened any of them meanwhile.
            async with self._db.write() as tx:
                await forget_attempt(tx, boundary)
                waiting = await _unsettled(tx, head) if done else []

    async def _recorded(self, branch_id: BranchId, boundary: Boundary) -> bool:
        """Whether the day's scribes have finished, once they have been given the chance."""
        async with self._db.read() as tx:
            if await _has_state(tx, boundary.node):
                return True
            down = _model_is_down(await failures_of(tx, branch_id))
        if not down:
            await self._scribe.catch_up(branch_id, insist=True)
        async with self._db.write() as tx:
            if await _has_state(tx, boundary.node):
                return True
            if failing := await failures_of(tx, branch_id):
                await pipeline.count_failure(tx, self._span, branch_id, boundary, failing.problem)
        return False

    async def _put_off(self, branch_id: BranchId, head: Node, fault: Exception) -> None:
        """A fault of our own backs off as the model's do, since it may follow a paid call."""
        async with self._db.write() as tx:
            if not await branches.get_branch(tx, branch_id):
                return  # The chat was deleted.
            problem = reported(fault, "a day's work failed", branch_id=branch_id).problem
            if waiting := await _unsettled(tx, head):
                await pipeline.count_failure(tx, self._span, branch_id, waiting[0], problem)
            else:
                await owed.fail(tx, branch_id)

    async def _reckon(self, branch_id: BranchId, head: Node) -> None:
        """Strike off the debt, or see that it has a time to be tried again."""
        async with self._db.write() as tx:
            if not (branch := await branches.get_branch(tx, branch_id, lock=True)):
                return
            debt = await owed.owed_by(tx, branch_id)
            if branch.head_id == head.id and not await _unsettled(tx, head):
                await owed.paid(tx, branch_id)
            elif not debt or debt.is_due(tx.now):
                await owed.owe(tx, branch_id, failures=debt.failures if debt else 0)


async def _has_state(tx: Tx, node: Node) -> bool:
    recorded = await history.states_of(tx, [node.id])
    return bool(recorded) and not await past.is_unread(tx, node.chat_id)


def _model_is_down(failing: Failures | None) -> bool:
    return failing is not None and not failing.on_node


async def _unsettled(tx: Tx, head: Node) -> list[Boundary]:
    """Oldest first. Every day before a whole one is whole, so this is usually one look."""
    found, node_id = [], head.last_day_end
    while (boundary := await boundaries.get_boundary(tx, node_id)) and not boundary.whole:
        found.append(boundary)
        node_id = boundary.node.dawn_id
    return found[::-1]
