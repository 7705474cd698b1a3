"""The ways in which SillyTavern has written a message's date."""

import re
from contextlib import suppress
from datetime import UTC, datetime

# The year 3000.
_LAST_SECOND = 32_503_680_000
_LONGEST = 60
_NUMBER = re.compile(r"\d+(?:\.\d+)?", re.ASCII)
# "2023-4-21 @20h 02m 47s 124ms", which later lost its spaces, and for a time its milliseconds.
_AT = re.compile(
    r"(\d{4})-(\d\d?)-(\d\d?) ?@ ?(\d\d?)h ?(\d\d?)m ?(\d\d?)s(?: ?(\d{1,3})ms)?",
    re.ASCII | re.IGNORECASE,
)
# "April 21, 2023 8:02pm", once its spaces and commas are evened out.
_IN_WORDS = ("%B %d %Y %I:%M%p", "%B %d %Y %I:%M %p", "%b %d %Y %I:%M%p", "%B %d %Y %H:%M")


def read_date(value: object) -> float | None:
    """Seconds since the epoch, or None for what is no date. One with no zone is taken as UTC."""
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        return None
    text = " ".join(str(value)[:_LONGEST].split())
    if _NUMBER.fullmatch(text):
        # Milliseconds, unless that would be before 1971: other programs write seconds.
        seconds = float(text) / 1000 if float(text) > _LAST_SECOND else float(text)
    elif moment := _moment(text):
        seconds = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    else:
        return None
    return seconds if 0 < seconds <= _LAST_SECOND else None


def write_date(seconds: float) -> str:
    written = datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds")
    return written.replace("+00:00", "Z")


def _moment(text: str) -> datetime | None:
    with suppress(ValueError):
        if at := _AT.fullmatch(text):
            year, month, day, hour, minute, second, milli = map(int, at.groups("0"))
            return datetime(year, month, day, hour, minute, second, milli * 1000, UTC)
        return datetime.fromisoformat(text.upper())
    for form in _IN_WORDS:
        with suppress(ValueError):
            return datetime.strptime(text.replace(",", ""), form).replace(tzinfo=UTC)
    return None
