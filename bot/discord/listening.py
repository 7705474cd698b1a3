"""Turns what is said in channels into inputs."""

import re
from collections.abc import Iterable

import discord
import structlog

from bot.commands.kit import explain
from bot.discord import drawing, missed
from bot.discord.pacer import CONNECTION_ERRORS
from bot.discord.seats import Seats
from bot.discord.sender import Channel, Sender
from bot.discord.stage import DiscordStage
from engine.locks import Locks
from engine.play import hearing, places, playing
from engine.play.engine import Engine
from engine.story.ids import PlaceId

log = structlog.get_logger()

# On connecting, so many of the places most lately played in are read back although no one has
# posted there. The others are when someone does.
_READ_BACK_AT_ONCE = 50

_TOO_MANY_MISSED = (
    f"Of the messages sent while I was away, I read only the last {missed.MAX_MISSED_MESSAGES}."
)

_CUSTOM_EMOJI = re.compile(r"<a?(:\w+:)\d+>")
_MENTION = re.compile(r"<((?:@[!&]?|#)\d+)>")
_SPOKEN = (discord.MessageType.default, discord.MessageType.reply)


class Listener:
    def __init__(
        self,
        client: discord.Client,
        engine: Engine,
        seats: Seats,
        sender: Sender,
        stage: DiscordStage,
    ) -> None:
        self._client, self._engine, self._seats, self._sender = client, engine, seats, sender
        self._stage = stage
        # Each event has a task of its own. These keep a place's events in the order they came.
        self._locks = Locks()
        self._unread: dict[PlaceId, str] = {}

    async def hear(self, message: discord.Message) -> None:
        if not _is_spoken(message):
            await self._stage.clear_if_stray(message)
            return
        place_id = PlaceId(str(message.channel.id))
        async with self._locks[place_id]:
            behind = await self._read_back(place_id, before=message.id)
            await self._say(message, answer=True)
        if behind:
            await playing.answer_waiting(self._engine, place_id)

    async def hear_edit(self, message: discord.Message) -> None:
        if _is_spoken(message):
            async with self._locks[str(message.channel.id)]:
                await playing.rewrite(self._engine, [str(message.id)], self._words(message))

    async def hear_deletion(self, channel_id: int, message_ids: Iterable[int]) -> None:
        async with self._locks[str(channel_id)]:
            await playing.rewrite(self._engine, list(map(str, message_ids)), "")

    async def note_absence(self) -> None:
        """A new session replays nothing. Note how far we had heard, before that moves on."""
        heard = await places.last_heard(self._engine)
        self._unread = {p: event for p, event in heard.items() if p.isdecimal()} | self._unread

    async def catch_up(self) -> None:
        """Read what was said while the bot was away, and answer each channel's share together."""
        for rank, (place_id, heard) in enumerate(list(self._unread.items())):
            channel = self._client.get_channel(int(place_id))
            # An archived thread or a DM is not in the cache. A message would have woken a thread.
            if channel is None and not await places.is_direct(self._engine, place_id):
                continue
            latest = getattr(channel, "last_message_id", None)
            if rank >= _READ_BACK_AT_ONCE and latest is not None and latest <= int(heard):
                continue
            async with self._locks[place_id]:
                await self._read_back(place_id)
            await playing.answer_waiting(self._engine, place_id)

    async def _read_back(self, place_id: PlaceId, *, before: int | None = None) -> bool:
        """Store what a place's history holds that we never heard. Returns whether it was due."""
        if (heard := self._unread.pop(place_id, None)) is None:
            return False
        try:
            channel = self._client.get_channel(int(place_id))
            channel = channel or await self._client.fetch_channel(int(place_id))
            assert isinstance(channel, Channel)
            known = await places.messages_played(
                self._engine, place_id, limit=missed.MAX_REVIEWED_MESSAGES
            )
            found = await missed.said_since(channel, int(heard))
            if spoken := sum(map(_is_spoken, found)):
                log.info("reading missed messages", place_id=place_id, messages=spoken)
            if len(found) == missed.MAX_MISSED_MESSAGES:
                await playing.warn(self._engine, place_id, _TOO_MANY_MISSED)
            for message in found:
                if not _is_spoken(message):
                    await self._stage.clear_if_stray(message)
                elif before is None or message.id < before:
                    await self._say(message, answer=False)
            edited, deleted = await missed.changed(channel, set(map(int, known)))
        except (discord.HTTPException, *CONNECTION_ERRORS) as error:
            log.warning("missed messages could not be read", place_id=place_id, error=str(error))
            if not isinstance(error, discord.Forbidden | discord.NotFound):
                self._unread[place_id] = heard
            return True
        for message in edited:
            await playing.rewrite(self._engine, [str(message.id)], self._words(message))
        if deleted:
            await playing.rewrite(self._engine, list(map(str, deleted)), "")
        return True

    async def _say(self, message: discord.Message, *, answer: bool) -> None:
        try:
            seat = await self._seats.of_message(message)
            addressed = seat.direct or await self._addresses_us(message)
            await hearing.hear(
                self._engine, seat, self._words(message), addressed=addressed, answer=answer
            )
        except Exception as error:
            assert isinstance(message.channel, Channel)
            await self._sender.send(message.channel, drawing.message(explain(error))[0])

    async def _addresses_us(self, message: discord.Message) -> bool:
        me = message.guild.me if message.guild else None
        if self._client.user in message.mentions:
            return True
        if me and any(role.is_bot_managed() and role in me.roles for role in message.role_mentions):
            return True
        replied_to = message.reference.message_id if message.reference else None
        return replied_to is not None and await places.reply_in(self._engine, str(replied_to))

    def _words(self, message: discord.Message) -> str:
        """The text as people read it: names for mentions, and none of the bot."""
        assert self._client.user is not None
        names = {f"@{user.id}": user.display_name for user in message.mentions}
        names |= {f"@&{r.id}": "" if r.is_bot_managed() else r.name for r in message.role_mentions}
        names |= {f"#{channel.id}": f"#{channel.name}" for channel in message.channel_mentions}
        names[f"@{self._client.user.id}"] = ""
        text = _MENTION.sub(lambda m: names.get(m[1].replace("!", ""), m[0]), message.content)
        return _CUSTOM_EMOJI.sub(r"\1", text)


def _is_spoken(message: discord.Message) -> bool:
    return not message.author.bot and not message.webhook_id and message.type in _SPOKEN
