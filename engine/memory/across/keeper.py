"""Keeps recaps, handbooks and resident notes up to date."""

from collections.abc import Sequence

from engine.cards.library import CardCache
from engine.memory.indexing import Indexer
from engine.settlement.asking import Side
from engine.store.database import Tx
from engine.story.branches import Branch
from engine.story.ids import ChatId
from engine.story.tree import Node


class RecapKeeper:
    def __init__(self, indexer: Indexer, side: Side, cards: CardCache) -> None:
        self._indexer = indexer

    async def catch_up(self, branch: Branch, head: Node) -> None:
        pass


async def withdraw_recaps(tx: Tx, chat_id: ChatId, turns: Sequence[Node]) -> None:
    """These turns' text has changed."""
