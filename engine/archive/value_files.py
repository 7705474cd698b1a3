"""A card's own variables, as a file that people edit. A world without any has no such file."""

from collections.abc import Iterator
from typing import Any

from pydantic import ConfigDict, RootModel

from engine.archive.desk import Desk
from engine.archive.layout import VALUES
from engine.archive.yaml_text import to_yaml
from engine.files import quoted
from engine.world import values
from engine.world.checks import Refused
from engine.world.limits import MAX_VALUE_LENGTH, MAX_VALUES
from engine.world.state import WorldState
from engine.world.value_updates import Update, apply_stated, data_in

_Held = dict[str, str | list[str]]


class _Values(RootModel[_Held]):
    model_config = ConfigDict(coerce_numbers_to_str=True)


def value_files(state: WorldState) -> Iterator[tuple[str, str]]:
    if state.values:
        yield VALUES, to_yaml(_held(state))


def read_values(desk: Desk, recorded: WorldState | None) -> dict[str, Any]:
    """The state's fields as the file leaves them. A variable keeps its kind."""
    if not (desk.has(VALUES) or (recorded and recorded.values)):
        return {}
    if (stated := desk.yaml(VALUES, _Values)) is None or recorded is None:
        return {}
    if len(stated.root) > MAX_VALUES:
        desk.problem(VALUES, f"has more than {MAX_VALUES} entries.")
        return {}
    state, held = recorded.model_copy(), _held(recorded)
    values.remove(state, [path for path in held if path not in stated.root])
    for path, data in stated.root.items():
        try:
            if data == held.get(path):
                continue
            if (
                max(map(len, [data] if isinstance(data, str) else data), default=0)
                > MAX_VALUE_LENGTH
            ):
                raise Refused(f"a value can have {MAX_VALUE_LENGTH} characters")
            if path in held:
                values.put(state, [(path, values.retyped(recorded.values[path], data))])
            else:
                apply_stated(
                    state, Update("set", path, data_in(data) if isinstance(data, str) else data)
                )
        except Refused as refusal:
            desk.problem(VALUES, f"{quoted(path)} cannot be changed so: {refusal}.")
    return {"values": state.values, "values_gone": state.values_gone}


def _held(state: WorldState) -> _Held:
    return {
        path: value.items if value.kind == "list" else value.text
        for path, value in state.values.items()
        if value.kind != "group"
    }
