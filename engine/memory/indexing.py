"""Keeps a chat's messages, summaries and facts in the search index, and searches them.

Text is read and indexed in one transaction, under the lock that an edit takes first. So an edit
either comes before it, or finds the passages there to withdraw.
"""

import asyncio
import math
import time
from collections.abc import AsyncIterator, Collection, Sequence
from contextlib import asynccontextmanager, suppress
from datetime import tzinfo
from typing import NamedTuple
from zoneinfo import ZoneInfo

import sqlalchemy as sa
from cachetools import LRUCache

from engine.config import Config
from engine.memory import indexing_records, indexing_turns
from engine.memory.indexing_turns import place_of, shelf_of
from engine.models.calls import Models, Occasion
from engine.search import finding, index
from engine.search.embedders import embedder_for
from engine.search.embedding import PURPOSE, Embedding
from engine.search.finding import Hit
from engine.search.index import Passage
from engine.search.view import Viewpoint
from engine.store.database import Database, Tx
from engine.story import branches, chats
from engine.story.branches import Branch
from engine.story.ids import BranchId, ChatId
from engine.story.settings import settings_for
from engine.story.tables import chats as chat_rows
from engine.story.tree import Node

BATCH_TURNS = 16
"""The background waits for so many new turns, since one write for all costs little more."""


class Pace(NamedTuple):
    """Other chats wait while a step is written, and play on in the rest after it."""

    step_seconds: float
    rest_seconds: float


BESIDE_PLAY, ALONE = Pace(0.2, 0.1), Pace(2, 0.02)

_SLICE_SECONDS = 2
_FEWEST_A_STEP, _MOST_A_STEP = 32, 2048
# A turn looks for new summaries only this far back. Older ones are left to the background.
_RECENT_DEPTHS = 1000

_SERVER = sa.select(chat_rows.c.server_id).where(chat_rows.c.id == sa.bindparam("id"))
_LAG = indexing_turns.LAST_INDEXED.add_columns(
    indexing_turns.ANY_STALE | indexing_records.ANY_LACKING
)


