"""Posts of ours that Discord shows and that were never recorded.

The bot may have died just after posting one, Discord may have made it and answered with an error,
or the database may have failed. A webhook's post has no nonce, so history is the only witness.
"""

import asyncio
from dataclasses import dataclass, field

import discord
import structlog

from bot.commands import looking_back, replies
from bot.discord import missed
from bot.discord.drawing import Voiced
from bot.discord.pacer import CONNECTION_ERRORS
from bot.discord.post_content import has_name_line
from bot.discord.sender import Channel
from bot.discord.webhooks import usernames
from engine.play import places
from engine.play.core import Core
from engine.story.ids import PlaceId

log = structlog.get_logger()

# Play does not wait longer for a look. A twin that then appears is deleted when it is heard of.
_PATIENCE_SECONDS = 8


@dataclass(slots=True)
class Strays:
    """Those of one place, oldest first."""

    messages: list[discord.Message] = field(default_factory=list)
    complete: bool = False
    """Whether history was read, so that what is not here is known not to be showing."""

    def claim(self, wanted: Voiced) -> discord.Message | None:
        """The one that was this message, or its draft."""
        found = next((one for one in self.messages if _was(one, wanted)), None)
        if found:
            self.messages.remove(found)
        return found

    def give_up(self) -> list[discord.Message]:
        """The unclaimed ones that must go. The bot's other remarks are never recorded."""
        doomed = list(filter(is_part_of_the_story, self.messages))
        self.messages = [one for one in self.messages if one not in doomed]
        return doomed


async def look(client: discord.Client, core: Core, channel: Channel) -> Strays:
    place_id = PlaceId(str(channel.id))
    if not (since := await places.last_recorded(core, place_id)):
        return Strays()
    try:
        async with asyncio.timeout(_PATIENCE_SECONDS):
            # With the recorded post itself, since history that may not be read comes back empty.
            found = await missed.posted_since(channel, int(since) - 1)
    except (discord.HTTPException, *CONNECTION_ERRORS) as error:
        log.warning("history could not be read", place_id=place_id, error=repr(error))
        return Strays()
    ours = [one for one in found if is_ours(client, one)]
    unrecorded = [one for one in ours if await places.is_unrecorded(core, place_id, str(one.id))]
    return Strays(unrecorded, complete=bool(found))


def is_ours(client: discord.Client, message: discord.Message) -> bool:
    return message.application_id == client.application_id or message.author == client.user


def is_part_of_the_story(message: discord.Message) -> bool:
    """Only the last post of a reply has buttons. The others are known by their speaker."""
    if _is_spoken(message):
        return True
    rows = (row for row in message.components if isinstance(row, discord.ActionRow))
    ids = (button.custom_id or "" for row in rows for button in row.children)
    marks = (replies.stop.id(""), replies.more.id(""), looking_back.diary_of_card.id(""))
    return any(one.startswith(marks) for one in ids)


def _is_spoken(message: discord.Message) -> bool:
    return message.interaction_metadata is None and (
        message.webhook_id not in (None, message.application_id) or has_name_line(message.content)
    )


def _was(message: discord.Message, wanted: Voiced) -> bool:
    outgoing, voice = wanted
    if voice:
        named = not message.webhook_id or message.author.name in usernames(voice.name)
        return named and _is_spoken(message)
    embeds = [outgoing.embed] if outgoing.embed else []
    return not message.webhook_id and (
        _gist(message.content, message.embeds) == _gist(outgoing.content, embeds)
    )


def _gist(content: str, embeds: list[discord.Embed]) -> list[str]:
    """Discord trims what it is sent, and adds to embeds."""
    texts = (text for embed in embeds for text in (embed.title, embed.description))
    return [(text or "").strip() for text in (content, *texts)]
