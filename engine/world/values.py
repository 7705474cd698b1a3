"""A card's own variables: finding one by its path, and changing it within the limits.

They are held flat, each under its whole path, so that each is one line, one field and one change.
"""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from functools import lru_cache
from typing import Any

from engine.files import one_line, quoted
from engine.locales import tr, trc, trc_later
from engine.names import name_key, shorten
from engine.world import limits
from engine.world.checks import Refused
from engine.world.state import Value, WorldState

USER = "<user>"
_KINDS = trc_later("kind of variable", "text", "number", "switch", "list", "group")
_NUMBER = re.compile(r"[-+]?(?:\d{1,15}(?:\.\d{1,15})?|\.\d{1,15})", re.ASCII)
_SWITCH = {"true": "true", "yes": "true", "on": "true", "是": "true"}
_SWITCH |= {"false": "false", "no": "false", "off": "false", "否": "false"}
# It looks like a full stop, and `name_key` makes it one, but it divides no path.
_DOT_IN_A_NAME = "\u2024"


def named(state: WorldState, text: str) -> str:
    """Cards know of one player, who is here the first to have played."""
    first = next(iter(state.players.values()), None)
    return text.replace(USER, first.name) if first else text


def path_to(group: str, name: str) -> str:
    name = shorten(one_line(name), limits.MAX_NAME_LENGTH).replace(".", _DOT_IN_A_NAME) or "?"
    return f"{group}.{name}" if group else name


def group_of(path: str) -> str:
    return path.rpartition(".")[0]


def name_of(path: str) -> str:
    return path.rpartition(".")[2]


def members(state: WorldState, group: str) -> list[str]:
    return [path for path in state.values if group_of(path) == group]


def leaves(state: WorldState) -> list[str]:
    """What has something to show, each group's members together. An empty group counts."""
    place = {path: number for number, path in enumerate(state.values)}
    groups = set(map(group_of, place))

    def order(path: str) -> list[int]:
        return [*order(group_of(path)), place.get(path, 0)] if path else []

    return sorted((path for path in place if path not in groups), key=order)


def written(value: Value) -> str:
    """On one line, for a model or a log."""
    if value.kind == "list":
        return json.dumps(value.items, ensure_ascii=False)
    return "{}" if value.kind == "group" else value.text or '""'


def text_from(data: Any) -> str:
    text = data if isinstance(data, str) else json.dumps(data, ensure_ascii=False)
    return shorten(one_line("" if data is None else text), limits.MAX_VALUE_LENGTH)


def value_from(data: Any) -> Value:
    """Of anything but a group. A whole number in quotes stays a text, as a room's may."""
    if isinstance(data, list):
        return Value(kind="list", items=[text_from(item) for item in data])
    text = text_from(round(data, 9) if isinstance(data, float) else data)
    if text.lower() in ("true", "false"):
        return Value(kind="switch", text=text.lower())
    quoted_whole = isinstance(data, str) and "." not in text
    return Value(
        kind="number" if _NUMBER.fullmatch(text) and not quoted_whole else "text", text=text
    )


def number_in(text: str) -> Decimal:
    plain = name_key(text).replace("−", "-").replace(",", "").removesuffix("%")
    if not _NUMBER.fullmatch(plain):
        raise Refused(tr("{text} is not a number", text=quoted(text)))
    return Decimal(plain)


def number_text(number: Decimal) -> str:
    if abs(number) >= limits.MAX_VALUE_NUMBER:
        raise Refused(tr("the number is too large"))
    return f"{(round(number, 9) + 0).normalize():f}"


def retyped(held: Value, data: Any) -> Value:
    """The value with new content of the kind that it has."""
    if held.kind == "group" or (held.kind == "list") != isinstance(data, list):
        raise Refused(
            tr(
                "it is a {kind}, which {data} is not",
                kind=trc("kind of variable", held.kind),
                data=quoted(text_from(data)),
            )
        )
    if held.kind == "list":
        return held.model_copy(update={"items": value_from(data).items})
    text = text_from(data)
    if isinstance(data, dict):
        raise Refused(tr("it is a {kind}, not a group", kind=trc("kind of variable", held.kind)))
    if held.kind == "number":
        text = number_text(number_in(text))
    elif held.kind == "switch" and not (text := _SWITCH.get(name_key(text), "")):
        raise Refused(tr("it is true or false, not {data}", data=quoted(text_from(data))))
    return held.model_copy(update={"text": text})


