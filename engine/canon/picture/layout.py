"""Where each dot and label of a circle goes. The same figure and fonts always give the same.

A phone shows the picture at a third of its size, so no type is under 33 pixels.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, count

from engine.canon.picture.figure import COLOURS, MAX_DOTS, Figure, Shade, shade_word
from engine.canon.picture.lettering import Line, fitted, measured
from engine.fonts import Fonts

WIDTH = 1080
WORD_SIZE = 33

_MARGIN, _GAP = 28, 12
_MIDDLE = WIDTH // 2
_RING, _SMALL_RING, _FEW = 372, 280, 3
_STRETCH, _NUDGE = 12, 8
_CENTRE_RADIUS, _LEAST_RADIUS, _MOST_RADIUS, _KEY_RADIUS = 58, 18, 46, 14
_CENTRE_SIZES, _NAME_SIZES = (54, 46, 40), (42, 38, 35)
# Side by side, half of each of these and two gaps are less than the ring's radius.
_CENTRE_WIDTH, _LABEL_WIDTH = 400, 290
_LEGEND_ROW, _LEGEND_GAP = 54, 36


@dataclass(frozen=True, slots=True)
class Box:
    left: int
    top: int
    right: int
    bottom: int

    def is_near(self, other: "Box") -> bool:
        across = self.left < other.right + 2 * _GAP and other.left < self.right + 2 * _GAP
        return across and self.top < other.bottom + _GAP and other.top < self.bottom + _GAP


@dataclass(frozen=True, slots=True)
class Disc:
    x: int
    y: int
    radius: int
    shades: tuple[Shade, ...] = ()

    @property
    def box(self) -> Box:
        x, y, radius = self.x, self.y, self.radius
        return Box(x - radius, y - radius, x + radius, y + radius)


@dataclass(frozen=True, slots=True)
class Label:
    """Lines that are centred one under another."""

    left: int
    top: int
    lines: tuple[Line, ...]

    @property
    def box(self) -> Box:
        width, height = _extent(self.lines)
        return Box(self.left, self.top, self.left + width, self.top + height)

    def placed(self) -> Iterator[tuple[Line, int, int]]:
        """Each line, with its left edge and its baseline."""
        top, width = self.top, _extent(self.lines)[0]
        for line in self.lines:
            yield line, self.left + (width - line.width) // 2, top + line.above
            top += line.height


Mark = tuple[Disc, Label]


@dataclass(frozen=True, slots=True)
class Layout:
    """`y` is counted from the centre, and the picture runs from `top` to `bottom`."""

    top: int
    bottom: int
    ring: Box
    centre: Mark
    people: tuple[Mark, ...]
    """In the figure's order. A label has their name, and under it their word."""
    legend: tuple[Mark, ...]
    more: Label | None
    unwritten: int
    """How many names the fonts could not write. Each has its number in the ring instead."""


