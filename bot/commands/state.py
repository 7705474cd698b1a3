"""`/state`, and a host's corrections to it."""

import hashlib
from typing import Annotated

from bot.commands.kit import Arg, Context, action, command
from bot.commands.views import (
    MENU_SIZE,
    Answer,
    Blank,
    Button,
    Choice,
    Form,
    Menu,
    View,
    bullets,
    counted,
    page_buttons,
    page_of,
)
from engine.errors import Stale
from engine.files import one_line
from engine.names import MAX_NAME_LENGTH, pick, shorten
from engine.play.state import StateSheet, correct_state, show_state
from engine.world.corrections import Field, fields_of, text_of
from engine.world.state import WorldState, item_text

_FEELINGS = ((60, "💖"), (20, "🙂"), (-19, "😐"), (-59, "😒"), (-100, "😠"))


def _by_label(state: WorldState) -> dict[str, Field]:
    return {shorten(field.label, MAX_NAME_LENGTH): field for field in fields_of(state)}


async def _field_names(context: Context) -> list[str]:
    return list(_by_label((await show_state(context.engine, context.seat)).state))


@command("state")
async def state(
    context: Context,
    correct: Annotated[str, Arg("For hosts: what to correct", _field_names, one_word=True)] = "",
    to: Annotated[str | None, Arg("What it should be")] = None,
) -> Answer:
    """See the time, place, people, belongings and open threads"""
    sheet = await show_state(context.engine, context.seat)
    if not correct and to is None:
        return _view(sheet)
    fields = _by_label(sheet.state)
    field = fields[pick(correct, fields, of="field", remedy="Try time, place or present.")]
    if to is None:
        now = text_of(sheet.state, field) or "(nothing)"
        buttons = [Button("Correct", field_form.id(_key(field)), "main")]
        return View(now, title=field.label, buttons=buttons if sheet.may_correct else [])
    await correct_state(context.engine, context.seat, field, to)
    return await look.run(context)


@action("state")
async def look(context: Context) -> Answer:
    return _view(await show_state(context.engine, context.seat))


@action("fields")
async def field_menu(context: Context, page: int) -> Answer:
    now = (await show_state(context.engine, context.seat)).state
    fields = fields_of(now)
    choices = [
        Choice(field.label, _key(field), one_line(text_of(now, field).replace("\n", "; ")))
        for field in page_of(fields, page, MENU_SIZE)
    ]
    return View(
        "What needs correcting?",
        menu=Menu("Choose a field", field_form.id(""), choices),
        buttons=[
            *page_buttons(len(fields), page, field_menu.id, MENU_SIZE),
            Button("Back", look.id()),
        ],
    )


@action("field", opens_form=True)
async def field_form(context: Context, key: str) -> Answer:
    now = (await show_state(context.engine, context.seat)).state
    field = _find(now, key or context.values.get("choice", ""))
    long = field.kind not in ("time", "place", "affinity")
    blank = Blank("text", field.label, text_of(now, field), field.hint, long=long)
    return Form("Correct the state", field_filled.id(_key(field)), [blank])


@action("correct")
async def field_filled(context: Context, key: str) -> Answer:
    field = _find((await show_state(context.engine, context.seat)).state, key)
    await correct_state(context.engine, context.seat, field, context.values.get("text", ""))
    return await look.run(context)


def _key(field: Field) -> str:
    identity = f"{field.kind}\n{field.character}\n{field.player_id}"
    return hashlib.sha256(identity.encode()).hexdigest()[:16]


def _find(now: WorldState, key: str) -> Field:
    for field in fields_of(now):
        if _key(field) == key:
            return field
    raise Stale("That is no longer part of the state.", remedy="Open `/state` again.")


def _view(sheet: StateSheet) -> View:
    now = sheet.state
    scene = [f"{icon} {text}" for icon, text in (("🕰️", now.time), ("📍", now.place)) if text]
    fields = [(name, _character(now, name) or "Here") for name in now.present]
    for player in now.players.values():
        items = [item_text(item, count) for item, count in player.inventory.items()]
        fields.append((f"🎒 {player.name}", " · ".join(items) or "Nothing of note"))
    away = [
        " — ".join(filter(None, (name, _character(now, name).replace("\n", " · "))))
        for name in now.roster
        if name not in now.present
    ]
    flags = [flag if value == "true" else f"{flag}: {value}" for flag, value in now.flags.items()]
    lists = (("🧵 Open threads", now.threads), ("🚩 Flags", flags), ("👥 Elsewhere", away))
    fields += [(name, bullets(lines)) for name, lines in lists if lines]
    footer = f"Turn {sheet.turn_number}" if sheet.turn_number else "The opening"
    if sheet.turns_behind:
        footer += f" · {counted(sheet.turns_behind, 'turn')} still to be recorded"
    if sheet.scribe_problem:
        footer += f" · The scribe keeps failing. {sheet.scribe_problem}"
    return View(
        "\n".join(scene) or "The time and place will be noted as the story names them.",
        title=sheet.chat_name,
        fields=fields,
        footer=footer,
        buttons=[Button("Correct", field_menu.id(0), emoji="✏️")] if sheet.may_correct else [],
    )


def _character(now: WorldState, name: str) -> str:
    character = now.roster[name]
    feelings = [
        f"{next(icon for floor, icon in _FEELINGS if affinity >= floor)}"
        f" {now.players[player_id].name} {affinity:+d}"
        for player_id, affinity in character.affinity.items()
    ]
    return "\n".join(filter(None, (character.status, "  ".join(feelings))))
