"""`/lore settings`."""

from typing import Annotated

from bot.commands.kit import Arg, Context, command
from bot.commands.views import Answer, View
from engine.locales import tr, trc
from engine.play.lore_settings import SCAN_SETTINGS, choices_for, lore_settings, scan_setting
from engine.play.settings import Scope


async def _keys(context: Context) -> list[str]:
    return [setting.key for setting in SCAN_SETTINGS]


async def _values(context: Context) -> list[str]:
    return [*choices_for(scan_setting(context.values.get("setting", ""))), "default"]


@command("lore settings")
async def scanning(
    context: Context,
    setting: Annotated[str, Arg("Which setting", _keys, one_word=True)] = "",
    value: Annotated[str | None, Arg("Its new value, or: default", _values)] = None,
    scope: Annotated[Scope | None, Arg("This chat, or the server's defaults")] = None,
) -> Answer:
    """See or change scan depth, budget, recursion and more"""
    now = await lore_settings(context.engine, context.seat, scope, setting, value)
    shown = [now.chosen(scan_setting(setting).key)] if setting else now.values
    footer = tr("✎ marks what this chat overrides.")
    if now.chat is None:
        footer = tr(
            "✎ marks what was chosen. For the rest, a chat with a preset follows SillyTavern."
        )
    return View(
        "\n".join(
            f"{tr(one.setting.label)} (`{one.setting.key}`):"
            f" {trc('setting value', one.value)}{' ✎' * one.set_here}"
            f" · {tr(one.setting.help)}"
            for one in shown
        ),
        title=tr("Lore settings for {name}", name=now.chat.name)
        if now.chat
        else tr("This server's lore settings"),
        footer=footer,
    )
