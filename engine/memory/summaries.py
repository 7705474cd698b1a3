"""Stored summaries."""

from collections.abc import Sequence

from engine.store.database import Tx
from engine.story.ids import ChatId
from engine.story.tree import Node


async def withdraw_summaries(tx: Tx, chat_id: ChatId, turns: Sequence[Node]) -> None:
    """These turns' text has changed."""
