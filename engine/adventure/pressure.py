"""Shows the scribe the chapter's plan, from which it tells a departure."""

from engine.adventure.chapters import chapter_at
from engine.store.database import Tx
from engine.story.chats import Chat
from engine.story.tree import Node
from engine.world.pace import Course


async def course_at(tx: Tx, chat: Chat, node: Node) -> Course | None:
    if chat.settings.get("style") != "adventure":
        return None
    if (chapter := await chapter_at(tx, node)) is None:
        return Course()
    return Course(chapter.number, f"{chapter.plan.direction} Goal: {chapter.plan.goal}")
