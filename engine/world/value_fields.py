"""A card's variables as a host reads and corrects them."""

import re
from contextlib import suppress
from typing import get_args

from engine.errors import PlayError
from engine.files import one_line
from engine.locales import tr
from engine.names import check_length, name_key
from engine.world import limits, values
from engine.world.checks import Refused
from engine.world.fields import Field
from engine.world.state import Value, ValueKind, WorldState
from engine.world.value_updates import data_in
from engine.world.values import name_of, path_to

_KINDS: dict[str, ValueKind] = {f"value_{kind}": kind for kind in get_args(ValueKind)}


def value_text(state: WorldState, field: Field) -> str:
    value = state.values[field.path]
    if value.kind == "group":
        return "\n".join(map(name_of, values.members(state, field.path)))
    return "\n".join(value.items) if value.kind == "list" else value.text


def correct_value(state: WorldState, field: Field, text: str) -> None:
    """Raises PlayError for a text of the wrong kind, whatever the state."""
    kind = _KINDS[field.kind]
    many = kind in ("list", "group")
    lines = [one_line(line) for line in (text.splitlines() if many else [text])]
    if len(listed := list(filter(None, lines))) > (
        limits.MAX_ITEMS if kind == "list" else limits.MAX_VALUES
    ):
        raise PlayError(tr("That has {number} lines, which is too many.", number=len(listed)))
    for line in listed:
        check_length(line, limits.MAX_VALUE_LENGTH, of="One value")
    held = state.values.get(field.path)
    value = held if held and held.kind == kind else Value(kind=kind)
    if kind != "group":
        try:
            value = values.retyped(value, listed if many else lines[0])
        except Refused as refusal:
            raise PlayError(
                tr(
                    "{label} is not changed, as {refusal}.",
                    label=field.label,
                    refusal=refusal.args[0],
                )
            ) from None
    # A swipe carries a correction over to a take that may lack the variable, or room for it.
    with suppress(Refused):
        values.put(state, [*_groups_above(state, field.path), (field.path, value)])
        if kind == "group":
            _set_members(state, field.path, listed)


def _groups_above(state: WorldState, path: str) -> list[tuple[str, Value]]:
    if not (group := values.group_of(path)) or group in state.values:
        return []
    return [*_groups_above(state, group), (group, Value(kind="group", open=True))]


def _set_members(state: WorldState, group: str, lines: list[str]) -> None:
    held = {name_key(name_of(path)): path for path in values.members(state, group)}
    new = []
    for line in lines:
        if held.pop(name_key(line), None) is None:
            name, *rest = re.split(r" ?[=＝] ?", line, maxsplit=1)
            path = held.pop(name_key(name), path_to(group, name))
            if rest or path not in state.values:
                new.append((path, data_in("".join(rest))))
    values.remove(state, [*held.values(), *(path for path, _ in new)])
    values.put(state, [pair for path, data in new for pair in values.flattened(path, data)])
