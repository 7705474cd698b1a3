"""Keeps a chat's messages, summaries and facts in the search index."""

from collections.abc import Sequence

from engine.config import Config
from engine.models.calls import Models
from engine.store.database import Database, Tx
from engine.story.branches import Branch
from engine.story.ids import ChatId
from engine.story.tree import Node


class Indexer:
    def __init__(self, db: Database, models: Models, config: Config) -> None:
        self.db = db

    async def catch_up(self, branch: Branch, head: Node) -> None:
        pass


async def withdraw_passages(tx: Tx, chat_id: ChatId, turns: Sequence[Node]) -> None:
    """These turns' text has changed."""
