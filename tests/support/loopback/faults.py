"""Requests as they are recorded, Discord's refusals, and failures made to order."""

import time
from dataclasses import dataclass, field
from typing import Any

from tests.support.loopback.things import Json


class Refusal(Exception):
    def __init__(self, status: int, code: int, message: str, **more: Any) -> None:
        super().__init__(message)
        self.status, self.body = status, {"message": message, "code": code, **more}
        self.headers: dict[str, str] = {}


def too_many(seconds: float, *, everywhere: bool = False) -> Refusal:
    more = {"retry_after": round(seconds, 3), "global": everywhere}
    refusal = Refusal(429, 0, "You are being rate limited.", **more)
    # Without `Via`, discord.py takes a 429 for a ban by Cloudflare.
    refusal.headers = {"Via": "1.1 google", "Retry-After": str(int(seconds) + 1)}
    refusal.headers["X-RateLimit-Scope"] = "global" if everywhere else "user"
    if everywhere:
        refusal.headers["X-RateLimit-Global"] = "true"
    return refusal


@dataclass(eq=False, slots=True)
class Call:
    method: str
    path: str
    """After the API's version, as in `/channels/1/messages`."""
    query: dict[str, str]
    body: Any
    at: float = field(default_factory=time.monotonic)
    done: bool = False
    """Whether it has taken effect."""
    status: int = 0


@dataclass(eq=False)
class Fault:
    method: str = ""
    path: str = ""
    """Any part of the path."""
    status: int = 500
    """0 closes the connection with no answer, and 200 only delays."""
    code: int | None = None
    times: int | None = 1
    after: bool = False
    """Whether the request takes effect first."""
    delay: float = 0
    retry_after: float = 0.05
    hits: int = 0

    def strikes(self, call: Call) -> bool:
        spent = self.times is not None and self.hits >= self.times
        if spent or self.method not in ("", call.method) or self.path not in call.path:
            return False
        self.hits += 1
        return True

    def refusal(self) -> Refusal:
        if self.status == 429:
            return too_many(self.retry_after)
        usual = 50013 if self.status == 403 else 0
        return Refusal(self.status, usual if self.code is None else self.code, "Made to fail")


def check_message(body: Json) -> None:
    rows = body.get("components") or ()
    ids = [one.get("custom_id", "") for row in rows for one in row.get("components", ())]
    if len(body.get("content") or "") > 2000 or len(rows) > 5 or any(len(i) > 100 for i in ids):
        raise Refusal(400, 50035, "Invalid Form Body")
