"""Choosing what fits."""

from collections.abc import Callable, Iterable

from engine.models.tokens import estimate_tokens
from engine.story.turns import Section


def section_tokens(sections: Iterable[Section]) -> int:
    return sum(estimate_tokens(section.text) + 1 for section in sections)


def fit(sections: Iterable[Section], *, budget_tokens: int) -> list[Section]:
    """Take sections in the order given, passing over any that no longer fit."""
    chosen = []
    for section in sections:
        if (tokens := section_tokens([section])) <= budget_tokens:
            chosen.append(section)
            budget_tokens -= tokens
    return chosen


def tail(text: str, *, budget_tokens: int, count: Callable[[str], int] = estimate_tokens) -> str:
    """As much of the end of the text as fits."""
    while text and (tokens := count(text)) > budget_tokens:
        text = text[max(1, len(text) - len(text) * max(budget_tokens, 0) // tokens) :]
    return text


def head(text: str, *, budget_tokens: int) -> str:
    """As much of the start of the text as fits, marked where it is cut."""
    if estimate_tokens(text) <= budget_tokens:
        return text
    start = tail(text[::-1], budget_tokens=budget_tokens - 2)[::-1]
    return f"{start.rstrip()}…" if start else ""