class Indexer:
    def __init__(self, db: Database, models: Models, config: Config) -> None:
        self.db = db
        self.pace = BESIDE_PLAY
        embedder = embedder_for(config, models)
        self._embedding = Embedding(db, embedder) if embedder else None
        self._looked: LRUCache[BranchId, Node] = LRUCache(10_000)
        """Where each branch stood when the background last found it whole."""
        self._behind: set[ChatId] = set()

    async def catch_up(self, branch: Branch, head: Node) -> None:
        """In the background. Most turns cost it no statement.

        A long job stops when the branch moves, so that the other errands get their turn.
        """
        looked = self._looked.get(branch.id)
        near = looked and abs(head.depth - looked.depth) < BATCH_TURNS and looked.day == head.day
        if near and not self.is_behind(head):
            return
        while not (await self._index(head, _SLICE_SECONDS) and await self._embed_some(head)):
            async with self.db.read() as tx:
                now = await branches.get_branch(tx, branch.id)
            if now is None or now.head_id != head.id:
                self._looked.pop(branch.id, None)
                return
        self._looked[branch.id] = head

    async def complete(self, head: Node) -> None:
        """Index and embed all that the line lacks. Raises `EmbeddingFailed` after indexing."""
        await self._index(head, math.inf)
        if self._embedding and (occasion := await self._occasion(head)):
            await self._embedding.fill(shelf_of(head.chat_id), occasion)

    def is_behind(self, head: Node) -> bool:
        """Whether the last attempt to index this chat ran out of time."""
        return head.chat_id in self._behind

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
        also: Sequence[Passage] = (),
        askers: Sequence[str] = (),
        listener: str = "",
    ) -> list[Hit]:
        """The best of the head's line, once it is indexed or so many `seconds` have passed.

        Dates in the query are meant in `zone`, by default the chat's. Passages in `also` take
        part in this one search, and are not kept.
        """
        patient = seconds == math.inf
        records_from = 0 if patient else head.depth - _RECENT_DEPTHS
        await self._index(head, seconds, before_depth=before_depth, records_from=records_from)
        vector = None
        if self._embedding and (occasion := await self._occasion(head)):
            vector = await self._embedding.of_query(query, occasion, patient=patient)
        async with _with_passages(self.db, also) if also else self.db.read() as tx:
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
                vector=vector,
                askers=askers,
                listener=listener,
            )

    async def search_shelf(self, shelf: str, query: str, *, top: int) -> list[Hit]:
        """By words alone, on a shelf that its owner fills and that belongs to no line."""
        async with self.db.read() as tx:
            return await finding.search(tx, shelf, query, top=top)

    async def _index(
        self, head: Node, seconds: float, *, before_depth: int | None = None, records_from: int = 0
    ) -> bool:
        """Returns whether the time was enough."""
        until, most = time.monotonic() + seconds, _FEWEST_A_STEP
        while True:
            async with self.db.read() as tx:
                if not await _lags(tx, head, before_depth, records_from):
                    break
            if time.monotonic() > until:
                self._behind.add(head.chat_id)
                return False
            async with self.db.write() as tx:
                started = time.monotonic()
                if not await _step(tx, head, most, records_from):
                    break
            took, pace = time.monotonic() - started, self.pace
            fitting = most * min(pace.step_seconds / max(took, 1e-3), 2)
            most = min(max(int(fitting), _FEWEST_A_STEP), _MOST_A_STEP)
            if took > pace.step_seconds / 2:
                await asyncio.sleep(pace.rest_seconds)
        self._behind.discard(head.chat_id)
        return True

    async def _embed_some(self, head: Node) -> bool:
        if not (self._embedding and (occasion := await self._occasion(head))):
            return True
        shelf = shelf_of(head.chat_id)
        return await self._embedding.fill_quietly(shelf, occasion, seconds=_SLICE_SECONDS)

    async def _occasion(self, head: Node) -> Occasion | None:
        async with self.db.read() as tx:
            server_id = await tx.value(_SERVER, id=head.chat_id)
        return Occasion(PURPOSE, server_id, head.chat_id, None, ()) if server_id else None


async def zone_of(tx: Tx, chat_id: ChatId) -> tzinfo:
    chat = await chats.get_chat(tx, chat_id)
    return ZoneInfo((await settings_for(tx, chat.server_id, chat)).time_zone)


async def withdraw_passages(tx: Tx, chat_id: ChatId, turns: Sequence[Node]) -> None:
    """These turns' text has changed, and their summaries and days have been withdrawn."""
    await chats.held_edition(tx, chat_id)
    await indexing_turns.withdraw(tx, chat_id, [turn.id for turn in turns])
    await indexing_records.sweep(tx, chat_id)


async def _lags(tx: Tx, head: Node, before_depth: int | None, records_from: int) -> bool:
    if not (row := await tx.row(_LAG, **place_of(head), records_from=records_from)):
        return True
    depth, turn_number, _, anything_else = row
    far_enough = before_depth is not None and depth + 1 >= before_depth
    return bool(anything_else) or not (far_enough or turn_number >= head.turn_number)


async def _step(tx: Tx, head: Node, most: int, records_from: int) -> bool:
    """Returns whether there was anything to do. There is not, once the chat has been deleted."""
    return await chats.held_edition(tx, head.chat_id) is not None and (
        await indexing_turns.index_stale(tx, head.chat_id)
        or await indexing_turns.index_next(tx, head, most=most)
        or await indexing_records.index_next(tx, head.chat_id, from_depth=records_from)
    )


class _RollBack(Exception):
    pass


@asynccontextmanager
async def _with_passages(db: Database, passages: Sequence[Passage]) -> AsyncIterator[Tx]:
    with suppress(_RollBack):
        async with db.write() as tx:
            await index.add(tx, passages)
            yield tx
            raise _RollBack
