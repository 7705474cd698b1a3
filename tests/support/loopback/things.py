"""What Discord keeps, and each thing's JSON."""

import time
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

import discord

from bot.discord.access import PERMISSIONS

Json = dict[str, Any]

TOKEN = "a-good.bot-token"
APPLICATION_ID, BOT_ID = 700, 701
MESSAGE_CONTENT = 1 << 19
EPHEMERAL = 1 << 6
TEXT, DM, PUBLIC_THREAD, PRIVATE_THREAD, FORUM = 0, 1, 11, 12, 15

_LONG_AGO = "2026-01-01T00:00:00+00:00"
_MEMBERS_MAY = discord.Permissions(
    view_channel=True,
    send_messages=True,
    send_messages_in_threads=True,
    read_message_history=True,
    use_application_commands=True,
)


def now() -> str:
    return datetime.now(UTC).isoformat()


@dataclass(eq=False)
class User:
    id: int
    name: str
    admin: bool = True
    """Whether they have Manage Server, in every server."""
    bot: bool = False
    locale: str = "en-US"

    def json(self) -> Json:
        names = {"username": self.name, "global_name": None, "discriminator": "0"}
        return {"id": str(self.id), **names, "avatar": None, "bot": self.bot}


BOT = User(BOT_ID, "Stagehand", admin=False, bot=True)


@dataclass(eq=False)
class Server:
    """Its roles are everyone (its own id), the bot's (that plus 1) and the admins' (plus 2)."""

    id: int
    name: str
    world: Any = field(repr=False)
    permissions: discord.Permissions = field(default_factory=lambda: PERMISSIONS)
    """The bot's role's."""
    everyone: discord.Permissions = field(default_factory=lambda: _MEMBERS_MAY)
    channels: dict[int, "Channel"] = field(default_factory=dict, repr=False)
    absent: set[int] = field(default_factory=set)
    """The users who are not members."""
    locale: str = "en-US"

    def add_channel(self, name: str, **more: Any) -> "Channel":
        return self.world.add_channel(self, name, **more)

    def roles_of(self, user: User) -> list[int]:
        return [self.id + 1] if user is BOT else [self.id + 2] if user.admin else []

    def granted(self, user: User) -> int:
        own = self.permissions if user is BOT else discord.Permissions(manage_guild=user.admin)
        return self.everyone.value | own.value

    def member(self, user: User) -> Json:
        roles = list(map(str, self.roles_of(user)))
        flags = {"flags": 0, "deaf": False, "mute": False}
        return {"user": user.json(), "roles": roles, "joined_at": _LONG_AGO, **flags}

    def summary(self) -> Json:
        return {"id": str(self.id), "name": self.name, "permissions": str(self.granted(BOT))}

    def json(self) -> Json:
        granted = {
            "@everyone": self.everyone,
            BOT.name: self.permissions,
            "Admins": discord.Permissions(manage_guild=True),
        }
        roles = [
            {"id": str(self.id + n), "name": name, "permissions": str(may.value), "position": n}
            for n, (name, may) in enumerate(granted.items())
        ]
        named = {"id": str(self.id), "name": self.name, "preferred_locale": self.locale}
        return {**named, "owner_id": "1", "roles": roles}

    def whole(self) -> Json:
        """As the gateway gives it, which is without archived threads."""
        channels = self.channels.values()
        return self.json() | {
            "unavailable": False,
            "member_count": 2,
            "members": [self.member(BOT)],
            "channels": [one.json() for one in channels if not one.parent],
            "threads": [one.json() for one in channels if one.parent and not one.archived],
        }


