"""Hosts' corrections. Each sets one field of the state to a text, as a person would type it."""

from typing import assert_never, get_args

from pydantic import BaseModel

from engine.locales import tr
from engine.names import name_key
from engine.world import limits, typed
from engine.world.deltas import Edit, edited
from engine.world.entities import move_to
from engine.world.fields import (
    ArcKind,
    CharacterKind,
    Field,
    PlayerKind,
    SceneKind,
    fields_about,
    story_fields,
    subjects_of,
    value_field,
)
from engine.world.fields import FieldKind as FieldKind
from engine.world.state import (
    AFFINITY_LIMIT,
    MAX_PRESSURE,
    Arc,
    Character,
    Density,
    Pace,
    Scene,
    WorldState,
)
from engine.world.typed import read_inventory as read_inventory
from engine.world.value_fields import correct_value, value_text

_DENSITIES: dict[str, Density] = {name: name for name in get_args(Density)}


class Correction(BaseModel, frozen=True):
    field: Field
    text: str
    edits: list[Edit] = []
    """Made in a world's files. If there are any, the field and the text mean nothing."""
    anchor: bool = False
    """It changes nothing, and only gives something else, such as a pin, a place in the tree."""
    presence: dict[str, bool] = {}
    """Who enters or leaves. Unlike a new list, it keeps what a late scribe says of the others."""


ANCHOR = Correction(field=Field(kind="flags"), text="", anchor=True)


def fields_of(state: WorldState, *, adventure: bool = False) -> list[Field]:
    """Everything that can be corrected, the likeliest first."""
    about = (field for subject in subjects_of(state) for field in fields_about(state, subject))
    pace = [Field(kind="pressure")] if adventure else []
    values = (value_field(state, path) for path in state.values)
    return [*pace, *story_fields(state), *about, *values]


def text_of(state: WorldState, field: Field) -> str:
    """The field as a text that, given back as a correction, changes nothing."""
    if field.path:
        return value_text(state, field)
    value = getattr(_holder(state, field), field.attribute)
    match field.kind:
        case "affinity":
            return str(value.get(field.player_id, 0))
        case "inventory":
            return typed.write_inventory(value)
        case "flags" | "relationships" | "appointments":
            return typed.write_pairs(value)
        case _:
            return typed.write_list(value) if isinstance(value, list | dict) else str(value)


def corrected(state: WorldState, correction: Correction) -> WorldState:
    """Raises PlayError for a text that cannot be read, whatever the state."""
    if correction.anchor:
        return state
    if correction.edits:
        return edited(state, correction.edits)
    if correction.presence:
        return _with_presence(state, correction.presence)
    state, field, text = state.model_copy(deep=True), correction.field, correction.text
    _provide(state, field)
    holder = _holder(state, field)
    match field.kind:
        case (
            "time"
            | "date"
            | "condition"
            | "status"
            | "profile"
            | "goals"
            | "scene_profile"
            | "scene_entry"
            | "scene_status"
            | "arc_profile"
            | "arc_stage"
            | "arc_next_trigger"
        ):
            setattr(holder, field.attribute, typed.read_line(text))
        case "secrets" | "scene_triggers":
            sentences = typed.read_sentences(text, limits.MAX_LISTED)
            setattr(holder, field.attribute, list(dict.fromkeys(sentences)))
        case "place":
            if (place := typed.read_line(text)) != state.place:
                move_to(state, place)
        case "present":
            state.present = _names(text, state)
            state.roster |= {n: Character() for n in state.present if n not in state.roster}
        case "roster":
            state.roster = {n: state.roster.get(n, Character()) for n in _names(text, state)}
            state.present = [name for name in state.present if name in state.roster]
        case "scenes":
            names = typed.read_titles(text, limits.MAX_SCENES, state.scenes)
            state.scenes = {name: state.scenes.get(name, Scene()) for name in names}
        case "arcs":
            names = typed.read_titles(text, limits.MAX_ARCS, state.arcs)
            state.arcs = {name: state.arcs.get(name, Arc()) for name in names}
        case "affinity":
            affinity = state.roster[field.character].affinity
            number = typed.read_number(text, -AFFINITY_LIMIT, AFFINITY_LIMIT, of=tr("Affinity"))
            if number or field.player_id in affinity:
                affinity[field.player_id] = number
        case "arc_progress":
            state.arcs[field.arc].progress = typed.read_number(
                text, 0, 100, of=tr("Progress"), unit="%"
            )
        case "relationships":
            _relate(state, state.roster[field.character], text)
        case "appointments":
            held, example = state.calendar.appointments, tr("the duel = Friday at dawn")
            state.calendar.appointments = typed.read_pairs(text, held, example=example)
        case "inventory":
            items = typed.read_list(text, limits.MAX_ITEMS)
            state.players[field.player_id].inventory = typed.read_inventory(items)
        case "flags":
            state.flags = typed.read_flags(text)
        case "threads":
            state.threads = typed.read_sentences(text, limits.MAX_THREADS)
        case "pressure":
            state.pressure = typed.read_number(text, 0, MAX_PRESSURE, of=tr("Pressure"), unit="/10")
        case "density":
            density = _DENSITIES.get(text)
            state.pace = Pace(density=density, stretch=state.pace.stretch + 1)
        case "temperature":
            pass  # It is for one reply, which reads it from the correction.
        case "value_text" | "value_number" | "value_switch" | "value_list" | "value_group":
            correct_value(state, field, text)
        case _:
            assert_never(field.kind)
    return state


def _with_presence(state: WorldState, presence: dict[str, bool]) -> WorldState:
    state = state.model_copy(deep=True)
    for given, name in typed.spellings_of(state.roster, presence).items():
        state.roster.setdefault(name, Character())
        if not presence[given]:
            state.present = [other for other in state.present if other != name]
        elif name not in state.present:
            state.present.append(name)
    return state


def _provide(state: WorldState, field: Field) -> None:
    """A swipe carries a correction over to a take that may lack whom or what it is about."""
    if field.player_id and field.player_id not in state.players:
        state.admit(field.player_id, field.player)
    if field.character:
        state.roster.setdefault(field.character, Character())
    if field.scene:
        state.scenes.setdefault(field.scene, Scene())
    if field.arc:
        state.arcs.setdefault(field.arc, Arc())


def _holder(state: WorldState, field: Field) -> BaseModel:
    if field.kind in (*get_args(CharacterKind), "affinity"):
        return state.roster[field.character]
    if field.kind in get_args(PlayerKind):
        return state.players[field.player_id]
    if field.kind in get_args(SceneKind):
        return state.scenes[field.scene]
    if field.kind in get_args(ArcKind):
        return state.arcs[field.arc]
    return state.calendar if field.kind in ("date", "appointments") else state


def _names(text: str, state: WorldState) -> list[str]:
    """As the roster spells them. Players are always there, and are never on it."""
    players = {name_key(player.name) for player in state.players.values()}
    players -= set(map(name_key, state.roster))
    names = typed.read_list(text, limits.MAX_ROSTER)
    return typed.spelled_as(state.roster, [n for n in names if name_key(n) not in players])


def _relate(state: WorldState, character: Character, text: str) -> None:
    pairs = typed.read_pairs(text, character.relationships, example=tr("Tom = her brother"))
    players = [player.name for player in state.players.values()]
    known = [*character.relationships, *state.roster, *players]
    spelled = typed.spellings_of(known, pairs)
    character.relationships = {spelled[other]: standing for other, standing in pairs.items()}
