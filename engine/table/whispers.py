"""What players told one character alone."""

from engine.prompt.offers import Moment, Offer
from engine.store.database import Database


class WhisperSource:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def offer(self, moment: Moment) -> Offer:
        return Offer()
