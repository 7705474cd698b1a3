"""A draft's time on the stage, during which its branch is known to be at work."""

import asyncio
from dataclasses import dataclass
from typing import Self

from engine.play.core import Core, on_stage
from engine.play.stage import Draft
from engine.story import branches
from engine.story.branches import Branch


@dataclass(frozen=True, slots=True)
class Staged:
    _core: Core
    _branch: Branch
    _streaming: asyncio.Task[None]

    @classmethod
    async def begin(cls, core: Core, branch: Branch, draft: Draft) -> Self:
        """The caller clears `writing_since`. If it never does, the next start finds the work."""
        assert branch.place_id is not None
        async with core.db.write() as tx:
            await branches.touch(tx, branch.id, notice_id=None, writing_since=tx.now)
        core.drafts[branch.id] = draft
        showing = on_stage(core.stage.stream(branch.place_id, draft))
        return cls(core, branch, asyncio.create_task(showing))

    async def end(self, *, at_once: bool = False) -> None:
        if at_once:
            self._streaming.cancel()
        self._core.drafts.pop(self._branch.id).finish()
        await asyncio.wait([self._streaming])
