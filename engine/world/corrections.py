"""Hosts' corrections. Each sets one field of the state to a text, as a person would type it."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Literal, assert_never

from pydantic import BaseModel

from engine.errors import PlayError
from engine.files import one_line
from engine.names import check_length, name_key
from engine.story.ids import PlayerId
from engine.world import patch
from engine.world.state import AFFINITY_LIMIT, Character, WorldState, item_text

FieldKind = Literal[
    "time", "place", "present", "status", "affinity", "inventory", "flags", "threads", "roster"
]

_COUNT = r"\d{1,3}(?:,\d{3}){1,2}|\d{1,9}"
_COUNT_LAST = re.compile(
    rf"(?P<item>.+?)(?: [xX]| ?×|(?<=[\u3040-\u9fff])[xX]) ?(?P<count>{_COUNT})"
)
_COUNT_FIRST = re.compile(rf"(?P<count>{_COUNT})(?: ?[xX×])? (?P<item>.+)")
_LIST_BREAK = re.compile(r"[;；、，]|,(?!\d{3}\b)")
_BULLET = re.compile(r"^\s*[-•]\s")


class Field(BaseModel, frozen=True):
    kind: FieldKind
    character: str = ""
    player_id: PlayerId = PlayerId("")
    player: str = ""

    @property
    def label(self) -> str:
        match self.kind:
            case "status":
                return f"{self.character}'s status"
            case "affinity":
                return f"{self.character}'s affinity for {self.player}"
            case "inventory":
                return f"{self.player}'s inventory"
            case _:
                return self.kind

    @property
    def hint(self) -> str:
        return {
            "present": "One name a line",
            "roster": "One name a line. Whoever is left out is forgotten.",
            "affinity": f"A number from -{AFFINITY_LIMIT} to {AFFINITY_LIMIT}",
            "inventory": "One item a line, such as: coin ×12",
            "flags": "One a line, such as: gate = open",
            "threads": "One open thread a line",
        }.get(self.kind, "")


class Correction(BaseModel, frozen=True):
    field: Field
    text: str


def fields_of(state: WorldState) -> list[Field]:
    """Everything that can be corrected, the likeliest first."""
    found = [Field(kind="time"), Field(kind="place"), Field(kind="present")]
    players = [(player_id, player.name) for player_id, player in state.players.items()]
    found += [Field(kind="inventory", player_id=id_, player=name) for id_, name in players]
    found += [Field(kind="threads"), Field(kind="flags"), Field(kind="roster")]
    for who in dict.fromkeys([*state.present, *state.roster]):
        found.append(Field(kind="status", character=who))
        found += [
            Field(kind="affinity", character=who, player_id=id_, player=name)
            for id_, name in players
        ]
    return found


def text_of(state: WorldState, field: Field) -> str:
    """The field as a text that, given back as a correction, changes nothing."""
    match field.kind:
        case "time":
            return state.time
        case "place":
            return state.place
        case "present":
            return _as_lines(state.present)
        case "roster":
            return _as_lines(list(state.roster))
        case "status":
            return state.roster[field.character].status
        case "affinity":
            return str(state.roster[field.character].affinity.get(field.player_id, 0))
        case "inventory":
            inventory = state.players[field.player_id].inventory
            return _as_lines([_spelled_out(item, count) for item, count in inventory.items()])
        case "flags":
            return _as_lines([f"{flag} = {value}" for flag, value in state.flags.items()])
        case "threads":
            return _as_lines(state.threads)
        case _:
            assert_never(field.kind)


def corrected(state: WorldState, correction: Correction) -> WorldState:
    """Raises PlayError for a text that cannot be read, whatever the state."""
    state, field, text = state.model_copy(deep=True), correction.field, correction.text
    if field.player_id and field.player_id not in state.players:
        state.admit(field.player_id, field.player)
    if field.character:
        state.roster.setdefault(field.character, Character())
    match field.kind:
        case "time":
            state.time = _line(text)
        case "place":
            state.place = _line(text)
        case "present":
            state.present = _names(text, state)
            state.roster |= {n: Character() for n in state.present if n not in state.roster}
        case "roster":
            state.roster = {n: state.roster.get(n, Character()) for n in _names(text, state)}
            state.present = [name for name in state.present if name in state.roster]
        case "status":
            state.roster[field.character].status = _line(text)
        case "affinity":
            affinity = state.roster[field.character].affinity
            if (number := _affinity(text)) or field.player_id in affinity:
                affinity[field.player_id] = number
        case "inventory":
            state.players[field.player_id].inventory = read_inventory(_items(text, patch.MAX_ITEMS))
        case "flags":
            state.flags = dict(map(_flag, _items(text, patch.MAX_FLAGS)))
        case "threads":
            state.threads = _items(text, patch.MAX_THREADS, breaks=re.compile("[;；]"))
        case _:
            assert_never(field.kind)
    return state


def read_inventory(items: Sequence[str]) -> dict[str, int]:
    """Reads "rope", "12 coins" and "coin ×12"."""
    inventory: dict[str, int] = {}
    spellings: dict[str, str] = {}
    for item in items:
        count = 1
        # A count at the end wins, so that "10 foot pole ×1" can be said.
        if counted := _COUNT_LAST.fullmatch(item) or _COUNT_FIRST.fullmatch(item):
            item, count = counted["item"], int(counted["count"].replace(",", ""))
        item = spellings.setdefault(name_key(item), item)
        inventory[item] = min(inventory.get(item, 0) + count, patch.MAX_COUNT)
    return {item: count for item, count in inventory.items() if count}


def _spelled_out(item: str, count: int) -> str:
    short = item_text(item, count)
    return short if read_inventory([short]) == {item: count} else f"{item} ×{count}"


def _as_lines(items: Sequence[str]) -> str:
    # Reading splits a lone line at its commas, and takes a bullet off each. One more protects both.
    lone_list = len(items) == 1 and _LIST_BREAK.search(items[0])
    return "\n".join(f"- {item}" if lone_list or _BULLET.match(item) else item for item in items)


def _line(text: str) -> str:
    check_length(one_line(text), patch.MAX_TEXT_LENGTH * 2, of="One value")
    return one_line(text)


def _items(text: str, limit: int, breaks: re.Pattern[str] = _LIST_BREAK) -> list[str]:
    lines = text.strip().splitlines()
    if len(lines) == 1 and not lines[0].startswith("- "):
        lines = breaks.split(lines[0])
    items = [item for line in lines if (item := _line(_BULLET.sub("", line)))]
    if len(items) > limit:
        raise PlayError(f"That list can have {limit} entries, and this has {len(items)}.")
    return items


def _names(text: str, state: WorldState) -> list[str]:
    """As the roster spells them. Players are always there, and are never on it."""
    known = {name_key(name): name for name in state.roster}
    players = {name_key(player.name) for player in state.players.values()} - known.keys()
    typed = [name for name in _items(text, patch.MAX_ROSTER) if name_key(name) not in players]
    names = (known.setdefault(name_key(name), name) for name in typed)
    return list(dict.fromkeys(names))


def _flag(item: str) -> tuple[str, str]:
    flag, *value = re.split(r" = " if " = " in item else r"[=:：＝]", item, maxsplit=1)
    if not flag.strip():
        raise PlayError(f"“{item[:40]}” names no flag.", remedy="Write it as: gate = open")
    return flag.strip(), "".join(value).strip() or "true"


def _affinity(text: str) -> int:
    typed = "".join(unicodedata.normalize("NFKC", text).replace("−", "-").split())
    if not re.fullmatch(r"[-+]?\d{1,3}", typed) or abs(int(typed)) > AFFINITY_LIMIT:
        raise PlayError(
            f"Affinity is a whole number from -{AFFINITY_LIMIT} to {AFFINITY_LIMIT},"
            f" which “{text[:40]}” is not."
        )
    return int(typed)
