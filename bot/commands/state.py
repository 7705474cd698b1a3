"""`/state`, the characters, scenes and arcs that open from it, and a host's corrections."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Annotated

from bot.commands.kit import Arg, Context, action, command
from bot.commands.state_values import VALUES_A_PAGE, paths_on, values_page, variable_meant
from bot.commands.state_views import in_brief, in_full, overview
from bot.commands.views import (
    MENU_SIZE,
    Answer,
    Blank,
    Button,
    Choice,
    Form,
    Menu,
    View,
    page_buttons,
    page_of,
)
from engine.errors import Stale
from engine.files import one_line
from engine.locales import speaking, tr, tr_later, trc
from engine.names import MAX_NAME_LENGTH, name_key, pick, shorten, unused_name
from engine.play.state import StateSheet, correct_state, show_state
from engine.world.corrections import fields_of, text_of
from engine.world.fields import Field, Subject, SubjectKind, fields_about, subjects_of, value_field
from engine.world.state import WorldState
from engine.world.values import group_of, leaves

_LISTS: dict[SubjectKind, str] = {
    "character": tr_later("Characters"),
    "scene": tr_later("Scenes"),
    "arc": tr_later("Arcs"),
}
_REVEALS: dict[SubjectKind, str] = {
    "character": tr_later("Show secrets"),
    "scene": tr_later("Show triggers"),
    "arc": tr_later("Show next trigger"),
}
_ONE_LINE = (
    "time",
    "place",
    "date",
    "affinity",
    "arc_progress",
    "value_number",
    "value_switch",
    "pressure",
)
_TRY = tr_later("Try time, place or present.")
_HIDDEN = tr_later("Hidden until you open it, since hosts play too")


async def _names(context: Context) -> list[str]:
    sheet = await show_state(context.engine, context.seat)
    return [
        name
        for name, part in _by_name(sheet).items()
        if sheet.may_correct or isinstance(part, Subject) or not part.hidden
    ]


@command("state")
async def state(
    context: Context,
    correct: Annotated[
        str, Arg("What to see in full or, for hosts, to correct", _names, one_word=True)
    ] = "",
    to: Annotated[str | None, Arg("What it should be")] = None,
) -> Answer:
    """See the day, time, place, people, belongings, arcs and open threads"""
    sheet = await show_state(context.engine, context.seat)
    if not correct and to is None:
        return _view(sheet)
    parts = _by_name(sheet)
    if name_key(correct) not in map(name_key, parts):
        # The English names work in every language.
        with speaking("en"):
            local = dict(zip(map(name_key, _by_name(sheet)), parts, strict=True))
        correct = local.get(name_key(correct), correct)
    names = [name for name, part in parts.items() if to is None or isinstance(part, Field)]
    field = parts[pick(_in_full(correct, names, parts), names, of="field", remedy=tr(_TRY))]
    if isinstance(field, Subject):
        return _subject_view(sheet, field)
    if to is not None:
        return await _correct(context, field, to)
    if field.hidden:
        await show_state(context.engine, context.seat, for_secrets=True)
    now = (
        tr("{statement}.", statement=tr(_HIDDEN))
        if field.hidden
        else text_of(sheet.state, field) or tr("(nothing)")
    )
    buttons = [Button(tr("Correct"), field_form.id(_key(field)), "main")]
    return View(now, title=field.label, buttons=buttons if sheet.may_correct else [])


@action("state")
async def look(context: Context) -> Answer:
    return _view(await show_state(context.engine, context.seat))


@action("subjects")
async def subject_menu(context: Context, kind: SubjectKind, page: int) -> Answer:
    now = (await show_state(context.engine, context.seat)).state
    if not (subjects := [subject for subject in subjects_of(now) if subject.kind == kind]):
        raise _gone()
    choices = [
        Choice(subject.name, _subject_key(subject), in_brief(now, subject))
        for subject in page_of(subjects, page, MENU_SIZE)
    ]
    return View(
        tr("Which {kind}?", kind=trc("subject", kind)),
        menu=Menu(tr(_LISTS[kind]), open_subject.id("", False, 0), choices),
        buttons=[
            *page_buttons(len(subjects), page, partial(subject_menu.id, kind), MENU_SIZE),
            Button(tr("Back"), look.id()),
        ],
    )


@action("subject")
async def open_subject(context: Context, key: str, with_secrets: bool, page: int) -> Answer:
    sheet = await show_state(context.engine, context.seat, for_secrets=with_secrets)
    subjects = {_subject_key(subject): subject for subject in subjects_of(sheet.state)}
    if not (subject := subjects.get(key or context.values.get("choice", ""))):
        raise _gone()
    return _subject_view(sheet, subject, with_secrets=with_secrets, page=page)


@action("values")
async def open_values(context: Context, page: int) -> Answer:
    sheet = await show_state(context.engine, context.seat)
    if not sheet.state.values:
        raise _gone()
    return _values_view(sheet, page)


@action("fields")
async def field_menu(context: Context, page: int) -> Answer:
    sheet = await show_state(context.engine, context.seat)
    now = sheet.state
    fields = [field for field in _fields(sheet) if _at_a_glance(now, field)]
    return View(
        tr("What needs correcting? For more about a character, scene or arc, open it first."),
        menu=_menu(now, page_of(fields, page, MENU_SIZE), tr("Choose a field")),
        buttons=[
            *page_buttons(len(fields), page, field_menu.id, MENU_SIZE),
            *_list_buttons(now),
            Button(tr("Back"), look.id()),
        ],
    )


@action("field", opens_form=True)
async def field_form(context: Context, key: str) -> Answer:
    sheet = await show_state(context.engine, context.seat)
    field = _find(sheet, key or context.values.get("choice", ""))
    if field.hidden:
        await show_state(context.engine, context.seat, for_secrets=True)
    long = field.kind not in _ONE_LINE
    blank = Blank("text", field.label, text_of(sheet.state, field), field.hint, long=long)
    return Form(tr("Correct the state"), field_filled.id(_key(field)), [blank])


@action("correct")
async def field_filled(context: Context, key: str) -> Answer:
    field = _find(await show_state(context.engine, context.seat), key)
    return await _correct(context, field, context.values.get("text", ""))


async def _correct(context: Context, field: Field, text: str) -> Answer:
    """Answers with the view in which the field shows."""
    await correct_state(context.engine, context.seat, field, text)
    sheet = await show_state(context.engine, context.seat)
    if field.path:
        paths = enumerate(leaves(sheet.state))
        at = next((n for n, path in paths if f"{path}.".startswith(f"{field.path}.")), 0)
        return _values_view(sheet, at // VALUES_A_PAGE)
    subject = field.subject
    if subject and subject in subjects_of(sheet.state) and not _at_a_glance(sheet.state, field):
        return _subject_view(sheet, subject, with_secrets=field.hidden)
    return _view(sheet)


def _view(sheet: StateSheet) -> View:
    correct = [Button(tr("Correct"), field_menu.id(0), emoji="✏️")] if sheet.may_correct else []
    return replace(overview(sheet), buttons=[*_list_buttons(sheet.state), *correct])


def _subject_view(
    sheet: StateSheet, subject: Subject, *, with_secrets: bool = False, page: int = 0
) -> View:
    view = in_full(sheet.state, subject, with_secrets=with_secrets)
    back = Button(tr("Back"), subject_menu.id(subject.kind, 0))
    if not sheet.may_correct:
        return replace(view, buttons=[back])
    fields = fields_about(sheet.state, subject)
    again = partial(open_subject.id, _subject_key(subject))
    reveal = (
        [] if with_secrets else [Button(tr(_REVEALS[subject.kind]), again(True, page), emoji="🔒")]
    )
    return replace(
        view,
        menu=_menu(sheet.state, page_of(fields, page, MENU_SIZE), tr("Correct…"), of_one=True),
        buttons=[
            *page_buttons(len(fields), page, partial(again, with_secrets), MENU_SIZE),
            *reveal,
            back,
        ],
    )


def _values_view(sheet: StateSheet, page: int) -> View:
    now = sheet.state
    turning = page_buttons(len(leaves(now)), page, open_values.id, VALUES_A_PAGE)
    view = replace(values_page(now, page), buttons=[*turning, Button(tr("Back"), look.id())])
    if not sheet.may_correct:
        return view
    paths = dict.fromkeys(one for path in paths_on(now, page) for one in (group_of(path), path))
    fields = [value_field(now, path) for path in paths if path in now.values]
    return replace(view, menu=_menu(now, fields, tr("Correct…")))


def _list_buttons(now: WorldState) -> list[Button]:
    kinds = {subject.kind for subject in subjects_of(now)}
    lists = [
        Button(tr(name), subject_menu.id(kind, 0)) for kind, name in _LISTS.items() if kind in kinds
    ]
    return [*lists, Button(tr("Variables"), open_values.id(0))] if now.values else lists


def _menu(now: WorldState, fields: Sequence[Field], prompt: str, *, of_one: bool = False) -> Menu:
    choices = [
        Choice(
            field.aspect if of_one else field.label,
            _key(field),
            tr(_HIDDEN) if field.hidden else one_line(text_of(now, field).replace("\n", "; ")),
        )
        for field in fields
    ]
    return Menu(prompt, field_form.id(""), choices)


def _at_a_glance(now: WorldState, field: Field) -> bool:
    if field.kind in ("status", "affinity"):
        return field.character in now.present
    return field.subject is None and not field.path


def _fields(sheet: StateSheet) -> list[Field]:
    return fields_of(sheet.state, adventure=sheet.adventure)


def _by_name(sheet: StateSheet) -> dict[str, Field | Subject]:
    """Long names may begin alike, and an arc may be named after a place. Those get numbers."""
    fields = _fields(sheet)
    parts: list[Field | Subject] = [
        *(field for field in fields if not field.subject),
        *subjects_of(sheet.state),
        *(field for field in fields if field.subject),
    ]
    found: dict[str, Field | Subject] = {}
    alike: dict[str, list[str]] = {}
    for part in parts:
        name = shorten(part.label if isinstance(part, Field) else part.name, MAX_NAME_LENGTH)
        taken = alike.setdefault(name_key(name), [])
        taken.append(unused_name(name, taken))
        found[taken[-1]] = part
    return found


def _in_full(typed: str, names: Sequence[str], parts: dict[str, Field | Subject]) -> str:
    if name_key(typed) in map(name_key, names):
        return typed
    fields = {name: part for name in names if isinstance(part := parts[name], Field)}
    return variable_meant(typed, {name: one.label for name, one in fields.items() if one.path})


def _key(field: Field) -> str:
    """It is in buttons that were posted long ago, so a field's key never changes."""
    about = field.character or field.scene or field.arc or field.path
    return _digest(field.kind, about, field.player_id)


def _subject_key(subject: Subject) -> str:
    return _digest(subject.kind, subject.name)


def _digest(*parts: str) -> str:
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:16]


def _find(sheet: StateSheet, key: str) -> Field:
    for field in _fields(sheet):
        if _key(field) == key:
            return field
    raise _gone()


def _gone() -> Stale:
    return Stale(tr("That is no longer part of the state."), remedy=tr("Open `/state` again."))
