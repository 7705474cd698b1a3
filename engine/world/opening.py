"""The state that a chat begins with."""

from typing import Annotated

from pydantic import AfterValidator, BaseModel, Field, TypeAdapter, ValidationError

from engine.cards.card import Card
from engine.files import one_line
from engine.world import patch
from engine.world.corrections import read_inventory
from engine.world.state import Character, WorldState

_Text = Annotated[str, Field(max_length=patch.MAX_TEXT_LENGTH), AfterValidator(one_line)]


class _Opening(BaseModel):
    time: _Text = ""
    place: _Text = ""
    present: dict[_Text, _Text] = Field({}, max_length=patch.MAX_ROSTER)
    roster: list[_Text] = Field([], max_length=patch.MAX_ROSTER)
    inventory: list[_Text] = Field([], max_length=patch.MAX_ITEMS)
    threads: list[_Text] = Field([], max_length=patch.MAX_THREADS)


class _Extension(BaseModel):
    openings: list[_Opening] = []


def _openings(card: Card) -> list[_Opening]:
    return TypeAdapter(_Extension).validate_python(card.extensions.get("greenroom", {})).openings


def opening_faults(card: Card) -> list[str]:
    try:
        _openings(card)
    except ValidationError as error:
        where = ".".join(map(str, ("extensions.greenroom", *error.errors()[0]["loc"])))
        return [f"Its opening states are not used: {where}: {error.errors()[0]['msg']}."]
    return []


def opening_states(card: Card) -> tuple[WorldState, list[WorldState]]:
    """The state before any greeting, and after each of the card's own.

    A card may state the latter in `extensions.greenroom.openings`. If it does not, its character
    is present, and the scribe reads the greeting along with the first turn.
    """
    stated = [
        WorldState(
            time=opening.time,
            place=opening.place,
            present=list(filter(None, opening.present)),
            roster={name: Character() for name in opening.roster if name}
            | {name: Character(status=status) for name, status in opening.present.items() if name},
            threads=list(filter(None, opening.threads)),
            kit=read_inventory(list(filter(None, opening.inventory))),
        )
        for opening in ([] if opening_faults(card) else _openings(card))
    ]
    if stated:
        before = WorldState(kit=stated[0].kit)
    else:
        before = WorldState(present=[card.speaker], roster={card.speaker: Character()})
    count = max(len(card.greetings), 1)
    return before, (stated + [before] * count)[:count]
