"""Tool calls in a model's own notation, which a server that cannot read them leaves in the text."""

import ast
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from engine.models.profiles import Fields
from engine.models.request import Tool
from engine.models.shapes import read_json

OPENING, CLOSING = "<tool_call>", "</tool_call>"

# Qwen's later models write `<function=name><parameter=key>value</parameter></function>`.
_FUNCTION = re.compile(r"\s*<function=([^<>]{1,80})>")
_PARAMETER = re.compile(r"<parameter=([^<>]{1,80})>")
_ARGUMENTS = ("arguments", "parameters", "args")

_MARKS = ("{", "[{", "[\n", "[TOOL_CALLS]", "<|python_tag|>", "<function=")
_OPENERS = (*_MARKS, "```tool", "```json", "```python")
_CALLED = r"\[?[a-z_.]{1,80}+\("
_OPENS = re.compile("^(?:" + "|".join([*map(re.escape, _OPENERS), _CALLED, "```$"]) + ")", re.M)
_NAME_SO_FAR = re.compile(r"\[?[a-z_.]{1,80}")
_WRAPPING = re.compile(r"\A(?:```\w{0,12}|<\|python_tag\|>)|(?:```|<\|eo[mt]_id\|>)\Z")
# Mistral's `[TOOL_CALLS]name[ARGS]{…}`, and Llama's `<function=name>{…}</function>`.
_NAMED = re.compile(r"(?:\[TOOL_CALLS\] ?|<function=)([\w.]{1,80})(?:\[ARGS\]|>)?\s*+(?=\{)")
_BETWEEN = re.compile(r"(?:[\s,;]|\[TOOL_CALLS\](?! ?\w)|</function>)*+")
_JSON = json.JSONDecoder(strict=False)
_JSON_WORDS = {"true": True, "false": False, "null": None}
_PLACES_TRIED = 8


def read_calls(blocks: Iterable[str], tools: Iterable[Tool]) -> list[Fields]:
    """The `tool_calls` that the texts between the tags stand for. Only these tools count."""
    names = {tool.name for tool in tools}
    functions = (one for block in blocks for one in _functions(block))
    return _as_calls(one for one in functions if one["name"] in names)


def untagged_calls(text: str, tools: Sequence[Tool]) -> tuple[str, list[Fields]]:
    """The prose, and the calls that are all the rest of the text from the start of some line."""
    names = {tool.name for tool in tools}
    for opener in islice(_OPENS.finditer(text), _PLACES_TRIED):
        rest = _WRAPPING.sub("", text[opener.start() :].strip()).strip()
        if not any(name in rest for name in names):
            break
        functions = _in_python(rest, tools) if re.match(_CALLED, rest) else _in_json(rest)
        if functions and all(one["name"] in names for one in functions):
            return text[: opener.start()].rstrip(), _as_calls(functions)
    return text, []


def may_be_a_call(text: str) -> bool:
    """Whether an answer that begins so may turn out to be nothing else."""
    begun = any(text.startswith(one) or one.startswith(text) for one in _OPENERS)
    return begun or bool(_NAME_SO_FAR.fullmatch(text) or re.match(_CALLED, text))


def write_call(name: str, arguments: str) -> str:
    return f'{OPENING}\n{{"name": "{name}", "arguments": {arguments}}}\n{CLOSING}'


def _as_calls(functions: Iterable[Fields]) -> list[Fields]:
    return [{"function": one} for one in functions]


def _functions(block: str) -> Iterator[Fields]:
    if tagged := _FUNCTION.match(block):
        parts = _PARAMETER.split(block.partition("</function>")[0])
        values = (part.partition("</parameter>")[0].strip("\n") for part in parts[2::2])
        yield {"name": tagged[1], "arguments": dict(zip(parts[1::2], values, strict=True))}
    else:
        yield from _in_value(read_json(block))


def _in_value(found: object) -> Iterator[Fields]:
    """What is no call has no name."""
    found = found.get("tool_calls", found) if isinstance(found, dict) else found
    for one in found if isinstance(found, list) else [found]:
        call = one if isinstance(one, dict) else {}
        call = call["function"] if isinstance(call.get("function"), dict) else call
        name = call.get("name") or call.get("tool") or call.get("function")
        arguments: object = next(filter(None, map(call.get, _ARGUMENTS)), {})
        yield {
            "name": name.rpartition(".")[2] if isinstance(name, str) else "",
            "arguments": arguments,
        }


def _in_json(text: str) -> list[Fields]:
    if _FUNCTION.match(text) and not _NAMED.match(text):
        blocks = [one for one in text.split("</function>") if one.strip()]
        return [function for block in blocks for function in _functions(block)]
    functions, at = list[Fields](), 0
    while (gap := _BETWEEN.match(text, at)) and (at := gap.end()) < len(text):
        named = _NAMED.match(text, at)
        at = named.end() if named else at
        if text[at] not in "{[":
            return []
        try:
            found, at = _JSON.raw_decode(text, at)
        except (ValueError, RecursionError):
            # Broken or cut off. To mend what has prose after it would lose the prose.
            if "\n\n" in text[at:] and not text.endswith(("}", "]")):
                return []
            found, at = read_json(text[at:]), len(text)
        functions += _in_value({"name": named[1], "arguments": found} if named else found)
    return functions


def _in_python(text: str, tools: Sequence[Tool]) -> list[Fields]:
    """Gemini's `print(default_api.name(key="value"))`, and Llama's list. It is read, never run."""
    try:
        lines = [one.value if isinstance(one, ast.Expr) else one for one in ast.parse(text).body]
        calls = [
            one for line in lines for one in (line.elts if isinstance(line, ast.List) else [line])
        ]
        return [_python_call(one, tools) for one in calls]
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        return []


def _python_call(call: ast.AST, tools: Sequence[Tool]) -> Fields:
    if not isinstance(call, ast.Call):
        raise ValueError("not a call")
    name = ast.unparse(call.func).rpartition(".")[2]
    if name == "print" and len(call.args) == 1:
        return _python_call(call.args[0], tools)
    keys = next((one.parameters.get("properties", ()) for one in tools if one.name == name), ())
    given = [*zip(keys, call.args, strict=False), *((one.arg, one.value) for one in call.keywords)]
    arguments = {key: _literal(value) for key, value in given}
    return {"name": name, "arguments": json.loads(json.dumps(arguments))}


def _literal(value: ast.expr) -> object:
    is_json = isinstance(value, ast.Name) and value.id in _JSON_WORDS
    return _JSON_WORDS[ast.unparse(value)] if is_json else ast.literal_eval(value)
