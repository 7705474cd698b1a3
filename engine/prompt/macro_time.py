"""Times and durations for macros, in English and in the notation of Moment.js."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone

MAX_FORMAT_CHARS = 500

_OFFSET = re.compile(r"UTC\s*([+-]\d{1,2})", re.IGNORECASE)
_WRITTEN = ("%Y-%m-%d %I:%M %p", "%B %d, %Y %I:%M %p", "%B %d, %Y", "%m/%d/%Y", "%Y/%m/%d")
_SHORTHANDS = {
    "LT": "h:mm A",
    "LTS": "h:mm:ss A",
    "L": "MM/DD/YYYY",
    "LL": "MMMM D, YYYY",
    "LLL": "MMMM D, YYYY LT",
    "LLLL": "dddd, MMMM D, YYYY LT",
    "l": "M/D/YYYY",
    "ll": "MMM D, YYYY",
    "lll": "MMM D, YYYY LT",
    "llll": "ddd, MMM D, YYYY LT",
}
_STRFTIME = {
    "YYYY": "%Y",
    "yyyy": "%Y",
    "YY": "%y",
    "Y": "%Y",
    "MMMM": "%B",
    "MMM": "%b",
    "DDDD": "%j",
    "dddd": "%A",
    "ddd": "%a",
    "d": "%w",
    "e": "%w",
    "E": "%u",
    "ZZ": "%z",
}
# Doubled, these are padded to two digits; with `o` after them they are ordinals.
_NUMBERS: dict[str, Callable[[datetime], int]] = {
    "Q": lambda at: (at.month + 2) // 3,
    "M": lambda at: at.month,
    "D": lambda at: at.day,
    "W": lambda at: at.isocalendar().week,
    "H": lambda at: at.hour,
    "h": lambda at: at.hour % 12 or 12,
    "k": lambda at: at.hour or 24,
    "m": lambda at: at.minute,
    "s": lambda at: at.second,
}
_OTHERS: dict[str, Callable[[datetime], object]] = {
    "DDD": lambda at: at.timetuple().tm_yday,
    "dd": lambda at: f"{at:%a}"[:2],
    "A": lambda at: "AM" if at.hour < 12 else "PM",
    "a": lambda at: "am" if at.hour < 12 else "pm",
    "SSS": lambda at: f"{at.microsecond // 1000:03}",
    "Z": lambda at: f"{at:%z}"[:3] + ":" + f"{at:%z}"[3:],
    "X": lambda at: int(at.timestamp()),
    "x": lambda at: int(at.timestamp() * 1000),
}
_TOKENS = [*_SHORTHANDS, *_STRFTIME, *_OTHERS, *_NUMBERS, "Qo", "Mo", "Do", "Wo"]
_TOKENS += [letter * 2 for letter in _NUMBERS]
_TOKEN = re.compile(r"\[([^\[\]]*)\]|\\(.)|" + "|".join(sorted(_TOKENS, key=len, reverse=True)))
# A unit, its length in seconds, and the count from which the next unit is used.
_UNITS = (("minute", 60, 45), ("hour", 3600, 22), ("day", 86400, 26), ("month", 2629746, 11))
_YEAR_SECONDS = 31556952


def formatted(at: datetime, notation: str) -> str | None:
    if len(notation) > MAX_FORMAT_CHARS:
        return None
    return _TOKEN.sub(lambda token: _token(_aware(at), token), notation)


def clock(at: datetime, zone: str = "") -> str | None:
    """The time of day, in a zone such as `UTC+2` if one is given."""
    if (offset := _OFFSET.fullmatch(zone)) and abs(int(offset[1])) < 24:
        at = _aware(at).astimezone(timezone(timedelta(hours=int(offset[1]))))
    return formatted(at, "LT")


def duration(start: datetime, end: datetime) -> str:
    """Roughly how far apart two times are: `a minute`, `3 days`."""
    seconds = abs((_aware(end) - _aware(start)).total_seconds())
    if seconds < 44.5:
        return "a few seconds"
    for unit, length, limit in _UNITS:
        if seconds / length + 0.5 < limit:
            return _counted(seconds / length, unit)
    return _counted(seconds / _YEAR_SECONDS, "year")


def difference(left: str, right: str) -> str | None:
    """`left` as seen from `right`: `in 3 hours`, `a day ago`. None unless both are dates."""
    one, other = _read(left), _read(right)
    if one is None or other is None:
        return None
    return f"in {duration(one, other)}" if one > other else f"{duration(one, other)} ago"


def _token(at: datetime, found: re.Match[str]) -> str:
    token = found[0]
    if found.lastindex:
        return found[found.lastindex]
    if token in _SHORTHANDS:
        return formatted(at, _SHORTHANDS[token]) or ""
    if token in _STRFTIME:
        return at.strftime(_STRFTIME[token])
    if token in _OTHERS:
        return str(_OTHERS[token](at))
    number = _NUMBERS[token[0]](at)
    if token.endswith("o"):
        endings = {} if number // 10 == 1 else {1: "st", 2: "nd", 3: "rd"}
        return f"{number}{endings.get(number % 10, 'th')}"
    return str(number).zfill(len(token))


def _counted(amount: float, unit: str) -> str:
    if amount >= 1.5:
        return f"{int(amount + 0.5)} {unit}s"
    return "an hour" if unit == "hour" else f"a {unit}"


def _read(text: str) -> datetime | None:
    with suppress(ValueError):
        return _aware(datetime.fromisoformat(text))
    for notation in _WRITTEN:
        with suppress(ValueError):
            return datetime.strptime(text[:100], notation).replace(tzinfo=UTC)
    return None


def _aware(at: datetime) -> datetime:
    return at if at.tzinfo else at.replace(tzinfo=UTC)
