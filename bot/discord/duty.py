"""Lets through the events that this process is to act on, and keeps the rest for a while.

Two processes on one shard are both sent everything. The one that stands by keeps what it is sent,
and when it takes over, acts on whatever the other did not say that it had taken.
"""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from uuid import uuid4

import discord
import structlog

from bot.commands.views import View
from bot.discord.interactions import defer, reply
from bot.discord.languages import locale_of
from bot.discord.pacer import CONNECTION_ERRORS
from engine.fleet.lease import Lease
from engine.locales import speaking, tr
from engine.play import places
from engine.play.background import Meanwhile
from engine.play.engine import Engine
from engine.shards import Shards
from engine.story.ids import PlaceId

log = structlog.get_logger()

# Messages that are older than this, or beyond so many, are still read from history.
_KEPT_SECONDS, _MOST_KEPT = 45.0, 5000
# Discord allows three seconds. A holder that is well has the first two.
_HOLDERS_SECONDS = 2.0
_GIVE_UP_SECONDS = 30.0
_POLL_SECONDS = 0.05


@dataclass(frozen=True, slots=True)
class _Kept:
    at: float
    shard: int
    key: str
    subject: Any
    act: Callable[[], None]


class Duty:
    def __init__(
        self,
        engine: Engine,
        lease: Lease,
        *,
        before_acting: Callable[[], Awaitable[object]],
        take_up: Callable[[], Coroutine[None, None, None]],
    ) -> None:
        self._engine, self.lease = engine, lease
        self._before_acting, self._take_up = before_acting, take_up
        self._open = engine.served.shards = lease.wanted.only(())
        self._kept: deque[_Kept] = deque(maxlen=_MOST_KEPT)
        self._answering: set[asyncio.Task[Any]] = set()
        self._meanwhile = Meanwhile()
        self._leaving = False

    async def begin(self) -> None:
        await self.lease.look()
        await self._follow()
        if theirs := self.lease.wanted.ids - self._open.ids:
            holders = [one.name for one in self.lease.others if one.held]
            log.info("standing by", shards=str(self._open.only(theirs)), holders=holders)
        self._meanwhile.start(self.lease.keep(self._follow))

    async def leave(self, seconds: float) -> None:
        """Leave new events to whoever stands by, and wait for the commands that are under way."""
        if self.lease.rivals:
            self._leaving = True
            await self.lease.leave()
        if self._answering:
            await asyncio.wait(self._answering, timeout=seconds)

    async def close(self) -> None:
        self._leaving = True
        await self._meanwhile.close()

    def offer(self, event: str, subject: Any, act: Callable[[], None]) -> None:
        shard, key = self._open.of(_server_of(subject)), _key(event, subject)
        # This session may be a little behind that of the process that has just handed over.
        if self._is_anothers(key):
            return
        if self._takes(shard, key):
            act()
        elif not self._leaving:
            self._kept.append(_Kept(time.monotonic(), shard, key, subject, act))

    async def admits(self, interaction: discord.Interaction) -> bool:
        """Discord takes one acknowledgement, so whichever process gave it is the one to answer."""
        shard, key = self._open.of(interaction.guild_id), str(interaction.id)
        began, answered = time.monotonic(), interaction.response.is_done
        while answered() or not self._is_anothers(key):
            if self._takes(shard, key):
                task = asyncio.current_task()
                assert task is not None
                self._answering.add(task)
                task.add_done_callback(self._answering.discard)
                return True
            waited = time.monotonic() - began
            if self._leaving or waited > _GIVE_UP_SECONDS:
                break
            if not answered() and waited > _HOLDERS_SECONDS and not await _claim(interaction):
                return False
            await asyncio.sleep(_POLL_SECONDS)
        if answered():
            with speaking(locale_of(interaction)):
                text = tr("I was restarting, and did not do that. Please try again.")
                await reply(interaction, View(text))
        return False

    def _is_anothers(self, key: str) -> bool:
        return key in self.lease.taken_elsewhere

    def _takes(self, shard: int, key: str) -> bool:
        if not self.lease.is_sure:
            self._stop_acting()
        if self._leaving or shard not in self._open.ids:
            return False
        self.lease.note_taken(key)
        return True

    def _stop_acting(self) -> None:
        if self._open.ids:
            log.warning("not acting until the lease is renewed", shards=str(self._open))
        self._open = self._engine.served.shards = self._open.only(())

    async def _follow(self) -> None:
        too_old = time.monotonic() - _KEPT_SECONDS
        while self._kept and (self._kept[0].at < too_old or self._is_anothers(self._kept[0].key)):
            self._kept.popleft()
        if not self.lease.is_sure:
            self._stop_acting()
            return
        if self.lease.held != self._open:
            await self._act_for(self.lease.held)
        await self._engine.follow_others(self.lease)

    async def _act_for(self, held: Shards) -> None:
        self._engine.served.shards = held
        await self._before_acting()
        heard = await places.last_heard(self._engine) if self._kept else {}
        self._open = held
        log.info("acting for shards", shards=str(held))
        for _ in range(len(self._kept)):
            if (kept := self._kept.popleft()).shard not in held.ids:
                self._kept.append(kept)
            elif not (self._leaving or self._is_anothers(kept.key) or _was_heard(kept, heard)):
                self.lease.note_taken(kept.key)
                kept.act()
        self._meanwhile.start(self._take_up())


async def _claim(interaction: discord.Interaction) -> bool:
    if interaction.type is not discord.InteractionType.autocomplete:
        with suppress(discord.HTTPException, *CONNECTION_ERRORS):
            await defer(interaction)
    return interaction.response.is_done()


def _was_heard(kept: _Kept, heard: dict[PlaceId, str]) -> bool:
    """A process that was killed never listed the last events that it took."""
    if not isinstance(message := kept.subject, discord.Message):
        return False
    return message.id <= int(heard.get(PlaceId(str(message.channel.id)), 0))


def _server_of(subject: Any) -> int | None:
    guild = subject if isinstance(subject, discord.Guild) else getattr(subject, "guild", None)
    return guild.id if guild else getattr(subject, "guild_id", None)


def _key(event: str, subject: Any) -> str:
    """The same in every process that is sent the event."""
    if isinstance(subject, discord.Message):
        return str(subject.id)
    if isinstance(subject, discord.RawMessageUpdateEvent):
        return f"{subject.message_id} {subject.data.get('edited_timestamp')}"
    if isinstance(subject, discord.RawBulkMessageDeleteEvent):
        return f"{event} {min(subject.message_ids, default=0)}"
    if event.endswith("_update"):
        # Nothing tells one from the next, and acting on one twice does no harm.
        return f"{event} {uuid4()}"
    names = ("id", "message_id", "thread_id")
    return f"{event} {next((getattr(subject, n) for n in names if hasattr(subject, n)), '')}"
