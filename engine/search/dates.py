"""The dates that a question names, in English, in Chinese or in figures."""

import re
from calendar import monthrange
from dataclasses import dataclass
from datetime import date

_MONTHS = "january february march april may june july august september october november december"
_NUMBER_OF = {name[:3]: number for number, name in enumerate(_MONTHS.split(), start=1)}
_MONTH = rf"(?P<month>{_MONTHS.replace(' ', '|')}|sept|{'|'.join(_NUMBER_OF)})\b\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?\b"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_HAN = "一二三四五六七八九十"
_IN_YEAR = rf"(?:,? ?(?:of )?{_YEAR}\b)?"
# A month's name alone may be a person's, or a verb, unless a word such as "in" leads to it.
_LEADS = "in|of|during|since|last|early|late|mid|before|after|by|until|from|between|around"
_FORMS = [
    re.compile(form, re.ASCII)
    for form in (
        rf"\b{_YEAR}[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)\b",
        rf"(?:{_YEAR} ?年 ?)?(?P<month>\d\d?|[{_HAN}]{{1,2}}) ?月份?"
        rf"(?: ?(?P<day>\d\d?|[{_HAN}]{{1,3}}) ?[日号號])?",
        rf"\b{_DAY} ?(?:of )?{_MONTH}{_IN_YEAR}",
        rf"\b{_MONTH} (?:the )?{_DAY}{_IN_YEAR}",
        rf"\b{_MONTH},? (?:of )?{_YEAR}\b",
        rf"\b(?:{_LEADS})[ -]{_MONTH}(?!')",
        rf"\b(?:{_LEADS}|summer|winter|spring|autumn|fall) {_YEAR}\b",
        rf"{_YEAR} ?年",
    )
]


@dataclass(frozen=True, slots=True)
class Period:
    """A year, a month or a day. Without a year, it is that month or day of any."""

    year: int | None
    month: int | None
    day: int | None

    def days_until(self, day: date) -> int:
        """0 for a day within it, and less than 0 for a day before it."""
        years = [self.year] if self.year else [day.year - 1, day.year]
        return min((self._days_until(day, year) for year in years), key=abs)

    def _days_until(self, day: date, year: int) -> int:
        length = monthrange(year, self.month or 12)[1]
        first = date(year, self.month or 1, min(self.day or 1, length))
        last = date(year, self.month or 12, min(self.day or length, length))
        return min((day - first).days, 0) + max((day - last).days, 0)


def named(text: str) -> tuple[list[Period], str]:
    """The periods that a folded text names, and the text without them."""
    periods = []

    def take(match: re.Match[str]) -> str:
        year, month, day = (_number(match.groupdict().get(n)) for n in ("year", "month", "day"))
        if month not in (None, *range(1, 13)) or day not in (None, *range(1, 32)):
            return match[0]
        periods.append(Period(year, month, day))
        return " "

    for form in _FORMS:
        text = form.sub(take, text)
    return periods, text


def _number(text: str | None) -> int | None:
    if text is None:
        return None
    if text.isascii():
        return int(text) if text.isdigit() else _NUMBER_OF[text[:3]]
    tens, ten, units = text.rpartition("十")
    return (_HAN.find(tens) + 1) * 10 * bool(ten) + (_HAN.find(units) + 1 if units else 0)
