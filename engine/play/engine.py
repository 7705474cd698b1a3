"""The running engine: it answers inputs, and takes up unfinished work after a restart."""

import asyncio
import time
from collections.abc import Callable
from functools import partial
from typing import Self

import structlog

from engine.adventure.gate import holds_play
from engine.config import Config
from engine.days import closing
from engine.fleet.crew import Crew
from engine.fleet.lease import Lease
from engine.play import draining
from engine.play.adventure import chapter_play
from engine.play.background import Background, Meanwhile
from engine.play.canon.extractor import Extractor
from engine.play.core import Core
from engine.play.courtesy import CourteousDatabase, unhurried
from engine.play.delegating import settled_by_worker
from engine.play.narrate import narrate, or_say_why, own_up
from engine.play.prepare import Take
from engine.play.room.coauthor import Coauthor
from engine.play.scenes import post_morning
from engine.play.stage import Stage
from engine.play.table import forming
from engine.play.timekeeper import Timekeeper
from engine.settlement.asking import Side
from engine.settlement.boundaries import get_boundary
from engine.settlement.owed import soonest
from engine.store.database import Clock, Database
from engine.story import branches, chats, inputs, tree
from engine.story.branches import Branch
from engine.story.ids import BranchId, PlaceId, ServerId
from engine.story.settings import settings_for
from engine.story.tree import Node

log = structlog.get_logger()

_FRESH_STARTS = ("plan", "day_end")


