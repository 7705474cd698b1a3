"""Cleaning stored JSON of a player, so that it still has the shape that its reader expects."""

import dataclasses
import sys
from collections.abc import Iterator
from functools import cache
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel

from engine.privacy.marks import STAND_IN_ID, Marks

# What is under these keys is code, in the documents that no model class describes.
_CODES = frozenset(("op", "kind", "role", "type", "origin", "topic", "what", "level", "place_id"))


def cleaned(value: Any, marks: Marks, *, own_keys: bool = False) -> Any:
    """Whatever is filed under their id goes. With `own_keys`, no key is anyone's words."""
    if isinstance(value, str):
        if marks.is_id(value):
            return STAND_IN_ID
        return value if value in _vocabulary() else marks.clean(value)
    if isinstance(value, list):
        return [cleaned(one, marks, own_keys=own_keys) for one in value if not _theirs(one, marks)]
    if isinstance(value, dict):
        return {
            key if own_keys else cleaned(key, marks): (
                one if _is_code(key, one) else cleaned(one, marks, own_keys=own_keys)
            )
            for key, one in value.items()
            if key in _vocabulary() or not marks.is_id(key)
        }
    return value


def texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for one in value.values() if isinstance(value, dict) else value:
            yield from texts_in(one)


def _theirs(item: Any, marks: Marks) -> bool:
    return marks.is_id(item.get("player_id") if isinstance(item, dict) else item)


def _is_code(key: str, value: Any) -> bool:
    # An appointment has a `what` too, which is prose.
    plain = isinstance(value, str) and value.replace("_", "").isalpha() and value.islower()
    return key == "place_id" or (key in _CODES and plain)


@cache
def _vocabulary() -> frozenset[str]:
    """The engine's field names and literals. A player may well have typed "inventory" first."""
    found = {"content", "variables", "global_variables", "own_values", "backers"}
    modules = [one for name, one in list(sys.modules.items()) if name.startswith("engine.")]
    for thing in (thing for module in modules for thing in list(vars(module).values())):
        if not isinstance(thing, type):
            found.update(_literals(thing))
        elif issubclass(thing, BaseModel):
            for name, field in thing.model_fields.items():
                found.update((name, *_literals(field.annotation)))
        elif dataclasses.is_dataclass(thing):
            found.update(one.name for one in dataclasses.fields(thing))
    return frozenset(found)


def _literals(annotation: Any) -> Iterator[str]:
    for one in get_args(annotation):
        if get_origin(annotation) is Literal and isinstance(one, str):
            yield one
        else:
            yield from _literals(one)
