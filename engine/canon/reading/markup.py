"""Takes out of a script what is no part of it. Every line keeps its number."""

import re
from collections.abc import Sequence

_LICENCE_ENDS = re.compile(r"\*\*\* ?START OF TH|\*END\*THE SMALL PRINT", re.I)
_LICENCE_BEGINS = re.compile(r"\*\*\* ?END OF TH|End of (?:the |this )?Project Gutenberg", re.I)
_EMPHASIS = re.compile(r"\*\*(?=[^\s*])|(?<=[^\s*])\*\*|(?<![^\W_])_|_(?![^\W_])")
_MAX_TITLE_PAGE_LINES = 20
_HIDDEN = re.compile(r"/\*|\*/|\[\[|\]\]|<!--|-->")


def cleaned(given: Sequence[str]) -> list[str]:
    """With emphasis taken out, and blank where a licence, a title page or an author's note was."""
    lines: list[str] = []
    kept = 0
    is_licence = False
    for line in given:
        line = line.rstrip().lstrip("\ufeff")
        if "*" in line or "_" in line or "utenberg" in line:
            if _LICENCE_ENDS.match(line):
                lines[kept:] = [""] * (len(lines) - kept)
                line, kept, is_licence = "", len(lines), False
            elif _LICENCE_BEGINS.match(line):
                kept, is_licence = len(lines), True
            elif line.strip("*_ \t"):
                line = _EMPHASIS.sub("", line).rstrip()
        lines.append("" if is_licence else line)
    if lines and lines[0].startswith("Title:") and "" in lines[:_MAX_TITLE_PAGE_LINES]:
        end = lines.index("")
        lines[:end] = [""] * end
    _take_out_notes(lines)
    return lines


def _take_out_notes(lines: list[str]) -> None:
    opened: tuple[int, int] | None = None
    for at, line in enumerate(lines):
        for mark in _HIDDEN.finditer(line):
            if mark[0] in ("/*", "[[", "<!--"):
                opened = opened or (at, mark.start())
            elif opened:
                start, column = opened
                before, after = lines[start][:column], line[mark.end() :]
                lines[start : at + 1] = [""] * (at + 1 - start)
                lines[start] = before if start == at else before.rstrip()
                lines[at], opened = (lines[at] + after).rstrip(), None
                break
