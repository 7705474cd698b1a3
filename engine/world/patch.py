"""Applies what is sound of the patch that a scribe proposes. The model decides nothing."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import assert_never

from pydantic import ValidationError

from engine.files import one_line
from engine.names import shorten
from engine.world import entities, ops
from engine.world.checks import Checks, Refused, check_room, cleaned, one_of
from engine.world.limits import (
    MAX_COUNT,
    MAX_EVENTS,
    MAX_FLAGS,
    MAX_ITEMS,
    MAX_LISTED,
    MAX_NAME_LENGTH,
    MAX_TEXT_LENGTH,
    MAX_THREADS,
)
from engine.world.limits import MAX_ROSTER as MAX_ROSTER
from engine.world.matching import same_thing
from engine.world.ops import MAX_OPS, OP, Op
from engine.world.state import AFFINITY_LIMIT, MAX_PRESSURE, Character, WorldState
from engine.world.value_updates import apply_proposed

MAX_AFFINITY_STEP = 25

_CUMULATIVE = (ops.GainItem, ops.LoseItem, ops.ChangeAffinity, ops.UpdateValue)
_HURT = re.compile(
    r"\b(?:wound|injur|bleed|bruis|sprain|fractur|concuss|poison|fever|gash|stabbed|bitten"
    r"|bandag|limping|burn(?:ed|t)\b|(?:broken|twisted|cut|hurt) (?:left |right )?"
    r"(?:arm|leg|ankle|wrist|rib|hand|foot|knee|finger|nose|shoulder))"
    r"|[受扭摔割烫擦砍咬重轻]伤|伤口|骨折|流血|中毒|发烧|生病|崴",
    re.IGNORECASE,
)


@dataclass(slots=True)
class Outcome:
    state: WorldState
    applied: list[Op] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def apply_patch(
    state: WorldState, proposed: Sequence[object], *, passage: str, adventure: bool = False
) -> Outcome:
    """`passage` is what the patch is about. No one joins the roster unless it names them."""
    outcome = Outcome(state.model_copy(deep=True))
    if len(proposed) > MAX_OPS:
        outcome.warnings.append(f"Dropped all but the first {MAX_OPS} of {len(proposed)} changes.")
    for raw in proposed[:MAX_OPS]:
        try:
            op = cleaned(OP.validate_python(raw))
        except ValidationError as error:
            fault = error.errors()[0]
            unknown = fault["type"].startswith("union_tag") or not fault["loc"]
            why = "no such operation" if unknown else f"{fault['loc'][-1]}: {fault['msg']}"
            outcome.warnings.append(f"Dropped {shorten(repr(raw), 100)}: {why}.")
            continue
        if isinstance(op, ops.ADVENTURE_OPS) and not adventure:
            outcome.warnings.append(f"Dropped {op.op}: this chat is no adventure.")
            continue
        if isinstance(raw, dict) and (extra := raw.keys() - type(op).model_fields.keys()):
            keys = shorten(one_line(", ".join(sorted(extra))), 100)
            outcome.warnings.append(f"Dropped unknown keys of {op.op}: {keys}.")
        # A model that is stuck repeats itself, which only matters where the effects add up.
        if op in outcome.applied and isinstance(op, _CUMULATIVE):
            outcome.warnings.append(f"Dropped a repeated {op.op}.")
            continue
        if isinstance(op, ops.EndEvent) and any(one.op == op.op for one in outcome.applied):
            outcome.warnings.append("Dropped end_event: a turn ends one event at most.")
            continue
        check = Checks(outcome.state, passage)
        try:
            _apply(check, op := _as_meant(check, op))
        except Refused as refusal:
            outcome.warnings.append(f"Dropped {op.op}: {refusal}.")
        else:
            outcome.applied.append(op)
            outcome.warnings += check.warnings
    return outcome


def _as_meant(check: Checks, op: Op) -> Op:
    """Small models mix up a player's condition and a character's status.

    Only a hurt is taken for a condition. A mood is for the player to say, and would replace it.
    """
    roster = check.state.roster
    if isinstance(op, ops.SetStatus) and _HURT.search(op.status):
        if len(found := check.people(op.character)) == 1 and found[0] not in roster:
            return ops.SetCondition(player=found[0], condition=op.status)
    elif isinstance(op, ops.SetCondition):
        found = check.people(op.player)
        players = {player.name for player in check.state.players.values()}
        if len(found) == 1 and found[0] not in players:
            return ops.SetStatus(character=found[0], status=check.optional(op.condition))
    return op


def _apply(check: Checks, op: Op) -> None:
    """Each case makes all its checks before it changes anything, so a refusal leaves no trace."""
    state = check.state
    match op:
        case ops.SetTime():
            state.time = check.text(op.time)
        case ops.SetPlace():
            entities.move_to(state, check.text(op.place))
        case ops.Enter():
            state.roster.setdefault(name := check.character(op.character), Character())
            if name not in state.present:
                state.present.append(name)
        case ops.Leave():
            state.roster.setdefault(name := check.character(op.character), Character())
            state.present = [other for other in state.present if other != name]
        case ops.SetStatus():
            # A small model fills this in with "none" when it has nothing to say.
            status = check.text(check.optional(op.status))
            character = state.roster.setdefault(check.character(op.character), Character())
            character.status = _restated(status, character.status)
        case ops.ChangeAffinity():
            player_id = check.player(op.player)
            affinity = state.roster.setdefault(check.character(op.character), Character()).affinity
            total = affinity.get(player_id, 0) + check.clamp(op.change, MAX_AFFINITY_STEP)
            affinity[player_id] = check.clamp(total, AFFINITY_LIMIT)
        case ops.GainItem():
            inventory = state.players[check.player(op.player)].inventory
            item = check.slot(op.item, inventory, MAX_ITEMS, "items")
            total = inventory.get(item, 0) + check.count(op.count)
            inventory[item] = check.clamp(total, MAX_COUNT)
        case ops.LoseItem():
            inventory = state.players[check.player(op.player)].inventory
            item = one_of(inventory, op.item, "carried item")
            inventory[item] -= check.clamp(check.count(op.count), inventory[item])
            if not inventory[item]:
                del inventory[item]
        case ops.SetFlag():
            value = check.text(op.value)
            flag = one_line(op.flag.replace("=", " "))  # It is written out as "flag = value".
            state.flags[check.slot(flag, state.flags, MAX_FLAGS, "flags")] = value
        case ops.ClearFlag():
            del state.flags[one_of(state.flags, op.flag, "flag")]
        case ops.OpenThread():
            thread = check.slot(
                op.thread, state.threads, MAX_THREADS, "open threads", MAX_TEXT_LENGTH
            )
            state.threads = list(dict.fromkeys([*state.threads, thread]))
        case ops.CloseThread():
            state.threads.remove(one_of(state.threads, op.thread, "open thread"))
        case ops.SetCondition():
            player = state.players[check.player(op.player)]
            player.condition = _restated(check.optional(op.condition), player.condition)
        case ops.DescribeCharacter():
            entities.describe_character(check, op)
        case ops.SetRelationship():
            entities.relate(check, op)
        case ops.DescribeScene():
            entities.describe_scene(check, op)
        case ops.SetArc():
            entities.set_arc(check, op)
        case ops.SetDate():
            state.calendar.date = check.text(op.date)
        case ops.SetAppointment():
            coming = state.calendar.appointments
            if when := check.optional(op.when):
                coming[check.slot(op.what, coming, MAX_LISTED, "appointments")] = when
            else:
                del coming[one_of(coming, op.what, "appointment")]
        case ops.EndEvent():
            title = check.text(op.title, MAX_NAME_LENGTH)
            if same_thing(title, state.events[-1:]):
                raise Refused("that event has already ended")
            check_room(state.events, MAX_EVENTS, "events today")
            state.events.append(title)
        case ops.UpdateValue():
            apply_proposed(state, op)
        case ops.SetPressure():
            state.pressure = max(0, check.clamp(op.pressure, MAX_PRESSURE))
        case ops.LogDeparture():
            departure = check.text(check.optional(op.departure))
            if same_thing(departure, state.departures):
                raise Refused("it is already logged")
            state.departures = [*state.departures, departure][-MAX_LISTED:]
        case _:
            assert_never(op)


def _restated(text: str, held: str) -> str:
    """What is only said again stays as it was written, and so keeps its day."""
    return same_thing(text, [held]) or text
