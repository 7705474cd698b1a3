"""Reads back what happened in a channel while the bot was away. Discord replays none of it."""

import asyncio
from collections.abc import Awaitable, Callable, Collection, Sequence
from contextlib import suppress

import discord

from bot.discord.gate import Gate, Rank
from bot.discord.pacer import CONNECTION_ERRORS
from bot.discord.sender import Channel
from engine.play import places
from engine.play.core import Core, on_stage
from engine.story.ids import PlaceId

# Of what was said while the bot was away, so many messages are read: the latest.
MAX_MISSED_MESSAGES = 200
# So many earlier ones are checked for edits and deletions. It is one request's worth.
MAX_REVIEWED_MESSAGES = 100
# On connecting, so many of the places most lately played in are read back although no one has
# posted there. The others are when someone does.
_READ_BACK_ANYWAY = 50
_READERS = 4
# Play waits for history, and discord.py would retry a 500 for far longer than this.
PATIENCE_SECONDS = 8.0


async def in_order(
    client: discord.Client,
    place_ids: Sequence[PlaceId],
    urgent: Collection[PlaceId],
    read: Callable[[PlaceId, int], Awaitable[None]],
) -> None:
    """Read a few at a time: the urgent first, then those with the latest messages.

    `read` is also given each place's position in `place_ids`.
    """

    def priority(ranked: tuple[int, PlaceId]) -> tuple[bool, int]:
        rank, place_id = ranked
        # Nothing is known of a DM's messages, so only those lately played go ahead.
        unknown = 2**63 if rank < _READ_BACK_ANYWAY else 0
        return place_id not in urgent, -(_latest(client, place_id) or unknown)

    queue = iter(sorted(enumerate(place_ids), key=priority))

    async def reader() -> None:
        for rank, place_id in queue:
            await on_stage(read(place_id, rank))

    await asyncio.gather(*(reader() for _ in range(_READERS)))


async def is_worth_reading(
    client: discord.Client, gate: Gate, core: Core, place_id: PlaceId, heard_id: int, rank: int
) -> bool:
    if client.get_channel(int(place_id)):
        return rank < _READ_BACK_ANYWAY or (_latest(client, place_id) or heard_id + 1) > heard_id
    if await places.is_direct(core, place_id):
        return rank < _READ_BACK_ANYWAY or await _has_news(client, gate, int(place_id), heard_id)
    # A thread that is archived, perhaps since a message in it, or a channel that has been deleted.
    server_id = await places.server_at(core, place_id) if rank < _READ_BACK_ANYWAY else None
    server = client.get_guild(int(server_id)) if server_id and server_id.isdecimal() else None
    return server is not None and not server.unavailable


async def _has_news(client: discord.Client, gate: Gate, channel_id: int, heard_id: int) -> bool:
    """The gateway says nothing of DMs, so each takes a request, which gives way to play's."""
    await gate.reserve(channel_id, Rank.TIDYING)
    try:
        async with asyncio.timeout(PATIENCE_SECONDS):
            latest = client.get_partial_messageable(channel_id).history(limit=1)
            return any([message.id > heard_id async for message in latest])
    except (discord.HTTPException, *CONNECTION_ERRORS):
        return True


def _latest(client: discord.Client, place_id: PlaceId) -> int | None:
    return getattr(client.get_channel(int(place_id)), "last_message_id", None)


async def posted_since(channel: Channel, heard_id: int) -> list[discord.Message]:
    """Oldest first."""
    found = []
    async with asyncio.timeout(PATIENCE_SECONDS):
        async for message in channel.history(limit=MAX_MISSED_MESSAGES):
            if message.id <= heard_id:
                break
            found.append(message)
    return found[::-1]


async def said_since(channel: Channel, heard_id: int) -> list[discord.Message]:
    """With their authors as members, which a channel's history leaves out."""
    found = await posted_since(channel, heard_id)
    members: dict[int, discord.User | discord.Member] = {}
    for message in found:
        author = message.author
        if message.guild and isinstance(author, discord.User) and not author.bot:
            if author.id not in members:
                members[author.id] = author
                with suppress(discord.NotFound):  # They have left since.
                    async with asyncio.timeout(PATIENCE_SECONDS):
                        members[author.id] = await message.guild.fetch_member(author.id)
            message.author = members[author.id]
    return found


async def changed(
    channel: Channel, message_ids: Collection[int]
) -> tuple[list[discord.Message], list[int]]:
    """Which of these messages have been edited, and which deleted."""
    if not message_ids:
        return [], []
    history = channel.history(
        limit=MAX_REVIEWED_MESSAGES, before=discord.Object(max(message_ids) + 1)
    )
    async with asyncio.timeout(PATIENCE_SECONDS):
        found = {message.id: message async for message in history}
    edited = [one for one in found.values() if one.id in message_ids and one.edited_at]
    # Without leave to read history, Discord answers with no messages, which proves nothing.
    oldest = min(found, default=max(message_ids))
    return edited, [one for one in message_ids if one > oldest and one not in found]
