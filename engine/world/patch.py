"""Checks the patch that a scribe proposes, and applies what is sound. The model decides nothing."""

from collections.abc import Sequence, Sized
from dataclasses import dataclass, field
from typing import assert_never

from pydantic import ValidationError

from engine.files import one_line
from engine.names import shorten
from engine.story.ids import PlayerId
from engine.world import ops
from engine.world.matching import match_name, match_thing, mentioned, same_thing
from engine.world.ops import MAX_OPS, OP, Op
from engine.world.state import AFFINITY_LIMIT, Character, WorldState

MAX_AFFINITY_STEP = 25
MAX_COUNT = 999_999_999
MAX_NAME_LENGTH = 80
MAX_TEXT_LENGTH = 200
MAX_ROSTER = 300
MAX_ITEMS = 60
MAX_FLAGS = 60
MAX_THREADS = 20

_CUMULATIVE = (ops.GainItem, ops.LoseItem, ops.ChangeAffinity)


class _Refused(Exception):
    """The operation is dropped, for this reason."""


@dataclass(slots=True)
class Outcome:
    state: WorldState
    applied: list[Op] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def apply_patch(state: WorldState, proposed: Sequence[object], *, passage: str) -> Outcome:
    """`passage` is what the patch is about. No one joins the roster unless it names them."""
    outcome = Outcome(state.model_copy(deep=True))
    if len(proposed) > MAX_OPS:
        outcome.warnings.append(f"Dropped all but the first {MAX_OPS} of {len(proposed)} changes.")
    editor = _Editor(outcome.state, passage, outcome.warnings)
    for raw in proposed[:MAX_OPS]:
        try:
            op = OP.validate_python(raw)
        except ValidationError as error:
            fault = error.errors()[0]
            unknown = fault["type"].startswith("union_tag") or not fault["loc"]
            why = "no such operation" if unknown else f"{fault['loc'][-1]}: {fault['msg']}"
            outcome.warnings.append(f"Dropped {shorten(repr(raw), 100)}: {why}.")
            continue
        if isinstance(raw, dict) and (extra := raw.keys() - type(op).model_fields.keys()):
            keys = shorten(one_line(", ".join(sorted(extra))), 100)
            outcome.warnings.append(f"Dropped unknown keys of {op.op}: {keys}.")
        # A model that is stuck repeats itself, which only matters where the effects add up.
        if op in outcome.applied and isinstance(op, _CUMULATIVE):
            outcome.warnings.append(f"Dropped a repeated {op.op}.")
            continue
        try:
            editor.apply(op)
        except _Refused as refusal:
            outcome.warnings.append(f"Dropped {op.op}: {refusal}.")
        else:
            outcome.applied.append(op)
    return outcome


@dataclass(slots=True)
class _Editor:
    state: WorldState
    passage: str
    warnings: list[str]

    def apply(self, op: Op) -> None:
        state = self.state
        match op:
            case ops.SetTime():
                state.time = self._text(op.time)
            case ops.SetPlace():
                state.place = self._text(op.place)
            case ops.Enter():
                if (name := self._character(op.character)) not in state.present:
                    state.present.append(name)
            case ops.Leave():
                name = self._character(op.character)
                state.present = [other for other in state.present if other != name]
            case ops.SetStatus():
                status = self._text(op.status)
                state.roster[self._character(op.character)].status = status
            case ops.ChangeAffinity():
                player_id = self._player(op.player)
                affinity = state.roster[self._character(op.character)].affinity
                total = affinity.get(player_id, 0) + self._clamp(op.change, MAX_AFFINITY_STEP)
                affinity[player_id] = self._clamp(total, AFFINITY_LIMIT)
            case ops.GainItem():
                inventory = state.players[self._player(op.player)].inventory
                item = self._slot(op.item, inventory, MAX_ITEMS, "items")
                total = inventory.get(item, 0) + self._count(op.count)
                inventory[item] = self._clamp(total, MAX_COUNT)
            case ops.LoseItem():
                inventory = state.players[self._player(op.player)].inventory
                item = _only(match_thing(op.item, inventory), op.item, "carried item")
                inventory[item] -= self._clamp(self._count(op.count), inventory[item])
                if not inventory[item]:
                    del inventory[item]
            case ops.SetFlag():
                value = self._text(op.value)
                flag = op.flag.replace("=", " ")  # It is written out as "flag = value".
                state.flags[self._slot(flag, state.flags, MAX_FLAGS, "flags")] = value
            case ops.ClearFlag():
                del state.flags[_only(match_thing(op.flag, state.flags), op.flag, "flag")]
            case ops.OpenThread():
                if not same_thing(thread := self._text(op.thread), state.threads):
                    _check_room(state.threads, MAX_THREADS, "open threads")
                    state.threads.append(thread)
            case ops.CloseThread():
                found = match_thing(op.thread, state.threads)
                state.threads.remove(_only(found, op.thread, "open thread"))
            case _:
                assert_never(op)

    def _text(self, text: str, limit: int = MAX_TEXT_LENGTH) -> str:
        text = one_line("".join(c if c.isprintable() else " " for c in text))
        if not any(character.isalnum() for character in text):
            raise _Refused("its text is empty")
        if len(text) > limit:
            self.warnings.append(f"Shortened a text of {len(text):,} characters to {limit}.")
        return shorten(text, limit)

    def _clamp(self, number: int, limit: int) -> int:
        clamped = max(-limit, min(limit, number))
        if clamped != number:
            self.warnings.append(f"Clamped {shorten(str(number), 20)} to {clamped}.")
        return clamped

    def _count(self, count: int) -> int:
        if count < 1:
            raise _Refused(f"{shorten(str(count), 20)} is not a count")
        return self._clamp(count, MAX_COUNT)

    def _slot(self, name: str, held: dict[str, int] | dict[str, str], limit: int, of: str) -> str:
        name = self._text(name, MAX_NAME_LENGTH)
        if existing := same_thing(name, held):
            return existing
        _check_room(held, limit, of)
        return name

    def _player(self, name: str) -> PlayerId:
        ids = {player.name: player_id for player_id, player in self.state.players.items()}
        return ids[_only(match_name(name, ids), name, "player")]

    def _character(self, name: str) -> str:
        name, roster = self._text(name, MAX_NAME_LENGTH), self.state.roster
        players = [player.name for player in self.state.players.values()]
        if found := match_name(name, [*roster, *players]):
            known = _only(found, name, "character")
            if known not in roster:
                raise _Refused(f"“{name}” is a player")
            return known
        if name.casefold() in ("you", "i", "user", "player", "你", "我"):
            raise _Refused(f"“{name}” is a player")
        if not mentioned(name, self.passage):
            raise _Refused(f"“{name}” is neither on the roster nor in this turn")
        _check_room(roster, MAX_ROSTER, "characters")
        roster[name] = Character()
        return name


def _only(found: list[str], given: str, of: str) -> str:
    if len(found) != 1:
        how = "more than one" if found else "no"
        raise _Refused(f"“{shorten(one_line(given), MAX_NAME_LENGTH)}” matches {how} {of}")
    return found[0]


def _check_room(held: Sized, limit: int, of: str) -> None:
    if len(held) >= limit:
        raise _Refused(f"there are already {limit} {of}")
