"""A Discord server with the real bot in it, for scenarios that read like play."""

import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import discord

from bot.discord.client import Greenroom
from engine.config import Config
from tests.support.clock import Clock
from tests.support.databases import database_url
from tests.support.discord_sim import simulate, start_bot, stop_bot
from tests.support.model_server import ModelServer

FERRYWOMAN = {
    "name": "Oda",
    "description": "{{char}} rows the night ferry, and takes no one across unpaid.",
    "first_mes": '*Oda leans on her oar.* "Crossing, {{user}}?"',
    "alternate_greetings": ["*The ferry is adrift.*", "*Oda is asleep in the stern.*"],
    "character_book": {
        "entries": [
            {"name": "The river", "constant": True, "content": "The Aske runs north."},
            {"name": "The bell", "keys": ["bell", "铃铛"], "content": "Silver wakes the eels."},
        ]
    },
}


def make_config(folder: Path, server: ModelServer, **settings) -> Config:
    defaults = {
        "base_url": server.url,
        "api_key": "test",
        "model": "lead",
        "side_model": "side",
        # Scenarios play far faster than people do.
        "turns_per_minute": 0,
        "discord_rate": 0,
        "database_url": database_url(folder),
    }
    return Config(_env_file=None, **defaults | settings)


def card_file(data: dict) -> tuple[str, bytes]:
    return "card.json", json.dumps({"spec": "chara_card_v2", "data": data}).encode()


def patch(*ops: dict) -> str:
    """A scribe's answer."""
    return json.dumps({"ops": ops})


def text_of(message) -> str:
    """All that a message says, in its content and its embeds."""
    parts = [message.content]
    for embed in message.embeds:
        parts += [embed.title, embed.description]
        parts += [text for field in embed.fields for text in (field.name, field.value)]
        parts.append(embed.footer.text)
    return "\n".join(filter(None, parts))


def labels(message) -> list[str]:
    rows = message.components
    return [item.label for row in rows for item in row.children if hasattr(item, "label")]


def answer(result):
    """The private message that an interaction ended with, if any."""
    return result.followups[-1] if result.followups else result.response


def said(result) -> str:
    message = answer(result)
    return text_of(message) if message else ""


class Table:
    """`host` has Manage Server; `ada` and `bob` are plain members."""

    def __init__(self, env, config: Config, server: ModelServer, clock=None) -> None:
        self.env, self.config, self.server, self.clock = env, config, server, clock
        self.lead, self.scribe = server.lead, server.side
        self.guild = env.create_guild()
        self.channel = self.guild.create_text_channel("ferry")
        self.admins = self.guild.create_role(
            "Admins", permissions=discord.Permissions(manage_guild=True)
        )
        self.host = self.member("Hana", roles=[self.admins])
        self.ada, self.bob = self.member("Ada"), self.member("Bob")

    def member(self, name: str, **options):
        return self.guild.add_member(self.env.create_user(name), **options)

    async def start(self, card: dict = FERRYWOMAN, channel=None):
        channel = channel or self.channel
        await self.host.slash(channel, "card load", file=card_file(card))
        return await self.host.slash(channel, "start", card=card["name"])

    def posts(self, channel=None) -> list[discord.Message]:
        """What the bot has showing in a channel, oldest first."""
        history = (channel or self.channel).history()
        return [m for m in history if m.author.bot and not m.is_system()]

    def texts(self, channel=None) -> list[str]:
        return [message.content for message in self.posts(channel)]

    def last_post(self, channel=None) -> discord.Message:
        return self.posts(channel)[-1]

    async def state(self, channel=None) -> str:
        return said(await self.host.slash(channel or self.channel, "state"))

    async def wait_until(self, moment: str) -> None:
        """Set the clock, and let the bot do what is then due."""
        self.clock.set(moment)
        await self.env.bot.engine.timekeeper.wake()
        await self.env.bot.engine.idle()
        await self.env.settle()

    async def kill_bot(self) -> None:
        """Stop it wherever it is. Players can go on posting."""
        await stop_bot(self.env)
        await self.env.bot.stop_engine()

    async def start_bot(self, **settings) -> None:
        self.config = self.config.model_copy(update=settings)
        await start_bot(self.env, make_bot(self.config, self.clock))

    async def restart_bot(self, **settings) -> None:
        await self.env.settle()
        await self.kill_bot()
        await self.start_bot(**settings)


def make_bot(config: Config, clock: Clock | None = None) -> Greenroom:
    pacing = {"edit_interval_seconds": 0.002}
    options = {"clock": clock or Clock(), "shard_count": 1, "guild_ready_timeout": 0.01}
    return Greenroom(config, pacing=pacing, **options)


@asynccontextmanager
async def open_table(folder: Path, **settings) -> AsyncIterator[Table]:
    with ModelServer() as server:
        config = make_config(folder, server, **settings)
        clock = Clock()
        async with simulate(make_bot(config, clock)) as env:
            table = Table(env, config, server, clock)
            await env.settle()
            try:
                yield table
            finally:
                await table.kill_bot()
