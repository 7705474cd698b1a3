"""Budgets, as operators and admins type them."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from engine import typed_values
from engine.prices import CURRENCIES

Period = Literal["day", "month"]
Unit = Literal["tokens", "money"]
OFF = "off"

_LIFTED = (OFF, "none", "no", "false", "never", "unlimited", "no limit", "无", "不限", "关")
_PERIODS: dict[Period, str] = {
    "day": r"(?:\b(?:an?|per|each|every)\s+|/\s*)?(?:daily|day\b)|/\s*d\b|[每/][天日]",
    "month": r"(?:\b(?:an?|per|each|every)\s+|/\s*)?(?:monthly|month\b)|/\s*mo\b|[每/]月",
}
_OTHER_PERIODS = (
    r"\b(?:hour|week|quarter|year)(?:s|ly)?\b|annual|/\s*(?:hr?|wk?|yr?)\b|[周年时]|星期"
)
_WORDS = {r"(?:\bus\s*)?dollars?|\bus\s*\$|美元": "$", "euros?": "€", "pounds?": "£", "yuan": "¥"}
_MULTIPLES = {"k": 1e3, "thousand": 1e3, "万": 1e4, "m": 1e6, "million": 1e6, "亿": 1e8}
_MULTIPLES |= {"b": 1e9, "billion": 1e9}
_BETWEEN = re.compile(r"[;；，]|\band\b|,(?!\d)|(?<!\d),")
_FEWEST_BARE_TOKENS = 1_000
_MOST = 1e15
_HOW = "Give tokens or money, as in “5M tokens a day” or “$20 a month”, or else off"


class ZeroAmount(ValueError):
    def __init__(self, tiny: str) -> None:
        super().__init__(
            f"0 could mean no play or no limit. Write off for no limit, or {tiny} to hold play back"
        )


class NoUnit(ValueError):
    """A small bare number."""


class OtherPeriod(ValueError):
    """Neither a day nor a month."""


@dataclass(frozen=True, slots=True)
class Limit:
    period: Period
    unit: Unit
    amount: float
    currency: str = ""


@lru_cache(maxsize=32)
def read_limits(text: str, usual: Period | None = None) -> tuple[Limit, ...]:
    """`usual` is the period of an amount that names none. Raises `ValueError` with the fix."""
    text = typed_values.narrow(text).strip().lower()
    text = text.rstrip(".。") or text
    if not text or text in _LIFTED:
        return ()
    limits = tuple(_limit(part, usual) for part in _BETWEEN.split(text) if part.strip())
    if not limits:
        raise ValueError(_HOW)
    if len({(one.period, one.unit) for one in limits}) < len(limits):
        raise ValueError("Give each period at most one amount of tokens and one of money")
    return limits


def _limit(text: str, period: Period | None) -> Limit:
    if re.search(_OTHER_PERIODS, text):
        raise OtherPeriod("A budget is for a day or a month, and for no other period")
    for name, pattern in _PERIODS.items():
        if re.search(pattern, text):
            text, period = re.sub(pattern, "", text, count=1), name
            break
    for words, sign in _WORDS.items():
        text = re.sub(words, sign, text)
    currency = next((sign for sign, names in CURRENCIES.items() if re.search(names, text)), "")
    number = re.sub(CURRENCIES.get(currency, "tokens?"), "", text).strip()
    if re.fullmatch(r"[0.,]*0\s*[km万]?", number):
        raise ZeroAmount(f"a tiny amount such as “1 token a {period or 'day'}”")
    amount = _multiplied(number) or (_money(number) if currency else _tokens(number))
    amount = amount if currency else round(amount)
    if not 0 < amount < _MOST:
        raise ValueError(_HOW)
    if number == text.strip() and amount < _FEWEST_BARE_TOKENS:
        raise NoUnit(f"Say whether that is money or tokens, as in “${number}” or “5M tokens”")
    if period is None:
        raise ValueError(f"Say for how long, as in “{text.strip()} a day”, or “a month”")
    return Limit(period, "money" if currency else "tokens", amount, currency)


def _money(text: str) -> float:
    if re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+(\.\d+)?", text):
        return float(text.replace(",", ""))
    return float(text.replace(",", ".")) if re.fullmatch(r"\d*[.,]?\d+", text) else 0


def _multiplied(text: str) -> float:
    if (short := re.fullmatch(r"([\d.,]+)\s*(\D+)", text)) and short[2] in _MULTIPLES:
        return min(_money(short[1]) * _MULTIPLES[short[2]], _MOST)
    return 0


def _tokens(text: str) -> float:
    try:
        return typed_values.whole_number(text)
    except ValueError:
        return 0


def checked_budget(text: str) -> str:
    return text if read_limits(text) else OFF


def checked_cap(text: str) -> str:
    if any(one.period != "month" for one in read_limits(text, "month")):
        raise ValueError("Give an amount for a month, such as $20 or 50M tokens")
    return text if read_limits(text, "month") else OFF


def count_or_off(text: str) -> int:
    """Zero for no limit."""
    if text.lower() in _LIFTED:
        return 0
    try:
        count = typed_values.whole_number(text)
    except ValueError:
        raise ValueError("Give a whole number, or off") from None
    if not count:
        raise ZeroAmount("1")
    return count


def server_ids(text: str) -> str:
    """With a bare comma between them. Empty for any server."""
    if text.lower() in ("any", "all", "*", OFF):
        return ""
    ids = re.findall(r"[^\s,;，、\[\]\"']+", text)
    if not ids or not all(one.isascii() and one.isdecimal() for one in ids):
        raise ValueError(
            "Give servers' ids, separated by commas. With Discord's Developer Mode on, a server's"
            " menu has Copy Server ID"
        )
    return ",".join(ids)
