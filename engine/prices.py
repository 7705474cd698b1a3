"""The operator's prices, read as people type them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

DOLLARS = "$"
EXAMPLE = "my-model: input 3, cached 0.30, write 3.75, output 15"
# What providers that charge for their cache ask, as shares of the price of input.
READ_SHARE, WRITE_SHARE, HOUR_WRITE_SHARE = 0.1, 1.25, 2

_ANY_MODEL = "*"
CURRENCIES = {DOLLARS: r"\$|usd", "€": "€|eur", "£": "£|gbp", "¥": "[¥￥元]|cny|rmb"}
_LABELS = {
    "write": r"(?:cached?[ _-]?)?(?:writes?|written|creation)",
    "cached": r"(?:cached?[ _-]?)?(?:reads?|hits?)|cached(?:[ _-]?input)?|cache",
    "input": r"input|in|prompt|(?:cache[ _-]?)?miss",
    "output": r"output|out|completion",
}
_IN_ORDER = {
    1: ("input",),
    2: ("input", "output"),
    3: ("input", "cached", "output"),
    4: ("input", "cached", "write", "output"),
}
_CURRENCY = "|".join(CURRENCIES.values())
_LABEL = "|".join(f"(?P<{name}>{words})" for name, words in _LABELS.items())
_PIECE = re.compile(
    rf"(?:/|per)\s*(?:1\s*)?(?:million|mtok|m)\b|tokens|and\b|[\s,/|:=()]|(?P<money>{_CURRENCY})"
    rf"|(?P<number>\d*\.?\d+(?:e-\d+)?)(?![\d.])|(?:{_LABEL})(?![a-z])",
    re.IGNORECASE,
)
# A comma ends a model's prices too, if what follows is a name and no label.
_BETWEEN_MODELS = re.compile(
    rf"[;\n]|,\s*(?=[a-z*][^\s,]*?\s*[:=])(?!(?:{_LABEL}|{_CURRENCY})[\s:=\d])", re.IGNORECASE
)
_PLAIN = str.maketrans("；，：{}", ";,: ;", "\"'“”")
_LEAST_PRICE = 0.0005


@dataclass(frozen=True, slots=True)
class Price:
    """For a million tokens."""

    input: float
    cached: float
    write: float
    output: float


@dataclass(frozen=True, slots=True)
class Prices:
    by_model: Mapping[str, Price]
    currency: str = DOLLARS

    def of(self, model: str) -> Price | None:
        """By its name, with or without the maker's before it, or else the price for any model."""
        model = model.lower()
        alike = [
            n for n in self.by_model if f"/{model}".endswith(f"/{n}") or n.endswith(f"/{model}")
        ]
        return next(filter(None, map(self.by_model.get, (model, *alike, _ANY_MODEL))), None)


@lru_cache(maxsize=8)
def read_prices(text: str) -> Prices:
    """Raises `ValueError` with the fix."""
    by_model: dict[str, Price] = {}
    currencies: set[str] = set()
    for entry in _BETWEEN_MODELS.sub(";", text.translate(_PLAIN)).split(";"):
        if not (entry := entry.strip(", \t\r")):
            continue
        model, pieces = _divided(entry)
        if model in by_model:
            raise ValueError(f"It has two prices for {model}")
        by_model[model] = _price(pieces, "" if model == _ANY_MODEL else f" of {model}")
        currencies |= {_currency(value) for kind, value in pieces if kind == "money"}
    if len(currencies) > 1:
        raise ValueError("Give all prices in one currency")
    return Prices(by_model, currencies.pop() if currencies else DOLLARS)


def _divided(entry: str) -> tuple[str, list[tuple[str, str]]]:
    """A model's name may hold colons and digits, so it ends where only prices are left."""
    name_ends = re.finditer(r"[:=]|$", entry.split()[0])
    for end in (0, *(mark.start() for mark in name_ends)):
        if pieces := _pieces(entry[end:]):
            return entry[:end].lower() or _ANY_MODEL, pieces
    raise ValueError(
        f"Write each model's prices for a million tokens as “{EXAMPLE}”, with ; between models"
    )


def _pieces(text: str) -> list[tuple[str, str]]:
    """The numbers, labels and currencies in a text that has nothing else."""
    if not re.fullmatch(r"[\d.,]+", text.strip(":= ")):
        text = re.sub(r"(?<=\d),(?=\d)", ".", text)
    found = list(_PIECE.finditer(text))
    if sum(len(piece[0]) for piece in found) != len(text):
        return []
    return [(piece.lastgroup, piece[0]) for piece in found if piece.lastgroup]


def _price(pieces: list[tuple[str, str]], whose: str) -> Price:
    numbers = [float(value) for kind, value in pieces if kind == "number"]
    labels = [kind for kind, _ in pieces if kind in _LABELS] or _IN_ORDER.get(len(numbers), ())
    if numbers == [0]:
        return Price(0, 0, 0, 0)
    if not len(numbers) == len(labels) == len(set(labels)):
        raise ValueError(f"Label each price{whose} once, as in “{EXAMPLE}”")
    given = dict(zip(labels, numbers, strict=True))
    if missing := [label for label in ("input", "output") if label not in given]:
        raise ValueError(f"The {missing[0]} price{whose} is missing, as in “{EXAMPLE}”")
    if any(0 < number < _LEAST_PRICE for number in numbers):
        raise ValueError(f"Give the prices{whose} for a million tokens, not for one")
    usual = {"cached": given["input"], "write": given["input"] * WRITE_SHARE}
    price = Price(**usual | given)
    if price.cached > price.input:
        raise ValueError(
            f"The cached price{whose} is above its input price. Label them, as in “{EXAMPLE}”"
        )
    return price


def _currency(typed: str) -> str:
    return next(sign for sign, names in CURRENCIES.items() if re.fullmatch(names, typed.lower()))
