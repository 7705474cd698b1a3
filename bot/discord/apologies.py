"""Tells players that the database is failing, and takes that back when it is over."""

from contextlib import suppress
from functools import partial
from typing import get_args

import discord
import structlog
from cachetools import LRUCache

from bot.discord.channels import PLACES_REMEMBERED, Channels
from bot.discord.languages import locale_in
from bot.discord.pacer import CONNECTION_ERRORS
from bot.discord.sender import Outgoing, Sender, Sent
from engine.locales import Locale, ready, speaking
from engine.outages import Outage, apology
from engine.play.core import Core
from engine.story.ids import PlaceId

log = structlog.get_logger()

_MARK = "⚠️ "


class Apologies:
    def __init__(self, channels: Channels, sender: Sender) -> None:
        self._channels, self._sender = channels, sender
        self.locales: LRUCache[PlaceId, Locale] = LRUCache(PLACES_REMEMBERED)
        """Where a chat was lately played, and in what, for when the database cannot say."""
        self._made: dict[PlaceId, Sent | None] = {}

    async def make(self, core: Core, place_id: PlaceId, outage: Outage) -> None:
        """Once for each place."""
        if place_id in self._made:
            return
        self._made[place_id] = None
        try:
            channel = await self._channels.find(place_id)
            with speaking(self.locales.get(place_id) or await locale_in(core, channel)):
                words = Outgoing(_MARK + apology(outage))
            self._made[place_id] = await self._sender.send(channel, words)
        except (discord.HTTPException, *CONNECTION_ERRORS):
            log.warning("players could not be told of the outage", place_id=place_id)
        finally:
            core.recovery.afterwards((self, place_id), partial(self._unsay, place_id))

    async def clear_if_left(self, message: discord.Message) -> None:
        """Take back a message of ours that is an apology made before a restart."""
        place_id = PlaceId(str(message.channel.id))
        if message.webhook_id or place_id in self._made or not message.content.startswith(_MARK):
            return
        for locale in get_args(Locale):
            await ready(locale)
            with speaking(locale):
                apologies = [_MARK + apology(outage) for outage in get_args(Outage)]
            if message.content in apologies:
                await self._delete(place_id, Sent(message.id, None))
                return

    async def _unsay(self, place_id: PlaceId) -> None:
        if sent := self._made.pop(place_id, None):
            await self._delete(place_id, sent)

    async def _delete(self, place_id: PlaceId, sent: Sent) -> None:
        with suppress(discord.HTTPException, *CONNECTION_ERRORS):
            await self._sender.delete(await self._channels.find(place_id), sent)
