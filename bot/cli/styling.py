"""Turns untrusted text into what is safe, and pleasant, to print."""

import re
from datetime import datetime

from rich.style import Style
from rich.text import Text

# As Discord writes a moment, with or without how long it is until then.
_TIMESTAMP = re.compile(r"<t:(\d{1,10}):[fR]>(?: \(<t:\d+:R>\))?")
# Whole escape sequences go, so that no litter is left; then any other control, and the
# overrides that reorder a line.
_UNSAFE = re.compile(
    r"(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]"
    r"|(?:\x1b[\]PX^_]|\x9d)[^\x07\x1b\x9c\n]*(?:\x07|\x1b\\|\x9c)"
    r"|[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)
_STARS = re.compile(r"(?<![*\\])(\*{1,3})(?!\*)")
_CODE = re.compile(r"`([^`\n]+)`")


def safe(text: str) -> str:
    return _UNSAFE.sub("", _TIMESTAMP.sub(_local_time, text) if "<t:" in text else text)


def _local_time(stamp: re.Match[str]) -> str:
    return datetime.fromtimestamp(int(stamp[1])).astimezone().strftime("%Y-%m-%d %H:%M")


def prose(text: str) -> Text:
    """Styles *actions* and **stress**.

    Emphasis that is never closed lasts to the end of its line, so that the start of a reply
    looks the same before and after the rest has arrived.
    """
    return Text("\n").join(map(_emphasised, safe(text).split("\n")))


def _emphasised(line: str) -> Text:
    styled, pieces = Text(), _STARS.split(line)
    italic = bold = False
    for position, piece in enumerate(pieces):
        if position % 2:
            before, after = pieces[position - 1][-1:], pieces[position + 1][:1]
            slants, thickens = len(piece) != 2, len(piece) != 1
            closes = ((slants and italic) or (thickens and bold)) and bool(before.strip())
            opens = bool(after.strip()) and not (before.isascii() and before.isalnum())
            if closes or opens:
                italic, bold = italic ^ slants, bold ^ thickens
                continue
        styled.append(piece, Style(italic=italic, bold=bold, color="cyan" if italic else None))
    return styled


def with_code(text: str, style: str = "") -> Text:
    """Styles the `code spans` of a view's text."""
    styled = Text(style=style)
    for position, piece in enumerate(_CODE.split(safe(text))):
        styled.append(piece, "green" if position % 2 else "")
    return styled
