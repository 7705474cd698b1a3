"""Of the processes that are connected to a shard, one acts for it, and the rest stand by.

No two clocks are compared. A holder has lapsed when the one that stands by has itself watched its
count stand still for `LEASE_SECONDS`, and the holder stops well before that by its own clock. A
process that is alone only reads.
"""

import asyncio
import os
import secrets
import socket
import time
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

import structlog
from cachetools import TTLCache

from engine.fleet.presence import presence_for
from engine.fleet.tables import leases
from engine.outages import outage_of
from engine.shards import Shards
from engine.store.database import Database, Tx

log = structlog.get_logger()

LEASE_SECONDS = 15.0
_SURE_SHARE = 2 / 3
_LOOK_SECONDS = 1.0
_WATCHFUL_SECONDS = 0.2
_PATIENCE_SECONDS = 5.0
# The row of a process that is in no one's way outlasts a restart of the database.
_FORGOTTEN_SECONDS, _GREETING_SECONDS = 120.0, 30.0
# Each beat lists the events that were taken this lately.
_LISTED_SECONDS, _MOST_LISTED = 5.0, 2000

State = Literal["starting", "acting", "standing by", "in doubt", "leaving", "lost"]

_EVERYONE = leases.select()


@dataclass(frozen=True, slots=True)
class Process:
    id: int
    name: str
    bot: str
    shard_count: int
    wanted: list[int]
    held: list[int]
    leaving: bool
    beats: int
    taken: list[str]

    @property
    def is_worker(self) -> bool:
        return not (self.wanted or self.leaving)

    def shards(self, ids: Sequence[int]) -> Shards:
        return Shards(frozenset(ids), self.shard_count)


async def running_processes(tx: Tx) -> list[Process]:
    return await tx.all(Process, _EVERYONE)


