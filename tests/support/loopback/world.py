"""Servers, channels and messages, and the events that each change to them sends."""

import threading
import time
from collections.abc import Callable
from typing import Any, TypeVar

import discord

from tests.support.loopback.gateway import Gateway
from tests.support.loopback.things import (
    APPLICATION_ID,
    BOT,
    DM,
    MESSAGE_CONTENT,
    PUBLIC_THREAD,
    Channel,
    Json,
    Message,
    Server,
    User,
    Webhook,
    now,
)

T = TypeVar("T")


class World:
    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.gateway = Gateway(self)
        self.application: Json = {
            "id": str(APPLICATION_ID),
            "name": BOT.name,
            "description": "",
            "icon": None,
            "bot_public": False,
            "bot_require_code_grant": False,
            "owner": User(1, "owner").json(),
            "verify_key": "",
            "flags": MESSAGE_CONTENT,
        }
        self.users = {BOT.id: BOT}
        self.servers: dict[int, Server] = {}
        self.channels: dict[int, Channel] = {}
        self.webhooks: dict[int, Webhook] = {}
        self.on_message: Callable[[Message], None] = lambda message: None
        """Called when a message is posted or edited."""
        self._last_id = 0

    def new_id(self) -> int:
        with self.lock:
            by_clock = int(time.time() * 1000 - discord.utils.DISCORD_EPOCH) << 22
            self._last_id = max(self._last_id + 1, by_clock)
            return self._last_id

    def add_user(self, name: str, **more: Any) -> User:
        user = User(self.new_id(), name, **more)
        return self.users.setdefault(user.id, user)

    def add_server(self, name: str, **more: Any) -> Server:
        """With N shards, the servers fall to shards 0 to N - 1 in turn."""
        with self.lock:
            # Every number of shards up to 16 divides 720,720.
            first = 720_720 * 100_000 << 22
            latest = max(self.servers, default=first - (1 << 22))
            server = Server(more.pop("id", latest + (1 << 22)), name, self, **more)
            self.servers[server.id] = server
            self.gateway.dispatch("GUILD_CREATE", server.whole() | {"unavailable": None}, server)
            return server

    def leave(self, server: Server) -> None:
        """The bot is removed from it."""
        with self.lock:
            del self.servers[server.id]
            self.gateway.dispatch("GUILD_DELETE", {"id": str(server.id)}, server)

    def add_channel(self, server: Server, name: str, **more: Any) -> Channel:
        with self.lock:
            channel = Channel(more.pop("id", None) or self.new_id(), name, server, **more)
            self.channels[channel.id] = server.channels[channel.id] = channel
            self._announce(channel, "CREATE", newly_created=True)
            return channel

    def add_thread(self, parent: Channel, name: str, **more: Any) -> Channel:
        assert parent.server
        return self.add_channel(
            parent.server, name, parent=parent, **{"kind": PUBLIC_THREAD} | more
        )

    def dm(self, user: User) -> Channel:
        with self.lock:
            known = (one for one in self.channels.values() if one.recipient is user)
            channel = next(known, None) or Channel(self.new_id(), "", None, DM, recipient=user)
            return self.channels.setdefault(channel.id, channel)

    def overwrite(self, channel: Channel, target_id: int, **switches: bool | None) -> None:
        """Set a user's or role's permissions in a channel. With no switches, put them back."""
        with self.lock:
            channel.overwrites[target_id] = discord.PermissionOverwrite(**switches)
            self._announce(channel, "UPDATE")

    def archive(self, thread: Channel, *, archived: bool = True, locked: bool = False) -> None:
        with self.lock:
            thread.archived, thread.locked = archived, locked
            self._announce(thread, "UPDATE")

    def delete_channel(self, channel: Channel) -> None:
        """Its threads and webhooks go with it, and have no events of their own."""
        with self.lock:
            assert channel.server
            for one in list(channel.server.channels.values()):
                if channel in (one, one.parent):
                    del self.channels[one.id], channel.server.channels[one.id]
            for webhook in self.webhooks_in(channel):
                self.delete_webhook(webhook)
            self._announce(channel, "DELETE")

    def webhooks_in(self, channel: Channel) -> list[Webhook]:
        return [webhook for webhook in list(self.webhooks.values()) if webhook.channel is channel]

    def delete_webhook(self, webhook: Webhook) -> None:
        with self.lock:
            del self.webhooks[webhook.id]

    def say(
        self, user: User, channel: Channel, text: str, *, reply_to: Message | None = None
    ) -> Message:
        extra: Json = {"mentions": [BOT.json()]} if f"<@{BOT.id}>" in text else {}
        if reply_to:
            reference = {"message_id": str(reply_to.id), "channel_id": str(channel.id)}
            extra |= {"type": 19, "message_reference": reference}
        return self.post(channel, user, {"content": text}, extra=extra)

    def post(self, channel: Channel, author: User, body: Json, **more: Any) -> Message:
        with self.lock:
            if channel.archived:
                self.archive(channel, archived=False)
            message = Message(more.pop("id", None) or self.new_id(), channel, author, **more)
            message.write(body)
            channel.messages[message.id], channel.last_message_id = message, message.id
            self.repeat(message)
            self.on_message(message)
            return message

    def repeat(self, message: Message) -> None:
        """Deliver a message's event, perhaps not for the first time."""
        self.gateway.dispatch("MESSAGE_CREATE", message.event(), message.channel.server)

    def edit(self, message: Message, change: str | Json) -> Message:
        with self.lock:
            message.write({"content": change} if isinstance(change, str) else change)
            message.edited = now()
            self.gateway.dispatch("MESSAGE_UPDATE", message.event(), message.channel.server)
            self.on_message(message)
            return message

    def delete_message(self, message: Message) -> None:
        with self.lock:
            channel = message.channel
            del channel.messages[message.id]
            gone = {"id": str(message.id), "channel_id": str(channel.id), **channel.located()}
            self.gateway.dispatch("MESSAGE_DELETE", gone, channel.server)

    def _announce(self, channel: Channel, change: str, **more: Any) -> None:
        name = f"{'THREAD' if channel.parent else 'CHANNEL'}_{change}"
        self.gateway.dispatch(name, channel.json() | more, channel.server)


def wait_for(found: Callable[[], T | None], timeout: float = 30) -> T:
    """The first true value that `found` gives."""
    deadline = time.monotonic() + timeout
    while not (value := found()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited {timeout} s for {found.__qualname__}")
        time.sleep(0.01)
    return value
