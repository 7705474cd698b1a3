"""Token counts without a tokenizer: one that errs high, and one that errs low."""

import math


def estimate_tokens(text: str) -> int:
    """About how many tokens `text` takes, erring high."""
    return math.ceil(len(text.encode(errors="replace")) / 3)


def fewest_tokens(text: str) -> int:
    """A count that no real tokenizer goes under on prose."""
    return len(text) // 8
