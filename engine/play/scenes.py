"""Having the lead set a scene that no one's words asked for."""

from engine.adventure.gate import holds_play
from engine.days.memory import claim_morning
from engine.play.core import Core
from engine.play.narrate import narrate
from engine.play.prepare import Take
from engine.story import branches, chats, inputs
from engine.story.ids import BranchId
from engine.story.settings import settings_for
from engine.story.tree import Node


async def post_morning(core: Core, branch_id: BranchId, head: Node) -> None:
    """Open the new day unprompted, if its host allows that and no one has got there first.

    A day on which no one answers never closes, so no second morning follows the first.
    """
    async with core.db.write() as tx:
        if not await claim_morning(tx, head.id) or await inputs.unanswered(tx, branch_id):
            return
    async with core.turn_locks[branch_id]:
        async with core.db.read() as tx:
            now = await branches.get_branch(tx, branch_id)
            if not (now and now.place_id and now.head_id == head.id):
                return
            # Someone who has come back to the day's end by a rollback is not asking for a scene.
            if now.stirred_at is not None or (chat := await chats.get_chat(tx, now.chat_id)).paused:
                return
            if await holds_play(tx, now, await settings_for(tx, chat.server_id, chat), head):
                return
        await narrate(core, now, Take(origin="scene", parent=head, inputs=()))
