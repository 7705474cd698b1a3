"""Cleaning stored JSON of a player, so that it still has the shape that its reader expects."""

import re
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from engine.names import unused_name
from engine.privacy.marks import STAND_IN_ID, Marks

# What is under these keys is code, also in the documents that no type describes.
_CODES = frozenset(("op", "kind", "role", "type", "origin", "topic", "what", "level"))
# The keys of what is under these are names from the story. Any other lower-case key is a field.
_BY_NAME = frozenset(
    (
        *("roster", "inventory", "kit", "flags", "scenes", "arcs", "characters", "relationships"),
        *("appointments", "since", "values", "variables", "global_variables", "own_values"),
    )
)
_IS_CODE = re.compile("[a-z_]+").fullmatch


def cleaned(value: Any, marks: Marks, *, own_keys: bool = False, by_name: bool = False) -> Any:
    """Whatever is filed under their id goes. With `own_keys`, no key is anyone's words."""
    if isinstance(value, str):
        if marks.is_id(value):
            return STAND_IN_ID
        return value if value in _literals() else marks.clean_label(value)
    if isinstance(value, list):
        return [cleaned(one, marks, own_keys=own_keys) for one in value if not _theirs(one, marks)]
    if not isinstance(value, dict):
        return value
    kept: dict[str, Any] = {}
    for key, one in value.items():
        if marks.is_id(key) and not by_name:
            continue
        if by_name or not _is_code(key, one):
            one = cleaned(one, marks, own_keys=own_keys, by_name=not by_name and key in _BY_NAME)
        is_field = own_keys or (_IS_CODE(key) and not by_name)
        kept[key if is_field else _key_for(key, marks, value, kept)] = one
    return kept


def texts_in(value: Any, *, keys: bool = False, by_name: bool = False) -> Iterator[str]:
    """With `keys`, also the story's names that things are filed under."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for one in value:
            yield from texts_in(one, keys=keys)
    elif isinstance(value, dict):
        yield from value if by_name else ()
        for key, one in value.items():
            yield from texts_in(one, keys=keys, by_name=keys and not by_name and key in _BY_NAME)


def _key_for(key: str, marks: Marks, old: Mapping[str, Any], new: Mapping[str, Any]) -> str:
    """No entry takes the place of another."""
    clean = marks.clean_label(key)
    return key if clean == key else unused_name(clean, (*old, *new))


def _theirs(item: Any, marks: Marks) -> bool:
    return marks.is_id(item.get("player_id") if isinstance(item, dict) else item)


def _is_code(key: str, value: Any) -> bool:
    if key in ("place_id", "locale"):
        return True
    return key in _CODES and isinstance(value, str) and bool(_IS_CODE(value))


@cache
def _literals() -> frozenset[str]:
    """The words that the engine's types allow. A player may well have typed "sparse" first.

    They are read from the source, so that it does not matter what this process has imported.
    """
    sources = (one.read_text(encoding="utf-8") for one in Path(__file__).parents[1].rglob("*.py"))
    lists = (found for text in sources for found in re.findall(r"Literal\[([^\]]*)\]", text))
    return frozenset(word for one in lists for word in re.findall('"([^"]*)"', one))
