"""Knows where messages may have been missed, and has those places read back in time."""

import asyncio
import time
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Collection, Iterable, Sequence
from contextlib import asynccontextmanager
from functools import partial

import discord
import structlog
from cachetools import TTLCache

from bot.discord import missed
from bot.discord.pacer import CONNECTION_ERRORS
from bot.discord.pairing import Recent
from bot.discord.sender import UNKNOWN_CHANNEL, Channel, Sender
from bot.discord.setbacks import is_passing
from bot.discord.stage import DiscordStage
from engine.locks import Locks
from engine.outages import outage_of
from engine.play import gaps, places, playing
from engine.play.engine import Engine
from engine.play.gaps import Gap
from engine.shards import Shards
from engine.story.ids import PlaceId

log = structlog.get_logger()

# As the last message heard, it has a place read back for edits and deletions alone.
_NOTHING_NEW = 2**63
_HEAD_START_SECONDS = 15
# A killed process's successor reads back, for nothing, the places played in for this long before.
_SEEN_SECONDS = 300.0
_PLACES_REMEMBERED, _REMEMBERED_SECONDS = 10_000, 120


class Backlog(ABC):
    def __init__(
        self, client: discord.Client, engine: Engine, sender: Sender, stage: DiscordStage
    ) -> None:
        self._client, self._engine, self._sender, self._stage = client, engine, sender, stage
        # Each event has a task of its own. These keep a place's events in the order they came.
        self._locks = Locks()
        self._unread: dict[PlaceId, int] = {}
        """Where history must be read before anything new is, and the last message heard there."""
        self._unnoted, self._noting = False, 0
        self._stalled: set[PlaceId] = set()
        """Where history timed out. It is left to its retry, and new messages do not wait."""
        self._cut_off: dict[PlaceId, bool] = {}
        """Where an outage failed an event, and whether that is known to have been meant for us."""
        self._seen: dict[PlaceId, int] = {}
        """How far all has been dealt with, where that is past what the database says."""
        self._seen_stored_at = time.monotonic()
        self._recent: TTLCache[PlaceId, Recent] = TTLCache(_PLACES_REMEMBERED, _REMEMBERED_SECONDS)

    async def note_absence(
        self, among: Collection[PlaceId] | None = None, shards: Shards | None = None
    ) -> set[PlaceId]:
        """A new session replays nothing. Note how far we had heard, before that moves on."""
        self._noting += 1
        try:
            heard = await places.last_heard(self._engine, among, shards)
            unfinished = await gaps.everywhere(self._engine) & heard.keys()
            if among is None:
                unfinished |= await places.interrupted(self._engine, shards)
        except Exception as fault:
            self._unnoted = True
            if not self._engine.recovery.put_off(fault, self, self._look_again):
                raise
            return set()
        finally:
            self._noting -= 1
        self._unnoted &= among is not None or shards is not None
        self._stage.setbacks.doubted |= set(filter(str.isdecimal, unfinished))
        for place_id in (noted := [one for one in heard if one.isdecimal()]):
            self._miss(place_id, max(int(heard[place_id]), self._seen.get(place_id, 0)))
        return set(noted)

    async def store_seen(self) -> None:
        """It only saves requests after a restart, so a failure is passed over."""
        seen, self._seen, self._seen_stored_at = self._seen, {}, time.monotonic()
        try:
            await gaps.mark_seen(self._engine, seen)
        except Exception as fault:
            if not outage_of(fault):
                raise

    def _note_seen(self, place_id: PlaceId, message_id: int) -> None:
        """With the place's lock held. Else its last message, a reply, would always look unread."""
        is_behind = place_id in self._unread or place_id in self._stage.setbacks.doubted
        if is_behind or self._unnoted or self._noting or self._engine.recovery.waiting:
            return
        self._seen[place_id] = max(message_id, self._seen.get(place_id, 0))
        if (now := time.monotonic()) - self._seen_stored_at > _SEEN_SECONDS:
            self._seen_stored_at = now
            self._stage.setbacks.later(self.store_seen())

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
            if place_id in self._stage.setbacks.doubted or await missed.is_worth_reading(
                self._client, self._sender.gate, self._engine, place_id, heard, rank
            ):
                await self._catch_up_on(place_id)

    async def _catch_up_on(self, place_id: PlaceId, rank: int = 0) -> None:
        async with self._or_later(place_id):
            async with self._locks[place_id]:
                await self._read_back(place_id)
            await playing.answer_waiting(self._engine, place_id)

    async def _after_outage(self) -> None:
        """Every channel's chatter was cut off with the rest, and is not worth a request."""
        played = await places.last_heard(self._engine)
        cut_off, self._cut_off = self._cut_off, {}
        due = [place_id for place_id, ours in cut_off.items() if ours or place_id in played]
        for place_id in cut_off.keys() - set(due):
            self._unread.pop(place_id, None)
        await missed.in_order(self._client, due, self._stage.setbacks.doubted, self._catch_up_on)

    def _is_for_us(self, message: discord.Message) -> bool:
        """As far as can be told without the database."""
        played = PlaceId(str(message.channel.id)) in self._stage.apologies.locales
        return played or not message.guild or self._client.user in message.mentions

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
            if not self._engine.recovery.put_off(fault, (self, "outage"), self._after_outage):
                raise
            self._miss(place_id, message.id - 1 if message else _NOTHING_NEW)
            self._recent.pop(place_id, None)
            ours = message is not None and self._is_for_us(message)
            self._cut_off[place_id] = ours or self._cut_off.get(place_id, False)
            # The database cannot say whether a chat is here, and other channels must be left alone.
            if message and (outage := outage_of(fault)) and (ours or outage == "full"):
                self._stage.setbacks.later(self._stage.apologise(place_id, outage))

    async def _read_back(self, place_id: PlaceId, *, before: int | None = None) -> bool:
        """Store what a place's history holds that we never heard. Returns whether it was due."""
        if (heard := self._unread.pop(place_id, None)) is None:
            return False
        try:
            if before and place_id in self._stalled:
                self._miss(place_id, heard)
            else:
                await self._try_reading(place_id, heard, before)
            # The message that is about to be heard overtakes whatever is still unread.
            if before and (unread := self._unread.get(place_id, before)) < before:
                await gaps.note(self._engine, place_id, (unread, before))
                self._unread[place_id] = before
        except Exception:
            # `_take` knows better how far this came, if it is where it failed.
            self._unread.setdefault(place_id, heard)
            raise
        return True

    async def _try_reading(self, place_id: PlaceId, heard: int, before: int | None) -> None:
        """Raises only in an outage. After any other failure the place is still unread."""
        self._stalled.discard(place_id)
        passed_over = await gaps.at(self._engine, place_id)
        try:
            async with asyncio.timeout(missed.PATIENCE_SECONDS):
                channel = await self._stage.channels.find(place_id)
            spans = [*passed_over, (heard, before or _NOTHING_NEW)]
            heard = max(heard, await self._read_missed(channel, spans))
            if passed_over:
                await gaps.close(self._engine, place_id)
            await self._read_changes(channel)
        except Exception as error:
            if outage_of(error):
                raise
            if not isinstance(error, (discord.HTTPException, *CONNECTION_ERRORS)):
                log.exception("missed messages could not be read", place_id=place_id)
                self._miss(place_id, heard)
                return
            log.warning("missed messages could not be read", place_id=place_id, error=repr(error))
            if is_passing(error):
                self._miss(place_id, heard)
                if isinstance(error, TimeoutError):
                    self._stalled.add(place_id)
                self._stage.setbacks.retry((self, place_id), partial(self._catch_up_on, place_id))
            elif getattr(error, "code", None) == UNKNOWN_CHANNEL:
                await places.forget_place(self._engine, place_id)
        else:
            if heard < _NOTHING_NEW:
                self._note_seen(place_id, heard)

    @abstractmethod
    async def _read_missed(self, channel: Channel, spans: Sequence[Gap]) -> int:
        """Take in the messages in these, of which the last is the latest. Returns the last id."""

    @abstractmethod
    async def _read_changes(self, channel: Channel) -> None:
        """Take in the edits and deletions of earlier messages."""
