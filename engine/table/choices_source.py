"""Asks the lead for options that have a type, and stakes."""

from engine.prompt.offers import Moment, Offer
from engine.store.database import Database


class ChoicesSource:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def offer(self, moment: Moment) -> Offer:
        return Offer()
