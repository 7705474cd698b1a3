"""Where each row, dot and label of a page goes. The same page and fonts always give the same.

A phone shows the picture at a third of its size, so no type is under 33 pixels.
"""

from dataclasses import dataclass
from typing import Literal

from engine.canon.picture.layout import WIDTH, WORD_SIZE, Box
from engine.canon.picture.lettering import Line, fitted, measured
from engine.fonts import Fonts
from engine.locales import tr
from engine.writing.worldlines.overview import Overview, overview_of
from engine.writing.worldlines.rows import Page, Row

MARGIN = 44
RUN_OFF = 44
"""The room above and below the bands, in which lines that go on to other pages fade."""
BEND = 22
"""How far a fork's curve reaches into the bands beside its own."""

_NAME_SIZES = (42, 38)
_LANE, _ALL_LANES, _RADIUS = 60, 360, 17
_INDENT, _PADDING, _LEADING = 48, 13, 3
_FORK_HEIGHT = 18


@dataclass(frozen=True, slots=True)
class Label:
    line: Line
    left: int
    top: int
    tone: Literal["name", "quiet", "line"]

    @property
    def box(self) -> Box:
        return Box(self.left, self.top, self.left + self.line.width, self.top + self.line.height)


@dataclass(frozen=True, slots=True)
class Band:
    """A row, across the whole picture."""

    row: Row
    top: int
    bottom: int
    y: int
    """Of its dot."""
    labels: tuple[Label, ...] = ()


@dataclass(frozen=True, slots=True)
class Layout:
    heading: tuple[Label, ...]
    overview: Overview | None
    bands: tuple[Band, ...]
    lane_width: int
    height: int
    unwritten: int

    @property
    def radius(self) -> int:
        return min(_RADIUS, self.lane_width // 2)

    def x(self, lane: int) -> int:
        return _x(lane, self.lane_width)


def _x(lane: int, lane_width: int) -> int:
    return MARGIN + 2 * _RADIUS + lane * lane_width


def lay_out(page: Page, fonts: Fonts) -> Layout:
    heading = _heading(page, fonts)
    top = max(label.box.bottom for label in heading) + 24
    if overview := overview_of(page, MARGIN, top, WIDTH - MARGIN):
        top = overview.box.bottom + 8
    top += RUN_OFF if page.number else 8
    lane_width = min(_LANE, _ALL_LANES // max(len(row.above) for row in page.rows))
    bands: list[Band] = []
    number = unwritten = 0
    for row in page.rows:
        if row.stop is None:
            # With no stop before it, it has no band to reach into.
            if not bands or bands[-1].row.stop is None:
                top += 2 * BEND if bands or not page.number else BEND
            bands.append(Band(row, top, top + _FORK_HEIGHT, top))
        else:
            number += row.stop.save_id is not None
            name = fonts.written(fonts.legible(row.name))
            unwritten += not name
            left = _x(len(row.above) - 1, lane_width) + _INDENT
            name = name or fonts.legible(tr("No. {number} in the menu", number=number))
            bands.append(_band(row, name, left, top, fonts))
        top = bands[-1].bottom
    height = top + (RUN_OFF + 12 if page.rows[-1].below else 32)
    return Layout(heading, overview, tuple(bands), lane_width, height, unwritten)


def _heading(page: Page, fonts: Fonts) -> tuple[Label, ...]:
    labels = [Label(measured(fonts.legible(page.summary), WORD_SIZE, fonts), MARGIN, 36, "quiet")]
    if page.place:
        place = measured(fonts.legible(page.place), WORD_SIZE, fonts)
        labels.append(Label(place, WIDTH - MARGIN - place.width, 36, "quiet"))
    return tuple(labels)


def _band(row: Row, name: str, left: int, top: int, fonts: Fonts) -> Band:
    room, labels, y = WIDTH - MARGIN - left, [], top + _PADDING
    for line in fitted(name, _NAME_SIZES, room, fonts):
        if line.runs:
            labels.append(Label(line, left, y, "name"))
            y += line.height + _LEADING
    when, where = (
        measured(fonts.legible(text), WORD_SIZE, fonts) for text in (row.when, row.where)
    )
    labels.append(Label(when, left, y, "quiet"))
    if (after := when.width + WORD_SIZE * 3 // 4) + where.width <= room:
        labels.append(Label(where, left + after, y, "line"))
    else:
        labels.append(Label(where, left, y + when.height + _LEADING, "line"))
    first = labels[0]
    middle = first.top + first.line.above - first.line.size * 7 // 20
    bottom = max(label.box.bottom for label in labels) + _PADDING
    return Band(row, top, bottom, middle, tuple(labels))
