"""What becomes of inputs between chapters, and how play begins when one opens."""

from engine.adventure import gate, marking
from engine.adventure.chapter_proposals import proposal_of
from engine.adventure.chapters import Chapter, chapter_at
from engine.locales import sentences, tr
from engine.play.core import Core
from engine.play.narrate import narrate
from engine.play.prepare import Take
from engine.play.table import vote_counting
from engine.settlement import owed
from engine.store.database import Tx
from engine.story import branches, chats, gathering, inputs, outbox, tree
from engine.story.branches import Branch
from engine.story.ids import BranchId
from engine.story.inputs import Input
from engine.story.settings import settings_for
from engine.table import waits


async def keep_inputs(core: Core, branch_id: BranchId) -> None:
    """Those that the gate has stopped are held, so that no command waits for their reply."""
    async with core.db.write() as tx:
        if not (branch := await branches.get_branch(tx, branch_id, lock=True)):
            return
        chat, head = (
            await chats.get_chat(tx, branch.chat_id),
            await tree.get_node(tx, branch.head_id),
        )
        if not (why := await gate.refusal(tx, await settings_for(tx, chat.server_id, chat), head)):
            return
        said = await inputs.unanswered(tx, branch_id)
        await inputs.set_status(tx, (one.id for one in said), "held")
        if said and all(one.status == "waiting" for one in said):
            kept = tr("What you said is kept until play goes on.")
            text = sentences(why.problem, kept, why.remedy)
            await outbox.announce(tx, branch_id, "note", text)
    core.chores.wake(branch_id)
    await core.show(branch.place_id)


async def stop_table(tx: Tx, branch: Branch, why: str) -> list[Input]:
    """Call off any vote, and hold the moves that have no reply yet, which are returned."""
    wait = await waits.wait_of(tx, branch.id)
    if wait.vote:
        await vote_counting.call_off(tx, branch.id, wait, why)
        await waits.put_wait(tx, branch.id, wait)
    return await hold_inputs(tx, branch.id)


async def hold_inputs(tx: Tx, branch_id: BranchId) -> list[Input]:
    said = await gathering.unplayed(tx, branch_id)
    await inputs.set_status(tx, (one.id for one in said), "held")
    return said


async def _release_inputs(tx: Tx, branch: Branch) -> bool:
    """They form a turn as if just said.

    Returns whether there were any, in which case the caller wakes the replies.
    """
    if not (ids := [one.id for one in await inputs.unanswered(tx, branch.id)]):
        return False
    chat = await chats.get_chat(tx, branch.chat_id)
    if (await settings_for(tx, chat.server_id, chat)).turns == "at once":
        await inputs.set_status(tx, ids, "waiting")
    else:
        await inputs.set_status(tx, ids, "gathered")
        await waits.stir(tx, branch.id)
    return True


async def open_scene(core: Core, branch_id: BranchId) -> bool:
    """Begin a chapter that has just opened. Returns whether inputs now wait to be answered.

    What players have already said opens it. Otherwise the lead sets its first scene.
    """
    async with core.db.read() as tx:
        if not await _is_scene_due(tx, branch_id):
            return False
    async with core.turn_locks[branch_id]:
        async with core.db.write() as tx:
            branch = await branches.get_branch(tx, branch_id, lock=True)
            if not (branch and await _is_scene_due(tx, branch_id)):
                return False
            head = await tree.get_node(tx, branch.head_id)
            chapter = await chapter_at(tx, head)
            assert chapter is not None
            waiting = await _release_inputs(tx, branch)
        if not waiting and head.turn_number == chapter.opened.turn_number:
            await narrate(core, branch, Take(origin="scene", parent=head, inputs=()))
        async with core.db.write() as tx:
            await marking.scene_tried(tx, chapter)
    core.chores.wake(branch_id)
    return waiting


async def retry_scene(core: Core, branch_id: BranchId) -> Chapter | None:
    """If an open chapter is still without its first scene, and nothing else waits.

    The caller holds the branch's turn lock. Returns the chapter, if it was tried.
    """
    async with core.db.read() as tx:
        if not (branch := await branches.get_branch(tx, branch_id)):
            return None
        head = await tree.get_node(tx, branch.head_id)
        chapter = await chapter_at(tx, head)
        if not chapter or chapter.scene_due or head.turn_number != chapter.opened.turn_number:
            return None
        if await proposal_of(tx, branch_id, chapter) or await gathering.unplayed(tx, branch_id):
            return None
    await narrate(core, branch, Take(origin="scene", parent=head, inputs=()))
    return chapter


async def _is_scene_due(tx: Tx, branch_id: BranchId) -> bool:
    if not await owed.owed_by(tx, branch_id, kind="chapter"):
        return False
    branch = await branches.get_branch(tx, branch_id)
    if not (branch and branch.place_id) or (await chats.get_chat(tx, branch.chat_id)).paused:
        return False
    chapter = await chapter_at(tx, await tree.get_node(tx, branch.head_id))
    return chapter is not None and chapter.phase == "playing" and chapter.scene_due