class Engine(Core):
    def __init__(self, config: Config, db: Database, stage: Stage) -> None:
        super().__init__(config, db, stage)
        self.replies = Background(partial(or_say_why, self, self._answer), self.recovery)
        self.coauthor = Coauthor(self)
        self.meanwhile = Meanwhile()
        self.crew = Crew(db)
        self.timekeeper = Timekeeper(self, self.replies, self.crew)
        self.extractor = Extractor(db, Side(self.models, config), self.crew, self.recovery)
        self.opened_at = db.clock()
        self._resumed: frozenset[int] = frozenset()

    @classmethod
    async def open(cls, config: Config, stage: Stage, *, clock: Clock = time.time) -> Self:
        """Connect to the database, and migrate it if it is older."""
        return cls(config, await CourteousDatabase.open(config.database_url, clock=clock), stage)

    async def resume(self, serves: Callable[[PlaceId], bool], own: ServerId | None = None) -> None:
        """Take up what a restart interrupted, and keep time, in this front end's places.

        `own` is a server that no other kind of front end has, for one whose places do not last.
        """
        # A front end calls this again when it reconnects, by when the work begun is our own.
        served = self.served
        served.places, new = serves, served.shards.only(served.shards.ids - self._resumed)
        for slow in self.features.slow_chores if new.ids else ():
            for branch in await served.among(await slow.behind(), new):
                await slow.take_over(branch)
        self._resumed |= new.ids
        await self.timekeeper.start()
        async with self.db.read() as tx:
            interrupted = await branches.interrupted(tx)
        for branch in await served.among(interrupted):
            self.replies.wake(branch.id)
        for chore in self.features.chores:
            for branch in await served.among(await chore.behind()):
                self.chores.wake(branch.id)
        await self.coauthor.resume(served)
        extract = partial(self.extractor.resume, serves, own, served.has_server)
        self.timekeeper.after_budget = extract
        await extract()

    async def follow_others(self, lease: Lease) -> None:
        """Count the workers, and show what other processes have changed in our places."""
        await self.crew.count(any_running=any(one.is_worker for one in lease.others))
        if self.served.shards.ids:
            for branch_id in await self.served.take_nudges():
                self.replies.wake(branch_id)

    async def settle(self, branch_id: BranchId) -> None:
        if not await settled_by_worker(self, self.crew, branch_id):
            await super().settle(branch_id)

    async def idle(self) -> None:
        """Wait until every stored input is answered, and the chats' background work is done."""
        while tasks := [task for worker in self._workers for task in worker.tasks]:
            await asyncio.wait(tasks)

    async def drain(self) -> None:
        """Begin no more turns, let those in flight finish, and park what outlasts the grace.

        A parked turn's draft is taken down and its inputs stay waiting, for the next `resume`.
        """
        workers = (self.replies, self.coauthor, self.chores)
        grace = self.config.stop_seconds
        if parked := await draining.drain(self, lambda: any(w.tasks for w in workers), grace):
            log.info("unfinished replies were parked", replies=parked)

    async def close(self) -> None:
        """Stop at once. What was under way is in the database, and `resume` takes it up."""
        await self.stop_work()
        await self.models.close()
        await self.db.close()

    async def stop_work(self) -> None:
        for worker in (self.recovery, self.extractor, *self._workers):
            await worker.close()

    @property
    def _workers(self) -> tuple[Timekeeper | Meanwhile | Background, ...]:
        chores = (self.chores, self.slow_chores, self.errands)
        return (self.timekeeper, self.meanwhile, self.replies, self.coauthor, *chores)

    async def _do_slow_chores(self, branch_id: BranchId) -> None:
        await super()._do_slow_chores(branch_id)
        async with self.db.read() as tx:
            if not (branch := await branches.get_branch(tx, branch_id)):
                return
            debt, head = await soonest(tx, branch_id), await tree.get_node(tx, branch.head_id)
            eve = await get_boundary(tx, head.last_day_end)
            elsewhere = eve and eve.branch_id != branch_id
            closer = await branches.get_branch(tx, eve.branch_id) if eve and elsewhere else None
        if branch.place_id and await self.served.passes_on(branch.place_id):
            return
        self.timekeeper.expect(branch.due_at, debt.retry_at if debt else None)
        opened = debt and await chapter_play.open_scene(self, branch_id)
        if opened or branch.wait_due_at is not None:
            self.replies.wake(branch_id)
        if closer and closer.place_id and self.served.places(closer.place_id):
            # This branch may have settled a day that the other closed, and the card goes there.
            await self._post_notices(closer.id)
        elif eve and eve.node == head and not elsewhere:
            await post_morning(self, branch_id, head)

    async def _answer(self, branch_id: BranchId) -> None:
        """Play turns until no input waits. Inputs that arrive during one form the next."""
        unhurried.set(False)
        async with self.turn_locks[branch_id]:
            while True:
                branch, take = await self._next_take(branch_id)
                if branch and branch.place_id and await self.served.passes_on(branch.place_id):
                    return
                if branch and branch.wait_due_at is not None:
                    await self._form_turn(branch_id)
                    branch, take = await self._next_take(branch_id)
                due = branch is not None and self._is_due(branch)
                closed = due and await self._close_day(branch_id)
                fresh = closed or (take is not None and take.parent.kind in _FRESH_STARTS)
                if take and (due or fresh or await self._is_behind(take.parent)):
                    seconds = self.config.scribe_wait_seconds
                    await self.caught_up(branch_id, slow=fresh, seconds=seconds)
                    branch, take = await self._next_take(branch_id)
                if self.draining or not (branch and take):
                    break
                await narrate(self, branch, take)
            if branch and branch.writing_since is not None and not take:
                await own_up(self, branch)
            elif branch and branch.version != branch.shown_version:
                await self.show(branch.place_id)

    async def _form_turn(self, branch_id: BranchId) -> None:
        async with self.db.write() as tx:
            due_at = await forming.advance(tx, branch_id)
        self.timekeeper.expect_deadline(due_at)

    def _is_due(self, branch: Branch) -> bool:
        return branch.due_at is not None and branch.due_at <= self.db.clock()

    async def _is_behind(self, head: Node) -> bool:
        return any([await chore.is_behind(head) for chore in self.features.chores])

    async def _close_day(self, branch_id: BranchId) -> bool:
        """Between turns. The clock may be waiting for one to end, or not have come round yet."""
        try:
            async with self.db.write() as tx:
                closed = await closing.close_if_due(tx, branch_id, before_turn=True)
        except Exception:
            # The turn is played all the same, and the clock tries again.
            log.exception("a day could not be closed", branch_id=branch_id)
            return False
        self.chores.wake(branch_id)
        return closed

    async def _next_take(self, branch_id: BranchId) -> tuple[Branch | None, Take | None]:
        async with self.db.read() as tx:
            branch = await branches.get_branch(tx, branch_id)
            if branch is None or branch.place_id is None:
                return None, None
            said = await inputs.unanswered(tx, branch_id)
            if all(one.status == "held" for one in said):
                return branch, None
            if (chat := await chats.get_chat(tx, branch.chat_id)).paused:
                return branch, None
            head = await tree.get_node(tx, branch.head_id)
            settings = await settings_for(tx, chat.server_id, chat)
            held = await holds_play(tx, branch, settings, head)
        if held:
            await chapter_play.keep_inputs(self, branch_id)
            return branch, None
        return branch, Take(origin="reply", parent=head, inputs=said)
