"""The logs of a world: every change with its cause, every model call, and what went wrong."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from engine.archive.gathering import Gathered
from engine.archive.layout import TRACE
from engine.archive.prose import listing, page
from engine.archive.values import iso
from engine.archive.world import LoggedCall, Step, WorldDay
from engine.locales import english
from engine.story.ids import PlayerId
from engine.world.changes import Change, Kind
from engine.world.matching import match_name, match_thing
from engine.world.ops import Op

_NAMING = ("enter", "leave", "set_status", "change_affinity", "describe_character")
# The operations that can make each kind of change.
_MADE_BY: dict[Kind, tuple[str, ...]] = {
    "thread": ("open_thread", "close_thread"),
    "condition": ("set_condition",),
    "affinity": ("change_affinity",),
    "item": ("gain_item", "lose_item"),
    "relationship": ("set_relationship",),
    "appointment": ("set_appointment",),
    "flag": ("set_flag", "clear_flag"),
    "character": (*_NAMING, "set_relationship"),
    "status": ("set_status",),
    "date": ("set_date",),
    "place": ("set_place",),
    "time": ("set_time",),
    "present": ("enter", "leave"),
    "scene": ("set_place", "describe_scene"),
    **dict.fromkeys(("goals", "profile", "secret"), ("describe_character",)),
    **dict.fromkeys(
        ("arc", "arc_stage", "arc_progress", "arc_profile", "arc_trigger"), ("set_arc",)
    ),
    **dict.fromkeys(
        ("scene_status", "scene_profile", "scene_entry", "scene_trigger"), ("describe_scene",)
    ),
}


def files(gathered: Gathered) -> Iterator[tuple[str, str]]:
    lines = (json.dumps(entry, ensure_ascii=False) for entry in _state_changes(gathered))
    yield "logs/state_changes.jsonl", "".join(f"{_on_one_line(line)}\n" for line in lines)
    yield TRACE, trace(gathered.world.calls)
    days = (listing(f"Day {day.meta.day}", _errors(day)) for day in gathered.world.days)
    yield "logs/errors.md", page("Errors", *days)


def _on_one_line(line: str) -> str:
    """Some readers end a line at each of these."""
    for end in "\x85\u2028\u2029":
        line = line.replace(end, f"\\u{ord(end):04x}")
    return line


def _state_changes(gathered: Gathered) -> Iterator[dict[str, Any]]:
    world, turn = gathered.world, 0
    names = {member.player_id: member.name for member in world.members}
    for day, played, changes in zip(world.days, gathered.events, gathered.changes, strict=True):
        begins = {one.turns[0].node.turn_number: one.event.number for one in played}
        event = None
        for step, changed in zip(day.steps, changes, strict=True):
            if step.turn is not None:
                turn, event = step.turn, begins.get(step.turn, event)
            where = {"day": day.meta.day, "event": event, "turn": turn, "at": iso(step.at)}
            for change in changed:
                yield where | change.model_dump() | {"cause": _cause(step, change, names)}


def _cause(step: Step, change: Change, names: Mapping[PlayerId, str]) -> dict[str, Any]:
    if step.correction and step.correction.edits:
        return {"by": "edited_files"}
    if step.correction:
        host = {"player_id": step.corrected_by, "name": names.get(step.corrected_by)}
        return {"by": "host", **host, "corrected": english(step.correction.field.label)}
    if step.mark == "start" or step.origin == "greeting":
        return {"by": "card"}
    ops = [op for op in step.patch if op.op in _MADE_BY.get(change.kind, ())]
    for wanted in (change.subject, change.detail, change.kind.rpartition("_")[2]):
        ops = _naming(wanted, ops) if wanted and len(ops) > 1 else ops
    return {"by": "scribe", "ops": [op.model_dump() for op in ops]}


def _naming(wanted: str, ops: Sequence[Op]) -> list[Op]:
    """Those that name it exactly, else those that nearly do, else all."""
    texts = [[text for _, text in op if isinstance(text, str)] for op in ops]
    exact = [op for op, said in zip(ops, texts, strict=True) if wanted in said]
    near = (
        op
        for op, said in zip(ops, texts, strict=True)
        if any(match_name(text, [wanted]) or match_thing(text, [wanted]) for text in said[1:])
    )
    return exact or list(near) or list(ops)


def trace(calls: Sequence[LoggedCall]) -> str:
    by_date: dict[str, list[LoggedCall]] = defaultdict(list)
    for call in calls:
        by_date[iso(call.created_at)[:10]].append(call)
    dates = (listing(f"{date} (UTC)", map(_call, made)) for date, made in by_date.items())
    return page("Model calls", *dates)


def _call(call: LoggedCall) -> str:
    return (
        f"{iso(call.created_at)[11:19]} {call.purpose}, {call.model}, {call.outcome}:"
        f" {'about ' * call.estimated}{call.prompt_tokens:,} in, {call.cached_tokens:,} cached,"
        f" {call.completion_tokens:,} out, {call.milliseconds:,} ms"
    )


def _errors(day: WorldDay) -> Iterator[str]:
    for step in day.steps:
        yield from (f"Scribe, turn {step.turn}: {warning}" for warning in step.warnings)
    yield from (f"Outline: {one.shortfall}" for one in day.outlines if one.shortfall)
    yield from (f"Settlement failed: {error}" for error in day.meta.errors)
    yield from (f"Settlement: {one}" for one in (day.record.shortfalls if day.record else ()))
