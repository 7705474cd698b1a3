"""What a room's place should show. A front end draws it, and records the messages that it used."""

from dataclasses import dataclass

from engine.locales import Locale
from engine.play.core import Core
from engine.story import branches, chat_locales
from engine.story.ids import ChatId, PlaceId
from engine.writing.author import conversation, proposals, rooms
from engine.writing.author.conversation import Line
from engine.writing.author.proposals import Proposal


@dataclass(frozen=True, slots=True)
class Due:
    """A line that is new, or has changed since it was drawn."""

    line: Line
    chat_id: ChatId
    proposal: Proposal | None
    locale: Locale


async def due_at(core: Core, place_id: PlaceId) -> list[Due]:
    async with core.db.read() as tx:
        room = await rooms.room_at(tx, place_id)
        if not (branch := room and await branches.get_branch(tx, room.branch_id)):
            return []
        due, locale = [], await chat_locales.of_branch(tx, branch.id)
        for line in await conversation.undrawn(tx, branch.id):
            proposal = None
            if line.kind == "proposal":
                proposal = await proposals.get_proposal(tx, branch.chat_id, line.subject)
            due.append(Due(line, branch.chat_id, proposal, locale))
        return due


async def record_posts(core: Core, line: Line, post_ids: list[str], *, whole: bool = True) -> None:
    async with core.db.write() as tx:
        await conversation.record_posts(tx, line, post_ids, whole=whole)
