"""Token counts without a tokenizer: one that errs high, and one that errs low.

docs/models.md compares them with real tokenizers.
"""

import math
import operator
import re
from collections.abc import Callable

# About what a chat template adds around each message.
TOKENS_PER_MESSAGE = 4

ASCII, CJK, OTHER = KINDS = range(3)
Amounts = tuple[float, ...]
"""A number for each of the `KINDS` of text, which tokenizers treat very differently."""

_COMMONEST = b"abcdefghijklmnopqrstuvwxyz "
# Hundredths of a token, by the first byte of a character in UTF-8. Later rows override earlier.
_COSTS: tuple[tuple[bytes | range, int, int], ...] = (
    (range(0x80), 85, ASCII),  # Punctuation
    (_COMMONEST, 25, ASCII),
    (b"ABCDEFGHIJKLMNOPQRSTUVWXYZ", 60, ASCII),
    (b"0123456789\n", 110, ASCII),
    (range(0xC2, 0xE0), 120, OTHER),  # Accented Latin, Greek, Hebrew, Arabic
    (range(0xD0, 0xD4), 65, OTHER),  # Cyrillic
    (range(0xE0, 0xE3), 160, OTHER),  # Indian scripts, symbols
    (range(0xE3, 0xF0), 160, CJK),
    (range(0xF0, 0xF5), 320, OTHER),  # Emoji and rare characters
)
_ROW_OF = {byte: row for row, (first_bytes, _, _) in enumerate(_COSTS) for byte in first_bytes}
_ROWS = bytes(_ROW_OF.get(byte, len(_COSTS)) for byte in range(256))
_MARK_AFTER_WORD = re.compile(r"[.,:;!?](?<=[a-z].)\s")
_NOT_CHINESE = bytes(byte for byte in range(256) if not 0xE4 <= byte <= 0xE9)


def _counts(text: str) -> list[int]:
    """For each row of `_COSTS`, up to the last that it may have. Most bytes are read only once."""
    data = text.encode(errors="replace")
    rest = data.translate(_ROWS, _COMMONEST)
    counts = [rest.count(0), len(data) - len(rest), rest.count(2), rest.count(3)]
    if len(data) > len(text):
        counts += map(rest.count, range(len(counts), len(_COSTS)))
    return counts


def scaled_estimate(scale: Amounts) -> Callable[[str], int]:
    """`estimate_tokens`, with each kind of text counted so many times over."""
    costs = [round(cost * scale[kind] * 100) for _, cost, kind in _COSTS]

    def estimate(text: str) -> int:
        return math.ceil(sum(map(operator.mul, _counts(text), costs)) / 10_000)

    return estimate


_unscaled = scaled_estimate((1, 1, 1))


def estimate_tokens(text: str) -> int:
    """About how many tokens `text` takes, erring high. A whole is never more than its parts."""
    return _unscaled(text)


def estimate_by_kind(text: str) -> Amounts:
    """The parts that `estimate_tokens` adds up."""
    hundredths = [0 for _ in KINDS]
    for count, (_, cost, kind) in zip(_counts(text), _COSTS, strict=False):
        hundredths[kind] += count * cost
    return tuple(amount / 100 for amount in hundredths)


def fewest_tokens(text: str) -> int:
    """A count that no real tokenizer goes under on prose."""
    # Tokenizers split at spaces, and between a word and the mark after it, before they merge.
    pieces = len(text.split()) + len(_MARK_AFTER_WORD.findall(text))
    chinese = len(text.encode(errors="replace").translate(None, _NOT_CHINESE))
    return int(0.9 * pieces + 0.4 * chinese)
