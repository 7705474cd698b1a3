"""When a day ends: reading a time and a zone as people type them, and finding the next such."""

import difflib
import re
from datetime import UTC, datetime, time, timedelta
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from engine.errors import PlayError
from engine.files import quoted
from engine.locales import joined, tr, tr_later, trc
from engine.names import name_key
from engine.story.settings import Settings
from engine.typed_values import unquote

_TIME = re.compile(
    r"(?:at )?(?P<part>凌晨|早上|上午|中午|下午|晚上)? ?"
    r"(?P<hour>\d{1,2}?)(?: ?[:.h点时。]| (?=\d\d\b))? ?(?P<minute>\d\d|半)?(?::00|分|钟|h)?"
    r" ?(?:(?P<half>[ap])\.? ?(?:m\.?)?|o'clock)?(?= |,|\Z)"
)
_NAMED = re.compile(
    r"(?:at )?(?:12 ?)?(?:(?P<night>midnight|午夜)|noon|midday|中午(?! ?\d))(?= |,|\Z)"
)
_NO_TIME = ("on", "off", "none", "never", "default", "reset", "inherit")
_OFFSET = re.compile(
    r"(?:utc|gmt)?_?(?P<sign>[-+−])_?(?P<hours>\d{1,2}?)(?:[:.]?(?P<minutes>[0-5]\d))?"
)
# These are zones too, but ones that never keep summer time, as few who type them expect.
_ABBREVIATIONS = {"est": "America/New_York", "mst": "America/Denver", "hst": "Pacific/Honolulu"}
_NOT_PLACES = ("factory", "localtime", "posixrules", *_ABBREVIATIONS)
_AREAS = ("Africa", "America", "Antarctica", "Asia", "Atlantic", "Australia", "Europe", "Indian")
_ALSO = {"gmt": "UTC", "z": "UTC", "beijing": "Asia/Shanghai", "北京": "Asia/Shanghai"}
_LONGEST_ZONE = 64
_BY_CITY = tr_later("Name a city's zone, such as Europe/London, America/New_York or Asia/Shanghai.")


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
    key = " ".join(filter(None, map(unquote, name_key(typed).split())))
    if found := _NAMED.match(key) or _TIME.match(key):
        return found[0].strip(), key[found.end() :].strip(" ,").removeprefix("in ")
    first, _, rest = key.partition(" ")
    if first in _NO_TIME or first[:1].isdigit() or re.search("[点时]\\d*[半分钟]?$", first):
        return first, rest
    return "", key


def read_time(typed: str) -> str:
    """As HH:MM."""
    key = name_key(typed)
    if named := _NAMED.fullmatch(key):
        return "00:00" if named["night"] else "12:00"
    not_one = PlayError(
        tr("{typed} is not a time of day.", typed=quoted(typed)),
        remedy=tr("Write it as 9pm, 21:00 or 21.00."),
    )
    if not (found := _TIME.fullmatch(key)):
        raise not_one
    hour, minute = int(found["hour"]), int((found["minute"] or "0").replace("半", "30"))
    if found["half"] or found["part"]:
        if (found["half"] and not 1 <= hour <= 12) and (hour > 12) != (found["half"] == "p"):
            raise not_one
        # The evening runs on past midnight, and noon begins before twelve.
        by_part = {"下午": True, "晚上": 5 <= hour < 12, "中午": hour != 11, "上午": hour == 12}
        if hour <= 12:
            hour = hour % 12 + 12 * by_part.get(found["part"], found["half"] == "p")
    elif 1 <= hour <= 12 and not found["minute"] and not found["hour"].startswith("0"):
        raise PlayError(
            tr("{typed} could be morning or evening.", typed=quoted(typed)),
            remedy=tr("Write {hour}am or {hour}pm.", hour=hour),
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
    return {name.lower(): name for name in available_timezones() if name.lower() not in _NOT_PLACES}


def read_zone(typed: str) -> str:
    """An IANA name, from that name in any case, its city, or a whole number of hours from UTC."""
    key = re.sub(r" ?/ ?", "/", name_key(typed[:_LONGEST_ZONE])).replace(" ", "_")
    if zone := _ALSO.get(key) or _zones_by_key().get(key):
        return zone
    if offset := _OFFSET.fullmatch(key):
        ahead = timedelta(hours=int(offset["hours"]), minutes=int(offset["minutes"] or 0))
        return _zone_at(typed, ahead if offset["sign"] == "+" else -ahead)
    cities: dict[str, str] = {}
    for name in zone_names():
        cities.setdefault(name.rpartition("/")[2].lower(), name)
    if key in cities:
        return cities[key]
    close = difflib.get_close_matches(key.rpartition("/")[2], cities, cutoff=0.75)
    if re.fullmatch(r"[a-z]{1,2}t|[a-z]{2,3}[sd]t", key):
        raise PlayError(
            tr(
                "{typed} is an abbreviation, which does not say when the clocks change.",
                typed=quoted(typed),
            ),
            remedy=tr("Did you mean {abbreviations}?", abbreviations=_ABBREVIATIONS[key])
            if key in _ABBREVIATIONS
            else tr(_BY_CITY),
        )
    raise PlayError(
        tr("There is no time zone called {typed}.", typed=quoted(typed)),
        remedy=tr(
            "Did you mean {items}?",
            items=joined(trc("between choices", " or "), (cities[one] for one in close)),
        )
        if close
        else tr(_BY_CITY),
    )


def _zone_at(typed: str, ahead: timedelta) -> str:
    """IANA names only the whole hours from UTC, and gives them the opposite sign."""
    hours, minutes = divmod(ahead, timedelta(hours=1))
    if not minutes and (zone := _zones_by_key().get(f"etc/gmt{-hours:+}")):
        return zone if hours else "UTC"
    now = datetime.now(UTC)
    there = [name for name in zone_names() if now.astimezone(ZoneInfo(name)).utcoffset() == ahead]
    raise PlayError(
        tr("No time zone is named for the offset {typed}.", typed=quoted(typed)),
        remedy=tr("Did you mean {items}?", items=joined(trc("between choices", " or "), there[-3:]))
        if there
        else tr(_BY_CITY),
    )


def zone_label(zone: str) -> str:
    if offset := re.fullmatch(r"Etc/GMT([-+])([1-9]\d?)", zone):
        return f"UTC{'+' if offset[1] == '-' else '-'}{offset[2]}"
    return zone
