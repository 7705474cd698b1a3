"""The running engine: it answers inputs, and takes up unfinished work after a restart."""

import asyncio
from collections.abc import Callable
from typing import Self

from engine.config import Config
from engine.play.background import Background
from engine.play.core import Core
from engine.play.narrate import narrate
from engine.play.prepare import Take
from engine.play.stage import Stage
from engine.store.database import Database
from engine.story import branches, chats, inputs, tree
from engine.story.branches import Branch
from engine.story.ids import BranchId, PlaceId


class Engine(Core):
    def __init__(self, config: Config, db: Database, stage: Stage) -> None:
        super().__init__(config, db, stage)
        self.replies = Background(self._answer)

    @classmethod
    async def open(cls, config: Config, stage: Stage) -> Self:
        """Connect to the database, and migrate it if it is older."""
        return cls(config, await Database.open(config.database_url), stage)

    async def resume(self, serves: Callable[[PlaceId], bool]) -> None:
        """Take up what a restart interrupted, in the places that this front end serves."""
        async with self.db.read() as tx:
            interrupted = await branches.interrupted(tx)
        for branch in interrupted:
            if branch.place_id and serves(branch.place_id):
                self.replies.wake(branch.id)
        for chore in self.features.chores:
            for branch in await chore.behind():
                if branch.place_id and serves(branch.place_id):
                    self.chores.wake(branch.id)

    async def idle(self) -> None:
        """Wait until every stored input is answered, and the background work is done."""
        while tasks := self.replies.tasks + self.chores.tasks:
            await asyncio.wait(tasks)

    async def close(self) -> None:
        """Stop at once. What was under way is in the database, and `resume` takes it up."""
        await self.replies.close()
        await self.chores.close()
        await self.models.provider.close()
        await self.db.close()

    async def _answer(self, branch_id: BranchId) -> None:
        """Play turns until no input waits. Inputs that arrive during one form the next."""
        async with self.turn_locks[branch_id]:
            while True:
                branch, take = await self._next_take(branch_id)
                if take:
                    chores = self.chores.current(branch_id)
                    await asyncio.wait([chores], timeout=self.config.scribe_wait_seconds)
                    branch, take = await self._next_take(branch_id)
                if not (branch and take):
                    break
                await narrate(self, branch, take)
            if branch and branch.version != branch.shown_version:
                await self.show(branch.place_id)

    async def _next_take(self, branch_id: BranchId) -> tuple[Branch | None, Take | None]:
        async with self.db.read() as tx:
            branch = await branches.get_branch(tx, branch_id)
            if branch is None or branch.place_id is None:
                return None, None
            said = await inputs.unanswered(tx, branch_id)
            if all(one.status == "held" for one in said):
                return branch, None
            if (await chats.get_chat(tx, branch.chat_id)).paused:
                return branch, None
            head = await tree.get_node(tx, branch.head_id)
        return branch, Take(origin="reply", parent=head, inputs=said)