@dataclass(eq=False)
class Channel:
    """A server's channel, a thread or a DM."""

    id: int
    name: str
    server: Server | None
    kind: int = TEXT
    parent: "Channel | None" = None
    recipient: User | None = None
    archived: bool = False
    locked: bool = False
    nsfw: bool = False
    overwrites: dict[int, discord.PermissionOverwrite] = field(default_factory=dict)
    messages: dict[int, "Message"] = field(default_factory=dict, repr=False)
    """Those that show now, oldest first."""
    last_message_id: int | None = None

    @property
    def posts(self) -> list["Message"]:
        """The messages of the bot and of its webhooks that show now."""
        return [message for message in list(self.messages.values()) if message.is_ours]

    def reply_after(self, said: "Message") -> "Message | None":
        """The last post of a finished reply that came after this message."""
        whole = (post for post in self.posts if post.id > said.id and post.ends_a_reply)
        return next(whole, None)

    def may(self, user: User) -> discord.Permissions:
        if self.server is None:
            return discord.Permissions.text() | discord.Permissions(view_channel=True)
        granted, overwrites = self.server.granted(user), (self.parent or self).overwrites
        for target in (self.server.id, *self.server.roles_of(user), user.id):
            if target in overwrites:
                allow, deny = overwrites[target].pair()
                granted = granted & ~deny.value | allow.value
        return discord.Permissions(granted)

    def located(self) -> Json:
        return {"guild_id": str(self.server.id)} if self.server else {}

    def json(self) -> Json:
        last = self.last_message_id and str(self.last_message_id)
        whole = {"id": str(self.id), "type": self.kind, "last_message_id": last, **self.located()}
        if self.recipient:
            return whole | {"recipients": [self.recipient.json()]}
        if self.parent:
            state = {"archived": self.archived, "locked": self.locked}
            state |= {"auto_archive_duration": 1440, "archive_timestamp": _LONG_AGO}
            whole |= {"parent_id": str(self.parent.id), "owner_id": str(BOT_ID)}
            whole |= {"message_count": len(self.messages), "member_count": 1}
            return whole | {"name": self.name, "thread_metadata": state}
        assert self.server
        overwrites = [
            {
                "id": str(target),
                "type": int(target - self.server.id not in (0, 1, 2)),
                "allow": str(may.pair()[0].value),
                "deny": str(may.pair()[1].value),
            }
            for target, may in self.overwrites.items()
        ]
        whole |= {"name": self.name, "position": 0, "nsfw": self.nsfw}
        return whole | {"permission_overwrites": overwrites}


@dataclass(eq=False)
class Webhook:
    id: int
    name: str
    channel: Channel

    @property
    def token(self) -> str:
        return f"hook-{self.id}"

    def json(self) -> Json:
        owned = {"user": BOT.json(), "application_id": str(APPLICATION_ID), "token": self.token}
        where = {"channel_id": str(self.channel.id), **self.channel.located()}
        return {"id": str(self.id), "type": 1, "name": self.name, "avatar": None, **owned, **where}


@dataclass(eq=False)
class Message:
    id: int
    channel: Channel = field(repr=False)
    author: User
    content: str = ""
    embeds: list[Json] = field(default_factory=list)
    components: list[Json] = field(default_factory=list, repr=False)
    flags: int = 0
    files: dict[str, bytes] = field(default_factory=dict, repr=False)
    webhook_id: int | None = None
    extra: Json = field(default_factory=dict, repr=False)
    """More of its JSON, such as a nonce or what it replies to."""
    versions: list[tuple[float, str]] = field(default_factory=list, repr=False)
    """Each content that it has had, with its `time.monotonic`."""
    created: str = field(default_factory=now, repr=False)
    edited: str | None = field(default=None, repr=False)

    @property
    def is_ours(self) -> bool:
        return self.author is BOT or self.webhook_id is not None

    @property
    def text(self) -> str:
        """All that can be read in it, embeds included."""
        parts = [self.content]
        for embed in self.embeds:
            parts += [embed.get("title"), embed.get("description")]
            parts += [f"{one['name']}\n{one['value']}" for one in embed.get("fields", ())]
            parts.append(embed.get("footer", {}).get("text"))
        return "\n".join(filter(None, parts))

    @property
    def controls(self) -> list[Json]:
        return [control for row in self.components for control in row.get("components", ())]

    @property
    def is_draft(self) -> bool:
        return any(one["custom_id"].split(":")[1] == "stop" for one in self.controls)

    @property
    def ends_a_reply(self) -> bool:
        return any(one["custom_id"].split(":")[1] == "more" for one in self.controls)

    def write(self, body: Json) -> None:
        """Take the fields that a request gives, and leave the others."""
        for name in ("content", "embeds", "components", "flags"):
            if name in body:
                setattr(self, name, body[name] or type(getattr(self, name))())
        self.files = body.get("files", self.files)
        self.versions.append((time.monotonic(), self.content))

    def json(self) -> Json:
        whole = {
            "id": str(self.id),
            "channel_id": str(self.channel.id),
            "type": 0,
            "author": self.author.json(),
            "content": self.content,
            "timestamp": self.created,
            "edited_timestamp": self.edited,
            "embeds": self.embeds,
            "components": self.components,
            "flags": self.flags,
            **dict.fromkeys(("mentions", "mention_roles", "attachments"), ()),
            **dict.fromkeys(("tts", "pinned", "mention_everyone"), False),
        }
        if self.webhook_id:
            whole |= {"webhook_id": str(self.webhook_id), "application_id": str(APPLICATION_ID)}
        return whole | self.extra

    def event(self) -> Json:
        """Unlike a channel's history, an event has the server, and the author's roles."""
        whole, server = self.json() | self.channel.located(), self.channel.server
        if server and not self.webhook_id:
            whole["member"] = server.member(self.author)
        return whole
