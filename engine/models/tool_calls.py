"""Tool calls, put together from the pieces in which providers send them."""

import json
from dataclasses import dataclass, field
from typing import Any

from engine.models.profiles import Fields
from engine.models.request import ToolCall


@dataclass(slots=True)
class _Begun:
    id: str
    name: str = ""
    arguments: list[str] = field(default_factory=list)


class CallPieces:
    def __init__(self) -> None:
        self._calls: list[_Begun] = []
        self._by_index: dict[int, _Begun] = {}

    def add(self, delta: Fields) -> str:
        """Take the calls in a delta or a whole message. Returns the text that they add."""
        pieces = delta.get("tool_calls") or [{"function": delta.get("function_call")}]
        pieces = pieces if isinstance(pieces, list) else [pieces]
        return "".join(self._add(piece) for piece in pieces if isinstance(piece, dict))

    def whole(self) -> list[ToolCall]:
        return [ToolCall(call.name, "".join(call.arguments)) for call in self._calls]

    def _add(self, piece: Fields) -> str:
        if not isinstance(function := piece.get("function"), dict):
            return ""
        name, arguments = str(function.get("name") or ""), _as_text(function.get("arguments"))
        if not (name or arguments):
            return ""
        index, call_id = piece.get("index"), str(piece.get("id") or "")
        last = self._calls[-1] if self._calls else None
        call = self._by_index.get(index) if isinstance(index, int) else last
        if call is None or _begins_another(call, call_id, name, arguments):
            self._calls.append(call := _Begun(call_id))
        if isinstance(index, int):
            self._by_index[index] = call
        # Some servers repeat the name with every piece.
        added = "" if call.name else name
        call.name += added
        if arguments:
            call.arguments.append(arguments)
        return added + arguments


def _begins_another(call: _Begun, call_id: str, name: str, arguments: str) -> bool:
    """Gemini gives every call the same index or none, and sometimes no id."""
    if not (name and call.name) or (call_id and call_id == call.id):
        return False
    closed = bool(call.arguments) and call.arguments[-1].rstrip().endswith("}")
    return name != call.name or (closed and arguments.lstrip()[:1] in ("", "{"))


def _as_text(arguments: Any) -> str:
    if isinstance(arguments, str) or arguments is None:
        return arguments or ""
    return json.dumps(arguments, ensure_ascii=False)
