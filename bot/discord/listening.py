"""Turns what is said in channels into inputs."""

import re
from collections.abc import Mapping

import discord
import structlog

from bot.commands.kit import explain
from bot.discord import drawing
from bot.discord.seats import Seats
from bot.discord.sender import Channel, Sender
from engine.play import places, playing
from engine.play.engine import Engine
from engine.story.ids import PlaceId

log = structlog.get_logger()

# Of what was said in a channel while the bot was away, so many messages are read.
MAX_MISSED_MESSAGES = 200

_CUSTOM_EMOJI = re.compile(r"<a?(:\w+:)\d+>")
_MENTION = re.compile(r"<((?:@[!&]?|#)\d+)>")
_SPOKEN = (discord.MessageType.default, discord.MessageType.reply)


class Listener:
    def __init__(
        self, client: discord.Client, engine: Engine, seats: Seats, sender: Sender
    ) -> None:
        self._client, self._engine, self._seats, self._sender = client, engine, seats, sender

    async def hear(self, message: discord.Message, *, answer: bool = True) -> None:
        if message.author.bot or message.webhook_id or message.type not in _SPOKEN:
            return
        try:
            seat = await self._seats.of_message(message)
            addressed = seat.direct or await self._addresses_us(message)
            await playing.say(
                self._engine, seat, self._words(message), addressed=addressed, answer=answer
            )
        except Exception as error:
            assert isinstance(message.channel, Channel)
            await self._sender.send(message.channel, drawing.message(explain(error))[0])

    async def hear_edit(self, message: discord.Message) -> None:
        if not message.author.bot:
            await playing.rewrite(self._engine, [str(message.id)], self._words(message))

    async def catch_up(self, last_heard: Mapping[PlaceId, str]) -> None:
        """Read what was said while the bot was away, and answer each channel's share together."""
        for place_id, heard in last_heard.items():
            if not place_id.isdecimal():
                continue
            channel = self._client.get_channel(int(place_id))
            # An archived thread or a DM is not in the cache. A message would have woken a thread.
            latest = getattr(channel, "last_message_id", None)
            if channel is None and not await places.is_direct(self._engine, place_id):
                continue
            if latest is not None and latest <= int(heard):
                continue
            try:
                channel = channel or await self._client.fetch_channel(int(place_id))
                assert isinstance(channel, Channel)
                after = discord.Object(int(heard))
                async for message in channel.history(after=after, limit=MAX_MISSED_MESSAGES):
                    await self.hear(message, answer=False)
            except discord.HTTPException as error:
                log.warning(
                    "missed messages could not be read", place_id=place_id, error=str(error)
                )
            await playing.answer_waiting(self._engine, place_id)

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
