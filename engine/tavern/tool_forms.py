"""A tool's name, description and fields, however a preset's author laid them out as data."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from engine.file_fields import Fields, plain_name
from engine.loose_data import BadData, read_data
from engine.models.request import Tool

TOOL_WORDS = ("tool", "function", "工具", "函数")
NAME = (
    *("name", "tool name", "function name", "名称", "名字"),
    *("工具名", "工具名称", "函数名", "函数名称"),
)
DESCRIPTION = (
    *("description", "desc", "purpose", "tool description", "function description"),
    *("描述", "说明", "用途", "功能", "作用", "工具描述", "工具说明", "功能描述"),
)
PARAMETERS = (
    *("parameters", "params", "fields", "arguments", "args", "inputs", "input schema", "schema"),
    *("参数", "字段", "参数列表", "字段列表", "参数说明", "字段说明", "输入参数"),
)
FIELD_NAME = ("name", "key", "field", "parameter", "名称", "参数名", "字段名", "参数", "字段")
TYPE = ("type", "类型")
REQUIRED = ("required", "必填", "必需")

_TYPES = {
    "array": r"array|list|\[\]|数组|列表",
    "string": r"string|str\b|text|字符串|文本",
    "integer": r"integer|int\b|整数",
    "number": r"number|float|数字|数值",
    "boolean": r"boolean|bool\b|布尔",
    "object": r"object|dict|对象",
}
_ANY_TYPE = "|".join(_TYPES.values())
_OPTIONAL = re.compile(r"optional|not required|可选|选填|非必[填需]", re.IGNORECASE)
_NEEDED = r"required|optional|必填|必需|可选|选填"
# "- `mood` (string, optional): how she feels", in whatever of that is given.
_FIELD_LINE = re.compile(
    r"(?P<bullet>[-*•+]\s+|\d{1,2}[.)、]\s*)?[*`\"']*(?P<name>\w[\w.-]{0,63})(?P<maybe>\?)?[*`\"']*"
    r"(?P<traits>(?:\s*[(（\[][^()（）]{0,80}?[)）\]])*)\**"
    r"(?:\s*(?:[:：=]|[-–—]+\s|——)\**\s*(?P<about>.*))?"
)
_LEADING_TRAITS = re.compile(
    rf"(?:(?:{_ANY_TYPE}|{_NEEDED})(?: of \w+|\[\]|数组|列表)?"
    r"\s*(?:[,，。.;；:：(（)）–—-]+\s*|$))+",
    re.IGNORECASE,
)


def structured(text: str) -> Any:
    """The text as JSON or YAML, or None."""
    try:
        return read_data(text)
    except BadData:
        return None


def read_form(form: object, *, name: str = "") -> Tool | None:
    """None if it has no name, or fields that make no sense."""
    inner = Fields(form).get(*TOOL_WORDS)
    fields = Fields(inner, form)
    name = fields.text(*NAME) or (inner.strip() if isinstance(inner, str) else name)
    given = fields.get(*PARAMETERS)
    schema = _schema(given or {})
    if not name or schema is None:
        return None
    return Tool(name, fields.text(*DESCRIPTION), schema)


def is_one_of(label: str, names: Iterable[str]) -> bool:
    return plain_name(label) in map(plain_name, names)


def field_in(line: str) -> dict[str, Any] | None:
    """The field that a line of a list describes."""
    if not (found := _FIELD_LINE.fullmatch(line.strip())):
        return None
    if not (found["bullet"] or found["traits"] or found["about"]):
        return None
    traits = found["traits"] + (" optional" if found["maybe"] else "")
    return _described(found["name"], found["about"] or "", traits)


def _described(name: str, about: str, traits: str = "") -> dict[str, Any]:
    if leading := _LEADING_TRAITS.match(about):
        traits, about = f"{traits} {leading[0]}", about[leading.end() :]
    needed = not _OPTIONAL.search(traits)
    return {"name": name, "type": traits, "description": about, "required": needed}


def _schema(given: Any) -> dict[str, Any] | None:
    if isinstance(given, str):
        data = structured(given) if given.lstrip().startswith(("{", "[", "`")) else None
        given = data if isinstance(data, dict | list) else _listed(given)
    if isinstance(given, dict):
        if isinstance(given.get("properties"), dict):
            return {**given, "type": "object"}
        if given.get("type") == "object":
            given = given.get("properties") or []
        else:
            given = [_named(name, about) for name, about in given.items()]
    if not isinstance(given, list):
        return None
    fields = [Fields(one) for one in _field_forms(given)]
    named = {name: field for field in fields if (name := field.text(*FIELD_NAME))}
    if given and not named:
        return None
    return {
        "type": "object",
        "properties": {name: _property(field) for name, field in named.items()},
        "required": [name for name, field in named.items() if _is_needed(field)],
    }


def _listed(text: str) -> list[str]:
    """One a line, or on one line with commas between."""
    lines = text.strip().splitlines()
    if len(lines) == 1 and not re.search("[:：]", text):
        return re.split(r"[,，、;；](?![^(（]*[)）])", text)
    return re.split("[;；]", text) if len(lines) == 1 else lines


def _named(name: str, about: Any) -> dict[str, Any]:
    field = field_in(f"- {name}") or {"name": name, "type": ""}
    if isinstance(about, dict):
        return {**field, **about, "name": field["name"]}
    if isinstance(about, list):
        return {**field, "type": "array"}
    return _described(field["name"], str(about or ""), field["type"])


def _field_forms(given: list[Any]) -> Iterator[object]:
    for one in given:
        if isinstance(one, str):
            yield field_in(one) or field_in(f"- {one.strip()}")
        elif isinstance(one, dict) and len(one) == 1 and "name" not in one:
            yield _named(*next(iter(one.items())))
        else:
            yield one


def _property(field: Fields) -> dict[str, Any]:
    said = field.text(*TYPE).lower()
    kind = next((kind for kind, words in _TYPES.items() if re.search(words, said)), "string")
    schema: dict[str, Any] = {"type": kind}
    if description := field.text(*DESCRIPTION):
        schema["description"] = description
    if kind == "array":
        # Gemini refuses an array that does not say what it holds.
        schema["items"] = field.mapping("items") or {"type": "string"}
    elif kind == "object":
        schema |= _schema(field.get("properties", *PARAMETERS) or []) or {}
    elif isinstance(choices := field.get("enum"), list) and choices:
        schema["enum"] = choices
    return schema


def _is_needed(field: Fields) -> bool:
    said = field.get(*REQUIRED)
    if said is None:
        return not field.flag("optional")
    return str(said).strip().lower() not in ("false", "no", "0", "否", "optional", "可选")
