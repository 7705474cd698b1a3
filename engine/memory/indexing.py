"""Keeps a chat's messages, summaries and facts in the search index, and searches them.

Text is read and indexed in one transaction, under the lock that an edit takes first. So an edit
either comes before it, or finds the passages there to withdraw.
"""

import math
import time
from collections.abc import Collection, Sequence
from datetime import tzinfo
from zoneinfo import ZoneInfo

import sqlalchemy as sa
from cachetools import LRUCache

from engine.config import Config
from engine.memory import indexing_records, indexing_turns
from engine.memory.indexing_turns import place_of, shelf_of
from engine.models.calls import Models
from engine.search import finding
from engine.search.finding import Hit
from engine.search.view import Viewpoint
from engine.store.database import Database, Tx
from engine.story import chats
from engine.story.branches import Branch
from engine.story.ids import BranchId, ChatId
from engine.story.settings import settings_for
from engine.story.tables import chats as chat_rows
from engine.story.tree import Node

BATCH_TURNS = 16
"""The background waits for so many new turns, since one write for all costs little more."""

# Other chats wait while a step is written, so steps are sized to take about this long.
_STEP_SECONDS = 0.15
_FEWEST_A_STEP, _MOST_A_STEP = 32, 2048
# A turn looks for new summaries only this far back. Older ones are left to the background.
_RECENT_DEPTHS = 1000

_LOCK = (
    sa.select(chat_rows.c.id)
    .where(chat_rows.c.id == sa.bindparam("id"))
    .with_for_update(key_share=True)
)
_LAST = indexing_turns.LAST_INDEXED.subquery()
_LAG = sa.select(
    _LAST.c.depth, _LAST.c.turn_number, indexing_turns.ANY_STALE | indexing_records.ANY_LACKING
)


class Indexer:
    def __init__(self, db: Database, models: Models, config: Config) -> None:
        self.db = db
        self.step_seconds = _STEP_SECONDS
        self._looked: LRUCache[BranchId, Node] = LRUCache(10_000)
        """Where each branch stood when the background last found it whole."""

    async def catch_up(self, branch: Branch, head: Node) -> None:
        """In the background. Most turns cost it no statement."""
        looked = self._looked.get(branch.id)
        if looked and abs(head.depth - looked.depth) < BATCH_TURNS and looked.day == head.day:
            return
        await self.complete(head)
        self._looked[branch.id] = head

    async def complete(
        self, head: Node, *, before_depth: int | None = None, seconds: float = math.inf
    ) -> bool:
        """Index what the line lacks, for about so long at most. Returns whether that was all."""
        until, most = time.monotonic() + seconds, _FEWEST_A_STEP
        records_from = 0 if seconds == math.inf else head.depth - _RECENT_DEPTHS
        async with self.db.read() as tx:
            if not await _lags(tx, head, before_depth, records_from):
                return True
        while True:
            async with self.db.write() as tx:
                started = time.monotonic()
                if not await _step(tx, head, most, records_from):
                    return True
            if (now := time.monotonic()) > until:
                return False
            fitting = most * min(self.step_seconds / max(now - started, 1e-3), 2)
            most = min(max(int(fitting), _FEWEST_A_STEP), _MOST_A_STEP)

    async def search(
        self,
        head: Node,
        query: str,
        *,
        top: int,
        before_depth: int | None = None,
        kinds: Collection[str] | None = None,
        viewpoint: Viewpoint = None,
        zone: tzinfo | None = None,
        seconds: float = math.inf,
    ) -> list[Hit]:
        """The best of the head's line, once it is indexed or so many `seconds` have passed.

        Dates in the query are meant in `zone`, by default the chat's.
        """
        await self.complete(head, before_depth=before_depth, seconds=seconds)
        async with self.db.read() as tx:
            return await finding.search(
                tx,
                shelf_of(head.chat_id),
                query,
                top=top,
                head=head,
                before_depth=before_depth,
                kinds=kinds,
                viewpoint=viewpoint,
                zone=zone or await zone_of(tx, head.chat_id),
            )

    async def search_shelf(self, shelf: str, query: str, *, top: int) -> list[Hit]:
        """For a shelf that its owner fills, and that belongs to no line."""
        async with self.db.read() as tx:
            return await finding.search(tx, shelf, query, top=top)


async def zone_of(tx: Tx, chat_id: ChatId) -> tzinfo:
    chat = await chats.get_chat(tx, chat_id)
    return ZoneInfo((await settings_for(tx, chat.server_id, chat)).time_zone)


async def withdraw_passages(tx: Tx, chat_id: ChatId, turns: Sequence[Node]) -> None:
    """These turns' text has changed, and their summaries and days have been withdrawn."""
    await tx.value(_LOCK, id=chat_id)
    await indexing_turns.withdraw(tx, chat_id, [turn.id for turn in turns])
    await indexing_records.sweep(tx, chat_id)


async def _lags(tx: Tx, head: Node, before_depth: int | None, records_from: int) -> bool:
    if not (row := await tx.row(_LAG, **place_of(head), records_from=records_from)):
        return True
    depth, turn_number, anything_else = row
    far_enough = before_depth is not None and depth + 1 >= before_depth
    return bool(anything_else) or not (far_enough or turn_number >= head.turn_number)


async def _step(tx: Tx, head: Node, most: int, records_from: int) -> bool:
    """Returns whether there was anything to do. There is not, once the chat has been deleted."""
    return await tx.value(_LOCK, id=head.chat_id) is not None and (
        await indexing_turns.index_stale(tx, head.chat_id)
        or await indexing_turns.index_next(tx, head, most=most)
        or await indexing_records.index_next(tx, head.chat_id, from_depth=records_from)
    )
