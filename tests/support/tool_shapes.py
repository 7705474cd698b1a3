"""How providers send tool calls, and what they demand back, for `ModelServer(shape=...)`."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from typing import Any, Literal

Body = dict[str, Any]
Calls = Sequence[tuple[str, str | Mapping[str, Any]]]
_THOUGHT_FIELDS = ("reasoning_content", "reasoning", "reasoning_details", "thinking_blocks")


@dataclass(frozen=True)
class Made:
    """One answer's calls: as they are meant, as they stream, and as fields of a whole message."""

    calls: Sequence[Body] = ()
    deltas: Sequence[Body] = ()
    whole: Body = field(default_factory=dict)


@dataclass(frozen=True)
class Shape:
    provider: str = "other"  # The profile to connect with.
    index: Literal["counted", "absent", "null", "zero"] = "counted"
    ids: Literal["unique", "absent", "reused"] = "unique"
    pieces: Literal["in turn", "interleaved", "whole", "objects", "legacy", "text"] = "in turn"
    finish: str | None = "tool_calls"
    streams: bool = True  # False answers whole, whatever was asked.
    # The first call of each round is signed, and the signature is demanded back.
    signature: Literal["on the call", "apart"] | None = None
    # The field that thought comes in. It is demanded back there, and refused in any other.
    thought: str | None = None
    takes_thought_back: bool = True
    refuses: Callable[[Body], str | None] = lambda body: None

    def make(self, calls: Calls, body: Body) -> Made:
        number = sum("tool_calls" in message for message in body["messages"])
        made = [self._call(number, n, *call) for n, call in enumerate(calls)]
        fragments, thought = _thought(self.thought, number)
        if self.pieces == "text":
            text = "".join(map(_written, made))
            return Made(made, [{"content": piece} for piece in _split(text, 7)], {"content": text})
        if self.pieces == "legacy":
            deltas = [{"function_call": p["function"]} for call in made for p in self._pieces(call)]
            return Made(made, deltas, {"function_call": made[0]["function"]})
        runs = [
            [piece | self._index(n) for piece in self._pieces(call)] for n, call in enumerate(made)
        ]
        if self.pieces == "interleaved":
            runs = [[piece for piece in row if piece] for row in zip_longest(*runs)]
        pieces = [piece for run in runs for piece in run]
        whole = [dict(call) for call in made]
        if self.signature:
            whole[0] |= _signed(number)
            if self.signature == "apart":
                pieces.append(_signed(number))
            else:
                pieces[0] |= _signed(number)
        deltas = [*fragments, *({"tool_calls": [piece]} for piece in pieces)]
        return Made(made, deltas, {"tool_calls": whole, **thought})

    def fault(self, body: Body) -> str | None:
        for number, message in enumerate(m for m in body["messages"] if "tool_calls" in m):
            signed = [call.get("extra_content") for call in message["tool_calls"]]
            if self.signature and signed[0] != _signed(number)["extra_content"]:
                return "Function call is missing a thought_signature in functionCall parts."
            wanted = _thought(self.thought, number)[1] if self.takes_thought_back else {}
            for name in _THOUGHT_FIELDS:
                if name in message and name not in wanted:
                    return f"'messages.1' : property '{name}' is unsupported"
                if message.get(name) != wanted.get(name):
                    return "Invalid `signature` in `thinking` block"
        return self.refuses(body)

    def _call(self, round_number: int, n: int, name: str, given: Any) -> Body:
        ids = {"unique": {"id": f"call_{round_number}_{n}"}, "reused": {"id": "call_0"}}
        arguments = given if isinstance(given, str) else json.dumps(given)
        function = {"name": name, "arguments": arguments}
        return {**ids.get(self.ids, {}), "type": "function", "function": function}

    def _index(self, n: int) -> Body:
        indexes = {"counted": n, "null": None, "zero": 0}
        return {"index": indexes[self.index]} if self.index in indexes else {}

    def _pieces(self, call: Body) -> list[Body]:
        function = call["function"]
        if self.pieces == "whole":
            return [call]
        if self.pieces == "objects":
            return [
                call | {"function": function | {"arguments": json.loads(function["arguments"])}}
            ]
        rest = ({"function": {"arguments": piece}} for piece in _split(function["arguments"], 16))
        return [call | {"function": function | {"arguments": ""}}, *rest]


