"""Tells the lead how the dice fell."""

from engine.prompt.offers import Moment, Offer
from engine.store.database import Database


class DiceSource:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def offer(self, moment: Moment) -> Offer:
        return Offer()
