"""Tool calls, put together from the pieces in which providers send them."""

import json
import secrets
import string
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from engine.models.events import Mender, storable
from engine.models.profiles import Fields
from engine.models.request import OnCall, ToolCall

# Mistral takes no other form, and everyone else takes this one.
_ID_LETTERS, _ID_LENGTH = string.ascii_letters + string.digits, 9
# Gemini's signature, from Google itself and through LiteLLM.
_EXTRAS = ("extra_content", "provider_specific_fields")


@dataclass(slots=True)
class _Begun:
    position: int
    given_id: str
    id: str
    name: str = ""
    arguments: list[str] = field(default_factory=list)
    extras: Fields = field(default_factory=dict)
    mender: Mender = field(default_factory=Mender)


class CallPieces:
    """`taken` are the ids of earlier rounds, which some servers would use again."""

    def __init__(self, taken: Iterable[str] = (), on_call: OnCall | None = None) -> None:
        self._calls: list[_Begun] = []
        self._by_index: dict[int, _Begun] = {}
        self._taken = {"", *taken}
        self._on_call = on_call
        self._early_extras: Fields = {}

    def add(self, delta: Fields) -> str:
        """Take the calls in a delta or a whole message. Returns the text that they add."""
        pieces = delta.get("tool_calls") or [{"function": delta.get("function_call")}]
        pieces = pieces if isinstance(pieces, list) else [pieces]
        return "".join(self._add(piece) for piece in pieces if isinstance(piece, dict))

    def whole(self) -> list[ToolCall]:
        return [ToolCall(call.name, "".join(call.arguments), call.id) for call in self._calls]

    def as_sent(self) -> list[Fields]:
        """The `tool_calls` of a whole message."""
        return [
            {
                "id": call.id,
                "type": "function",
                "function": {"name": call.name, "arguments": "".join(call.arguments)},
                **call.extras,
            }
            for call in self._calls
        ]

    def _add(self, piece: Fields) -> str:
        function = piece["function"] if isinstance(piece.get("function"), dict) else {}
        name, arguments = storable(str(function.get("name") or "")), _as_text(function)
        index, given_id = piece.get("index"), storable(str(piece.get("id") or ""))
        extras = {key: piece[key] for key in _EXTRAS if piece.get(key)}
        last = self._calls[-1] if self._calls else None
        call = self._by_index.get(index) if isinstance(index, int) else last
        if not (name or arguments):
            (call.extras if call else self._early_extras).update(extras)
            return ""
        if call is None or _begins_another(call, given_id, name, arguments):
            call = self._begin(given_id)
        if isinstance(index, int):
            self._by_index[index] = call
        call.extras |= extras
        # Some servers repeat the name with every piece.
        named = "" if call.name else name
        call.name += named
        if mended := call.mender.add(arguments):
            call.arguments.append(mended)
        if self._on_call and (named or mended):
            self._on_call(call.position, call.name, mended)
        return named + arguments

    def _begin(self, given_id: str) -> _Begun:
        call_id = given_id
        while call_id in self._taken:
            call_id = "".join(secrets.choice(_ID_LETTERS) for _ in range(_ID_LENGTH))
        self._taken.add(call_id)
        self._calls.append(_Begun(len(self._calls), given_id, call_id, extras=self._early_extras))
        self._early_extras = {}
        return self._calls[-1]


def _begins_another(call: _Begun, given_id: str, name: str, arguments: str) -> bool:
    """Gemini gives every call the same index or none, and sometimes no id."""
    if not (name and call.name) or (given_id and given_id == call.given_id):
        return False
    closed = bool(call.arguments) and call.arguments[-1].rstrip().endswith("}")
    return name != call.name or (closed and arguments.lstrip()[:1] in ("", "{"))


def _as_text(function: Fields) -> str:
    arguments: Any = function.get("arguments")
    if isinstance(arguments, str) or arguments is None:
        return arguments or ""
    return json.dumps(arguments, ensure_ascii=False)