class Lease:
    def __init__(
        self,
        db: Database,
        database_url: str,
        wanted: Shards,
        *,
        bot: str = "",
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._db, self._clock, self.wanted, self._bot = db, clock, wanted, bot
        # Too large for PostgreSQL to take it for any lock that is named by a small number.
        self.id = 1 << 62 | secrets.randbits(62)
        self._presence = presence_for(database_url, self.id)
        self.held = wanted.only(())
        self.others: list[Process] = []
        self.rivals: list[Process] = []
        """The living processes that are connected to any of the same servers."""
        self.taken_elsewhere: TTLCache[str, bool] = TTLCache(10 * _MOST_LISTED, 60)
        self.lost = asyncio.Event()
        """Another has taken over, or the database was restored. Nothing in memory holds now."""
        self._taken: deque[tuple[float, str]] = deque(maxlen=_MOST_LISTED)
        self._absent_since: dict[int, float] = {}
        self._still_since: dict[tuple[int, int], float] = {}
        self._sure_until = self._greet_at = 0.0
        self._joined = self._failing = self._leaving = False
        self._looking = asyncio.Lock()

    @property
    def is_sure(self) -> bool:
        """Whether it may act for what it holds. One that is alone rides out a database's outage."""
        if self.lost.is_set():
            return False
        if self.rivals:
            return self._presence.is_held and self._clock() < self._sure_until
        return self._failing or self._clock() < self._sure_until

    @property
    def state(self) -> State:
        if self.lost.is_set():
            return "lost"
        if not self._joined:
            return "starting"
        if self._leaving:
            return "leaving"
        if not self.is_sure:
            return "in doubt"
        return "acting" if self.held.ids or not self.wanted.ids else "standing by"

    def note_taken(self, event: str) -> None:
        self._taken.append((self._clock(), event))

    async def keep(self, after_look: Callable[[], Awaitable[None]] | None = None) -> None:
        """Returns when the lease is lost. However long `after_look` takes, it is renewed."""
        following: asyncio.Task[None] | None = None
        async with asyncio.TaskGroup() as tasks:
            while not self.lost.is_set():
                watchful = self.rivals or self._failing or self.held != self.wanted
                await asyncio.sleep(_WATCHFUL_SECONDS if watchful else _LOOK_SECONDS)
                await self.look()
                if after_look and (following is None or following.done()):
                    following = tasks.create_task(self._follow(after_look))

    async def _follow(self, after_look: Callable[[], Awaitable[None]]) -> None:
        try:
            await after_look()
        except Exception as fault:
            if not (self._failing or outage_of(fault)):
                log.exception("what other processes have done could not be followed")

    async def look(self) -> None:
        """Renew what is held, and take what has come free."""
        async with self._looking:
            began = self._clock()
            try:
                async with asyncio.timeout(_PATIENCE_SECONDS):
                    await self._look()
            except Exception as error:  # Each driver has classes of its own.
                if self._db.fence.crossed:
                    self.lost.set()
                elif not self._failing:
                    log.warning("the lease could not be renewed", error=type(error).__name__)
                # Time for which the database was away is not held against anyone.
                self._failing, self._absent_since, self._still_since = True, {}, {}
            else:
                self._failing, self._sure_until = False, began + LEASE_SECONDS * _SURE_SHARE

    async def leave(self) -> None:
        """Say that no more events will be taken. The shards are held until `close`."""
        self._leaving = True
        await self.look()

    async def close(self) -> None:
        """Call once nothing more will be done for the shards."""
        mine = leases.c.id == self.id
        # The row is left for a rival to read which events were taken.
        given_up = leases.update().values(
            held=[], wanted=[], leaving=True, taken=self._lately_taken()
        )
        if self._joined:
            with suppress(Exception):  # The lock that ends with us says as much.
                async with asyncio.timeout(_LOOK_SECONDS), self._db.write() as tx:
                    await tx.run((given_up if self.rivals else leases.delete()).where(mine))
        self._joined, self.held = False, self.wanted.only(())
        await self._presence.close()

    async def _look(self) -> None:
        if self.rivals and not self._presence.is_held:
            self._sure_until = 0
        await self._presence.hold()
        async with self._db.read() as tx:
            everyone = await running_processes(tx)
            others = [one for one in everyone if one.id != self.id]
            absent = await self._presence.absent(tx, [o.id for o in others]) if others else set()
        if self._joined and len(others) == len(everyone):
            self.lost.set()
            return
        for one in others:
            if self.held != self.wanted and one.bot == self._bot:
                self.taken_elsewhere.update(dict.fromkeys(one.taken, True))
        gone = self._gone(others, absent)
        self.others = [one for one in others if one.id not in absent and one not in gone]
        self.rivals = [o for o in self.others if self._shared(o, o.wanted)]
        free = self._free([one for one in others if one not in gone])
        beat = (self.rivals and self.held.ids) or (others and self._clock() > self._greet_at)
        if gone or beat or not self._joined or free != self.held:
            try:
                await self._write(gone)
            except Exception as fault:
                # On a full disk no one can take a lease, and someone must tell the players.
                if outage_of(fault) == "full" and not (self.rivals or self._joined):
                    self.held = free
                raise

    def _gone(self, others: Sequence[Process], absent: set[int]) -> list[Process]:
        now = self._clock()
        self._absent_since = {one: self._absent_since.get(one, now) for one in absent}
        in_the_way = [one for one in others if self._shared(one, one.held)]
        counts = ((one.id, one.beats) for one in others)
        self._still_since = {count: self._still_since.get(count, now) for count in counts}

        def is_gone(one: Process) -> bool:
            still = now - self._still_since[one.id, one.beats]
            if one not in in_the_way:
                return still > _FORGOTTEN_SECONDS
            if (
                one.id in absent
                and now - self._absent_since[one.id] >= self._presence.doubt_seconds
            ):
                return True
            return still > LEASE_SECONDS

        return list(filter(is_gone, others))

    def _shared(self, other: Process, ids: Sequence[int]) -> frozenset[int]:
        """Those of our shards that have any server of these of its."""
        if other.bot != self._bot:
            return frozenset()
        return self.wanted.shared_with(other.shards(ids))

    def _free(self, others: Sequence[Process]) -> Shards:
        if self._leaving:
            return self.held
        theirs = (self._shared(one, one.held) for one in others)
        return self.wanted.only(self.wanted.ids.difference(*theirs))

    async def _write(self, gone: Sequence[Process]) -> None:
        async with self._db.write() as tx:
            await self._presence.exclude_others(tx)
            for one in gone:
                await tx.run(leases.delete().filter_by(id=one.id, beats=one.beats))
            everyone = await running_processes(tx)
            me = next((one for one in everyone if one.id == self.id), None)
            if self._joined and not me:
                self.lost.set()
                return
            held = self._free([one for one in everyone if one is not me])
            await tx.put(
                leases,
                id=self.id,
                name=f"{socket.gethostname()}:{os.getpid()}",
                bot=self._bot,
                shard_count=held.count,
                wanted=sorted(self.wanted.ids),
                held=sorted(held.ids),
                leaving=self._leaving,
                beats=me.beats + 1 if me else 0,
                taken=self._lately_taken(),
                seen_at=tx.now,
            )
        self._joined, self.held, self._greet_at = True, held, self._clock() + _GREETING_SECONDS

    def _lately_taken(self) -> list[str]:
        since = self._clock() - _LISTED_SECONDS
        return [event for at, event in self._taken if at > since]