def _split(text: str, size: int) -> list[str]:
    return [text[start : start + size] for start in range(0, len(text), size)]


def _written(call: Body) -> str:
    name, arguments = call["function"].values()
    return f'<tool_call>\n{{"name": "{name}", "arguments": {arguments}}}\n</tool_call>\n'


def _signed(number: int) -> Body:
    return {"extra_content": {"google": {"thought_signature": f"signed-{number}"}}}


def _thought(name: str | None, number: int) -> tuple[list[Body], Body]:
    """A round's thought: its deltas, and its field in a whole message."""
    words = ["Let me ", f"ponder round {number}."]
    signature = {"signature": f"signed-{number}"}
    if name == "reasoning_details":
        kind, key = {"type": "reasoning.text", "format": "anthropic-claude-v1", "index": 0}, "text"
        plain, more = "reasoning", {"type": "reasoning.encrypted", "data": "xyz", "index": 1}
    elif name == "thinking_blocks":
        kind, key = {"type": "thinking"}, "thinking"
        plain, more = "reasoning_content", {"type": "redacted_thinking", "data": "xyz"}
    else:
        return ([{name: word} for word in words], {name: "".join(words)}) if name else ([], {})
    deltas = [{plain: word, name: [kind | {key: word, "signature": ""}]} for word in words]
    deltas += [{name: [kind | signature]}, {name: [more]}]
    return deltas, {name: [kind | {key: "".join(words)} | signature, more]}


def _deepseek(body: Body) -> str | None:
    replies = [message for message in body["messages"] if message["role"] == "assistant"]
    if "tools" in body and not all(reply.get("reasoning_content") for reply in replies):
        return "The `reasoning_content` in the thinking mode must be passed back to the API."
    return None


def _gemini(body: Body) -> str | None:
    declared = (tool["function"].get("parameters") for tool in body.get("tools", ()))
    if any(one is not None and not one.get("properties") for one in declared):
        return "function_declarations[0].parameters.properties: should be non-empty for OBJECT type"
    return None


def _anthropic(body: Body) -> str | None:
    thinks = body.get("thinking", {}).get("type") == "enabled" or "reasoning_effort" in body
    if thinks and body["messages"][-1]["role"] == "tool":
        return "Expected `thinking` or `redacted_thinking`, but found `tool_use`."
    return None


def _mistral(body: Body) -> str | None:
    ids = [message["tool_call_id"] for message in body["messages"] if message["role"] == "tool"]
    if not all(re.fullmatch(r"[a-zA-Z0-9]{9}", one) for one in ids):
        return "Tool call id must be a-z, A-Z, 0-9, with a length of 9."
    return None


def _no_tool_role(body: Body) -> str | None:
    if any(message["role"] == "tool" for message in body["messages"]):
        return "Conversation roles must alternate user/assistant/user/assistant/..."
    return None


_GEMINI = Shape("gemini", index="absent", pieces="whole", finish="stop", refuses=_gemini)
SHAPES = {
    "openai": Shape("openai"),
    "interleaved": Shape(pieces="interleaved"),
    "unstreamed": Shape(streams=False, thought="reasoning_details"),
    "gemini": replace(_GEMINI, signature="on the call"),
    "gemini, signed apart": replace(_GEMINI, signature="apart", ids="absent", finish=None),
    "openrouter": Shape("openrouter", index="null", thought="reasoning_details"),
    "litellm": Shape(thought="thinking_blocks"),
    "deepseek": Shape("deepseek", thought="reasoning_content", refuses=_deepseek),
    "anthropic": Shape("anthropic", refuses=_anthropic),
    "groq": Shape("groq", pieces="whole", thought="reasoning", takes_thought_back=False),
    "ollama": Shape("ollama", index="zero", ids="reused", pieces="whole", thought="reasoning"),
    "mistral": Shape(ids="absent", pieces="objects", refuses=_mistral),
    "legacy": Shape(pieces="legacy", finish="function_call"),
    "in the text": Shape("koboldcpp", pieces="text", finish="stop", refuses=_no_tool_role),
}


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
