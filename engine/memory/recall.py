"""Tells the lead what the input calls to mind, of all that has left the context."""

from engine.memory.indexing import Indexer
from engine.prompt.offers import Moment, Offer


class RecallSource:
    def __init__(self, indexer: Indexer) -> None:
        self._indexer = indexer

    async def offer(self, moment: Moment) -> Offer:
        return Offer()
