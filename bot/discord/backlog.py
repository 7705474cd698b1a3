"""Knows where messages may have been missed, and has those places read back in time."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Collection, Iterable
from contextlib import asynccontextmanager
from functools import partial

import discord
import structlog
from cachetools import TTLCache

from bot.discord import missed
from bot.discord.pacer import CONNECTION_ERRORS
from bot.discord.pairing import Recent
from bot.discord.sender import UNKNOWN_CHANNEL
from bot.discord.setbacks import is_passing
from bot.discord.stage import DiscordStage
from engine.locks import Locks
from engine.outages import outage_of
from engine.play import places, playing
from engine.play.engine import Engine
from engine.story.ids import PlaceId

log = structlog.get_logger()

# As the last message heard, it has a place read back for edits and deletions alone.
_NOTHING_NEW = 2**63
_HEAD_START_SECONDS = 15
_PLACES_REMEMBERED, _REMEMBERED_SECONDS = 10_000, 120


class Backlog(ABC):
    def __init__(self, client: discord.Client, engine: Engine, stage: DiscordStage) -> None:
        self._client, self._engine, self._stage = client, engine, stage
        # Each event has a task of its own. These keep a place's events in the order they came.
        self._locks = Locks()
        self._unread: dict[PlaceId, int] = {}
        """Where history must be read before anything new is, and the last message heard there."""
        self._unnoted = False
        self._recent: TTLCache[PlaceId, Recent] = TTLCache(_PLACES_REMEMBERED, _REMEMBERED_SECONDS)

    async def note_absence(self, among: Collection[PlaceId] | None = None) -> None:
        """A new session replays nothing. Note how far we had heard, before that moves on."""
        try:
            heard = await places.last_heard(self._engine, among)
            interrupted = await places.interrupted(self._engine) if among is None else set()
        except Exception as fault:
            self._unnoted = True
            if not self._engine.recovery.put_off(fault, self, self._look_again):
                raise
            return
        self._unnoted &= among is not None
        self._stage.setbacks.doubted |= set(filter(str.isdecimal, interrupted))
        for place_id, event in heard.items():
            if place_id.isdecimal():
                self._miss(place_id, int(event))

    async def catch_up(self, among: Collection[PlaceId] | None = None) -> None:
        """Read what was said while the bot was away, and answer each channel's share together."""
        due = [place_id for place_id in self._unread if among is None or place_id in among]
        await missed.in_order(
            self._client, due, self._stage.setbacks.doubted, self._catch_up_if_due
        )

    async def begin_catching_up(self) -> None:
        """Thousands of places take minutes to read, and the clock must not wait for them all."""
        await asyncio.wait(
            [self._stage.setbacks.start(self.catch_up())], timeout=_HEAD_START_SECONDS
        )

    async def regain(self, channels: Iterable[discord.abc.GuildChannel]) -> None:
        """The bot has been given a permission there. It may have missed messages, or owe some."""
        ids = [
            one.id for channel in channels for one in (channel, *getattr(channel, "threads", ()))
        ]
        await self._look_again([PlaceId(str(one)) for one in ids])

    async def _look_again(self, among: Collection[PlaceId] | None = None) -> None:
        await self.note_absence(among)
        await self.catch_up(among)

    async def _catch_up_if_due(self, place_id: PlaceId, rank: int) -> None:
        if (heard := self._unread.get(place_id)) is None:
            return
        async with self._or_later(place_id):
            if await missed.is_worth_reading(self._client, self._engine, place_id, heard, rank):
                await self._catch_up_on(place_id)

    async def _catch_up_on(self, place_id: PlaceId) -> None:
        async with self._locks[place_id]:
            await self._read_back(place_id)
        await playing.answer_waiting(self._engine, place_id)

    def _miss(self, place_id: PlaceId, heard: int) -> None:
        self._unread[place_id] = min(heard, self._unread.get(place_id, heard))

    @asynccontextmanager
    async def _or_later(
        self, place_id: PlaceId, message: discord.Message | None = None
    ) -> AsyncIterator[None]:
        """What the database fails is read back from the place's history when it returns."""
        try:
            yield
        except Exception as fault:
            again = partial(self._catch_up_on, place_id)
            if not self._engine.recovery.put_off(fault, (self, place_id), again):
                raise
            self._miss(place_id, message.id - 1 if message else _NOTHING_NEW)
            self._recent.pop(place_id, None)
            # The database cannot say whether a chat is here, and other channels must be left alone.
            if message and (outage := outage_of(fault)):
                ours = not message.guild or self._client.user in message.mentions
                if outage == "full" or ours or self._stage.has_shown(place_id):
                    self._stage.setbacks.later(self._stage.apologise(place_id, outage))

    async def _read_back(self, place_id: PlaceId, *, before: int | None = None) -> bool:
        """Store what a place's history holds that we never heard. Returns whether it was due."""
        if (heard := self._unread.pop(place_id, None)) is None:
            return False
        try:
            await self._read_history(place_id, heard, before)
        except Exception as error:
            if outage_of(error):
                # `_take` knows better how far this came, if it is where it failed.
                self._unread.setdefault(place_id, heard)
                raise
            if not isinstance(error, (discord.HTTPException, *CONNECTION_ERRORS)):
                raise
            log.warning("missed messages could not be read", place_id=place_id, error=str(error))
            if is_passing(error):
                self._miss(place_id, heard)
                self._stage.setbacks.retry((self, place_id), partial(self.catch_up, [place_id]))
            elif getattr(error, "code", None) == UNKNOWN_CHANNEL:
                await places.forget_place(self._engine, place_id)
        return True

    @abstractmethod
    async def _read_history(self, place_id: PlaceId, heard: int, before: int | None) -> None:
        """Take in the messages between these two, and the changes to earlier ones."""
