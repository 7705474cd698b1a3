"""Keeps the bot to the servers that its operator allows, and their members' DMs."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import discord
from cachetools import TTLCache

from bot.commands.views import View
from bot.discord import drawing
from bot.discord.sender import Channel, Sender
from engine.budgets.wording import not_served
from engine.config import Config
from engine.errors import NotAllowed
from engine.locales import tr
from engine.play.seat import Seat

_CHANNELS_REMEMBERED, _QUIET_SECONDS = 10_000, 60


def admits(config: Config, guild: discord.abc.Snowflake | None) -> bool:
    return guild is None or config.serves(str(guild.id))


def require_admitted(config: Config, seat: Seat) -> None:
    if not config.servers or any(map(config.serves, seat.servers)):
        return
    if not seat.direct:
        raise NotAllowed(not_served())
    raise NotAllowed(
        tr("In DMs I play only with members of the servers that my operator allows."),
        remedy=tr("An admin of such a server must also turn on DMs in `/settings` there."),
    )


def is_about_privacy(interaction: discord.Interaction) -> bool:
    """People can take out and erase their data wherever they are."""
    if interaction.command:
        return "privacy" in interaction.command.qualified_name.split()
    data: Mapping[str, Any] = interaction.data or {}
    return str(data.get("custom_id")).partition(":")[2].startswith("privacy")


class Doorman:
    """Says why the bot does not play in a server, but not over and over."""

    def __init__(self, sender: Sender) -> None:
        self._sender = sender
        self._told: TTLCache[int, bool] = TTLCache(_CHANNELS_REMEMBERED, _QUIET_SECONDS)

    async def turn_away(self, channel: object) -> None:
        if isinstance(channel, Channel) and channel.id not in self._told:
            self._told[channel.id] = True
            with suppress(discord.HTTPException):
                await self._sender.send(channel, drawing.message(View(not_served()))[0])
