"""When the lead is told again what it may have stopped heeding."""

from engine.adventure.chapters import Chapter
from engine.story.tree import Node

TURNS_A_RESTATING = 5


def restating_key(chapter: Chapter | None, parent: Node) -> str:
    """For a section's key. It changes with every fifth turn of a chapter, and a new key makes the
    same text news again."""
    played = parent.turn_number + 1 - (chapter.opened.turn_number if chapter else 0)
    return f"{chapter.number if chapter else 0} {played // TURNS_A_RESTATING}"
