"""Has a worker do a branch's slow chores, while there is a worker and the branch owes some."""

from engine.fleet.crew import Crew
from engine.play.core import Core
from engine.settlement import owed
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
    await core.take_over(branch_id)
    return False
