"""Reads back what happened in a channel while the bot was away. Discord replays none of it."""

from collections.abc import Collection
from contextlib import suppress

import discord

from bot.discord.sender import Channel

# Of what was said while the bot was away, so many messages are read: the latest.
MAX_MISSED_MESSAGES = 200
# So many earlier ones are checked for edits and deletions. It is one request's worth.
MAX_REVIEWED_MESSAGES = 100


async def said_since(channel: Channel, heard_id: int) -> list[discord.Message]:
    """Oldest first, and with their authors as members, which a channel's history leaves out."""
    found = []
    async for message in channel.history(limit=MAX_MISSED_MESSAGES):
        if message.id <= heard_id:
            break
        found.append(message)
    members: dict[int, discord.User | discord.Member] = {}
    for message in found:
        author = message.author
        if message.guild and isinstance(author, discord.User) and not author.bot:
            if author.id not in members:
                members[author.id] = author
                with suppress(discord.NotFound):  # They have left since.
                    members[author.id] = await message.guild.fetch_member(author.id)
            message.author = members[author.id]
    return found[::-1]


async def changed(
    channel: Channel, message_ids: Collection[int]
) -> tuple[list[discord.Message], list[int]]:
    """Which of these messages have been edited, and which deleted."""
    if not message_ids:
        return [], []
    history = channel.history(
        limit=MAX_REVIEWED_MESSAGES, before=discord.Object(max(message_ids) + 1)
    )
    found = {message.id: message async for message in history}
    edited = [one for one in found.values() if one.id in message_ids and one.edited_at]
    # Without leave to read history, Discord answers with no messages, which proves nothing.
    oldest = min(found, default=max(message_ids))
    return edited, [one for one in message_ids if one > oldest and one not in found]
