"""Posts of ours that Discord shows and that were never recorded.

The bot may have died just after posting one, Discord may have made it and answered with an error,
or the database may have failed. A webhook's post has no nonce, so history is the only witness.
"""

from dataclasses import dataclass, field

import discord
import structlog

from bot.commands import looking_back, replies
from bot.discord import missed
from bot.discord.drawing import Voiced
from bot.discord.pacer import CONNECTION_ERRORS
from bot.discord.post_content import has_name_line
from bot.discord.sender import Channel
from bot.discord.setbacks import is_passing
from bot.discord.webhooks import usernames
from engine.play import places
from engine.play.core import Core
from engine.story.ids import PlaceId

log = structlog.get_logger()


@dataclass(slots=True)
class Strays:
    """Those of one place, oldest first."""

    messages: list[discord.Message] = field(default_factory=list)
    complete: bool = False
    """Whether history was read, so that what is not here is known not to be showing."""
    unread_since: str | None = None
    """If Discord failed to give history, the post from which it has yet to be read."""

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


async def look(
    client: discord.Client, core: Core, channel: Channel, since: str | None = None
) -> Strays:
    place_id = PlaceId(str(channel.id))
    if not (since := since or await places.last_recorded(core, place_id)):
        return Strays()
    try:
        # With the recorded post itself, since history that may not be read comes back empty.
        found = await missed.posted_since(channel, int(since) - 1)
    except (discord.HTTPException, *CONNECTION_ERRORS) as error:
        log.warning("history could not be read", place_id=place_id, error=repr(error))
        return Strays(unread_since=since if is_passing(error) else None)
    ours = [one for one in found if is_ours(client, one)]
    unrecorded = [one for one in ours if await is_stray(core, one)]
    return Strays(unrecorded, complete=bool(found))


async def is_stray(core: Core, message: discord.Message) -> bool:
    """A post that a restore forgot was no accident, and stays unless its buttons would mislead."""
    if message.created_at.timestamp() < core.db.fence.restored_at and not _has_buttons(message):
        return False
    return await places.is_unrecorded(core, PlaceId(str(message.channel.id)), str(message.id))


def is_ours(client: discord.Client, message: discord.Message) -> bool:
    return message.application_id == client.application_id or message.author == client.user


def is_part_of_the_story(message: discord.Message) -> bool:
    """Only the last post of a reply has buttons. The others are known by their speaker."""
    return _is_spoken(message) or _has_buttons(message)


def _has_buttons(message: discord.Message) -> bool:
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
