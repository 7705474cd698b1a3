"""`/chat preset`: use, show, toggle and set."""

from dataclasses import replace
from typing import Annotated

from bot.commands.kit import Arg, Context, action, command
from bot.commands.pages import fields_of, listed
from bot.commands.views import (
    MENU_SIZE,
    Answer,
    Button,
    Choice,
    Menu,
    View,
    nearest_page,
    page_buttons,
    page_of,
)
from engine.errors import PlayError
from engine.locales import commas, tr, trc, trn
from engine.models.tokens import estimate_tokens
from engine.names import name_key, shorten
from engine.play import presets
from engine.play.preset_settings import PRESET_SETTINGS, change_preset_setting, preset_setting
from engine.play.presets import InUse
from engine.story.ids import ChatId
from engine.tavern.preset import Entry
from engine.tavern.tools import declared_tools

_NONE = ("none", "off")
_PROMPTS_A_PAGE = 20


def means_none(typed: str, names: list[str]) -> bool:
    return name_key(typed) in _NONE and name_key(typed) not in map(name_key, names)


async def _names(context: Context) -> list[str]:
    found = await presets.presets_to_use(context.engine, context.seat)
    return [*(stored.name for stored in found), _NONE[0]]


async def prompt_names(context: Context) -> list[str]:
    return list((await presets.preset_in_use(context.engine, context.seat)).prompts)


async def _settings(context: Context) -> list[str]:
    return list(PRESET_SETTINGS)


async def _values(context: Context) -> list[str]:
    return list(preset_setting(context.values.get("setting", ""))[1].choices or ["default"])


@command("chat preset use")
async def use(
    context: Context, name: Annotated[str, Arg("A preset, or: none", _names)] = ""
) -> Answer:
    """For hosts: build this chat's requests as SillyTavern would with a preset"""
    found = await presets.presets_to_use(context.engine, context.seat)
    if means_none(name, [stored.name for stored in found]):
        return await use_by_id.run(context, 0)
    if name.strip():
        return _chosen(await presets.use_preset(context.engine, context.seat, name))
    if not found:
        raise PlayError(
            tr("This server has no presets."), remedy=tr("`/admin preset load` adds one.")
        )
    choices = [Choice(stored.name, stored.name) for stored in found[:MENU_SIZE]]
    more = tr("Type a name for one that is not listed.") if len(found) > MENU_SIZE else ""
    return View(tr("Which preset?"), footer=more, menu=Menu(tr("Choose one"), picked.id(), choices))


@action("preset-picked")
async def picked(context: Context) -> Answer:
    name = context.values.get("choice", "")
    return _chosen(await presets.use_preset(context.engine, context.seat, name))


@action("preset-use")
async def use_by_id(context: Context, preset_id: int) -> Answer:
    now = await presets.use_preset(context.engine, context.seat, preset_id or None)
    return _chosen(now) if preset_id else View(tr("This chat uses Greenroom's own prompt."))


@command("chat preset show")
async def show(
    context: Context, prompt: Annotated[str, Arg("One prompt, to read", prompt_names)] = ""
) -> Answer:
    """For hosts: this chat's preset, its settings and its prompts"""
    now = await presets.preset_in_use(context.engine, context.seat)
    if not prompt.strip():
        return overview(now)
    entry = now.prompt(prompt)
    text = entry.content or (
        tr("It stands for a part of the chat.") if entry.marker else tr("It is empty.")
    )
    whole = ("prompt.txt", entry.content) if len(text) > 1800 else None
    return View(shorten(text, 1800), title=entry.name, footer=_described(entry), file=whole)


@action("preset")
async def back(context: Context, chat_id: ChatId) -> Answer:
    return overview(await presets.preset_in_use(context.engine, context.seat, chat_id))


@command("chat preset toggle")
async def toggle(
    context: Context,
    prompt: Annotated[str, Arg("Which prompt", prompt_names)] = "",
    on: Annotated[bool | None, Arg("On or off. Without this, the other of the two")] = None,
) -> Answer:
    """For hosts: switch one of the preset's prompts on or off, in this chat"""
    if not prompt.strip():
        return _prompts(await presets.preset_in_use(context.engine, context.seat), 0)
    entry = (await presets.toggle(context.engine, context.seat, prompt, on)).prompt(prompt)
    return View(
        tr(
            "“{name}” is on in this chat." if entry.enabled else "“{name}” is off in this chat.",
            name=entry.name,
        )
    )


@action("preset-prompts")
async def prompts_page(context: Context, chat_id: ChatId, page: int) -> Answer:
    return _prompts(await presets.preset_in_use(context.engine, context.seat, chat_id), page)


