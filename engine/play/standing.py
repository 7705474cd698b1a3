"""Where play stands in a seat's place."""

from dataclasses import dataclass

from engine.play.access import table_if_any
from engine.play.core import Core
from engine.play.seat import Seat
from engine.story import inputs
from engine.story.branches import Branch
from engine.story.chats import Chat


@dataclass(frozen=True, slots=True)
class Standing:
    chat: Chat
    branch: Branch
    has_unanswered: bool
    adventure: bool


async def standing(core: Core, seat: Seat) -> Standing | None:
    """None where no chat is running."""
    async with core.db.read() as tx:
        if (table := await table_if_any(tx, seat)) is None:
            return None
        unanswered = bool(await inputs.unanswered(tx, table.branch.id))
        return Standing(table.chat, table.branch, unanswered, table.settings.style == "adventure")
