"""Opens the thread or forum post that a branch is played in."""

import discord

from bot.discord.access import denied
from bot.discord.drawing import plain
from engine.errors import NotAllowed, PlayError
from engine.story.ids import PlaceId

_TOO_MANY_THREADS = (160006, 160007)


async def open_place(interaction: discord.Interaction, name: str) -> PlaceId:
    """Threads cannot nest, so a thread gets a sibling. A DM has none, and switches in place."""
    here = interaction.channel
    assert here is not None
    if interaction.guild is None:
        return PlaceId(str(here.id))
    parent = here.parent if isinstance(here, discord.Thread) else here
    # Discord would let us open a thread that we cannot speak in.
    if denied(interaction.app_permissions, "send_messages_in_threads"):
        raise PlayError(
            "I may not post in threads here.",
            remedy="An admin can give me Send Messages in Threads.",
        )
    to_open = (
        "send_messages" if isinstance(parent, discord.ForumChannel) else "create_public_threads"
    )
    if denied(interaction.permissions, to_open) and not interaction.permissions.manage_guild:
        raise NotAllowed("Only those who may open threads here can branch.")
    try:
        if isinstance(parent, discord.ForumChannel):
            assert isinstance(here, discord.Thread)
            opener = plain(interaction.user.display_name)
            thread, _ = await parent.create_thread(
                name=name,
                content=f"A branch of {here.mention}, opened by {opener}.",
                applied_tags=here.applied_tags,
                allowed_mentions=discord.AllowedMentions.none(),
            )
        elif isinstance(parent, discord.TextChannel):
            # Not on a message, since a message can have only one thread.
            thread = await parent.create_thread(name=name, type=_kind(here, parent))
        else:
            raise PlayError(
                "This kind of channel has no threads.", remedy="Use `/save` and `/load` instead."
            )
    except discord.Forbidden as error:
        needed = "Create Private Threads" if _is_private(here) else "Create Public Threads"
        if isinstance(parent, discord.ForumChannel):
            needed = "Create Posts"
        raise PlayError(
            "I may not open a thread here.", remedy=f"An admin can give me {needed}."
        ) from error
    except discord.HTTPException as error:
        if error.code not in _TOO_MANY_THREADS:
            raise
        raise PlayError(
            "This server has too many open threads.", remedy="A moderator can close some."
        ) from error
    if _is_private(here):
        await thread.add_user(interaction.user)
    return PlaceId(str(thread.id))


def _is_private(channel: object) -> bool:
    return isinstance(channel, discord.Thread) and channel.is_private()


def _kind(here: object, parent: discord.TextChannel) -> discord.ChannelType:
    """A branch of a private thread shows its story, so it is private too."""
    if _is_private(here):
        return discord.ChannelType.private_thread
    return (
        discord.ChannelType.news_thread if parent.is_news() else discord.ChannelType.public_thread
    )
