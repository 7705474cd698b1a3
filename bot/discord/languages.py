"""Which language Discord's users are addressed in, and what its picker shows them."""

import discord
from discord import app_commands
from discord.app_commands import TranslationContextLocation as Location

from engine.locales import Locale, ready
from engine.locales.catalogues import catalogue
from engine.outages import outage_of
from engine.play.core import Core
from engine.story import chat_locales
from engine.story.ids import PlaceId

# Readers of Traditional Chinese are nearer to Simplified than to English.
_LOCALES: dict[discord.Locale, Locale] = {
    discord.Locale.chinese: "zh_CN",
    discord.Locale.taiwan_chinese: "zh_CN",
}
_CONTEXTS = {Location.parameter_name: "parameter", Location.choice_name: "choice"}


def locale_of(interaction: discord.Interaction) -> Locale:
    return _LOCALES.get(interaction.locale, "en")


async def locale_in(core: Core, channel: discord.abc.Snowflake) -> Locale:
    """For what everyone there reads: that of its chat, its channel's chat, or its server.

    This is also asked in order to report a failure, which may be the database's.
    """
    guild: discord.Guild | None = getattr(channel, "guild", None)
    locale = _LOCALES.get(guild.preferred_locale, "en") if guild else "en"
    try:
        async with core.db.read() as tx:
            for place_id in filter(None, (getattr(channel, "parent_id", None), channel.id)):
                locale = await chat_locales.of_place(tx, PlaceId(str(place_id))) or locale
    except Exception as fault:
        if not outage_of(fault):
            raise
    await ready(locale)
    return locale


class Picker(app_commands.Translator):
    """Discord keeps every language's names with a command, and sends us only the English ones."""

    async def translate(
        self,
        string: app_commands.locale_str,
        locale: discord.Locale,
        context: app_commands.TranslationContextTypes,
    ) -> str | None:
        if locale not in _LOCALES:
            return None
        await ready(_LOCALES[locale], "commands")
        names = catalogue(_LOCALES[locale], "commands")
        if isinstance(context.data, app_commands.ContextMenu):
            return names.find(string.message, "menu")
        if context.location in (Location.command_name, Location.group_name):
            return names.find(context.data.qualified_name, "command")
        return names.find(string.message, _CONTEXTS.get(context.location))
