"""`/settings`: one panel for every host's choice."""

from typing import Annotated, get_args

from bot.commands.kit import Arg, Context, action, command
from bot.commands.views import Answer, Blank, Button, Choice, Form, Menu, View
from engine.files import one_line
from engine.locales import sentences, tr, tr_later, trc
from engine.names import shorten
from engine.play.setting_list import VALUE_WORDS, Page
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

_PAGES = {
    "story": tr_later("Story"),
    "table": tr_later("Table"),
    "adventure": tr_later("Adventure"),
}
_TITLES = {"table": tr_later("{title}: table"), "adventure": tr_later("{title}: adventure")}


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
        return _page_with(
            await change(context.engine, context.seat, setting, value, scope), setting
        )
    now = await panel(context.engine, context.seat, scope, setting)
    return _one(now, now.chosen(setting)) if setting else _panel(now)


@action("settings")
async def show(context: Context, scope: Where) -> Answer:
    return _panel(await panel(context.engine, context.seat, scope))


@action("settings-page")
async def turn_page(context: Context, scope: Where, page: Page) -> Answer:
    return _panel(await panel(context.engine, context.seat, scope), page)


@action("setting", opens_form=True)
async def picked(context: Context, scope: Where, key: str) -> Answer:
    now = await panel(context.engine, context.seat, scope)
    chosen = now.chosen(key or context.values.get("choice", ""))
    setting = chosen.setting
    require_may_change(context.seat, setting)
    if not setting.max_length:
        return _one(now, chosen)
    hint = tr("{help}. Leave it empty for the default.", help=tr(setting.help))
    blank = Blank("choice", tr(setting.label), chosen.value, hint, setting.max_length, setting.long)
    return Form(_title(now), put.id(scope, setting.key), [blank])


@action("set")
async def put(context: Context, scope: Where, key: str) -> Answer:
    value = context.values.get("choice", "").strip() or None
    return _page_with(await change(context.engine, context.seat, key, value, scope), key)


def _title(now: Panel) -> str:
    return (
        tr("Settings for {name}", name=now.chat.name) if now.chat else tr("This server's defaults")
    )


def _shown(chosen: Chosen) -> str:
    if chosen.setting.key == "host_role" and chosen.value:
        return f"<@&{chosen.value}>"
    if chosen.choices or not chosen.value.strip():
        return _word(shorten(one_line(chosen.value), 60) or chosen.setting.unset)
    return shorten(one_line(chosen.value), 60)


def _word(choice: str) -> str:
    return trc("setting value", choice) if choice in VALUE_WORDS else choice


def _page_with(now: Panel, name: str) -> View:
    return _panel(now, now.chosen(name).setting.page)


def _panel(now: Panel, page: Page = "story") -> View:
    values = [chosen for chosen in now.values if chosen.setting.page == page]
    lines = [
        tr("{label}: {value}", label=tr(c.setting.label), value=_shown(c)) + " ✎" * c.set_here
        for c in values
    ]
    choices = [Choice(tr(c.setting.label), c.setting.key, tr(c.setting.help)) for c in values]
    buttons = [
        Button(tr(_PAGES[one]), turn_page.id(now.where, one))
        for one in get_args(Page)
        if one != page
    ]
    if now.other:
        label = tr("Server defaults") if now.chat else tr("This chat")
        buttons.insert(0, Button(label, _way_to(now.other, page)))
    if warning := now.warning if page == "story" else now.page_warnings.get(page):
        lines.append(f"\n⚠️ {warning}")
    footer = (
        tr("✎ marks what this chat overrides.")
        if now.chat
        else tr("✎ marks what was changed. Each chat can override these.")
    )
    if page == "adventure":
        footer = sentences(
            footer, tr("Changes take effect with the next chapter, but the ceiling at once.")
        )
    return View(
        "\n".join(lines),
        title=_title(now) if page == "story" else tr(_TITLES[page], title=_title(now)),
        footer=footer,
        menu=Menu(tr("Change a setting"), picked.id(now.where, ""), choices),
        buttons=buttons,
    )


def _way_to(where: Where, page: Page) -> str:
    return show.id(where) if page == "story" else turn_page.id(where, page)


def _one(now: Panel, chosen: Chosen) -> View:
    setting = chosen.setting
    action_id = put.id(now.where, setting.key)
    buttons = [Button(tr("Back"), _way_to(now.where, setting.page))]
    if chosen.set_here:
        buttons.append(Button(tr("Use the default"), reset.id(now.where, setting.key)))
    menu = None
    if setting.max_length:
        buttons.insert(0, Button(tr("Change"), picked.id(now.where, setting.key), "main"))
    else:
        choices = [Choice(_word(choice), choice) for choice in chosen.choices]
        menu = Menu(tr(setting.label), action_id, choices, of_roles=setting.key == "host_role")
    return View(
        tr("{help}.\nNow: {chosen}", help=tr(setting.help), chosen=_shown(chosen)),
        title=tr(setting.label),
        menu=menu,
        buttons=buttons,
    )


@action("reset")
async def reset(context: Context, scope: Where, key: str) -> Answer:
    return _page_with(await change(context.engine, context.seat, key, None, scope), key)
