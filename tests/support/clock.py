"""A clock that a test sets. In between it runs, so that things still happen in order."""

import time
from datetime import UTC, datetime

START = "2031-01-06 12:00"


def at(moment: str) -> float:
    """An ISO date and time, in UTC unless it says otherwise."""
    parsed = datetime.fromisoformat(moment)
    return parsed.replace(tzinfo=parsed.tzinfo or UTC).timestamp()


class Clock:
    def __init__(self, moment: str = START) -> None:
        self.set(moment)

    def __call__(self) -> float:
        # Not `monotonic`, for which the Discord simulator gives the bot a time of its own.
        return time.perf_counter() + self._offset

    def set(self, moment: str) -> None:
        self._offset = at(moment) - time.perf_counter()

    def advance(self, seconds: float) -> None:
        self._offset += seconds
