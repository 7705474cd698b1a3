"""When a day ends: reading a time and a zone as people type them, and finding the next such."""

import difflib
import re
from datetime import datetime, time, timedelta
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from engine.errors import PlayError
from engine.files import quoted
from engine.names import name_key
from engine.story.settings import Settings

_TIME = re.compile(
    r"(?:at )?(?P<part>凌晨|早上|上午|中午|下午|晚上)? ?"
    r"(?P<hour>\d{1,2}?)(?: ?[:.h点时] ?|(?=\d\d\b|\d\d[ap]))?(?P<minute>\d\d|半)?(?::00|分)?"
    r" ?(?:(?P<half>[ap])\.? ?(?:m\.?)?|o'clock)?(?= |,|\Z)"
)
_NAMED = {"midnight": "00:00", "noon": "12:00", "midday": "12:00", "午夜": "00:00", "中午": "12:00"}
_OFFSET = re.compile(r"(?:utc|gmt)?_?(?P<sign>[-+−])_?(?P<hours>\d{1,2})(?::?00)?")
_AREAS = ("Africa", "America", "Antarctica", "Asia", "Atlantic", "Australia", "Europe", "Indian")
_ALSO = {"gmt": "UTC", "z": "UTC", "beijing": "Asia/Shanghai", "北京": "Asia/Shanghai"}
_LONGEST_ZONE = 64


def next_close(settings: Settings, after: float) -> float | None:
    """The first time on the schedule that is later than this. None if there is no schedule.

    Each date has exactly one: the first of a repeated time, and an hour on for a skipped one.
    """
    if not settings.day_ends:
        return None
    zone, at = ZoneInfo(settings.time_zone), time.fromisoformat(settings.day_ends)
    today = datetime.fromtimestamp(after, zone).date()
    times = (datetime.combine(today + timedelta(days), at, zone) for days in range(-1, 3))
    return next(one.timestamp() for one in times if one.timestamp() > after)


def split_schedule(typed: str) -> tuple[str, str]:
    """Divides "9 pm Europe/London" into its time and its zone. Either may be empty."""
    key = name_key(typed)
    if found := _TIME.match(key):
        return found[0], key[found.end() :].strip(" ,").removeprefix("in ")
    first, _, rest = key.partition(" ")
    if first in (*_NAMED, "off", "none", "never", "default") or first[:1].isdigit():
        return first, rest
    return "", key


def read_time(typed: str) -> str:
    """As HH:MM."""
    key = name_key(typed)
    if key in _NAMED:
        return _NAMED[key]
    not_one = PlayError(
        f"{quoted(typed)} is not a time of day.", remedy="Write it as 9pm, 21:00 or 21.00."
    )
    if not (found := _TIME.fullmatch(key)):
        raise not_one
    hour, minute = int(found["hour"]), int((found["minute"] or "0").replace("半", "30"))
    if found["half"] or found["part"]:
        if (found["half"] and not 1 <= hour <= 12) and (hour > 12) != (found["half"] == "p"):
            raise not_one
        late = found["half"] == "p" or found["part"] in ("下午", "晚上")
        if found["part"] == "中午":
            late = hour != 11
        if hour <= 12:
            hour = 0 if (hour, found["part"]) == (12, "晚上") else hour % 12 + 12 * late
    elif 1 <= hour <= 12 and not found["minute"] and not found["hour"].startswith("0"):
        raise PlayError(
            f"{quoted(typed)} could be morning or evening.",
            remedy=f"Write {hour}am or {hour}pm.",
        )
    if minute > 59 or (hour, minute) > (24, 0):
        raise not_one
    return f"{hour % 24:02}:{minute:02}"


@cache
def zone_names() -> list[str]:
    """UTC, and the zones that are named for a place."""
    places = (name for name in available_timezones() if name.startswith((*_AREAS, "Pacific")))
    return ["UTC", *sorted(places)]


@cache
def _zones_by_key() -> dict[str, str]:
    # A name such as EST is a zone too, but one that never keeps summer time, as few expect.
    return {name.lower(): name for name in ("UTC", *available_timezones()) if "/" in name} | {
        "utc": "UTC"
    }


def read_zone(typed: str) -> str:
    """An IANA name, from that name in any case, its city, or a whole number of hours from UTC."""
    key = re.sub(r" ?/ ?", "/", name_key(typed[:_LONGEST_ZONE])).replace(" ", "_")
    if zone := _zones_by_key().get(key) or _ALSO.get(key):
        return zone
    if offset := _OFFSET.fullmatch(key):
        # IANA's names for these have the opposite sign.
        name = f"etc/gmt{'-' if offset['sign'] == '+' else '+'}{int(offset['hours'])}"
        if name in _zones_by_key():
            return _zones_by_key()[name]
    cities: dict[str, str] = {}
    for name in zone_names():
        cities.setdefault(name.rpartition("/")[2].lower(), name)
    if key in cities:
        return cities[key]
    close = difflib.get_close_matches(key.rpartition("/")[2], cities, cutoff=0.75)
    remedy = "Name a city's zone, such as Europe/London, America/New_York or Asia/Shanghai."
    if re.fullmatch(r"[a-z]{1,4}t", key) and not close:
        raise PlayError(
            f"{quoted(typed)} is an abbreviation, which does not say when the clocks change.",
            remedy=remedy,
        )
    raise PlayError(
        f"There is no time zone called {quoted(typed)}.",
        remedy=f"Did you mean {' or '.join(cities[one] for one in close)}?" if close else remedy,
    )


def zone_label(zone: str) -> str:
    if offset := re.fullmatch(r"Etc/GMT([-+])([1-9]\d?)", zone):
        return f"UTC{'+' if offset[1] == '-' else '-'}{offset[2]}"
    return zone
