"""The shape of the data that a side call asks for, and reading what comes back."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal, get_args, get_origin

import json_repair

_TYPES: dict[object, str] = {int: "integer", bool: "boolean"}


@dataclass(frozen=True, slots=True)
class Most:
    """Annotates a text or a list. Unbounded, a small model rambles until it is cut off."""

    length: int


def schema_of(kind: Any, most: int = 120) -> dict[str, Any]:
    """For a pydantic model, in the subset of JSON Schema that providers' strict modes accept."""
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is Annotated:
        return schema_of(arguments[0], _most(arguments[1:]) or most)
    if origin is Literal:
        return {"type": "string", "enum": list(arguments)}
    if origin is list:
        return {"type": "array", "items": schema_of(arguments[0]), "maxItems": most}
    if kind is str:
        return {"type": "string", "maxLength": most}
    if kind in _TYPES:
        return {"type": _TYPES[kind]}
    fields = kind.model_fields.items()
    return closed({name: schema_of(f.annotation, _most(f.metadata) or most) for name, f in fields})


def closed(properties: dict[str, Any]) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def read_json(answer: str) -> object:
    """What can be made of an answer that may be fenced, broken or cut off. None if nothing."""
    try:
        return json_repair.loads(answer)
    except (ValueError, RecursionError):
        return None


def _most(annotations: Any) -> int | None:
    return next((one.length for one in annotations if isinstance(one, Most)), None)
