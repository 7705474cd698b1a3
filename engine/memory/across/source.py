"""Tells the lead what its character remembers of a player from other chats."""

from engine.memory.indexing import Indexer
from engine.prompt.offers import Moment, Offer


class AcquaintanceSource:
    def __init__(self, indexer: Indexer) -> None:
        self._indexer = indexer

    async def offer(self, moment: Moment) -> Offer:
        return Offer()
