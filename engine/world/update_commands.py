"""The commands in a greeting's update block, read as data. No expression is worked out."""

import re
from collections.abc import Iterator
from typing import Any

from engine.file_fields import Fields
from engine.loose_data import BadData, read_data, read_json5
from engine.world.value_updates import How, Update

_COMMAND = re.compile(
    r"""\b_\.(?P<name>\w{1,9})\((?P<arguments>"""
    r"""(?:"(?:\\.|[^"\\\n])*+"|'(?:\\.|[^'\\\n])*+'|[^()"'])*+)(?P<end>\))?"""
)
_PATCH = re.compile(r"<(json_?patch)>(.*?)(?:</\1>|\Z)", re.IGNORECASE | re.DOTALL)
_ASIDE = re.compile(r"<(analy[sz]\w{1,2}|initvar)>.*?(?:</\1>|\Z)", re.IGNORECASE | re.DOTALL)
_PATCH_OPS: dict[str, How] = {
    "replace": "set",
    "add": "set",
    "insert": "set",
    "delta": "add",
    "remove": "remove",
}


def commands_in(block: str) -> Iterator[Update | str]:
    """Each as an update, or as its own text if it cannot be read."""
    block = _ASIDE.sub("", block)
    patches = [found[2] for found in _PATCH.finditer(block)]
    commands = list(_COMMAND.finditer(_PATCH.sub("", block)))
    if not (patches or commands) and "[" in block:
        patches = [block[block.index("[") : block.rfind("]") + 1]]
    for patch in patches:
        try:
            operations = read_data(patch) or []
        except BadData:
            yield patch
            continue
        for one in operations if isinstance(operations, list) else [operations]:
            yield _patched(one) or str(one)
    for command in commands:
        try:
            arguments = read_json5(f"[{command['arguments']}]") if command["end"] else []
        except BadData:
            arguments = []
        yield _called(command["name"], arguments) or command[0]


def _patched(operation: object) -> Update | None:
    fields = Fields(operation)
    name, path = fields.text("op").lower(), fields.text("path")
    if name not in _PATCH_OPS or not isinstance(operation, dict):
        return None
    inserts = name in ("add", "insert") and path.rpartition("/")[2].isdecimal()
    path = f"/{path}" if "/" in path and not path.startswith("/") else path
    return Update("add" if inserts else _PATCH_OPS[name], path, operation.get("value"))


def _called(name: str, arguments: list[Any]) -> Update | None:
    match name, arguments:
        case "set", [str(path), *_, new]:
            return Update("set", path, new)
        case (("add" | "alter" | "insert" | "assign"), [str(path), data]):
            return Update("add", path, data)
        case (("insert" | "assign"), [str(path), int(position), data]):
            return Update("add", f"{path}[{position}]", data)
        case (("insert" | "assign"), [str(path), str(key), data]):
            return Update("set", path, {key: data})
        case (("remove" | "delete" | "unset"), [str(path), *which]) if len(which) < 2:
            return Update("remove", path, *which)
        case _:
            return None
