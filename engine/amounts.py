"""Durations and counts as people type them, in English or Chinese."""

import re

from engine.locales import joined, tr, tr_later
from engine.names import name_key

_UNITS = {
    1: ("", "s", "sec", "secs", "second", "seconds", "秒", "秒钟"),
    60: ("m", "min", "mins", "minute", "minutes", "分", "分钟", "分鐘"),
    3600: ("h", "hr", "hrs", "hour", "hours", "时", "小时", "小時"),
    86_400: ("d", "day", "days", "天"),
    604_800: ("w", "week", "weeks", "周"),
}
_SECONDS = {word: seconds for seconds, words in _UNITS.items() for word in words}
_LABELS = (
    (86_400, tr_later("{count} d")),
    (3600, tr_later("{count} h")),
    (60, tr_later("{count} min")),
    (1, tr_later("{count} s")),
)
_SPELLED = (
    (r"\bhalf an? |\A半[个個]?", "0.5"),
    (r"\band a half\b", "半"),
    (r"\b(?:an?|one) ", "1"),
    (r"\btwo ", "2"),
    (r"\bthree ", "3"),
    (r"\bfive ", "5"),
    (r"\bten ", "10"),
    # The half comes before its unit in "一个半小时", and after it in "一分半".
    (r"(?<=\d)[ 个個]?([^\W\d半]{0,7}) ?半", r".5\1"),
    (r"(?<=\d),(?=\d{3}(?!\d))|[个個]|\band\b", ""),
    (r"(?<=\d),(?=\d)", "."),
)
_HAN_DIGITS = dict(zip("零一二三四五六七八九两兩", (*range(10), 2, 2), strict=True))
_HAN_POWERS = {"十": 10, "百": 100, "千": 1000}
_HAN_DIGIT = f"[{''.join(_HAN_DIGITS)}]"
_HAN_NUMBER = re.compile(
    rf"(?<![\d十百千]|{_HAN_DIGIT})(?=十|{_HAN_DIGIT})"
    rf"(?:{_HAN_DIGIT}千零?)?(?:{_HAN_DIGIT}百零?)?(?:{_HAN_DIGIT}?十)?{_HAN_DIGIT}?"
)
_AMOUNT = re.compile(r"(\d{1,9}(?:\.\d{1,9})?|\.\d{1,9})(?![\d.]) ?([^\W\d]*)[ ,]*")
_CLOCK = re.compile(r"(?:(\d{1,3}):)?(\d{1,3}):(\d\d)")
_CHARACTERS_A_WORD = 5 / 3
_COUNTS = {"": 1, "k": 1000, "words": _CHARACTERS_A_WORD} | dict.fromkeys(
    ("字", "字符", "characters", "chars"), 1
)


def read_duration(typed: str) -> int | None:
    """In seconds, which is also what a bare number is. None if it is no duration."""
    if clock := _CLOCK.fullmatch(name_key(typed)):
        return int(clock[1] or 0) * 3600 + int(clock[2]) * 60 + int(clock[3])
    amounts = _amounts(typed)
    if not amounts or any(unit not in _SECONDS for _, unit in amounts):
        return None
    total, larger = 0.0, 60
    for number, unit in amounts:
        # As in "1h30", a bare number after another is of the next unit down.
        size = _SECONDS[unit] if unit else {3600: 60, 86_400: 3600}.get(larger, 1)
        total, larger = total + number * size, size
    return round(total)


def duration_label(seconds: int) -> str:
    """Such as "1 min 30 s", which `read_duration` reads back."""
    parts = []
    for size, unit in _LABELS:
        count, seconds = divmod(seconds, size)
        parts += [tr(unit, count=count)] * bool(count)
    return joined(" ", parts) or tr("{count} s", count=0)


def read_count(typed: str) -> int | None:
    """A whole number. A length in words is given back in Chinese characters."""
    match _amounts(typed):
        case [(number, unit)] if unit in _COUNTS and (unit or number.is_integer()):
            return round(number * _COUNTS[unit])
    return None


def han_in_digits(text: str) -> str:
    return _HAN_NUMBER.sub(lambda found: str(_han_number(found[0])), text)


def _han_number(text: str) -> int:
    """A number below ten thousand in Chinese characters. "一千五" is 1,500, as it is in speech."""
    total, digit, place = 0, 0, 1
    for character in text:
        if power := _HAN_POWERS.get(character):
            total, digit, place = total + (digit or 1) * power, 0, power // 10
        elif not (digit := _HAN_DIGITS[character]):
            place = 1
    return total + digit * place


def _amounts(typed: str) -> list[tuple[float, str]]:
    """Each number with its unit, or nothing if there is any other text."""
    text = han_in_digits(name_key(typed).rstrip(".!。"))
    for pattern, meaning in _SPELLED:
        text = re.sub(pattern, meaning, text)
    return [] if _AMOUNT.sub("", text) else [(float(n), unit) for n, unit in _AMOUNT.findall(text)]
