"""What every use case works with: the database, the models, the stage, and work in progress."""

import asyncio
from collections.abc import Awaitable
from contextlib import suppress
from functools import partial

import structlog

from engine.budgets.meter import Budgets
from engine.cards.library import CardCache
from engine.config import Config
from engine.fleet.served import Served
from engine.locks import Locks
from engine.models.calls import Models
from engine.models.provider import Provider
from engine.outages import outage_of
from engine.play.background import Background
from engine.play.features import wire
from engine.play.recovery import Recovery
from engine.play.stage import Draft, Stage
from engine.store.database import Database
from engine.story import branches, outbox, tree
from engine.story.ids import BranchId, PlaceId
from engine.tavern.library import Kits
from engine.tavern.lines import Lines

log = structlog.get_logger()


class Core:
    def __init__(self, config: Config, db: Database, stage: Stage) -> None:
        self.config = config
        self.db = db
        self.stage = stage
        self.budgets = Budgets(config, db)
        self.models = Models(Provider(config), db, self.budgets)
        self.cards = CardCache()
        self.kits = Kits()
        self.lines = Lines()
        self.features = wire(db, self.models, config, self.cards)
        self.recovery = Recovery(db)
        self.served = Served(db)
        self.chores = Background(self._do_chores, self.recovery)
        self.slow_chores = Background(self._do_slow_chores, self.recovery)
        self.errands = Background(self._do_errands, self.recovery)
        self.turn_locks = Locks()
        """By branch. Held from composing a reply until it is shown, and to move the head."""
        self.drafts: dict[BranchId, Draft] = {}
        self.narrating: set[BranchId] = set()
        """Where a turn is under way, from its preparation until it is shown."""
        self.draining = False
        """While true, no turn begins."""
        self.parked: set[BranchId] = set()
        """Where a drain cut a draft off."""
        self.toolless: set[str] = set()
        """The models whose provider has refused the lead's tools."""

    async def show(self, place_id: PlaceId | None) -> None:
        if place_id is not None and not await self.served.passes_on(place_id):
            await on_stage(self.stage.show(place_id))

    async def caught_up(self, branch_id: BranchId, *, slow: bool, seconds: float) -> None:
        """Wait for the branch's chores, but no longer than this."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await asyncio.wait([self.chores.current(branch_id)])
                if slow:
                    await asyncio.wait([self.slow_chores.current(branch_id)])

    async def _do_chores(self, branch_id: BranchId) -> None:
        try:
            for chore in self.features.chores:
                await chore.catch_up(branch_id)
        finally:
            self.slow_chores.wake(branch_id)
        await self._post_notices(branch_id)

    async def _do_slow_chores(self, branch_id: BranchId) -> None:
        try:
            await self.settle(branch_id)
        except Exception as fault:
            again = partial(self._settle_afresh, branch_id)
            if not self.recovery.put_off(fault, ("settle", branch_id), again):
                raise
            return
        finally:
            self.errands.wake(branch_id)
        await self._post_notices(branch_id)

    async def _settle_afresh(self, branch_id: BranchId) -> None:
        """A settlement that the database failed could not give up its claim."""
        if await self.take_over(branch_id):
            self.slow_chores.wake(branch_id)

    async def take_over(self, branch_id: BranchId) -> bool:
        """Whoever had begun the branch's work has gone. Returns whether the branch still exists."""
        async with self.db.read() as tx:
            branch = await branches.get_branch(tx, branch_id)
        if branch:
            for chore in self.features.slow_chores:
                await chore.take_over(branch)
        return branch is not None

    async def settle(self, branch_id: BranchId) -> None:
        for chore in self.features.slow_chores:
            await chore.catch_up(branch_id)

    async def _do_errands(self, branch_id: BranchId) -> None:
        async with self.db.read() as tx:
            if not (branch := await branches.get_branch(tx, branch_id)):
                return
            head = await tree.get_node(tx, branch.head_id)
        for errand in self.features.errands:
            try:
                await errand.catch_up(branch, head)
            except Exception as fault:
                if outage_of(fault):
                    raise
                async with self.db.read() as tx:
                    if not await branches.get_branch(tx, branch_id):
                        return  # The chat was deleted meanwhile.
                log.exception("background work failed", branch_id=branch_id)

    async def _post_notices(self, branch_id: BranchId) -> None:
        async with self.db.read() as tx:
            if not await outbox.unposted(tx, branch_id):
                return
            branch = await branches.get_branch(tx, branch_id)
        # A reply that is being written shows the branch when it is done.
        if branch and branch_id not in self.drafts:
            await self.show(branch.place_id)


async def on_stage(showing: Awaitable[None]) -> None:
    """A front end's trouble must not undo the story. The next showing makes up for it."""
    try:
        await showing
    except Exception:
        log.exception("a place could not be brought up to date")
