"""Tells the lead how to write: pace, temperature and style."""

from engine.prompt.offers import Moment, Offer
from engine.store.database import Database


class CraftSource:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def offer(self, moment: Moment) -> Offer:
        return Offer()
