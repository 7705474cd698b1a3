"""Discord's rate limits, with its headers.

The 50 requests a second are documented. They are counted here over any second, for the token and
the webhooks together, which is the strictest reading. Discord documents only that each route has
a limit for each channel or webhook, given in headers. The sizes here are those commonly seen.
"""

import re
import time
import zlib
from collections import deque

from tests.support.loopback.faults import Call, too_many
from tests.support.loopback.things import APPLICATION_ID

PER_SECOND = 50

_ROUTES = (
    (r"\w+ /webhooks/(\d+)/", 5, 2.0),
    (r"POST /channels/(\d+)/messages$", 5, 5.0),
    (r"PATCH /channels/(\d+)/messages/", 5, 5.0),
    (r"DELETE /channels/(\d+)/messages/", 5, 1.0),
    (r"POST /channels/(\d+)/typing", 5, 5.0),
    (r"GET /channels/(\d+)/messages", 5, 5.0),
    (r"\w+ /channels/(\d+)/webhooks", 5, 5.0),
    (r"GET /guilds/(\d+)/members/", 5, 1.0),
)


class Limits:
    def __init__(self) -> None:
        self._last_second: deque[float] = deque()
        self._windows: dict[tuple[str, str], tuple[float, int]] = {}

    def admit(self, call: Call) -> dict[str, str]:
        """The headers of the answer. Raises a 429 if the request is one too many."""
        if call.path.startswith(("/interactions/", f"/webhooks/{APPLICATION_ID}/")):
            return {}
        now = time.monotonic()
        while self._last_second and self._last_second[0] <= now - 1:
            self._last_second.popleft()
        if len(self._last_second) >= PER_SECOND:
            raise too_many(self._last_second[0] + 1 - now, everywhere=True)
        self._last_second.append(now)
        for pattern, size, seconds in _ROUTES:
            if found := re.match(pattern, f"{call.method} {call.path}"):
                return self._count((pattern, found[1]), size, seconds, now)
        return self._count((call.method, call.path), PER_SECOND, 1.0, now)

    def _count(self, key: tuple[str, str], size: int, seconds: float, now: float) -> dict[str, str]:
        ends, used = self._windows.get(key, (now, 0))
        if ends <= now:
            ends, used = now + seconds, 0
        self._windows[key] = (ends, used + 1)
        headers = {
            "X-RateLimit-Bucket": f"{zlib.crc32(key[0].encode()):x}",
            "X-RateLimit-Limit": str(size),
            "X-RateLimit-Remaining": str(max(0, size - used - 1)),
            "X-RateLimit-Reset": f"{time.time() + ends - now:.3f}",
            "X-RateLimit-Reset-After": f"{ends - now + 0.0005:.3f}",
        }
        if used >= size:
            refusal = too_many(ends - now)
            refusal.headers |= headers
            raise refusal
        return headers
