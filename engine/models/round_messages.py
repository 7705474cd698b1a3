"""Rounds of tool calls, as the messages that carry them back to the model."""

import json
import re

from engine.models.profiles import Dialect, Fields
from engine.models.request import Completion, Round, ToolCall
from engine.models.shapes import read_json
from engine.models.thought_blocks import BLOCK_FIELDS
from engine.models.written_calls import write_call

# DeepSeek checks only that there is some. The real thought of earlier turns would fill the
# context, and could bring back what was edited or forgotten.
NO_THOUGHT = " "

_PLAIN_FIELDS = ("reasoning_content", "reasoning")
_LONGEST_NAME = 64
_NO_RESULT = "(nothing)"  # Anthropic refuses an empty text.


def round_messages(one: Round, dialect: Dialect, *, begun: str = "") -> list[Fields]:
    """`begun` is the start of the answer, where the request wrote that for the model."""
    came = {call.get("id"): call for call in one.answer.message.get("tool_calls", ())}
    calls = [_call(call, came.get(call.id, {})) for call in one.answer.calls]
    said = (begun + one.answer.text).strip()
    results = [text if text.strip() else _NO_RESULT for text in one.results]
    if not dialect.tool_role:
        written = (write_call(**call["function"]) for call in calls)
        given = (f"<tool_response>\n{text}\n</tool_response>" for text in results)
        return [
            {"role": "assistant", "content": "\n".join([said, *written]).strip()},
            {"role": "user", "content": "\n".join(given)},
        ]
    content = said or (None if dialect.null_content else "")
    messages = [
        {
            "role": "assistant",
            "content": content,
            "tool_calls": calls,
            **_thoughts(one.answer, dialect),
        }
    ]
    for call, text in zip(calls, results, strict=True):
        name = {"name": call["function"]["name"]} if dialect.names_results else {}
        messages.append({"role": "tool", "tool_call_id": call["id"], **name, "content": text})
    return messages


def _thoughts(answer: Completion, dialect: Dialect) -> Fields:
    """Signed blocks hold the same words as the plain field, and so go in its place."""
    came = answer.message if dialect.takes_reasoning_back else {}
    name = next((name for name in (*BLOCK_FIELDS, *_PLAIN_FIELDS) if came.get(name)), None)
    thoughts = {name: came[name]} if name else {}
    if dialect.wants_reasoning_back:
        thoughts["reasoning_content"] = answer.message.get("reasoning_content") or NO_THOUGHT
    return thoughts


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
