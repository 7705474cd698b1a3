"""Keeps inputs waiting while no chapter is in play."""

from engine.store.database import Tx
from engine.story.branches import Branch
from engine.story.settings import Settings
from engine.story.tree import Node


async def holds_play(tx: Tx, branch: Branch, settings: Settings, head: Node) -> bool:
    """Whoever lifts the hold wakes the branch's replies."""
    return False
