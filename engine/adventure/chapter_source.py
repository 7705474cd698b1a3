"""Tells the lead of this chapter's plan, and of the chapters before."""

from engine.prompt.offers import Moment, Offer
from engine.store.database import Database


class ChapterSource:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def offer(self, moment: Moment) -> Offer:
        return Offer()
