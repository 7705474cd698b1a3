"""Dividing a text into pages that a model can read, and write back, in one go."""

from collections.abc import Iterator

from engine.models.tokens import estimate_tokens
from engine.prompt.sentences import pieces

# No script takes more tokens than this for a character.
_DENSEST = 3


def pages_of(text: str, *, page_tokens: int) -> list[str]:
    """Joined, they are the text. They end with a line where they can, else with a sentence."""
    pages: list[list[str]] = [[]]
    room = page_tokens
    for part, tokens in _parts(text, page_tokens):
        if tokens > room and pages[-1] and not part.isspace():
            pages.append([])
            room = page_tokens
        pages[-1].append(part)
        room -= tokens
    return list(map("".join, pages))


def _parts(text: str, most: int) -> Iterator[tuple[str, int]]:
    for line in text.splitlines(keepends=True):
        if (tokens := estimate_tokens(line)) <= most:
            yield line, tokens
            continue
        for sentence in pieces(line):
            step = len(sentence) if estimate_tokens(sentence) <= most else most // _DENSEST
            for part in (sentence[at : at + step] for at in range(0, len(sentence), step)):
                yield part, estimate_tokens(part)
