"""The small map of all the lines, from left to right, that shows where one page of several lies."""

from collections.abc import Sequence
from dataclasses import dataclass

from engine.canon.picture.layout import Box
from engine.writing.worldlines.lines import UNSAVED, Worldline
from engine.writing.worldlines.rows import Page
from engine.writing.worldlines.survey import Stop

# With more lines than this, a phone shows only a blur.
MAX_TRACKS = 64
_PADDING, _TRACK, _ALL_TRACKS = 32, 32, 190


@dataclass(frozen=True, slots=True)
class Track:
    line: Worldline
    start: tuple[float, float]
    """On its parent's track."""
    y: float
    end: float
    dots: tuple[tuple[float, Stop], ...]


@dataclass(frozen=True, slots=True)
class Overview:
    box: Box
    tracks: tuple[Track, ...]
    step: float
    """Between two moments, across."""
    pitch: float
    """Between two tracks, down."""


def overview_of(page: Page, left: int, top: int, right: int) -> Overview | None:
    """Moments are evenly spaced, however many turns lie between them."""
    if page.count == 1 or len(page.lines) > MAX_TRACKS:
        return None
    depths = {stop.point.depth for line in page.lines for stop in line.stops}
    depths |= {line.fork.depth for line in page.lines if line.fork}
    step = (right - left - 2 * _PADDING) / max(len(depths) - 1, 1)
    x = {depth: left + _PADDING + at * step for at, depth in enumerate(sorted(depths))}
    pitch = min(_TRACK, _ALL_TRACKS / len(page.lines))
    order = _from_the_top(page.lines[0], page.lines)
    y, level = {}, top + _PADDING - pitch
    for line in order:
        plays_on = line.number == UNSAVED and line.parent and line.fork == line.parent.end
        y[line] = level = level if plays_on else level + pitch
    tracks = tuple(
        Track(
            line,
            (x[line.fork.depth] if line.fork else left + _PADDING, y[line.parent or line]),
            y[line],
            x[line.end.depth],
            tuple((x[stop.point.depth], stop) for stop in line.stops),
        )
        for line in order
    )
    return Overview(Box(left, top, right, round(level) + _PADDING), tracks, step, pitch)


def _from_the_top(line: Worldline, lines: Sequence[Worldline]) -> list[Worldline]:
    """The line that leaves last lies nearest, so that none crosses another."""
    leaving = [
        (-one.fork.depth, at) for at, one in enumerate(lines) if one.parent is line and one.fork
    ]
    return [line, *(one for _, at in sorted(leaving) for one in _from_the_top(lines[at], lines))]
