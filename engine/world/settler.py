"""Settles a line's spans in order, each once the scribe has reached its end."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from engine.errors import reported
from engine.models.request import OverBudget
from engine.settlement import owed, pipeline
from engine.settlement.boundaries import Boundary
from engine.settlement.owed import Owed
from engine.settlement.pipeline import Span
from engine.settlement.tables import SpanKind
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


@dataclass(frozen=True, slots=True)
class Settler:
    db: Database
    scribe: Scribe
    kind: SpanKind
    span: Span
    unsettled: Callable[[Tx, Node], Awaitable[list[Boundary]]]
    """Of a line, oldest first."""
    forget_attempt: Callable[[Tx, Boundary], Awaitable[None]]

    async def behind(self) -> list[Branch]:
        async with self.db.read() as tx:
            return await branches.listening(tx, owed.is_owed(kind=self.kind))

    async def take_over(self, branch: Branch) -> None:
        """After a restart, no attempt waits for its time, or for a process that has gone."""
        async with self.db.write() as tx:
            await owed.hasten(tx, branch.id, kind=self.kind)
            for boundary in await self.unsettled(tx, await tree.get_node(tx, branch.head_id)):
                await pipeline.release(tx, boundary)

    async def worth_trying(self, branch: Branch, debt: Owed | None) -> bool:
        """After a failure, play brings the next attempt forward, but less and less often."""
        now = self.db.clock()
        if not (debt and debt.failures) or debt.is_due(now):
            return True
        if branch.played_at <= debt.since:
            return False
        if debt.failures >= EAGER_ATTEMPTS and now < debt.since + RESPITE_SECONDS:
            return False
        async with self.db.read() as tx:
            return not _model_is_down(await failures_of(tx, branch.id))

    async def settle_all(self, branch_id: BranchId, head: Node, waiting: list[Boundary]) -> None:
        """In order, since each may build on the last, and until one must wait."""
        while waiting:
            boundary = waiting[0]
            if not await self.recorded(branch_id, boundary.node):
                async with self.db.write() as tx:
                    if failing := await failures_of(tx, branch_id):
                        problem = failing.problem
                        await pipeline.count_failure(tx, self.span, branch_id, boundary, problem)
                return
            last = len(waiting) == 1
            done = await pipeline.settle(self.db, self.span, branch_id, boundary, last=last)
            # An edit may have reopened any of them meanwhile.
            async with self.db.write() as tx:
                await self.forget_attempt(tx, boundary)
                waiting = await self.unsettled(tx, head) if done else []

    async def recorded(self, branch_id: BranchId, node: Node) -> bool:
        """Whether the scribe has reached a node, once it has been given the chance."""
        async with self.db.read() as tx:
            if await _has_state(tx, node):
                return True
            down = _model_is_down(await failures_of(tx, branch_id))
        if not down:
            await self.scribe.catch_up(branch_id, insist=True)
        async with self.db.read() as tx:
            return await _has_state(tx, node)

    async def put_off(self, branch_id: BranchId, head: Node, fault: Exception) -> None:
        """A fault of our own backs off as the model's do, since it may follow a paid call."""
        async with self.db.write() as tx:
            if not await branches.get_branch(tx, branch_id):
                return  # The chat was deleted.
            if isinstance(fault, OverBudget):
                await owed.owe(tx, branch_id, kind=self.kind)
                await pipeline.wait_for_budget(tx, branch_id, fault, asked=True)
                return
            problem = reported(fault, f"a {self.kind}'s work failed", branch_id=branch_id).problem
            if waiting := await self.unsettled(tx, head):
                await pipeline.count_failure(tx, self.span, branch_id, waiting[0], problem)
            else:
                await owed.fail(tx, branch_id, kind=self.kind)

    async def reckon(self, branch_id: BranchId, head: Node, *, more: bool = False) -> None:
        """Strike off the debt, or see that it has a time to be tried again.

        `more` is whether work is left apart from settlements.
        """
        async with self.db.write() as tx:
            if not (branch := await branches.get_branch(tx, branch_id, lock=True)):
                return
            debt = await owed.owed_by(tx, branch_id, kind=self.kind)
            if branch.head_id == head.id and not (more or await self.unsettled(tx, head)):
                await owed.paid(tx, branch_id, kind=self.kind)
            elif not debt or debt.is_due(tx.now):
                failures = debt.failures if debt else 0
                await owed.owe(tx, branch_id, failures=failures, kind=self.kind)


async def _has_state(tx: Tx, node: Node) -> bool:
    recorded = await history.states_of(tx, [node.id])
    return bool(recorded) and not await past.is_unread(tx, node.chat_id)


def _model_is_down(failing: Failures | None) -> bool:
    return failing is not None and not failing.on_node
