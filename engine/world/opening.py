"""The state that a chat begins with, which a card may state in `extensions.greenroom`."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Self, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    Field,
    ValidationError,
    model_validator,
)

from engine.cards.card import Card
from engine.files import one_line
from engine.locales import tr
from engine.lore.book import LoreEntry
from engine.names import shorten
from engine.world import limits
from engine.world.entities import move_to
from engine.world.initial_values import initial_values
from engine.world.matching import match_name
from engine.world.state import Arc, Character, Scene, WorldState
from engine.world.typed import read_inventory, spellings_of
from engine.world.value_notes import value_notes

# What a card states for all its greetings is stored with each, and there may be hundreds.
MAX_SHARED_LENGTH = 40_000

_Text = Annotated[str, Field(max_length=limits.MAX_TEXT_LENGTH), AfterValidator(one_line)]
_Texts = Annotated[
    list[_Text],
    Field(max_length=limits.MAX_LISTED),
    BeforeValidator(lambda value: [value] if isinstance(value, str) else value),
    AfterValidator(lambda texts: list(dict.fromkeys(filter(None, texts)))),
]
_Pairs = Annotated[
    dict[_Text, _Text],
    Field(max_length=limits.MAX_LISTED),
    AfterValidator(lambda pairs: {name: text for name, text in pairs.items() if name and text}),
]
_Part = TypeVar("_Part", bound=BaseModel)


class _Character(BaseModel, extra="forbid"):
    profile: _Text = ""
    goals: _Text = ""
    status: _Text = ""
    secrets: _Texts = []
    relationships: _Pairs = {}


class _Scene(BaseModel, extra="forbid"):
    profile: _Text = ""
    entry: _Text = ""
    status: _Text = ""
    triggers: _Texts = []


class _Arc(BaseModel, extra="forbid"):
    profile: _Text = ""
    stage: _Text = ""
    progress: int = Field(0, ge=0, le=100)
    next_trigger: _Text = ""


class _Entities(BaseModel):
    """The card and an opening may each state these, so each has half of the state's room."""

    date: _Text = ""
    characters: dict[_Text, _Character] = Field({}, max_length=limits.MAX_ROSTER // 2)
    scenes: dict[_Text, _Scene] = Field({}, max_length=limits.MAX_SCENES // 2)
    arcs: dict[_Text, _Arc] = Field({}, max_length=limits.MAX_ARCS // 2)


class _Shared(_Entities):
    @model_validator(mode="after")
    def _brief(self) -> Self:
        if len(self.model_dump_json(exclude_unset=True)) > MAX_SHARED_LENGTH:
            raise ValueError(f"together they can have {MAX_SHARED_LENGTH:,} characters")
        return self


class _Opening(_Entities):
    time: _Text = ""
    place: _Text = ""
    present: dict[_Text, _Text] = Field({}, max_length=limits.MAX_ROSTER)
    roster: list[_Text] = Field([], max_length=limits.MAX_ROSTER)
    inventory: list[_Text] = Field([], max_length=limits.MAX_ITEMS)
    threads: list[_Text] = Field([], max_length=limits.MAX_THREADS)


class _Openings(BaseModel):
    openings: list[_Opening] = []


def opening_faults(card: Card) -> list[str]:
    """A fault in the openings costs the card only those, and likewise one in the rest."""
    faults = []
    if fault := _read(card, _Openings)[1]:
        faults.append(tr("Its opening states are not used: {fault}.", fault=fault))
    if (fault := _read(card, _Shared)[1]) and isinstance(card.extensions["greenroom"], dict):
        faults.append(
            tr("Its characters, scenes, arcs and date are not used: {fault}.", fault=fault)
        )
    return [*faults, *value_notes(card)]


def opening_states(
    card: Card, linked: Sequence[LoreEntry] = (), seed: str = ""
) -> tuple[WorldState, list[WorldState]]:
    """The state before any greeting, and after each of the card's own.

    A card may state the latter in `openings`. If it does not, its character is present, and the
    scribe reads the greeting along with the first turn. `linked` entries, of the chat's other
    lorebooks, may hold initial values, and `seed` decides those that are left to chance.
    """
    count = max(len(card.greetings), 1)
    openings = _read(card, _Openings)[0].openings[:count]
    before = WorldState()
    _establish(before, _read(card, _Shared)[0])
    stated = [_opened(before, opening) for opening in openings]
    if stated:
        before.kit = stated[0].kit
    else:
        before.present = list(_enrol(before, [card.speaker]).values())
    initial = initial_values(card, linked, seed)
    before.values = initial.shared
    each = zip(stated + [before] * count, initial.by_greeting, strict=False)
    return before, [state.model_copy(update={"values": values}) for state, values in each]


def is_storyteller(card: Card) -> bool:
    """Whether the card says who is in its story, and is not one of them."""
    openings = _read(card, _Openings)[0].openings
    people = [name for one in openings for name in (*one.present, *one.roster, *one.characters)]
    if not people:
        return False
    people += _read(card, _Shared)[0].characters
    return not any(match_name(name, people) for name in (card.speaker, card.name))


def _read(card: Card, part: type[_Part]) -> tuple[_Part, str]:
    """The part, or an empty one and what is wrong with it."""
    try:
        return part.model_validate(card.extensions.get("greenroom", {})), ""
    except ValidationError as error:
        fault = error.errors()[0]
        steps = (shorten(one_line(str(step)), 40) for step in fault["loc"])
        # Pydantic would name one of our classes.
        why = "Input should be an object" if fault["type"] == "model_type" else fault["msg"]
        return part(), f"{'.'.join(('extensions.greenroom', *steps))}: {why}"


def _opened(before: WorldState, opening: _Opening) -> WorldState:
    state = before.model_copy(deep=True)
    _establish(state, opening)
    spelled = _enrol(state, [*opening.roster, *opening.present])
    present = {spelled[name]: status for name, status in opening.present.items() if name}
    for name, status in present.items():
        state.roster[name].status = status or state.roster[name].status
    state.time, state.present = opening.time, list(present)
    state.threads = list(filter(None, opening.threads))
    state.kit = read_inventory(list(filter(None, opening.inventory)))
    move_to(state, opening.place)
    return state


def _enrol(state: WorldState, names: list[str]) -> dict[str, str]:
    """Returns how the roster spells each."""
    spelled = spellings_of(state.roster, filter(None, names))
    state.roster |= {name: Character() for name in spelled.values() if name not in state.roster}
    return spelled


def _establish(state: WorldState, stated: _Entities) -> None:
    state.calendar.date = stated.date or state.calendar.date
    _merge(state.roster, stated.characters, Character())
    _merge(state.scenes, stated.scenes, Scene())
    _merge(state.arcs, stated.arcs, Arc())


def _merge(held: dict[str, _Part], stated: Mapping[str, BaseModel], blank: _Part) -> None:
    """Only the fields that are stated replace those that are held."""
    for given, name in spellings_of(held, filter(None, stated)).items():
        update = stated[given].model_dump(exclude_unset=True)
        held[name] = held.get(name, blank).model_copy(update=update, deep=True)
