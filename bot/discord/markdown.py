"""Reads Discord's markdown far enough to know what is open at each point of a text.

The text may be an unfinished stream, so an opener counts without its closer having been seen. In
exchange, marks that prose uses for other things (`5*3`, `snake_case`, `^_^`) open nothing.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import NamedTuple

import regex

FENCE = "```"
LINK = r"""https?://[^\s<>`\u3000-\u303f\uff00-\uffef]+(?<![*_~|.,:;!?"')\]])"""
LINE_PREFIX = regex.compile(
    r"(?P<quote>>>> |> )?(?P<lead>(?:#{1,3}|-#| {0,12}(?:[-*]|\d{1,4}\.)) (?=\S))?"
)

_CHINESE_STOPS = "。！？…；，、"
# `\X` counts back to the start of a row of flags to pair them up, which would not be linear.
_FLAG = r"[\U0001f1e6-\U0001f1ff]{2}"
_PLAIN = rf"{_FLAG}|(?!https?://|[\s*_~|`\\<\[{_CHINESE_STOPS}])\X"
_TEXT = rf"(?:(?=[{_CHINESE_STOPS}”’」』）】》])\X){{1,8}}|(?:{_PLAIN}){{1,8}}|\X"
_SPACE = r"(?P<space>\s*\n|\s+)"
_IN_PROSE = regex.compile(
    rf"{_SPACE}|(?P<fence>```(?:[\w+#.-]{{0,32}}\n)?)|(?P<ticks>``?)|\*\ufe0f?\u20e3"
    r"|(?P<marks>\*+|_+|~~+|\|\|)|\\[[:punct:]]"
    r"|\[[^\[\]\n]{1,300}\]\(<?https?://[^\s)]{1,2000}\)"
    r"|<(?:[@#:]|a:|t:|https?:)[^\s<>]{1,2000}>|</[\w -]{1,100}:\d+>|@everyone|@here"
    rf"|{LINK}|{_TEXT}"
)
_IN_CODE = regex.compile(rf"{_SPACE}|(?P<ticks>`{{1,3}})|{LINK}|{_TEXT}")
_LOOKAHEAD = 500
# Letters, spaces and stops, none of which can open or close anything.
_INERT = re.compile(
    r"(?:[ A-Za-gi-z0-9,.!?;:'\"()\-–—‘’“”…，。！？、：；「」\u4e00-\u9fff]+|h(?!ttps?://))+"
)


class Kind(Enum):
    GAP = auto()  # white space, and the quote, heading or bullet prefix of a line
    TEXT = auto()  # a few graphemes, or one whole link, mention or escape
    OPENER = auto()
    CLOSER = auto()


@dataclass(frozen=True, slots=True)
class Markup:
    """What is in force at one point of a text."""

    quote: str = ""
    lead: str = ""  # this line's heading or bullet
    marks: tuple[str, ...] = ()
    code: str = ""  # inline backticks, or a fence with its language and line break

    @property
    def fenced(self) -> bool:
        return self.code.startswith(FENCE)

    def closing(self) -> str:
        """The text that ends a message here."""
        code = f"\n{self._fence_margin()}{FENCE}" if self.fenced else self.code
        return code + "".join(reversed(self.marks))

    def opening(self, *, at_line_start: bool) -> str:
        """The text that starts a new message here. A bullet is not repeated in mid-line."""
        lead = self.lead if at_line_start or "#" in self.lead else ""
        return self.quote + lead + "".join(self.marks) + self.code + self._fence_margin()

    def _fence_margin(self) -> str:
        return self.quote if self.fenced and self.quote == "> " else ""


class Token(NamedTuple):
    kind: Kind
    start: int
    end: int
    after: Markup


def length(text: str) -> int:
    """Count in UTF-16 units, which is never less than Discord counts."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def clip(text: str, limit: int) -> str:
    """Shorten plain text to `limit` units at a grapheme's edge, marking the cut."""
    if length(text) <= limit:
        return text
    kept = ""
    for grapheme in regex.findall(r"\X", text[:limit]):
        if length(kept + grapheme) >= limit:
            break
        kept += grapheme
    return kept.rstrip() + "…"


