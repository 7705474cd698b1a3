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
    pieces: list[str] = field(default_factory=list)
    extras: Fields = field(default_factory=dict)
    mender: Mender = field(default_factory=Mender)
    said_empty: bool = False
    """Some proxies open a call with `{}`, and then send its real arguments."""

    @property
    def arguments(self) -> str:
        return "".join(self.pieces) or ("{}" if self.said_empty else "")

    def add(self, piece: str) -> str:
        """Returns what is new."""
        if piece == "{}" and not self.pieces:
            self.said_empty = True
            return ""
        if self._closed_before(piece) and piece == self.arguments:
            return ""  # Some servers end by sending the call again, whole.
        if piece := self.mender.add(piece):
            self.pieces.append(piece)
        return piece

    def is_followed_by(self, given_id: str, name: str, piece: str) -> bool:
        """Gemini gives every call the same index or none, and the same id or none."""
        if not (name and self.name):
            return False
        if name != self.name:
            return True
        if given_id and given_id == self.given_id:
            return (
                bool(self.pieces and piece)
                and self._closed_before(piece)
                and piece != self.arguments
            )
        return self._closed_before(piece)

    def _closed_before(self, piece: str) -> bool:
        ends = self.pieces[-1].rstrip().endswith("}") if self.pieces else self.said_empty
        return ends and piece.lstrip()[:1] in ("", "{") and _is_json(self.arguments)


class CallPieces:
    """`taken` are the ids of earlier rounds, which some servers would use again."""

    def __init__(self, taken: Iterable[str] = (), on_call: OnCall | None = None) -> None:
        self._calls: list[_Begun] = []
        self._by_index: dict[int, _Begun] = {}
        self._by_id: dict[str, _Begun] = {}
        self._taken = {"", *taken}
        self._on_call = on_call
        self._stray_extras: Fields = {}

    def add(self, delta: Fields) -> str:
        """Take the calls in a delta or a whole message. Returns the text that they add."""
        if signature := delta.get("extra_content"):
            self._stray_extras["extra_content"] = signature
        pieces = delta.get("tool_calls") or [{"function": delta.get("function_call")}]
        pieces = pieces if isinstance(pieces, list) else [pieces]
        return "".join(self._add(piece) for piece in pieces if isinstance(piece, dict))

    def whole(self) -> list[ToolCall]:
        return [ToolCall(call.name, call.arguments, call.id) for call in self._calls]

    def as_sent(self) -> list[Fields]:
        """The `tool_calls` of a whole message."""
        return [
            {
                "id": call.id,
                "type": "function",
                "function": {"name": call.name, "arguments": call.arguments},
                # Of several calls, Gemini signs the first.
                **({} if call.position else self._stray_extras),
                **call.extras,
            }
            for call in self._calls
        ]

    def _add(self, piece: Fields) -> str:
        function = piece["function"] if isinstance(piece.get("function"), dict) else {}
        name, arguments = storable(str(function.get("name") or "")), _as_text(function)
        index, given_id = piece.get("index"), storable(str(piece.get("id") or ""))
        extras = _extras(piece)
        call = self._by_index.get(index) if isinstance(index, int) else self._by_id.get(given_id)
        if not (name or arguments):
            (call.extras if call else self._stray_extras).update(extras)
            return ""
        if call is None and not isinstance(index, int) and self._calls:
            call = self._calls[-1]
        if call is None or call.is_followed_by(given_id, name, arguments):
            call = self._begin(given_id)
        if isinstance(index, int):
            self._by_index[index] = call
        call.extras |= extras
        # Some servers repeat the name with every piece.
        named = "" if call.name else name
        call.name += named
        new = call.add(arguments)
        if self._on_call and (named or new):
            self._on_call(call.position, call.name, new)
        return named + arguments

    def _begin(self, given_id: str) -> _Begun:
        call_id = given_id
        while call_id in self._taken:
            call_id = "".join(secrets.choice(_ID_LETTERS) for _ in range(_ID_LENGTH))
        self._taken.add(call_id)
        self._calls.append(call := _Begun(len(self._calls), given_id, call_id))
        if given_id:
            self._by_id[given_id] = call
        return call


def _extras(piece: Fields) -> Fields:
    return {key: piece[key] for key in _EXTRAS if piece.get(key)}


def _is_json(text: str) -> bool:
    try:
        json.loads(text, strict=False)
    except (ValueError, RecursionError):
        return False
    return True


def _as_text(function: Fields) -> str:
    arguments: Any = function.get("arguments")
    if isinstance(arguments, str) or arguments is None:
        return arguments or ""
    return json.dumps(arguments, ensure_ascii=False)
