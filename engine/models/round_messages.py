"""Rounds of tool calls, as the messages that carry them back to the model."""

import json
import re

from engine.models.profiles import Dialect, Fields
from engine.models.request import Completion, Round, ToolCall
from engine.models.shapes import read_json

# DeepSeek checks only that there is some. The real thought of earlier turns would fill the
# context, and could bring back what was edited or forgotten.
NO_THOUGHT = " "
REASONING_FIELDS = ("reasoning_content", "reasoning", "thinking")

_LONGEST_NAME = 64
_NO_RESULT = "(nothing)"  # Anthropic refuses an empty text.


def round_messages(one: Round, dialect: Dialect) -> list[Fields]:
    answer = one.answer
    came = {call.get("id"): call for call in answer.message.get("tool_calls", ())}
    calls = [_call(call, came.get(call.id, {})) for call in answer.calls]
    asking = {"role": "assistant", "content": answer.text.strip() or None, "tool_calls": calls}
    results = [
        {"role": "tool", "tool_call_id": call.id, "content": text if text.strip() else _NO_RESULT}
        for call, text in zip(answer.calls, one.results, strict=True)
    ]
    return [asking | _thoughts(answer, dialect), *results]


def _thoughts(answer: Completion, dialect: Dialect) -> Fields:
    if details := answer.message.get("reasoning_details"):
        return {"reasoning_details": details}
    if dialect.wants_reasoning_back:
        return {"reasoning_content": answer.message.get("reasoning_content") or NO_THOUGHT}
    return {}


def _call(call: ToolCall, came: Fields) -> Fields:
    name = re.sub(r"[^\w-]", "_", call.name, flags=re.ASCII)[:_LONGEST_NAME] or "unnamed"
    function = {"name": name, "arguments": _an_object(call.arguments)}
    return came | {"id": call.id, "type": "function", "function": function}


def _an_object(arguments: str) -> str:
    """Servers parse a call's arguments for their templates, and refuse any but an object."""
    try:
        if isinstance(json.loads(arguments, parse_constant=int), dict):
            return arguments
    except (ValueError, RecursionError):
        pass
    given = read_json(arguments)
    if isinstance(given, str):
        given = read_json(given)
    try:
        mended = json.dumps(given, ensure_ascii=False, allow_nan=False)
        mended.encode()
    except (ValueError, RecursionError):
        return "{}"
    return mended if isinstance(given, dict) else "{}"
