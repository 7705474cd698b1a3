"""Shows the scribe the chapter's plan, from which it tells a departure."""

from engine.adventure.chapters import chapter_at
from engine.files import one_line
from engine.prompt.budget import head
from engine.store.database import Tx
from engine.story.chats import Chat
from engine.story.tree import Node
from engine.world.pace import Course

_PLAN_TOKENS = 120


async def course_at(tx: Tx, chat: Chat, node: Node) -> Course | None:
    if chat.settings.get("style") != "adventure":
        return None
    if (chapter := await chapter_at(tx, node)) is None:
        return Course()
    direction, goal = (
        head(one_line(text), budget_tokens=_PLAN_TOKENS)
        for text in (chapter.plan.direction, chapter.plan.goal)
    )
    return Course(chapter.number, f"{direction} Goal: {goal}")