def ends_open(text: str) -> bool:
    """Whether any markup is left open at the text's end."""
    last = Markup()
    for token in scan(text, coarsely=True):
        last = token.after
    return bool(last.closing())


def scan(text: str, *, coarsely: bool = False) -> Iterator[Token]:
    """Yield tokens that cover the text, in linear time. `coarsely` passes over plain words."""
    markup = Markup()
    position = 0
    while position < len(text):
        if position == 0 or text[position - 1] == "\n":
            prefix = _line_prefix(text, position, markup)
            yield prefix
            position, markup = prefix.end, prefix.after
        if coarsely and (words := _INERT.match(text, position)):
            position = words.end()
        match = (_IN_CODE if markup.code else _IN_PROSE).match(text, position)
        if match is None:
            return
        kind, markup = _read(text, match, markup)
        yield Token(kind, position, match.end(), markup)
        position = match.end()


def _line_prefix(text: str, start: int, markup: Markup) -> Token:
    if markup.code:
        quoted = markup.quote == "> " and text.startswith("> ", start)
        return Token(Kind.GAP, start, start + 2 * quoted, replace(markup, lead=""))
    match = LINE_PREFIX.match(text, start)
    assert match is not None  # every part of the pattern is optional
    quote = markup.quote if markup.quote == ">>> " else match["quote"] or ""
    after = replace(markup, quote=quote, lead=match["lead"] or "")
    return Token(Kind.GAP, start, match.end(), after)


def _read(text: str, match: regex.Match[str], markup: Markup) -> tuple[Kind, Markup]:
    found = match[0]
    match match.lastgroup:
        case "space":
            return Kind.GAP, markup
        case "fence":
            return Kind.OPENER, replace(markup, code=found.rstrip("\n") + "\n")
        case "ticks" if markup.code:
            if found == (FENCE if markup.fenced else markup.code):
                return Kind.CLOSER, replace(markup, code="")
        case "ticks":
            line, line_break, _ = text[match.end() : match.end() + _LOOKAHEAD].partition("\n")
            unfinished = not line_break and not _in_word(text[match.start() - 1 : match.start()])
            if found in line or unfinished:
                return Kind.OPENER, replace(markup, code=found)
        case "marks":
            return _read_marks(text, match.start(), match.end(), markup)
    return Kind.TEXT, markup


def _read_marks(text: str, start: int, end: int, markup: Markup) -> tuple[Kind, Markup]:
    run = text[start:end]
    if len(run) > (3 if run[0] in "*_" else 2):
        return Kind.TEXT, markup
    before, after = text[start - 1 : start] or " ", text[end : end + 1] or " "
    marks = list(markup.marks)
    opened = closed = False
    for mark in (run[:2], run[2:]) if len(run) == 3 else (run,):
        if mark in marks and _closes(mark, before, after):
            marks.remove(mark)
            closed = True
        elif _opens(mark, " " if closed else before, after) or (
            len(mark) == 2
            and mark != "__"
            and mark in text[end : end + _LOOKAHEAD].partition("\n")[0]
        ):
            # A second opener shows that the first was a stray.
            marks = [*(other for other in marks if other != mark), mark]
            opened = True
    kind = Kind.TEXT if opened == closed else Kind.OPENER if opened else Kind.CLOSER
    return kind, replace(markup, marks=tuple(marks))


def _closes(mark: str, before: str, after: str) -> bool:
    if mark[0] == "_" and _in_word(after):
        return False
    return mark != "*" or not before.isspace()


def _opens(mark: str, before: str, after: str) -> bool:
    if after.isspace() or after in ",;:!?)。，！？）":
        return False
    if mark[0] == "_":
        return not before.isalnum() and (after.isalnum() or after in "*~|\"'“‘「(（…")
    # Chinese has no spaces to set markup apart, but does use `~~` as a drawl.
    return not (before.isalnum() if mark == "~~" else _in_word(before))


def _in_word(character: str) -> bool:
    return character.isascii() and character.isalnum()
