"""Has a worker do a branch's slow chores, while there is a worker and the branch owes some."""

from engine.fleet.crew import Crew
from engine.play.core import Core
from engine.settlement import owed
from engine.story import branches
from engine.story.ids import BranchId


async def settled_by_worker(core: Core, crew: Crew, branch_id: BranchId) -> bool:
    """Returns once the job is over. If False, the work is the caller's to do."""
    if not crew.size:
        return False
    async with core.db.read() as tx:
        if not await owed.soonest(tx, branch_id):
            return False
    if await crew.run("settle", lock=f"branch {branch_id}", branch_id=branch_id) == "done":
        return True
    await take_over(core, branch_id)
    return False


async def take_over(core: Core, branch_id: BranchId) -> None:
    """Whoever had begun the branch's work has gone, and its claims with it."""
    async with core.db.read() as tx:
        branch = await branches.get_branch(tx, branch_id)
    if branch:
        for slow in core.features.slow_chores:
            await slow.take_over(branch)
