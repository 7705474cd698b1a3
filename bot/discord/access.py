"""The least that the bot must be allowed to do in a server, and the link that asks for it."""

from dataclasses import dataclass

import discord

from engine.locales import tr_later


@dataclass(frozen=True, slots=True)
class Need:
    flag: str
    label: str
    reason: str


NEEDS = (
    Need("view_channel", tr_later("View Channel"), "to hear the players"),
    Need("send_messages", tr_later("Send Messages"), "to answer, and to open a branch in a forum"),
    Need(
        "send_messages_in_threads",
        tr_later("Send Messages in Threads"),
        "to play in branches and posts",
    ),
    Need("create_public_threads", tr_later("Create Public Threads"), "to open a branch"),
    Need("embed_links", tr_later("Embed Links"), "to show state, help and other panels"),
    Need("attach_files", tr_later("Attach Files"), "to post pictures and long reports"),
    Need(
        "read_message_history",
        tr_later("Read Message History"),
        "to find and answer earlier messages",
    ),
    Need(
        "manage_webhooks",
        tr_later("Manage Webhooks"),
        "to speak under a character's name and picture",
    ),
)

PERMISSIONS = discord.Permissions(**{need.flag: True for need in NEEDS})


def invite_url(application_id: int) -> str:
    return discord.utils.oauth_url(
        application_id, permissions=PERMISSIONS, scopes=("bot", "applications.commands")
    )


def missing_permissions(perms: discord.Permissions) -> list[str]:
    """What `perms` lacks, under the labels that Discord's settings show."""
    if perms.administrator:
        return []
    return [need.label for need in NEEDS if not getattr(perms, need.flag)]


def to_post(channel: object) -> str:
    """The permission that posting in a channel takes."""
    return "send_messages_in_threads" if isinstance(channel, discord.Thread) else "send_messages"


def denied(perms: discord.Permissions, flag: str) -> bool:
    """Whether a channel that can be seen withholds a permission."""
    return perms.view_channel and not (perms.administrator or getattr(perms, flag))