def locate(state: WorldState, given: str) -> tuple[str, list[str]]:
    """The longest path that is held, and the steps beyond it. Reads `a.b[0]` and `/a/b`."""
    index = {_key(named(state, path)): path for path in state.values}
    index |= {_key(path): path for path in state.values}
    steps = _steps(given)
    # A model often leaves out the start of a path.
    if steps and _key(steps[0]) not in index:
        ending = [key for key in index if key.endswith(f".{_key('.'.join(steps))}")]
        if len(found := {index[key] for key in ending}) == 1:
            return found.pop(), []
    held, beyond, paired = "", list[str](), False
    for step in steps:
        beyond.append(step)
        within = (named(state, held), held) if held else ("",)
        keys = (_key(".".join(filter(None, (start, *beyond)))) for start in within)
        if path := next((index[key] for key in keys if key in index), None):
            value = state.values[path]
            held, beyond, paired = (
                path,
                [],
                bool(value.about) or value.kind not in ("list", "group"),
            )
        elif beyond == ["0"] and paired:
            # MVU keeps a value and its description as a pair, and [0] is the value.
            beyond, paired = [], False
    return held, beyond


@lru_cache(maxsize=4 * limits.MAX_VALUES)
def _key(path: str) -> str:
    return name_key(path).replace(". ", ".")


def _steps(given: str) -> list[str]:
    if (given := given.strip()).startswith("/"):
        steps = [step.replace("~1", "/").replace("~0", "~") for step in given.split("/")]
    else:
        steps = re.split(r"[.\[\]]", given)
    steps = [step for typed in steps if (step := typed.strip("\"' "))]
    steps = steps[1:] if steps[:1] == ["stat_data"] else steps
    if len(steps) > 2 * limits.MAX_VALUE_DEPTH:
        raise Refused(tr("its path is too long"))
    return steps


def flattened(path: str, data: Any) -> Iterator[tuple[str, Value]]:
    """Plain data that is added in play. Its groups are open to more."""
    if not isinstance(data, dict):
        yield path, value_from(data)
        return
    yield path, Value(kind="group", open=True)
    for name, inner in data.items():
        yield from flattened(path_to(path, name), inner)


def put(state: WorldState, changed: Iterable[tuple[str, Value]]) -> None:
    """All of them, or none if that would pass a limit."""
    new = dict(changed)
    after = state.values | new
    if fault := excess(after):
        raise Refused(fault)
    state.values = after
    state.values_gone = [path for path in state.values_gone if path not in new]


def remove(state: WorldState, paths: Sequence[str]) -> None:
    """With all that lies beneath them."""
    beneath = tuple(f"{path}." for path in paths)
    gone = [path for path in state.values if f"{path}.".startswith(beneath)]
    state.values = {path: value for path, value in state.values.items() if path not in gone}
    state.values_gone = [*state.values_gone, *gone][-limits.MAX_ITEMS :]


def size_of(path: str, value: Value) -> int:
    return len(path) + len(value.text) + len(value.about) + sum(map(len, value.items))


def excess(values: dict[str, Value]) -> str:
    """The limit that they pass, if any."""
    if len(values) > limits.MAX_VALUES:
        return tr("there can be {max_values} variables", max_values=limits.MAX_VALUES)
    if any(path.count(".") >= limits.MAX_VALUE_DEPTH for path in values):
        return tr(
            "variables can be nested {max_value_depth} deep", max_value_depth=limits.MAX_VALUE_DEPTH
        )
    if any(len(value.items) > limits.MAX_ITEMS for value in values.values()):
        return tr("a list can have {max_items} items", max_items=limits.MAX_ITEMS)
    if sum(size_of(*pair) for pair in values.items()) > limits.MAX_VALUES_LENGTH:
        return tr(
            "the variables can have {max_values_length:,} characters in all",
            max_values_length=limits.MAX_VALUES_LENGTH,
        )
    return ""
