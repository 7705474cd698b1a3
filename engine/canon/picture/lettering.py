"""Text measured in the fonts that will draw it, and fitted to a width."""

import math
import threading
from bisect import bisect_right
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby

from PIL import ImageDraw, ImageFont

from engine.fonts import Face, Fonts

# A line's least extent above and below its baseline, in sizes of its type.
_ABOVE, _BELOW = 0.9, 0.26
# More than fits two lines, so that a name of any length costs the same.
_MOST_CHARACTERS = 120

lock = threading.Lock()
"""Held to measure or write. FreeType's faces are cached, and are not safe across threads."""


@dataclass(frozen=True, slots=True)
class Run:
    """Characters that one face writes. `x` is from its line's left edge."""

    text: str
    face: Face
    x: int


@dataclass(frozen=True, slots=True)
class Line:
    """All its ink lies within `width`, `above` and `below`."""

    runs: tuple[Run, ...]
    size: int
    width: int
    above: int
    below: int

    @property
    def text(self) -> str:
        return "".join(run.text for run in self.runs)

    @property
    def height(self) -> int:
        return self.above + self.below


@lru_cache(32)
def font_of(face: Face, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(face.path, size, index=face.index)


@lru_cache(4096)
def measured(text: str, size: int, fonts: Fonts) -> Line:
    """`text` is as `Fonts.written` gives it."""
    placed, pen = [], 0
    left, right, above, below = 0.0, 0.0, size * _ABOVE, size * _BELOW
    for found, characters in groupby(text, fonts.face_of):
        face, part = found or fonts.faces[0], "".join(characters)
        font = font_of(face, size)
        ink = font.getbbox(part, anchor="ls")
        left, right = min(left, pen + ink[0]), max(right, pen + ink[2])
        above, below = max(above, -ink[1]), max(below, ink[3])
        placed.append((part, face, pen))
        pen += round(font.getlength(part))
    runs = tuple(Run(part, face, x - math.floor(left)) for part, face, x in placed)
    return Line(runs, size, math.ceil(right - left), math.ceil(above), math.ceil(below))


@lru_cache(1024)
def fitted(text: str, sizes: tuple[int, ...], width: int, fonts: Fonts) -> tuple[Line, ...]:
    """One line or two, in the largest size that breaks no word. Else in the last, cut short."""
    text = text[:_MOST_CHARACTERS]
    for size in sizes:
        if (whole := measured(text, size, fonts)).width <= width:
            return (whole,)
    for size in sizes:
        halves = [
            (measured(text[: at + 1].rstrip(), size, fonts), measured(text[at + 1 :], size, fonts))
            for at in _breaks(text[: _fitting(text, "", size, width, fonts) + 1])
        ]
        if fit := [pair for pair in halves if max(line.width for line in pair) <= width]:
            return min(fit, key=lambda pair: max(line.width for line in pair))
    size = sizes[-1]
    count = _fitting(text, "", size, width, fonts)
    count = max((at + 1 for at in _breaks(text[:count])), default=count)
    first, text = measured(text[:count].rstrip(), size, fonts), text[count:].lstrip()
    if measured(text, size, fonts).width > width:
        text = text[: _fitting(text, "…", size, width, fonts)].rstrip(" ,") + "…"
    return first, measured(text, size, fonts)


def write(pen: ImageDraw.ImageDraw, line: Line, left: int, baseline: int, colour: str) -> None:
    for run in line.runs:
        at = (left + run.x, baseline)
        pen.text(at, run.text, colour, font_of(run.face, line.size), anchor="ls")


def _breaks(text: str) -> list[int]:
    return [at for at, character in enumerate(text) if at and character in " -·・、"]


def _fitting(text: str, ending: str, size: int, width: int, fonts: Fonts) -> int:
    """How many of its first characters fit, with this after them."""

    def width_of(count: int) -> int:
        return measured(text[:count].rstrip(" ,") + ending, size, fonts).width

    return bisect_right(range(1, len(text) + 1), width, key=width_of)
