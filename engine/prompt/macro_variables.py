"""The variables that macros keep, which turn between text and numbers as JavaScript's do."""

import json
import math
import operator
import re
from collections.abc import Callable
from decimal import Decimal
from typing import Any

from engine.locales import tr
from engine.prompt.macro_limits import MAX_VARIABLE_CHARS, MAX_VARIABLES, Allowance

_DECIMAL = re.compile(r"[+-]?(?:\d++\.?\d*+|\.\d++)(?:[eE][+-]?\d++)?", re.ASCII)
_OTHER_BASE = re.compile(r"0(?:[xX][0-9a-fA-F]{1,200}|[oO][0-7]{1,200}|[bB][01]{1,200})")
_COMPARISONS = {">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le}


def is_true(text: str) -> bool:
    return text.strip().lower() not in ("", "0", "false", "off")


def number_of(text: str) -> float:
    """Blank text is 0. What is no number, or is too big to store as one, is NaN."""
    text = text.strip() or "0"
    if _OTHER_BASE.fullmatch(text):
        return float(int(text, 0))
    number = float(text) if _DECIMAL.fullmatch(text) else math.nan
    return number if math.isfinite(number) else math.nan


def text_of(value: Any) -> str:
    """A stored value as JavaScript prints it."""
    if isinstance(value, str):
        return value
    if isinstance(value, float):
        if value == 0 or 1e-6 <= abs(value) < 1e21:
            return format(Decimal(repr(value + 0.0)), "f").removesuffix(".0")
        return repr(value).replace("e-0", "e-")
    return "" if value is None else json.dumps(value, ensure_ascii=False, separators=(",", ":"))


class Variables:
    """Reads and writes `values` in place. A write that would pass a limit changes nothing."""

    def __init__(self, values: dict[str, Any], allowance: Allowance) -> None:
        self.values = values
        self._allowance = allowance
        self._chars = sum(map(self._size, values))

    def get(self, name: str) -> str:
        """Text that reads as a number comes back as that number: `007` is `7`."""
        text = text_of(self.values.get(name))
        self._allowance.handle(text)
        number = number_of(text)
        return text if math.isnan(number) or not text.strip() else text_of(number)

    def has(self, name: str) -> str:
        return text_of(name in self.values)

    def set(self, name: str, value: str | float) -> str:
        chars = self._chars - self._size(name) + len(name) + len(text_of(value))
        if name not in self.values and len(self.values) >= MAX_VARIABLES:
            self._allowance.passed.add(
                tr("{max_variables:,} variables", max_variables=MAX_VARIABLES)
            )
        elif chars > max(MAX_VARIABLE_CHARS, self._chars):
            self._allowance.passed.add(
                tr(
                    "{max_variable_chars:,} characters in variables",
                    max_variable_chars=MAX_VARIABLE_CHARS,
                )
            )
        elif name:
            self.values[name] = value
            self._chars = chars
        return ""

    def add(self, name: str, value: str) -> str:
        """Add to a number, append to a JSON list, or else join as text."""
        current = self.get(name)
        total = number_of(current) + number_of(value)
        if math.isfinite(total):
            return self.set(
                name, int(total) if total.is_integer() and abs(total) < 2**53 else total
            )
        return self.set(
            name, _appended(current, value) or ("" if current == "0" else current) + value
        )

    def inc(self, name: str) -> str:
        self.add(name, "1")
        return self.get(name)

    def dec(self, name: str) -> str:
        self.add(name, "-1")
        return self.get(name)

    def delete(self, name: str) -> str:
        self._chars -= self._size(name)
        self.values.pop(name, None)
        return ""

    def operate(self, name: str, sign: str, operand: Callable[[], str]) -> str:
        """The shorthand `{{.name sign operand}}`. A fallback is evaluated only if it is needed."""
        match sign:
            case "":
                return self.get(name)
            case "++":
                return self.inc(name)
            case "--":
                return self.dec(name)
            case "=":
                return self.set(name, operand())
            case "+=":
                return self.add(name, operand())
            case "-=":
                amount = number_of(operand())
                return "" if math.isnan(amount) else self.add(name, text_of(-amount))
            case "==" | "!=":
                return text_of((self.get(name) == operand()) == (sign == "=="))
            case ">" | ">=" | "<" | "<=":
                return text_of(_COMPARISONS[sign](number_of(self.get(name)), number_of(operand())))
        if is_true(self.get(name)) if sign.startswith("||") else name in self.values:
            return self.get(name)
        fallback = operand()
        if sign.endswith("="):
            self.set(name, fallback)
        return fallback

    def _size(self, name: str) -> int:
        return len(name) + len(text_of(self.values[name])) if name in self.values else 0


def _appended(items: str, item: str) -> str | None:
    if not items.startswith("["):
        return None
    try:
        return text_of([*json.loads(items), item])
    except (ValueError, RecursionError):
        return None
