"""Reading YAML so that a text stays a text, and no file can cost more than its size."""

import re
from typing import Any

import yaml

from engine.files import MAX_JSON_DEPTH, MAX_JSON_VALUES, quoted, storable_text
from engine.locales import tr, tr_later

_Loader: Any = getattr(yaml, "CSafeLoader", yaml.SafeLoader)

_WHOLE_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,18}")
_NOTHING = ("", "~", "null")
_SLIPS = {
    r"^ *\t": tr_later("it is indented with a tab, and YAML needs spaces"),
    r"^[^:'\"\n]+(:[\xa0\u3000]|：)": tr_later(
        "a name there or just above needs a plain colon and space"
    ),
    r"^```": tr_later("a ``` code fence is not part of YAML"),
}


class BadYaml(ValueError):
    def __init__(self, mark: Any, fault: str) -> None:
        super().__init__(
            tr("is not valid YAML at line {line}: {fault}.", line=mark.line + 1, fault=fault)
            if mark
            else tr("is not valid YAML: {fault}.", fault=fault)
        )


def from_yaml(text: str, *, nothing: str | None = None) -> Any:
    """Every value is a text but for plain whole numbers, so `no` and `21:00` stay as typed.

    A key with no value holds `nothing`, or is left out. Returns None if there are only comments.
    """
    documents: list[Any] = []
    # Each collection that is open, as whether it is a mapping and the values in it so far.
    open_: list[tuple[bool, list[Any]]] = [(False, documents)]
    try:
        for count, event in enumerate(yaml.parse(text, Loader=_Loader)):
            if count > MAX_JSON_VALUES:
                raise BadYaml(
                    event.start_mark,
                    tr(
                        "it holds more than {max_json_values:,} values",
                        max_json_values=MAX_JSON_VALUES,
                    ),
                )
            is_mapping, values = open_[-1]
            is_key = is_mapping and len(values) % 2 == 0
            if isinstance(event, yaml.ScalarEvent):
                values.append(event if is_key else _scalar(event, nothing))
            elif isinstance(event, yaml.CollectionStartEvent):
                if is_key:
                    raise BadYaml(
                        event.start_mark, tr("a text that begins with { or [ needs quotes")
                    )
                if len(open_) > MAX_JSON_DEPTH:
                    raise BadYaml(
                        event.start_mark,
                        tr(
                            "it is nested over {max_json_depth} deep", max_json_depth=MAX_JSON_DEPTH
                        ),
                    )
                open_.append((isinstance(event, yaml.MappingStartEvent), []))
            elif isinstance(event, yaml.CollectionEndEvent):
                open_.pop()
                open_[-1][1].append(_mapping(values) if is_mapping else values)
            elif isinstance(event, yaml.AliasEvent):
                raise BadYaml(event.start_mark, tr("aliases are not read, so put this * in quotes"))
            elif isinstance(event, yaml.DocumentStartEvent) and documents:
                raise BadYaml(event.start_mark, tr("a second document begins"))
    except yaml.MarkedYAMLError as error:
        begun = error.context_mark
        context = f", {error.context} from line {begun.line + 1}" if begun else ""
        fault = _slip(text, error.problem_mark) or f"{error.problem}{context}"
        raise BadYaml(error.problem_mark, fault) from error
    except yaml.YAMLError as error:
        raise BadYaml(None, str(error).partition("\n")[0]) from error
    return documents[0] if documents else None


def _slip(text: str, mark: Any) -> str:
    """The cause of a fault, where it is one that is hard to see."""
    lines = text.split("\n")[max(mark.line - 1, 0) : mark.line + 1] if mark else []
    slips = (tr(why) for slip, why in _SLIPS.items() if any(re.match(slip, one) for one in lines))
    return next(slips, "")


def _scalar(event: yaml.ScalarEvent, nothing: str | None) -> str | int | None:
    if not event.style:
        if event.value in _NOTHING:
            return nothing
        if _WHOLE_NUMBER.fullmatch(event.value):
            return int(event.value)
    return storable_text(event.value)


def _mapping(values: list[Any]) -> dict[str, Any]:
    mapping: dict[str, Any] = {}
    for event, value in zip(values[::2], values[1::2], strict=True):
        if (key := storable_text(event.value)) in mapping:
            raise BadYaml(event.start_mark, tr("{key} is given twice", key=quoted(key)))
        mapping[key] = value
    return {key: value for key, value in mapping.items() if value is not None}
