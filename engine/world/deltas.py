"""The exact difference between two states as JSON, the order of their keys included."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Literal

from pydantic import BaseModel, Field, JsonValue
from pydantic_core import to_json

from engine.world.state import WorldState

Json = Mapping[str, Any]


class Edit(BaseModel, frozen=True):
    at: list[str] = Field(min_length=1, max_length=8)
    to: JsonValue = None
    how: Literal["set", "remove", "move_last"] = "set"


def delta(before: Json, after: Json, at: tuple[str, ...] = ()) -> Iterator[Edit]:
    yield from (Edit(at=[*at, key], how="remove") for key in before if key not in after)
    remaining = iter(before)
    for key, value in after.items():
        # The search uses the old keys up, so every key after one that is out of place moves too.
        if key not in remaining and key in before:
            yield Edit(at=[*at, key], how="move_last")
        if isinstance(value, dict) and isinstance(before.get(key), dict):
            # Unlike ==, this sees their order, and it is far quicker than looking inside.
            if to_json(before[key]) != to_json(value):
                yield from delta(before[key], value, (*at, key))
        elif key not in before or before[key] != value:
            yield Edit(at=[*at, key], to=value)


def applied(before: Json, edits: Iterable[Edit]) -> Json:
    """Shares what is unchanged with `before`. An edit of something that is not there is skipped."""
    after = dict(before)
    copies = {id(after): after}
    for edit in edits:
        within = after
        for key in edit.at[:-1]:
            if not isinstance(inner := within.get(key), dict):
                break
            if id(inner) not in copies:
                inner = within[key] = dict(inner)
                copies[id(inner)] = inner
            within = inner
        else:
            key = edit.at[-1]
            if edit.how == "set":
                within[key] = edit.to
            elif key in within:
                value = within.pop(key)
                if edit.how == "move_last":
                    within[key] = value
    return after


def edited(state: WorldState, edits: Iterable[Edit]) -> WorldState:
    return WorldState.model_validate(applied(state.model_dump(mode="json"), edits))
