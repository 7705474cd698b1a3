"""A response's bytes as JSON events.

The SDK's own stream builds a pydantic model for each chunk, and does not tell whether `[DONE]`
came. Servers also mislabel their content, and some answer whole when asked to stream, so the lines
themselves decide which this is.
"""

import json
import re
from collections.abc import Iterator
from typing import Any

from engine.models.request import ModelError

DONE = object()
_MAX_HELD_BYTES = 16 * 2**20
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


class EventReader:
    def __init__(self) -> None:
        self._line = b""
        self._whole = bytearray()
        self._streaming = False

    def add(self, data: bytes) -> list[Any]:
        """The events that `data` completes. Comments and keep-alives are none."""
        *lines, self._line = (self._line + data).split(b"\n")
        if len(self._line) + len(self._whole) > _MAX_HELD_BYTES:
            raise ModelError("broken", detail="The response has no end.")
        events = []
        for line in lines:
            name, _, value = line.partition(b":")
            if name in (b"data", b"error"):
                self._streaming = True
                if value := value.strip():
                    event = DONE if value == b"[DONE]" else _parsed(value)
                    events.append(event if name == b"data" else {"error": event})
            elif name and not self._streaming:
                self._whole += line
        return events

    def end(self) -> list[Any]:
        events = self.add(b"\n")
        if self._streaming or not self._whole.strip():
            return events
        return [_parsed(bytes(self._whole)), DONE]


class Mender:
    """A server that counts in UTF-16 can split an emoji between two pieces of a text."""

    def __init__(self) -> None:
        self._half = ""

    def add(self, piece: str) -> str:
        piece, self._half = self._half + piece, ""
        if "\ud800" <= piece[-1:] <= "\udbff":
            piece, self._half = piece[:-1], piece[-1]
        return storable(piece)


def storable(text: str) -> str:
    if not _UNSTORABLE.search(text):
        return text
    return text.replace("\0", "").encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _parsed(data: bytes) -> Any:
    text = data.decode(errors="replace")
    try:
        return json.loads(text, strict=False)
    except (ValueError, RecursionError):
        raise ModelError("broken", detail=f"The response is not JSON: {text[:200]}") from None


def number_at(data: Any, *paths: str) -> int | None:
    """The first positive number at one of these dotted paths."""
    return next((int(number) for number in numbers_at(data, *paths) if number), None)


def numbers_at(data: Any, *paths: str) -> Iterator[float]:
    """The numbers at these dotted paths that could be amounts."""
    for path in paths:
        value = data
        for key in path.split("."):
            value = value.get(key) if isinstance(value, dict) else None
        if isinstance(value, int | float) and not isinstance(value, bool) and 0 <= value < 2**31:
            yield value


def reported_cost(usage: Any) -> float | None:
    """In dollars. With the operator's own key upstream, OpenRouter's `cost` is only its fee."""
    cost = next(numbers_at(usage, "cost", "cost.total_cost"), None)
    if cost is not None and usage.get("is_byok") is True:
        return cost + sum(numbers_at(usage, "cost_details.upstream_inference_cost"))
    return cost
