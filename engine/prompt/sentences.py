"""Splitting text into sentences, and cutting some of them out."""

import re
from collections.abc import Callable
from itertools import pairwise

_PAIRED = (('"', '"'), ("*", "*"), ("“", "”"), ("「", "」"))

_END = re.compile(
    r"""(?<!\b[MD]r)(?<!\bM[r]s)(?<!\b[MS][st])(?<![.!?…])[.!?…]++["”’')*_]*+\s+"""
    r"""|[。！？]++[”」』）*]*+\s*|\n\s*"""
)


def pieces(text: str) -> list[str]:
    """Sentences and lines, each with the space after it, so that joined they are the text."""
    ends = [0, *(match.end() for match in _END.finditer(text)), len(text)]
    return [text[start:end] for start, end in pairwise(ends) if start < end]


def strike(text: str, doomed: Callable[[str], bool]) -> str:
    """The text without the sentences that are doomed, which are given with no space round them.

    A quotation or an action that began or ended in one is still opened and closed.
    """
    kept, opening, struck = "", "", False
    for piece in pieces(text):
        if not (piece.strip() and doomed(piece.strip())):
            kept, opening = kept + opening + piece, ""
            continue
        struck, before = True, kept.rstrip()
        space = max(kept[len(before) :], piece[len(piece.rstrip()) :], key=lambda s: s.count("\n"))
        for left, right in (pair for pair in _PAIRED if _is_open(piece, pair)):
            if left in opening:
                opening = opening.replace(left, "")
            elif _is_open(before, (left, right)):
                before += right
            elif left in piece:
                opening += left
        kept = before + space
    return kept.strip() if struck else text


def _is_open(text: str, pair: tuple[str, str]) -> bool:
    return sum(map(text.count, set(pair))) % 2 == 1
