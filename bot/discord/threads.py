"""Opens the thread or forum post that a branch is played in, or that its co-author works in."""

from contextlib import suppress

import discord

from bot.discord.access import denied
from bot.discord.drawing import plain
from engine.errors import NotAllowed, PlayError
from engine.locales import tr
from engine.names import MAX_NAME_LENGTH, shorten
from engine.play.room.authoring import Venue
from engine.story.ids import PlaceId

_TOO_MANY_THREADS = (160006, 160007)


async def open_place(
    interaction: discord.Interaction, name: str, *, for_coauthor: bool = False
) -> PlaceId:
    """Threads cannot nest, so a thread gets a sibling. A DM has none, and switches in place."""
    here = interaction.channel
    assert here is not None
    if interaction.guild is None:
        return PlaceId(str(here.id))
    parent = here.parent if isinstance(here, discord.Thread) else here
    # Discord would let us open a thread that we cannot speak in.
    if denied(interaction.app_permissions, "send_messages_in_threads"):
        raise PlayError(
            tr("I may not post in threads here."),
            remedy=tr("An admin can give me Send Messages in Threads."),
        )
    to_open = (
        "send_messages" if isinstance(parent, discord.ForumChannel) else "create_public_threads"
    )
    if denied(interaction.permissions, to_open) and not interaction.permissions.manage_guild:
        raise NotAllowed(tr("Only those who may open threads here can branch."))
    try:
        if isinstance(parent, discord.ForumChannel):
            assert isinstance(here, discord.Thread)
            opener = plain(interaction.user.display_name)
            thread, _ = await parent.create_thread(
                name=name,
                content=tr(
                    "The co-author of {post}, opened by {name}."
                    if for_coauthor
                    else "A branch of {post}, opened by {name}.",
                    post=here.mention,
                    name=opener,
                ),
                applied_tags=here.applied_tags,
                allowed_mentions=discord.AllowedMentions.none(),
            )
        elif isinstance(parent, discord.TextChannel):
            # Not on a message, since a message can have only one thread.
            thread = await parent.create_thread(name=name, type=_kind(here, parent))
        else:
            raise PlayError(
                tr("This kind of channel has no threads."),
                remedy=tr("Use `/save` and `/load` instead."),
            )
    except discord.Forbidden as error:
        needed = tr("Create Private Threads" if _is_private(here) else "Create Public Threads")
        if isinstance(parent, discord.ForumChannel):
            needed = tr("Create Posts")
        raise PlayError(
            tr("I may not open a thread here."),
            remedy=tr("An admin can give me {needed}.", needed=needed),
        ) from error
    except discord.HTTPException as error:
        if error.code not in _TOO_MANY_THREADS:
            raise
        raise PlayError(
            tr("This server has too many open threads."), remedy=tr("A moderator can close some.")
        ) from error
    if _is_private(here):
        await thread.add_user(interaction.user)
    return PlaceId(str(thread.id))


async def open_venue(interaction: discord.Interaction, name: str, known: Venue | None) -> Venue:
    """A private thread where there can be one, since the card and lore are not for players."""
    here, name = interaction.channel, shorten(name, MAX_NAME_LENGTH)
    parent = here.parent if isinstance(here, discord.Thread) else here
    if known and await _let_in(interaction, known):
        return known
    if isinstance(parent, discord.TextChannel) and not (
        parent.is_news() or denied(interaction.app_permissions, "send_messages_in_threads")
    ):
        # Any other refusal comes again below, where it is explained.
        with suppress(discord.HTTPException):
            thread = await parent.create_thread(
                name=name, type=discord.ChannelType.private_thread, invitable=False
            )
            await thread.add_user(interaction.user)
            return Venue(PlaceId(str(thread.id)), private=True)
    return Venue(await open_place(interaction, name, for_coauthor=True), private=False)


async def _let_in(interaction: discord.Interaction, venue: Venue) -> bool:
    """False if its thread is gone, or a moderator has locked it."""
    with suppress(discord.NotFound, discord.Forbidden):
        thread = await interaction.client.fetch_channel(int(venue.place_id))
        if isinstance(thread, discord.Thread) and not thread.locked:
            if thread.archived:
                await thread.edit(archived=False)
            await thread.add_user(interaction.user)
            return True
    return False


def _is_private(channel: object) -> bool:
    return isinstance(channel, discord.Thread) and channel.is_private()


def _kind(here: object, parent: discord.TextChannel) -> discord.ChannelType:
    """A branch of a private thread shows its story, so it is private too."""
    if _is_private(here):
        return discord.ChannelType.private_thread
    return (
        discord.ChannelType.news_thread if parent.is_news() else discord.ChannelType.public_thread
    )
