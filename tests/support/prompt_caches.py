"""Three ways in which providers cache prompts, for `ModelServer(cache=...)`.

A token is four bytes.
"""

import os
import time
from collections.abc import Callable
from itertools import accumulate
from typing import Any

Body = dict[str, Any]
_LIVES = {"5m": 300, "1h": 3_600}


def text_in(message: Body) -> str:
    content = message["content"] or ""
    return "".join(part["text"] for part in content) if isinstance(content, list) else str(content)


def markers_in(body: Body) -> dict[int, str]:
    """Each marker's lifetime, by the position of its message."""
    return {
        position: part["cache_control"].get("ttl", "5m")
        for position, message in enumerate(body["messages"])
        for part in (message["content"] if isinstance(message["content"], list) else ())
        if "cache_control" in part
    }


def _prefixes(body: Body) -> list[bytes]:
    """The prompt up to the end of each message."""
    start = f"{body['model']} {body.get('tools', '')}".encode()
    texts = (
        f"<{message['role']}>{text_in(message)}{message.get('tool_calls', '')}\0".encode()
        for message in body["messages"]
    )
    return list(accumulate(texts, initial=start))[1:]


class PromptCache:
    """`served` has each request's model, and its prompt, cached and written tokens."""

    def __init__(self) -> None:
        self.served: list[tuple[str, int, int, int]] = []

    def fault(self, body: Body) -> str | None:
        return None

    def serve(self, body: Body) -> Body:
        prefixes = _prefixes(body)
        read, stored = (size // 4 for size in self._use(body, prefixes))
        prompt, written = len(prefixes[-1]) // 4, max(0, stored - read)
        self.served.append((body["model"], prompt, read, written))
        details = {"cached_tokens": read, "cache_write_tokens": written}
        return {"prompt_tokens": prompt, "prompt_tokens_details": details}

    def _use(self, body: Body, prefixes: list[bytes]) -> tuple[int, int]:
        """How many bytes were read from the cache, and up to which it charges for storing."""
        raise NotImplementedError


class CommonPrefix(PromptCache):
    """As OpenAI and llama.cpp: whatever start is shared with an earlier request."""

    def __init__(self) -> None:
        super().__init__()
        self._seen: set[bytes] = set()

    def _use(self, body: Body, prefixes: list[bytes]) -> tuple[int, int]:
        prompt = prefixes[-1]
        read = max((self._shared(prompt, earlier) for earlier in self._seen), default=0)
        self._seen.add(prompt)
        return read, 0

    def _shared(self, prompt: bytes, earlier: bytes) -> int:
        return len(os.path.commonprefix([prompt, earlier]))  # noqa: RUF071


class WholeRequests(CommonPrefix):
    """Only an earlier request that this one begins with, whole."""

    def _shared(self, prompt: bytes, earlier: bytes) -> int:
        return len(earlier) if prompt.startswith(earlier) else 0


class AtMarkers(PromptCache):
    """As Anthropic, but it looks only at the markers themselves, and not back from them."""

    def __init__(self, clock: Callable[[], float] = time.time, *, has_hour: bool = True) -> None:
        super().__init__()
        self._clock, self._has_hour = clock, has_hour
        self._expiries: dict[bytes, float] = {}

    def fault(self, body: Body) -> str | None:
        too_many = len(markers_in(body)) > 4
        return "A maximum of 4 blocks with cache_control may be provided." if too_many else None

    def _use(self, body: Body, prefixes: list[bytes]) -> tuple[int, int]:
        now, read, stored = self._clock(), 0, 0
        for position, life in markers_in(body).items():
            prefix = prefixes[position]
            expiry, stored = self._expiries.get(prefix, 0), len(prefix)
            read = stored if expiry > now else read
            self._expiries[prefix] = max(expiry, now + _LIVES[life if self._has_hour else "5m"])
        return read, stored
