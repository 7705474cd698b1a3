"""Tool calls in a model's own notation, which a server that cannot read them leaves in the text."""

import re
from collections.abc import Iterable, Iterator

from engine.models.profiles import Fields
from engine.models.request import Tool
from engine.models.shapes import read_json

OPENING, CLOSING = "<tool_call>", "</tool_call>"

# Qwen's later models write `<function=name><parameter=key>value</parameter></function>`.
_FUNCTION = re.compile(r"\s*<function=([^<>]{1,80})>")
_PARAMETER = re.compile(r"<parameter=([^<>]{1,80})>")


def read_calls(blocks: Iterable[str], tools: Iterable[Tool]) -> list[Fields]:
    """The `tool_calls` that the texts between the tags stand for. Only these tools count."""
    names = {tool.name for tool in tools}
    return [
        {"index": index, "function": function}
        for index, function in enumerate(one for block in blocks for one in _functions(block))
        if isinstance(function["name"], str) and function["name"] in names
    ]


def write_call(name: str, arguments: str) -> str:
    return f'{OPENING}\n{{"name": "{name}", "arguments": {arguments}}}\n{CLOSING}'


def _functions(block: str) -> Iterator[Fields]:
    if tagged := _FUNCTION.match(block):
        parts = _PARAMETER.split(block.partition("</function>")[0])
        values = (part.partition("</parameter>")[0].strip("\n") for part in parts[2::2])
        yield {"name": tagged[1], "arguments": dict(zip(parts[1::2], values, strict=True))}
        return
    found = read_json(block)
    for one in found if isinstance(found, list) else [found]:
        if isinstance(one, dict):
            arguments = one.get("arguments") or one.get("parameters") or {}
            yield {"name": one.get("name"), "arguments": arguments}
