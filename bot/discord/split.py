"""Splits long text into messages that each fit and each render alone."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from itertools import accumulate

import regex

from bot.discord.markdown import LINE_PREFIX, Kind, Markup, Token, ends_open, length, scan

MESSAGE_LIMIT = 2000

_TRAILERS = r"""[*_~|`"')\]”’」』）】》]{0,8}"""
_AFTER_SENTENCE = regex.compile(rf"(?<=[。！？…]{_TRAILERS}|[.!?]{_TRAILERS}(?=\s))")
_AFTER_CLAUSE = regex.compile(rf"(?<=[；，、]{_TRAILERS})")
_CLINGS_TO_PREVIOUS = regex.compile(r"[\p{M}\u200d。！？…；，、”’」』）】》]")
_GRAPHEME = regex.compile(r"\X")


class _Break(IntEnum):
    """Places to end a message, worst first."""

    INSIDE_LINK = 0  # only for a link that no message can hold
    GRAPHEME = 1
    WORD = 2
    SENTENCE = 3
    LINE = 4
    PARAGRAPH = 5


@dataclass(frozen=True, slots=True)
class _Cut:
    end: int
    resume: int
    quality: _Break = _Break.GRAPHEME
    closing: str = ""
    opening: str = ""


def split_text(text: str, limit: int = MESSAGE_LIMIT) -> list[str]:
    """Split at the most natural breaks, closing markup before each and reopening it after.

    Text that fits is only stripped, and blank text has no parts. A cut depends on the text up to
    it, so while a stream grows, the parts before the last stay as they are.
    """
    if limit < 2:
        raise ValueError("A message must have room for any one character.")
    text = text.strip()
    if length(text) <= limit:
        return [text] if text else []

    text = close_markup(text)
    units = [0, *accumulate(2 if character > "\uffff" else 1 for character in text)]
    cuts = list(_cuts(text, limit))
    ends = [cut.end for cut in cuts]
    parts: list[str] = []
    start = _Cut(0, 0)
    while True:
        ceiling = units[start.resume] + limit - length(start.opening)
        if units[-1] <= ceiling:
            parts.append(start.opening + text[start.resume :])
            return [part for part in parts if part.strip()]
        reach = bisect_right(units, ceiling) - 1
        nearby = cuts[bisect_right(ends, start.resume) : bisect_right(ends, reach)]
        fitting = [cut for cut in nearby if units[cut.end] + len(cut.closing) <= ceiling]
        if fitting:
            cut = _best(fitting, halfway=(start.resume + reach) // 2)
            parts.append(start.opening + text[start.resume : cut.end] + cut.closing)
        else:
            # Nothing but marks, or one endless grapheme: fitting matters more than rendering.
            reach = bisect_right(units, units[start.resume] + limit) - 1
            cut = _Cut(reach, reach)
            parts.append(text[start.resume : reach])
        start = cut


def close_markup(text: str) -> str:
    """Close what an unfinished text left open, and drop openers that hold nothing yet."""
    if not ends_open(text):
        return text
    tokens = list(scan(text))
    while tokens and (tokens[-1].kind in (Kind.GAP, Kind.OPENER) or _dangles(text, tokens[-1])):
        tokens.pop()
    return text[: tokens[-1].end] + tokens[-1].after.closing() if tokens else ""


def _dangles(text: str, token: Token) -> bool:
    """Whether a last token is half of a closer or of an escape, and would spoil our closer."""
    found = text[token.start : token.end]
    if token.kind is not Kind.TEXT:
        return False
    if found == "\\":
        return not token.after.code
    return found[0] in "*_~|`" and found in token.after.closing()


def _best(cuts: list[_Cut], *, halfway: int) -> _Cut:
    """The last of the most natural breaks, among those that leave the message half full."""
    whole = [cut for cut in cuts if cut.quality > _Break.INSIDE_LINK] or cuts
    late = [cut for cut in whole if cut.end >= halfway] or whole[-1:]
    return max(late, key=lambda cut: (cut.quality, cut.end))


def _cuts(text: str, limit: int) -> Iterator[_Cut]:
    """Every place where a message may end, in order."""
    previous: Token | None = None
    markup = Markup()
    for token in scan(text):
        if token.kind is not Kind.GAP:
            if previous and (cut := _cut_between(text, previous, token, markup)):
                yield cut
            if token.kind is Kind.TEXT and token.end - token.start > limit // 4:
                yield from _cuts_inside(text, token)
            previous = token
        markup = token.after


def _cut_between(text: str, left: Token, right: Token, markup: Markup) -> _Cut | None:
    if left.kind is Kind.OPENER or right.kind is Kind.CLOSER:
        return None
    closing = left.after.closing()
    # A literal mark would fuse with the marks that we add beside it.
    if left.kind is Kind.TEXT and text[left.end - 1] in closing[:1] + "\\":
        return None
    if right.kind is Kind.TEXT and text[right.start] in closing[:1]:
        return None

    gap = text[left.end : right.start]
    line_breaks = gap.count("\n")
    opening = markup.opening(at_line_start=line_breaks > 0)
    if line_breaks:
        if markup.fenced:
            opening += gap.rpartition("\n")[2].removeprefix("> ")[:40]  # its indentation
        quality = _Break.PARAGRAPH if line_breaks > 1 else _Break.LINE
        return _Cut(left.end, right.start, quality, closing, opening)

    prefix = LINE_PREFIX.match(text, right.start)
    if prefix and prefix[0] and not markup.code:
        return None  # it would begin the next message as a quote, heading or bullet
    if not gap and _CLINGS_TO_PREVIOUS.match(text, right.start):
        return None
    if _AFTER_SENTENCE.match(text, left.end):
        quality = _Break.SENTENCE
    elif gap or _AFTER_CLAUSE.match(text, left.end):
        quality = _Break.WORD
    else:
        quality = _Break.GRAPHEME
    return _Cut(left.end, right.start, quality, closing, opening)


def _cuts_inside(text: str, token: Token) -> Iterator[_Cut]:
    closing, opening = token.after.closing(), token.after.opening(at_line_start=False)
    for grapheme in _GRAPHEME.finditer(text, token.start, token.end):
        if grapheme.end() < token.end:
            yield _Cut(grapheme.end(), grapheme.end(), _Break.INSIDE_LINK, closing, opening)
