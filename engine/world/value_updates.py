"""Changes to a card's variables, as the scribe proposes them and as a greeting states them."""

from dataclasses import dataclass
from typing import Any, Literal

from engine.files import quoted
from engine.loose_data import BadData, read_json5
from engine.world import values
from engine.world.checks import Refused, one_of
from engine.world.ops import UpdateValue
from engine.world.state import Value, WorldState
from engine.world.values import group_of, name_of, path_to

How = Literal["set", "add", "remove"]


@dataclass(frozen=True, slots=True)
class Update:
    """To add is to raise a number, or to put something in a list or a group."""

    how: How
    path: str
    data: Any = None


def apply_proposed(state: WorldState, op: UpdateValue) -> None:
    """The scribe keeps each variable's kind, and adds or removes only where the card allows."""
    path, beyond = values.locate(state, op.path)
    held = state.values.get(path)
    if held is None or (beyond and held.kind != "list" and not held.open):
        raise Refused(f"{quoted(op.path)} is no variable, and cannot be added")
    if beyond and op.how != "remove" and not op.value:
        raise Refused(f"{quoted(op.path)} is given no value")
    if any(name.startswith(("_", "$")) for name in path.split(".")):
        raise Refused(f"{quoted(path)} is only for the card's scripts to change")
    data = op.value if held.kind == "text" and held.text else data_in(op.value)
    if op.how == "remove" and held.kind == "group" and op.value and not beyond:
        # "Remove the rope from the bag" must not remove the bag.
        path, beyond = values.locate(state, path_to(path, op.value))
        held = state.values[path]
        data = None
    whole = not beyond and not (held.kind == "list" and op.value)
    if op.how == "remove" and whole:
        group = state.values.get(group_of(path))
        if held.required or not (group and group.open):
            raise Refused(f"{quoted(path)} cannot be removed")
    _apply(state, op.how, path, beyond, None if data == "" and op.how == "remove" else data, True)


def apply_stated(state: WorldState, update: Update) -> None:
    """A card's author may add any variable, and change its kind."""
    path, beyond = values.locate(state, update.path)
    _apply(state, update.how, path, beyond, update.data, False)


def data_in(text: str) -> Any:
    """A number, a list or a group if the text is JSON for one, and else the text."""
    try:
        return read_json5(text)
    except BadData:
        return text


def _apply(
    state: WorldState, how: How, path: str, beyond: list[str], data: Any, checked: bool
) -> None:
    held = state.values.get(path, Value(kind="group"))
    if held.kind == "list" and (beyond or how == "add" or (how == "remove" and data is not None)):
        items = _items(held.items, how, beyond, data)
        values.put(state, [(path, held.model_copy(update={"items": items}))])
    elif beyond and (held.kind != "group" or how == "remove"):
        raise Refused(f"there is no {quoted('.'.join([path, *beyond]).lstrip('.'))}")
    elif beyond:
        for step in reversed(beyond[1:]):
            data = {step: data}
        values.put(state, values.flattened(path_to(path, beyond[0]), data))
    elif how == "remove":
        named = data is not None and held.kind == "group"
        values.remove(state, [path_to(path, values.text_from(data)) if named else path])
    elif held.kind == "group":
        values.put(state, _merged(state, path, data, checked))
    else:
        values.put(state, _changed(path, held, how, data, checked))


def _changed(path: str, held: Value, how: How, data: Any, checked: bool) -> list[tuple[str, Value]]:
    if how == "add":
        if held.kind == "switch":
            raise Refused(f"{quoted(path)} is true or false, so it can only be set")
        total = values.number_in(held.text or "0") + values.number_in(values.text_from(data))
        data = values.number_text(total)
    elif isinstance(data, list) and data:
        # A value may come wrapped as MVU stores it, with or without its description.
        wrapped = data[1:] == [held.about] or (len(data) == 1 and held.kind != "list")
        data = data[0] if wrapped else data
    try:
        return [(path, values.retyped(held, data))]
    except Refused as refusal:
        if checked and (held.text or held.kind != "text"):
            raise Refused(f"{quoted(path)} is not changed, as {refusal}") from None
    (_, first), *rest = values.flattened(path, data)
    return [(path, first.model_copy(update={"about": held.about})), *rest]


def _merged(state: WorldState, group: str, data: Any, checked: bool) -> list[tuple[str, Value]]:
    """Members that the data leaves out stay as they are."""
    if not isinstance(data, dict):
        raise Refused(f"{quoted(group)} is a group, so one of its members must be named")
    changed: list[tuple[str, Value]] = []
    for name, inner in data.items():
        path = path_to(group, name)
        if checked and name_of(path).startswith(("_", "$")):
            continue
        if held := state.values.get(path):
            is_group = held.kind == "group"
            changed += (
                _merged(state, path, inner, checked)
                if is_group
                else _changed(path, held, "set", inner, checked)
            )
        elif checked and not state.values[group].open:
            raise Refused(f"{quoted(path)} is no variable, and cannot be added")
        else:
            changed += values.flattened(path, inner)
    return changed


def _items(held: list[str], how: How, beyond: list[str], data: Any) -> list[str]:
    items = list(held)
    new = [values.text_from(one) for one in (data if isinstance(data, list) else [data])]
    if beyond in ([], ["-"]):
        if how != "remove":
            return items + [item for item in dict.fromkeys(new) if item and item not in items]
        if not (isinstance(data, int) and str(data) not in items):
            items.remove(one_of(items, values.text_from(data), "item of that list"))
            return items
        beyond = [str(data)]
    step, *within = beyond
    if not (step.isdecimal() and len(step) < 4 and int(step) < len(items) + (how != "remove")):
        raise Refused(f"that list has no item {quoted(step)}")
    at = int(step)
    if within:
        item = data_in(items[at]) if at < len(items) else None
        if how != "set" or len(within) > 1 or not isinstance(item, dict):
            raise Refused("only a whole item of a list, or one field of it, can be set")
        new = [values.text_from(item | {within[0]: data})]
    items[at : at + (how != "add")] = [] if how == "remove" else new
    return items
