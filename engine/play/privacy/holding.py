"""Keeping a chat still while it is erased from, and letting it go on afterwards."""

from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager

from engine.play.engine import Engine
from engine.story import branches
from engine.story.branches import Branch
from engine.story.ids import ChatId


@asynccontextmanager
async def held_still(engine: Engine, chat_id: ChatId) -> AsyncIterator[list[Branch]]:
    """No turn of this process is under way inside the block. What is said meanwhile waits."""
    async with engine.db.read() as tx:
        everywhere = await branches.branches_of(tx, chat_id)
    async with AsyncExitStack() as held:
        for branch in everywhere:
            await held.enter_async_context(engine.turn_locks[branch.id])
        yield everywhere


async def go_on(engine: Engine, among: Sequence[Branch]) -> None:
    """Another process's branches are pointed out to it."""
    own = await engine.served.among(among)
    for branch in own:
        engine.chores.wake(branch.id)
        engine.replies.wake(branch.id)
        await engine.coauthor.show(branch.id)
    for branch in among:
        if branch.place_id and branch not in own:
            await engine.served.nudge(branch.id)
