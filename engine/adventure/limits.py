"""Tells the lead how far the story may go, and what to keep out."""

from engine.prompt.offers import Moment, Offer
from engine.store.database import Database


class LimitSource:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def offer(self, moment: Moment) -> Offer:
        return Offer()
