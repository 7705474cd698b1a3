"""Long texts in passages, for a form's boxes or a model's context, and put together again."""

import re
from collections.abc import Callable, Iterator, Sequence

from engine.prompt.sentences import pieces

# Into lines, sentences and words, each with the space after it.
_CUTS = (re.compile(r"[^\n]+\s*|\s+").findall, pieces, re.compile(r"\S+\s*|\s+").findall)
# Text with no break is cut this finely, so that a piece fits however many tokens its script takes.
_PIECES = 8


def passages(text: str, most: int, size: Callable[[str], int] = len) -> list[str]:
    """Joined they are the text. Each ends with a line if it can, else a sentence, else a word."""
    found: list[list[str]] = [[]]
    room = most
    for part, taken in _parts(text, most, size, 0):
        if taken > room and found[-1]:
            found.append([])
            room = most
        found[-1].append(part)
        room -= taken
    return list(map("".join, found))


def _parts(
    text: str, most: int, size: Callable[[str], int], level: int
) -> Iterator[tuple[str, int]]:
    if (taken := size(text)) <= most:
        yield text, taken
    elif level < len(_CUTS):
        for part in _CUTS[level](text):
            yield from _parts(part, most, size, level + 1)
    else:
        step = max(most // _PIECES, 1)
        for part in (text[at : at + step] for at in range(0, len(text), step)):
            yield part, size(part)


def rejoined(old: Sequence[str], new: Sequence[str]) -> str:
    """Each new passage within the space that the old one had round it, which forms strip."""
    joined = []
    for before, after in zip(old, new, strict=True):
        start = len(before) - len(before.lstrip())
        if after.strip() == before.strip():
            joined.append(before)
        elif after.strip():
            joined.append(before[:start] + after.strip() + before[start:][len(before.strip()) :])
    return "".join(joined)
