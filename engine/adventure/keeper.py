"""The chapters' work in the background."""

from engine.cards.library import CardCache
from engine.settlement.asking import Side
from engine.store.database import Database
from engine.story.branches import Branch
from engine.story.ids import BranchId
from engine.world.scribe import Scribe


class ChapterKeeper:
    def __init__(self, db: Database, side: Side, cards: CardCache, scribe: Scribe) -> None:
        self._db, self._side, self._cards, self._scribe = db, side, cards, scribe

    async def behind(self) -> list[Branch]:
        return []

    async def take_over(self, branch: Branch) -> None:
        pass

    async def catch_up(self, branch_id: BranchId) -> None:
        pass
