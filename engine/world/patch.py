"""Checks the patch that a scribe proposes, and applies what is sound. The model decides nothing."""

from collections.abc import Collection, Sequence, Sized
from contextlib import suppress
from dataclasses import dataclass, field
from typing import assert_never

from pydantic import ValidationError

from engine.files import one_line
from engine.names import shorten
from engine.story.ids import PlayerId
from engine.world import ops
from engine.world.matching import match_name, match_thing, mentioned, same_thing
from engine.world.ops import MAX_OPS, OP, Op
from engine.world.state import AFFINITY_LIMIT, Arc, Character, Scene, WorldState

MAX_AFFINITY_STEP = 25
MAX_COUNT = 999_999_999
MAX_NAME_LENGTH = 80
MAX_TEXT_LENGTH = 200
MAX_ROSTER = 300
MAX_ITEMS = 60
MAX_FLAGS = 60
MAX_THREADS = 40
MAX_SCENES = 80
MAX_ARCS = 20
MAX_EVENTS = 40
MAX_LISTED = 12
"""Of a character's secrets or relationships, a scene's triggers, or appointments."""

_CUMULATIVE = (ops.GainItem, ops.LoseItem, ops.ChangeAffinity)
_NOTHING = ("", "none", "null", "n/a", "无")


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
    ended_event: bool = False

    def apply(self, op: Op) -> None:
        state = self.state
        match op:
            case ops.SetTime():
                state.time = self._text(op.time)
            case ops.SetPlace():
                state.place = self._text(op.place)
                with suppress(_Refused):
                    self._scene(state.place)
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
                self._add(op.thread, state.threads, MAX_THREADS, "open threads")
            case ops.CloseThread():
                _remove(op.thread, state.threads, "open thread")
            case ops.SetCondition():
                state.players[self._player(op.player)].condition = self._optional(op.condition)
            case ops.DescribeCharacter():
                self._describe_character(op)
            case ops.SetRelationship():
                self._relate(op)
            case ops.DescribeScene():
                self._describe_scene(op)
            case ops.SetArc():
                self._set_arc(op)
            case ops.SetDate():
                state.calendar.date = self._text(op.date)
            case ops.SetAppointment():
                coming = state.calendar.appointments
                if when := self._optional(op.when):
                    coming[self._slot(op.what, coming, MAX_LISTED, "appointments")] = when
                else:
                    del coming[_only(match_thing(op.what, coming), op.what, "appointment")]
            case ops.EndEvent():
                title = self._text(op.title, MAX_NAME_LENGTH)
                if self.ended_event or same_thing(title, state.events[-1:]):
                    raise _Refused("that event has already ended")
                _check_room(state.events, MAX_EVENTS, "events today")
                state.events.append(title)
                self.ended_event = True
            case _:
                assert_never(op)

    def _describe_character(self, op: ops.DescribeCharacter) -> None:
        text = self._text(op.text)
        character = self.state.roster[self._character(op.character)]
        if op.aspect == "secret":
            self._add(text, character.secrets, MAX_LISTED, "secrets")
        elif op.aspect == "secret_out":
            _remove(text, character.secrets, "secret")
        else:
            setattr(character, op.aspect, text)

    def _relate(self, op: ops.SetRelationship) -> None:
        players = [player.name for player in self.state.players.values()]
        found = match_name(op.other, [*self.state.roster, *players])
        other, text = _only(found, op.other, "character or player"), self._optional(op.text)
        if (name := self._character(op.character)) == other:
            raise _Refused("it names one person twice")
        relationships = self.state.roster[name].relationships
        if text:
            relationships[self._slot(other, relationships, MAX_LISTED, "relationships")] = text
        else:
            relationships.pop(other, None)

    def _describe_scene(self, op: ops.DescribeScene) -> None:
        text, place = self._optional(op.text), self._text(op.place)
        known = match_thing(place, [*self.state.scenes]) or match_thing(place, [self.state.place])
        if not (known or mentioned(place, self.passage)):
            raise _Refused(f"“{place}” is neither a known place nor in this turn")
        scene = self._scene(_only(known or [place], place, "place"))
        if op.aspect == "trigger":
            self._add(text, scene.triggers, MAX_LISTED, "triggers")
        elif op.aspect == "trigger_fired":
            _remove(text, scene.triggers, "trigger")
        else:
            setattr(scene, op.aspect, text)

    def _scene(self, place: str) -> Scene:
        """When there is no room, a place of which only the name is known makes way."""
        scenes = self.state.scenes
        name = same_thing(place, scenes) or place
        if name not in scenes and len(scenes) >= MAX_SCENES:
            if bare := next((other for other in scenes if scenes[other] == Scene()), None):
                del scenes[bare]
            _check_room(scenes, MAX_SCENES, "scenes")
        scenes[name] = scenes.pop(name, Scene())
        return scenes[name]

    def _set_arc(self, op: ops.SetArc) -> None:
        arcs, stage = self.state.arcs, self._text(op.stage)
        finished = [name for name, arc in arcs.items() if arc.progress == 100]
        found = match_thing(op.arc, arcs)
        name = _only(found, op.arc, "arc") if found else self._text(op.arc, MAX_NAME_LENGTH)
        if not found:
            if finished and len(arcs) >= MAX_ARCS:
                del arcs[finished[0]]
            _check_room(arcs, MAX_ARCS, "arcs")
        arcs[name] = Arc(
            profile=arcs[name].profile if found else stage,
            stage=stage,
            progress=max(0, self._clamp(op.progress, 100)),
            next_trigger=self._optional(op.next_trigger),
        )

    def _add(self, text: str, held: list[str], limit: int, of: str) -> None:
        if not same_thing(text := self._text(text), held):
            _check_room(held, limit, of)
            held.append(text)

    def _optional(self, text: str) -> str:
        return "" if text.strip(" .-").casefold() in _NOTHING else self._text(text)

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

    def _slot(self, name: str, held: Collection[str], limit: int, of: str) -> str:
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


def _remove(text: str, held: list[str], of: str) -> None:
    held.remove(_only(match_thing(text, held), text, of))


def _check_room(held: Sized, limit: int, of: str) -> None:
    if len(held) >= limit:
        raise _Refused(f"there are already {limit} {of}")
