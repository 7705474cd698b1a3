"""Tells the lead of a move or a new direction that a player asked for."""

from engine.prompt.offers import Moment, Offer
from engine.store.database import Database


class SteeringSource:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def offer(self, moment: Moment) -> Offer:
        return Offer()
