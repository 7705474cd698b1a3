"""Long texts in passages, for a form's boxes or a model's context, and put together again."""

from collections.abc import Sequence

from engine.prompt.sentences import pieces


def passages(text: str, length: int) -> list[str]:
    """Joined they are the text. Each ends with a line or a sentence, where there is one."""
    found, start = [], 0
    while len(text) - start > length:
        window = text[start : start + length]
        end = window.rfind("\n", length // 2) + 1 or length - len(pieces(window)[-1]) or length
        found.append(window[:end])
        start += end
    return [*found, text[start:]]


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