def lay_out(figure: Figure, fonts: Fonts) -> Layout:
    if not 1 <= len(figure.dots) <= MAX_DOTS:
        raise ValueError(f"a ring holds 1 to {MAX_DOTS} people")
    language = figure.language if fonts.written(shade_word("player", figure.language)) else "en"
    own, *names = map(fonts.written, (figure.centre, *(dot.name for dot in figure.dots)))
    lines = fitted(own, _CENTRE_SIZES, _CENTRE_WIDTH, fonts)
    label = Label(_MIDDLE - _extent(lines)[0] // 2, _CENTRE_RADIUS + _GAP, lines)
    centre = (Disc(_MIDDLE, 0, _CENTRE_RADIUS), label)
    texts = []
    for number, (dot, name) in enumerate(zip(figure.dots, names, strict=True), start=1):
        word = fonts.written(dot.word) or shade_word(dot.shades[0], language)
        texts.append(
            fitted(name or str(number), _NAME_SIZES, _LABEL_WIDTH, fonts)
            + fitted(word, (WORD_SIZE,), _LABEL_WIDTH, fonts)
        )
    across = _RING if len(figure.dots) > _FEW else _SMALL_RING
    # Only marks at one height could meet however tall the ring grew, and the widths rule that out.
    down, people = next(
        (down, people)
        for down in count(across, _STRETCH)
        if (people := _around(centre, _discs(figure, across, down), texts))
    )
    ring = Box(_MIDDLE - across, -down, _MIDDLE + across, down)
    boxes = [ring, *(part.box for mark in (centre, *people) for part in mark)]
    top, bottom = min(box.top for box in boxes), max(box.bottom for box in boxes)
    more = None
    if figure.more:
        line = measured(f"+{figure.more:,}", _NAME_SIZES[0], fonts)
        more = Label(WIDTH - _MARGIN - _GAP - line.width, bottom - line.height, (line,))
        if any(more.box.is_near(box) for box in boxes[1:]):
            more = Label(more.left, bottom + _GAP, more.lines)
        bottom = more.box.bottom
    used = [shade for shade in COLOURS if any(shade in dot.shades for dot in figure.dots)]
    keys = {shade: measured(shade_word(shade, language), WORD_SIZE, fonts) for shade in used}
    legend = _legend(keys, bottom + _LEGEND_GAP)
    bottom = max(label.box.bottom for _, label in legend)
    unwritten = [own, *names].count("")
    return Layout(top - _MARGIN, bottom + _MARGIN, ring, centre, people, legend, more, unwritten)


def _extent(lines: Sequence[Line]) -> tuple[int, int]:
    return max(line.width for line in lines), sum(line.height for line in lines)


def _discs(figure: Figure, across: int, down: int) -> list[Disc]:
    heaviest, discs = max(1, *(dot.weight for dot in figure.dots)), []
    for at, dot in enumerate(figure.dots):
        angle = math.tau * at / len(figure.dots)
        growth = (_MOST_RADIUS - _LEAST_RADIUS) * math.sqrt(max(dot.weight, 0) / heaviest)
        x, y = _MIDDLE + round(across * math.sin(angle)), round(-down * math.cos(angle))
        discs.append(Disc(x, y, _LEAST_RADIUS + round(growth), dot.shades))
    return discs


def _around(
    centre: Mark, discs: Sequence[Disc], texts: Sequence[tuple[Line, ...]]
) -> tuple[Mark, ...] | None:
    """None if the ring is too tight."""
    taken = [disc.box for disc in discs]
    own = [part.box for part in centre]
    if any(a.is_near(b) for a, b in combinations(taken, 2)) or not all(
        _is_free(box, taken) for box in own
    ):
        return None
    taken += own
    labels = {}
    # Those nearest the middle go first, since the others can make way outwards.
    for at in sorted(range(len(discs)), key=lambda at: abs(discs[at].x - _MIDDLE)):
        free = (one for one in _places(discs[at], texts[at]) if _is_free(one.box, taken))
        if (label := next(free, None)) is None:
            return None
        labels[at] = label
        taken.append(label.box)
    return tuple((disc, labels[at]) for at, disc in enumerate(discs))


def _is_free(box: Box, taken: Sequence[Box]) -> bool:
    return not any(map(box.is_near, taken))


def _places(disc: Disc, lines: tuple[Line, ...]) -> Iterator[Label]:
    """On the side away from the centre: squarely, and then ever further out."""
    width, height = _extent(lines)
    top = disc.box.top - _GAP - height if disc.y < 0 else disc.box.bottom + _GAP
    side = (disc.x > _MIDDLE) - (disc.x < _MIDDLE)
    least = _MIDDLE + _GAP if side > 0 else _MARGIN
    most = (_MIDDLE - _GAP if side < 0 else WIDTH - _MARGIN) - width
    for shift in range(0, max(width - disc.radius, 0) // 2 * abs(side) + 1, _NUDGE):
        yield Label(min(max(disc.x - width // 2 + side * shift, least), most), top, lines)


def _legend(keys: dict[Shade, Line], top: int) -> tuple[Mark, ...]:
    """In as few rows as hold it, evenly filled and centred."""
    lead = 2 * _KEY_RADIUS + _GAP

    def width_of(row: Sequence[Shade]) -> int:
        return sum(lead + keys[shade].width + _LEGEND_GAP for shade in row) - _LEGEND_GAP

    shades = list(keys)
    for row_count in count(1):
        size = math.ceil(len(shades) / row_count)
        rows = [shades[at : at + size] for at in range(0, len(shades), size)]
        if max(map(width_of, rows)) <= WIDTH - 2 * _MARGIN:
            break
    marks = []
    for number, row in enumerate(rows):
        left, y = _MIDDLE - width_of(row) // 2, top + number * _LEGEND_ROW + _LEGEND_ROW // 2
        for shade in row:
            label = Label(left + lead, y - keys[shade].height // 2, (keys[shade],))
            marks.append((Disc(left + _KEY_RADIUS, y, _KEY_RADIUS, (shade,)), label))
            left = label.box.right + _LEGEND_GAP
    return tuple(marks)
