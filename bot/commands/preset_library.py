"""`/admin preset` and `/admin regex`."""

import json
from typing import Annotated

from bot.commands.cards import download
from bot.commands.kit import Arg, Context, Upload, action, command
from bot.commands.pages import listed, paged
from bot.commands.presets import means_none, use_by_id
from bot.commands.views import (
    MENU_SIZE,
    Answer,
    Button,
    Choice,
    Menu,
    View,
    bullets,
    page_buttons,
    page_of,
)
from engine.file_fields import Fields
from engine.locales import tr, trn
from engine.names import shorten
from engine.play import preset_library
from engine.play.library_exports import file_name
from engine.tavern.library import StoredScript
from engine.tavern.preset import Preset


async def _names(context: Context) -> list[str]:
    return [one.name for one in await preset_library.list_presets(context.engine, context.seat)]


Which = Annotated[str, Arg("Which preset", _names)]


@command("admin preset load")
async def load(
    context: Context, file: Annotated[Upload, Arg("A SillyTavern Chat Completion preset")]
) -> Answer:
    """Add a preset to this server, or update it"""
    data = await download(context, file)
    stored, loaded = await preset_library.load_preset(
        context.engine, context.seat, data, file.filename
    )
    entries = loaded.preset.entries
    facts = [
        (
            tr(
                "{number:,} of {prompts} on",
                number=sum(entry.enabled for entry in entries),
                prompts=trn("{count:,} prompt", "{count:,} prompts", len(entries)),
            )
        ),
        trn("{count:,} regex script", "{count:,} regex scripts", len(loaded.preset.scripts)),
    ]
    return View(
        tr("Loaded.")
        if stored.revision == 1
        else tr("Updated. Its chats go on with the new version."),
        title=stored.name,
        fields=[(tr("Worth knowing"), bullets(loaded.notes))] if loaded.notes else [],
        footer=" · ".join(facts),
        buttons=[Button(tr("Use in this chat"), use_by_id.id(stored.id), "main")],
    )


@command("admin preset list")
async def list_(context: Context) -> Answer:
    """List this server's presets"""
    return await list_page.run(context, 0)


@action("presets")
async def list_page(context: Context, page: int) -> Answer:
    names = await _names(context)
    text = (
        tr("`/chat preset use` gives one to a chat.")
        if names
        else tr("`/admin preset load` adds one.")
    )
    view = View(
        text, title=tr("Presets"), footer=trn("{count:,} preset", "{count:,} presets", len(names))
    )
    return paged(view, [listed(tr("In the library"), names)], page, list_page.id)


@command("admin preset default")
async def default(
    context: Context, name: Annotated[str, Arg("A preset, or: none", _names)] = ""
) -> Answer:
    """Choose the preset that new and imported chats begin with"""
    engine, seat = context.engine, context.seat
    if name.strip():
        nothing = means_none(name, await _names(context))
        await preset_library.set_usual_preset(engine, seat, None if nothing else name)
    usual = await preset_library.usual_preset(engine, seat)
    if not usual:
        return View(tr("New chats, and imported ones not yet played here, begin with no preset."))
    return View(
        tr(
            "New chats, and imported ones not yet played here, begin with “{name}”.",
            name=usual.name,
        )
    )


@command("admin preset save")
async def save(context: Context, name: Annotated[str, Arg("A name for the copy")]) -> Answer:
    """Keep this chat's preset, with its switches and sizes, as a new one in the library"""
    stored = await preset_library.save_preset(context.engine, context.seat, name)
    return View(
        tr(
            "“{name}” is in the library. `/admin preset default` gives it to new chats.",
            name=stored.name,
        )
    )


@command("admin preset export")
async def export(context: Context, name: Which) -> Answer:
    """Take a preset away as a file"""
    preset = await preset_library.open_preset(context.engine, context.seat, name)
    return View(tr("“{name}”, as it was loaded.", name=preset.name), file=_file(preset))


@command("admin preset remove")
async def remove(context: Context, name: Which) -> Answer:
    """Take a preset out of the library. Its chats go on"""
    preset = await preset_library.remove_preset(context.engine, context.seat, name)
    return View(
        tr("“{name}” is out of the library. Here is a copy.", name=preset.name), file=_file(preset)
    )


@command("admin regex")
async def scripts(context: Context) -> Answer:
    """List or remove the regex scripts that run in all this server's chats"""
    return await scripts_page.run(context, 0)


@action("scripts")
async def scripts_page(context: Context, page: int) -> View:
    found = await preset_library.list_scripts(context.engine, context.seat)
    shown = page_of(found, page, MENU_SIZE)
    choices = [Choice(_label(script), str(script.id)) for script in shown]
    return View(
        bullets([choice.label for choice in choices]) or tr("`/admin import` adds one."),
        title=tr("Regex scripts"),
        footer=tr(
            "{scripts}, besides those of cards and presets",
            scripts=trn("{count:,} script", "{count:,} scripts", len(found)),
        ),
        menu=Menu(tr("Choose one to remove it"), remove_script.id(), choices) if choices else None,
        buttons=page_buttons(len(found), page, scripts_page.id, MENU_SIZE),
    )


@action("unscript")
async def remove_script(context: Context) -> Answer:
    chosen = context.values.get("choice", "")
    script = await preset_library.remove_script(context.engine, context.seat, chosen)
    return View(
        tr("“{name}” no longer runs. Here is a copy.", name=script.name),
        file=(file_name(script.name, "script", "json"), _as_json(script.raw)),
        buttons=[Button(tr("Back"), scripts_page.id(0))],
    )


def _label(script: StoredScript) -> str:
    name = shorten(script.name or tr("Unnamed"), 60)
    return tr("{name} (off)", name=name) if Fields(script.raw).flag("disabled") else name


def _file(preset: Preset) -> tuple[str, str]:
    return file_name(preset.name, "preset", "json"), _as_json(preset.raw)


def _as_json(raw: object) -> str:
    return json.dumps(raw, ensure_ascii=False, indent=2)
