"""How providers send tool calls, and what they demand back, for `ModelServer(shape=...)`."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

Body = dict[str, Any]
Calls = Sequence[tuple[str, str | Mapping[str, Any]]]


@dataclass(frozen=True)
class Made:
    """One answer's calls: as they are meant, as they stream, and as fields of a whole message."""

    calls: Sequence[Body] = ()
    deltas: Sequence[Body] = ()
    whole: Body = field(default_factory=dict)


@dataclass(frozen=True)
class Shape:
    index: Literal["counted", "absent"] = "counted"
    finish: str | None = "tool_calls"

    def make(self, calls: Calls, body: Body) -> Made:
        made = [
            {
                "id": f"call_{len(body['messages'])}_{number}",
                "type": "function",
                "function": {
                    "name": name,
                    "arguments": given if isinstance(given, str) else json.dumps(given),
                },
            }
            for number, (name, given) in enumerate(calls)
        ]
        deltas = []
        for number, call in enumerate(made):
            index = {"index": number} if self.index == "counted" else {}
            opening = {"function": {"name": call["function"]["name"], "arguments": ""}}
            deltas.append({"tool_calls": [call | opening | index]})
            for piece in re.findall(r".{1,16}", call["function"]["arguments"], re.DOTALL):
                deltas.append({"tool_calls": [{"function": {"arguments": piece}} | index]})
        return Made(made, deltas, {"tool_calls": made})

    def fault(self, body: Body) -> str | None:
        return None


SHAPES = {"openai": Shape(), "indexless": Shape(index="absent", finish="stop")}


def fault_in_rounds(body: Body) -> str | None:
    """What every provider refuses."""
    if "tool_choice" in body and "tools" not in body:
        return "'tool_choice' is only allowed when 'tools' are specified."
    awaited: list[str] = []
    seen = set()
    for message in body["messages"]:
        if message["role"] == "tool":
            if not awaited or message.get("tool_call_id") != awaited.pop(0):
                return "A message with role 'tool' must answer the next of the 'tool_calls'."
            if not message["content"]:
                return "Text content blocks must be non-empty."
        elif awaited:
            break
        for call in message.get("tool_calls", ()):
            if not call.get("id") or call["id"] in seen:
                return "`tool_use` ids must be unique."
            if not re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", call["function"]["name"]):
                return "Invalid 'function.name': string does not match pattern."
            if not _is_an_object(call["function"]["arguments"]):
                return "Failed to parse tool call arguments as JSON."
            seen.add(call["id"])
            awaited.append(call["id"])
    return f"These tool_call_ids did not have response messages: {awaited}" if awaited else None


def _is_an_object(arguments: Any) -> bool:
    try:
        return isinstance(json.loads(arguments, parse_constant=int), dict)
    except (TypeError, ValueError):
        return False
