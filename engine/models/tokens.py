"""Token counts without a tokenizer: one that errs high, and one that errs low.

docs/models.md compares them with real tokenizers.
"""

import math
import re

# Hundredths of a token, by the first byte of a character in UTF-8. Later rows override earlier.
_COSTS: tuple[tuple[bytes | range, int], ...] = (
    (range(0x80), 85),  # Punctuation
    (b"abcdefghijklmnopqrstuvwxyz ", 25),
    (b"ABCDEFGHIJKLMNOPQRSTUVWXYZ", 60),
    (b"0123456789\n", 110),
    (range(0xC2, 0xE0), 120),  # Accented Latin, Greek, Hebrew, Arabic
    (range(0xD0, 0xD4), 65),  # Cyrillic
    (range(0xE0, 0xF0), 160),  # Chinese, Japanese, Korean, Indian scripts, symbols
    (range(0xF0, 0xF5), 320),  # Emoji and rare characters
)
_ROW_OF = {byte: row for row, (first_bytes, _) in enumerate(_COSTS) for byte in first_bytes}
_ROWS = bytes(_ROW_OF.get(byte, len(_COSTS)) for byte in range(256))
_MARK_AFTER_WORD = re.compile(r"[a-z][.,:;!?]\s")
_NOT_CHINESE = bytes(byte for byte in range(256) if not 0xE4 <= byte <= 0xE9)


def estimate_tokens(text: str) -> int:
    """About how many tokens `text` takes, erring high. A whole is never more than its parts."""
    rows = text.encode(errors="replace").translate(_ROWS)
    return math.ceil(sum(rows.count(row) * cost for row, (_, cost) in enumerate(_COSTS)) / 100)


def fewest_tokens(text: str) -> int:
    """A count that no real tokenizer goes under on prose."""
    # Tokenizers split at spaces, and between a word and the mark after it, before they merge.
    pieces = len(text.split()) + len(_MARK_AFTER_WORD.findall(text))
    chinese = len(text.encode(errors="replace").translate(None, _NOT_CHINESE))
    return int(0.9 * pieces + 0.4 * chinese)
