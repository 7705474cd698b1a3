"""Which branches are this process's to answer, show and keep time for."""

from collections.abc import Callable, Collection, Iterable
from typing import Protocol, TypeVar

import sqlalchemy as sa
from cachetools import LRUCache

from engine.fleet.tables import nudges
from engine.search.pages import batches
from engine.shards import ALL, Shards
from engine.store.database import Database
from engine.story.ids import BranchId, PlaceId, ServerId
from engine.story.tables import branches, chats

_PLACES_CACHED = 10_000
_HOMES = sa.select(branches.c.id, branches.c.place_id, chats.c.server_id, chats.c.direct).join_from(
    branches, chats
)
_AT_PLACE = _HOMES.where(branches.c.place_id == sa.bindparam("place_id"))
_NUDGED = _HOMES.join(nudges, nudges.c.branch_id == branches.c.id)


class _Placed(Protocol):
    @property
    def id(self) -> BranchId: ...

    @property
    def place_id(self) -> PlaceId | None: ...


P = TypeVar("P", bound=_Placed)


class Served:
    """A process that has every shard, as most have, asks the database nothing here."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self.places: Callable[[PlaceId], bool] = lambda _: False
        """Whether a place is of this front end's kind."""
        self.shards: Shards = ALL
        self._servers: LRUCache[PlaceId, int | None] = LRUCache(_PLACES_CACHED)

    def has_server(self, server_id: ServerId) -> bool:
        return self.shards.has(_number(server_id, direct=False))

    async def among(self, found: Iterable[P], shards: Shards | None = None) -> list[P]:
        placed = [one for one in found if one.place_id and self.places(one.place_id)]
        ours = await self.on_shards([one.id for one in placed], shards)
        return [one for one in placed if one.id in ours]

    async def on_shards(
        self, branch_ids: Collection[BranchId], shards: Shards | None = None
    ) -> set[BranchId]:
        shards = shards or self.shards
        if shards.is_all or not (shards.ids and branch_ids):
            return set(branch_ids if shards.ids else ())
        ours: set[BranchId] = set()
        async with self._db.read() as tx:
            for some in batches(branch_ids):
                rows = await tx.rows(_HOMES.where(branches.c.id.in_(some)))
                ours.update(r.id for r in rows if shards.has(_number(r.server_id, direct=r.direct)))
        return ours

    async def passes_on(self, place_id: PlaceId) -> bool:
        """If the place is another process's, that one is told to look at it.

        A DM can change what a server's channel shows, and the two may be on different shards.
        """
        if self.shards.is_all:
            return False
        if place_id in self._servers and self.shards.has(self._servers[place_id]):
            return False
        async with self._db.read() as tx:
            home = await tx.row(_AT_PLACE, place_id=place_id)
        if home is None:
            return not self.shards.ids
        server = self._servers[place_id] = _number(home.server_id, direct=home.direct)
        if self.shards.has(server):
            return False
        await self.nudge(home.id)
        return True

    async def nudge(self, branch_id: BranchId) -> None:
        async with self._db.write() as tx:
            if await tx.row(branches.select().filter_by(id=branch_id)):
                await tx.insert_new(nudges, branch_id=branch_id)

    async def take_nudges(self) -> list[BranchId]:
        async with self._db.read() as tx:
            rows = await tx.rows(_NUDGED)
        if ours := [row.id for row in await self.among(rows)]:
            async with self._db.write() as tx:
                for some in batches(ours):
                    await tx.run(nudges.delete().where(nudges.c.branch_id.in_(some)))
        return ours


def _number(server_id: ServerId, *, direct: bool) -> int | None:
    """A DM's chat belongs to a server, but its messages arrive as those of none."""
    return int(server_id) if server_id.isdecimal() and not direct else None