@action("preset-toggle")
async def toggled(context: Context, chat_id: ChatId, page: int) -> Answer:
    name = context.values.get("choice", "")
    return _prompts(await presets.toggle(context.engine, context.seat, name, None, chat_id), page)


@command("chat preset set")
async def set_(
    context: Context,
    setting: Annotated[str, Arg("Which setting", _settings, one_word=True)],
    value: Annotated[str, Arg("Its new value", _values)],
) -> Answer:
    """For hosts: our block of extras, tools, regex scripts, sizes and more"""
    now = await change_preset_setting(context.engine, context.seat, setting, value)
    if now.sizes is None:
        return View(
            tr(
                "Regex scripts are on in this chat."
                if now.options.scripts
                else "Regex scripts are off in this chat."
            )
        )
    return overview(now)


@action("preset-set")
async def switched(context: Context, chat_id: ChatId, key: str, value: str) -> Answer:
    return overview(await change_preset_setting(context.engine, context.seat, key, value, chat_id))


def overview(now: InUse) -> View:
    preset, options, chat_id = now.preset, now.options, now.sitting.chat.id
    enabled = [entry for entry in preset.entries if entry.enabled]
    tokens = sum(estimate_tokens(entry.content) for entry in enabled)
    settings = [
        f"`{key}` {setting.value(now)}: {tr(setting.help)}"
        for key, setting in PRESET_SETTINGS.items()
        if key != "order" or preset.other_entries
    ]
    extras = "off" if options.extras else "on"
    return View(
        tr("Its prompts are rules in Greenroom's own prompt. `/chat preset adapt` shows how.")
        if options.adapted
        else tr("Requests are built as SillyTavern builds them."),
        title=preset.name,
        fields=[
            (tr("Settings, for `/chat preset set`"), "\n".join(settings)),
            *fields_of([listed(tr("Worth knowing"), _warnings(now))]),
        ],
        footer=tr(
            "{number:,} of {prompts} on · about {tokens}",
            number=len(enabled),
            prompts=trn("{count:,} prompt", "{count:,} prompts", len(preset.entries)),
            tokens=trn("{count:,} token", "{count:,} tokens", tokens),
        ),
        buttons=[
            Button(tr("Prompts"), prompts_page.id(chat_id, 0), "main"),
            Button(
                (tr("Extras off" if options.extras else "Extras on")),
                switched.id(chat_id, "extras", extras),
            ),
            Button(tr("Stop using it"), use_by_id.id(0)),
        ],
    )


def _chosen(now: InUse) -> View:
    view = overview(now)
    return replace(view, text=tr("This chat now uses it. {text}", text=view.text))


def _warnings(now: InUse) -> list[str]:
    options, warnings = now.options, []
    if not (options.extras or options.adapted):
        warnings.append(
            tr(
                "With extras off, the model is told nothing of state, memory, house rules or what"
                " content this channel allows. Only the preset speaks to it."
            )
        )
    protocols = declared_tools(now.preset, now.sitting.scope({}, seed="").expand)
    if options.tools:
        return [*warnings, *(protocols.notes or [tr("It declares no tools, so none are sent.")])]
    if names := shorten(", ".join(tool.name for tool in protocols.tools), 300):
        warnings.append(
            tr(
                "It declares tools, which `/chat preset set tools on` would send: {names}.",
                names=names,
            )
        )
    return warnings


def _prompts(now: InUse, page: int) -> View:
    named, chat_id = list(now.prompts.items()), now.sitting.chat.id
    page = nearest_page(len(named), page, _PROMPTS_A_PAGE)
    shown = page_of(named, page, _PROMPTS_A_PAGE)
    choices = [Choice(name, name, _described(entry)) for name, entry in shown]
    return View(
        "\n".join(f"{'✅' if e.enabled else '⬜'} {shorten(name, 60)}" for name, e in shown),
        title=now.preset.name,
        footer=tr(
            "{prompts}, in the order in which they are sent",
            prompts=trn("{count:,} prompt", "{count:,} prompts", len(named)),
        ),
        menu=Menu(tr("Switch one on or off"), toggled.id(chat_id, page), choices),
        buttons=[
            *page_buttons(
                len(named), page, lambda to: prompts_page.id(chat_id, to), _PROMPTS_A_PAGE
            ),
            Button(tr("Back"), back.id(chat_id)),
        ],
    )


def _described(entry: Entry) -> str:
    facts = [
        trc("setting value", "on" if entry.enabled else "off"),
        tr("marker")
        if entry.marker
        else trn("{count:,} token", "{count:,} tokens", estimate_tokens(entry.content)),
        entry.role,
        "" if entry.depth is None else tr("in the chat at depth {depth}", depth=entry.depth),
        tr("only on {items}", items=commas(entry.triggers)) if entry.triggers else "",
    ]
    return shorten(" · ".join(filter(None, facts)), 100)
