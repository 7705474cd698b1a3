"""Dividing a text into pages that a model can read, and write back, in one go."""

from engine.models.tokens import estimate_tokens
from engine.writing.passages import passages


def pages_of(text: str, *, page_tokens: int) -> list[str]:
    return passages(text, page_tokens, estimate_tokens)
