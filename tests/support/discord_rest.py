"""The part of Discord's REST API that setup and doctor read, on loopback.

It has its own thread, so it serves commands that run their own event loop, and subprocesses.
"""

import json
import threading
from collections import deque
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import discord

from bot.discord.access import PERMISSIONS

TOKEN = "a-good.bot-token"
APPLICATION_ID = 700
BOT_ID = 701
MESSAGE_CONTENT = 1 << 19
BOT = {"id": str(BOT_ID), "username": "Stagehand", "discriminator": "0", "avatar": None}


def overwrite(target_id, **switches):
    """For the bot itself, for everyone (the server's id), or for the bot's role (that plus 1)."""
    allow, deny = discord.PermissionOverwrite(**switches).pair()
    kind = int(target_id == BOT_ID)
    return {"id": str(target_id), "type": kind, "allow": str(allow.value), "deny": str(deny.value)}


@dataclass
class FakeServer:
    id: int
    name: str
    permissions: discord.Permissions = field(default_factory=lambda: PERMISSIONS)

    def summary(self):
        return {"id": str(self.id), "name": self.name, "permissions": str(self.permissions.value)}

    def whole(self):
        roles = [
            {"id": str(self.id), "name": "@everyone", "permissions": "0"},
            {"id": str(self.id + 1), "name": "Bot", "permissions": str(self.permissions.value)},
        ]
        return {"id": str(self.id), "name": self.name, "owner_id": "1", "roles": roles}


class DiscordRest:
    def __init__(self):
        self.application = {
            "id": str(APPLICATION_ID),
            "name": "Stagehand",
            "description": "",
            "icon": None,
            "bot_public": False,
            "bot_require_code_grant": False,
            "owner": {**BOT, "id": "1", "username": "ada"},
            "verify_key": "",
            "flags": MESSAGE_CONTENT,
        }
        self.next_flags = deque()  # What the coming look-ups see, as if switched in the portal.
        self.servers = [FakeServer(1000, "The Lantern")]
        self.channels = {}
        self.hidden = set()
        self.paths = []

    def add_channel(self, channel_id, name, *overwrites, kind=discord.ChannelType.text):
        self.channels[channel_id] = {
            "id": str(channel_id),
            "guild_id": str(self.servers[0].id),
            "name": name,
            "type": kind.value,
            "position": 0,
            "permission_overwrites": list(overwrites),
        }

    def add_thread(self, thread_id, *, parent_id):
        self.add_channel(thread_id, "a branch", kind=discord.ChannelType.public_thread)
        self.channels[thread_id].update(
            parent_id=str(parent_id),
            owner_id=str(BOT_ID),
            message_count=0,
            member_count=0,
            thread_metadata={
                "archived": True,
                "auto_archive_duration": 60,
                "archive_timestamp": "2026-01-01T00:00:00+00:00",
            },
        )

    def __enter__(self):
        answer = self._answer

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                status, body = answer(self.path, self.headers.get("Authorization"))
                self.send_response(status)
                self.send_header("Content-Type", "application/json")
                self.end_headers()
                self.wfile.write(json.dumps(body).encode())

            def log_message(self, *_):
                pass

        self._http = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        self.url = f"http://127.0.0.1:{self._http.server_port}/api/v10"
        return self

    def __exit__(self, *_):
        self._http.shutdown()
        self._http.server_close()

    def _answer(self, target, authorization):
        address = urlsplit(target)
        path = address.path.removeprefix("/api/v10/")
        self.paths.append(path)
        if authorization != f"Bot {TOKEN}":
            return 401, {"message": "401: Unauthorized", "code": 0}
        servers = {str(server.id): server for server in self.servers}
        match path.split("/"):
            case ["users", "@me"]:
                return 200, BOT
            case ["oauth2", "applications", "@me"]:
                if self.next_flags:
                    self.application["flags"] = self.next_flags.popleft()
                return 200, self.application
            case ["gateway", "bot"]:
                return 200, {"url": "ws://127.0.0.1:1", "shards": 1, "session_start_limit": {}}
            case ["users", "@me", "guilds"]:
                query = parse_qs(address.query)
                after, limit = int(query.get("after", [0])[0]), int(query["limit"][0])
                return 200, [s.summary() for s in self.servers if s.id > after][:limit]
            case ["guilds", server_id] if server_id in servers:
                return 200, servers[server_id].whole()
            case ["guilds", server_id, "members", _] if server_id in servers:
                return 200, {"user": BOT, "roles": [str(int(server_id) + 1)], "flags": 0}
            case ["channels", channel_id] if int(channel_id) in self.hidden:
                return 403, {"message": "Missing Access", "code": 50001}
            case ["channels", channel_id] if int(channel_id) in self.channels:
                return 200, self.channels[int(channel_id)]
        return 404, {"message": "404: Not Found", "code": 0}
