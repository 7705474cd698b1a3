"""`/settings`: one panel for every host's choice."""

from typing import Annotated

from bot.commands.kit import Arg, Context, action, command
from bot.commands.views import Answer, Blank, Button, Choice, Form, Menu, View
from engine.files import one_line
from engine.names import shorten
from engine.play.settings import (
    SETTINGS,
    Chosen,
    Panel,
    Scope,
    Where,
    change,
    panel,
    require_may_change,
)


async def _keys(context: Context) -> list[str]:
    return [setting.key for setting in SETTINGS]


async def _values(context: Context) -> list[str]:
    name = context.values.get("setting", "")
    now = await panel(context.engine, context.seat, having=name)
    return [*now.chosen(name).choices, "default"]


@command("settings")
async def settings(
    context: Context,
    setting: Annotated[str, Arg("Go straight to one setting", _keys, one_word=True)] = "",
    value: Annotated[str | None, Arg("Its new value, or: default", _values)] = None,
    scope: Annotated[Scope | None, Arg("This chat, or the server's defaults")] = None,
) -> Answer:
    """For hosts: the model, reply length, language, house rules and more"""
    if value is not None:
        return _panel(await change(context.engine, context.seat, setting, value, scope))
    now = await panel(context.engine, context.seat, scope, setting)
    return _one(now, now.chosen(setting)) if setting else _panel(now)


@action("settings")
async def show(context: Context, scope: Where) -> Answer:
    return _panel(await panel(context.engine, context.seat, scope))


@action("setting", opens_form=True)
async def picked(context: Context, scope: Where, key: str) -> Answer:
    now = await panel(context.engine, context.seat, scope)
    chosen = now.chosen(key or context.values.get("choice", ""))
    setting = chosen.setting
    require_may_change(context.seat, setting)
    if not setting.max_length:
        return _one(now, chosen)
    hint = f"{setting.help}. Leave it empty for the default."
    long = setting.key == "rules"
    blank = Blank("choice", setting.label, chosen.value, hint, setting.max_length, long)
    return Form(_title(now), put.id(scope, setting.key), [blank])


@action("set")
async def put(context: Context, scope: Where, key: str) -> Answer:
    value = context.values.get("choice", "").strip() or None
    return _panel(await change(context.engine, context.seat, key, value, scope))


def _title(now: Panel) -> str:
    return f"Settings for {now.chat.name}" if now.chat else "This server's defaults"


def _shown(chosen: Chosen) -> str:
    if chosen.setting.key == "host_role" and chosen.value:
        return f"<@&{chosen.value}>"
    return shorten(one_line(chosen.value), 60) or chosen.setting.unset


def _panel(now: Panel) -> View:
    lines = [f"{c.setting.label}: {_shown(c)}{' ✎' if c.set_here else ''}" for c in now.values]
    choices = [Choice(c.setting.label, c.setting.key, c.setting.help) for c in now.values]
    other = Button("Server defaults" if now.chat else "This chat", show.id(now.other))
    if now.warning:
        lines.append(f"\n⚠️ {now.warning}")
    return View(
        "\n".join(lines),
        title=_title(now),
        footer="✎ marks what this chat overrides."
        if now.chat
        else "✎ marks what was changed. Each chat can override these.",
        menu=Menu("Change a setting", picked.id(now.where, ""), choices),
        buttons=[other] if now.other else [],
    )


def _one(now: Panel, chosen: Chosen) -> View:
    setting = chosen.setting
    action_id = put.id(now.where, setting.key)
    buttons = [Button("Back", show.id(now.where))]
    if chosen.set_here:
        buttons.append(Button("Use the default", reset.id(now.where, setting.key)))
    menu = None
    if setting.max_length:
        buttons.insert(0, Button("Change", picked.id(now.where, setting.key), "main"))
    else:
        choices = [Choice(choice, choice) for choice in chosen.choices]
        menu = Menu(setting.label, action_id, choices, of_roles=setting.key == "host_role")
    return View(
        f"{setting.help}.\nNow: {_shown(chosen)}", title=setting.label, menu=menu, buttons=buttons
    )


@action("reset")
async def reset(context: Context, scope: Where, key: str) -> Answer:
    return _panel(await change(context.engine, context.seat, key, None, scope))
