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
        return time.monotonic() + self._offset

    def set(self, moment: str) -> None:
        self._offset = at(moment) - time.monotonic()

    def advance(self, seconds: float) -> None:
        self._offset += seconds
