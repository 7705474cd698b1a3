"""Vectors for a shelf's passages and for queries. A search that gets none goes by words alone."""

import asyncio
import math
import time

import structlog
from cachetools import LRUCache
from numpy.typing import ArrayLike

from engine.locks import Locks
from engine.models.calls import Occasion
from engine.models.request import OverBudget
from engine.search import vectors
from engine.search.embedders import Embedder, EmbeddingFailed
from engine.search.index import Passage
from engine.search.vectors import Vector
from engine.store.database import Database

log = structlog.get_logger()

PURPOSE = "embedding"
QUERY_SECONDS = 1.0
"""The longest that a turn waits for its query's vector."""
REST_SECONDS = 60.0
"""An embedder that failed, or was too slow, is left alone for so long."""

# Small models read only a few hundred tokens, and some providers refuse more than 512.
_MOST_BYTES = 1200
# Storing vectors rewrites a page, so many are stored together.
_STORED_AT_ONCE = 128


class Embedding:
    def __init__(self, db: Database, embedder: Embedder) -> None:
        self._db, self._embedder = db, embedder
        self._queries: LRUCache[str, Vector] = LRUCache(256)
        self._filling = Locks()
        self._queries_from = self._filling_from = 0.0

    async def of_query(self, query: str, occasion: Occasion, *, patient: bool) -> Vector | None:
        """None if the embedder fails, or is slow and the caller is not `patient`."""
        if query in self._queries or time.monotonic() < self._queries_from:
            return self._queries.get(query)
        text = query.encode(errors="replace")[-_MOST_BYTES:].decode(errors="ignore")
        try:
            async with asyncio.timeout(None if patient else QUERY_SECONDS):
                (values,) = await self._embedder.embed([text], occasion)
        except (EmbeddingFailed, TimeoutError) as error:
            if isinstance(error.__cause__, OverBudget):
                return None  # One server's budget is no reason to rest for all.
            log.warning("searching by words alone", why=str(error) or "the embedder is slow")
            self._queries_from = time.monotonic() + REST_SECONDS
            return None
        self._queries[query] = vector = Vector(self._embedder.name, values)
        return vector

    async def fill(self, shelf: str, occasion: Occasion, *, seconds: float = math.inf) -> bool:
        """Embed, newest first, what has no vector from this model. Returns whether that was all.

        Raises `EmbeddingFailed`, and keeps the vectors that came before.
        """
        name, until = self._embedder.name, time.monotonic() + seconds
        # Or two branches of one chat would each pay for the same passages.
        async with self._filling[shelf]:
            while time.monotonic() < until:
                async with self._db.read() as tx:
                    lacking = await vectors.lacking(tx, shelf, name, most=_STORED_AT_ONCE)
                if not lacking:
                    return True
                await self._embed(shelf, lacking, occasion)
        return False

    async def fill_quietly(self, shelf: str, occasion: Occasion, *, seconds: float) -> bool:
        """For the background. Returns whether there is no more to be done for now."""
        if time.monotonic() < self._filling_from:
            return True
        try:
            return await self.fill(shelf, occasion, seconds=seconds)
        except EmbeddingFailed as error:
            if isinstance(error.__cause__, OverBudget):
                return True
            log.warning("passages are left without vectors", why=error.problem, fix=error.remedy)
            self._filling_from = time.monotonic() + REST_SECONDS
            return True

    async def _embed(self, shelf: str, lacking: list[Passage], occasion: Occasion) -> None:
        made: dict[int, ArrayLike] = {}
        step = self._embedder.at_once
        try:
            for at in range(0, len(lacking), step):
                some = lacking[at : at + step]
                found = await self._embedder.embed(list(map(embedded_text, some)), occasion)
                made |= {one.id: values for one, values in zip(some, found, strict=True)}
        finally:
            if made:
                async with self._db.write() as tx:
                    await vectors.store(tx, shelf, self._embedder.name, made)


def embedded_text(passage: Passage) -> str:
    text = f"{passage.speaker}: {passage.text}" if passage.speaker else passage.text
    return text.encode(errors="replace")[:_MOST_BYTES].decode(errors="ignore")
