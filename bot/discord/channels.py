"""Finds the channel that a place is."""

import discord
from cachetools import LRUCache

from bot.discord.sender import Channel
from engine.story.ids import PlaceId

PLACES_REMEMBERED = 2000


class Channels:
    def __init__(self, client: discord.Client) -> None:
        self._client = client
        self._dms: LRUCache[int, discord.DMChannel] = LRUCache(PLACES_REMEMBERED)

    async def find(self, place_id: PlaceId) -> Channel:
        channel_id = int(place_id)
        channel = self._client.get_channel(channel_id) or self._dms.get(channel_id)
        channel = channel or await self._client.fetch_channel(channel_id)
        if isinstance(channel, discord.DMChannel):
            self._dms[channel_id] = channel
        assert isinstance(channel, Channel)
        return channel
