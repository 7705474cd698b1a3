"""Draws a page of worldlines as a PNG."""

import io
import math
from collections.abc import Sequence
from itertools import pairwise

from PIL import Image, ImageDraw

from engine import fonts
from engine.canon.picture import lettering
from engine.canon.picture.drawing import Picture, faded
from engine.canon.picture.layout import WIDTH
from engine.fonts import BACKGROUND
from engine.writing.worldlines.layout import BEND, MARGIN, RUN_OFF, Band, Layout, lay_out
from engine.writing.worldlines.lines import UNSAVED, Worldline
from engine.writing.worldlines.overview import Overview
from engine.writing.worldlines.rows import Page
from engine.writing.worldlines.words import alt_text

# They can be told apart without full colour vision, and each stop names its line besides.
_COLOURS = ("#56b4e9", "#e69f00", "#2fc79a", "#e28fc0", "#f0e442", "#a99cff", "#ff8266")
_BRIGHT, _QUIET, _PANEL, _HERE_PANEL = "#ffffff", "#b0b5bd", "#1a1b1e", "#34363c"
# Pillow's shapes have hard edges, so they are drawn this much larger and reduced.
_FINENESS = 2
_RAIL, _CURVE_STEPS = 8, 16

_Spot = tuple[float, float]


def picture_of(page: Page) -> Picture:
    """It blocks, so call it in a thread."""
    with lettering.lock:
        layout = lay_out(page, fonts.installed())
    canvas = _Canvas(layout.height, colours_of(page.lines))
    if layout.overview:
        _overview(canvas, layout.overview, page)
    _rails(canvas, layout, page)
    _dots(canvas, layout)
    image = canvas.image.reduce(_FINENESS)
    pen = ImageDraw.Draw(image)
    labels = [(label, _QUIET) for label in layout.heading]
    for band in layout.bands:
        tones = {"name": _BRIGHT, "quiet": _QUIET, "line": canvas.colours[band.row.line]}
        labels += [(label, tones[label.tone]) for label in band.labels]
    with lettering.lock:
        for label, colour in labels:
            lettering.write(pen, label.line, label.left, label.top + label.line.above, colour)
    png = io.BytesIO()
    image.save(png, "PNG", compress_level=3)
    return Picture(png.getvalue(), alt_text(page), layout.unwritten)


def colours_of(lines: Sequence[Worldline]) -> dict[Worldline, str]:
    """A line keeps its colour as others are added, and never has its parent's."""
    colours: dict[Worldline, str] = {}
    for line in lines:
        taken = line.parent and colours[line.parent]
        own, spare = (_COLOURS[(line.number + at) % len(_COLOURS)] for at in (-1, 2))
        colours[line] = _QUIET if line.number == UNSAVED else spare if own == taken else own
    return colours


class _Canvas:
    def __init__(self, height: int, colours: dict[Worldline, str]) -> None:
        self.image = Image.new("RGB", (WIDTH * _FINENESS, height * _FINENESS), BACKGROUND)
        self.colours = colours
        self._pen = ImageDraw.Draw(self.image)

    def dot(self, spot: _Spot, radius: float, colour: str) -> None:
        x, y = spot
        self._pen.ellipse(_fine(x - radius, y - radius, x + radius, y + radius), colour)

    def panel(self, corners: Sequence[float], radius: float, colour: str) -> None:
        self._pen.rounded_rectangle(_fine(*corners), round(radius * _FINENESS), colour)

    def stroke(self, path: Sequence[_Spot], width: float, colour: str) -> None:
        for start, end in pairwise(path):
            self._pen.line(_fine(*start, *end), colour, round(width * _FINENESS))
        for spot in path[1:-1]:
            self.dot(spot, width / 2 - 0.5, colour)

    def rail(self, path: Sequence[_Spot], width: float, line: Worldline, colour: str = "") -> None:
        """Dotted, if nothing is saved on it."""
        colour = colour or self.colours[line]
        if line.number != UNSAVED:
            self.stroke(path, width, colour)
            return
        gap, ahead = width * 2, width
        for (x, y), (to_x, to_y) in pairwise(path):
            length = math.hypot(to_x - x, to_y - y)
            while ahead < length:
                share = ahead / length
                self.dot((x + (to_x - x) * share, y + (to_y - y) * share), width / 2, colour)
                ahead += gap
            ahead -= length

    def here(self, spot: _Spot, radius: float, behind: str) -> None:
        for share, colour in ((1, _BRIGHT), (0.74, behind), (0.44, _BRIGHT)):
            self.dot(spot, radius * share, colour)


def _fine(*values: float) -> list[int]:
    return [round(value * _FINENESS) for value in values]


def _curve(*controls: _Spot) -> list[_Spot]:
    def at(share: float) -> _Spot:
        spots = list(controls)
        while len(spots) > 1:
            spots = [
                (x + (u - x) * share, y + (v - y) * share) for (x, y), (u, v) in pairwise(spots)
            ]
        return spots[0]

    return [at(step / _CURVE_STEPS) for step in range(_CURVE_STEPS + 1)]


def _rails(canvas: _Canvas, layout: Layout, page: Page) -> None:
    """Each unbroken run of a line is one path, so that its dots are evenly spaced."""
    width = min(_RAIL, layout.lane_width / 3)
    first, last = layout.bands[0], layout.bands[-1]
    if first.row.stop:
        begins = first.top if page.number else first.y
    else:
        begins = first.top - BEND - (0 if page.number else 12)
    paths: list[tuple[Worldline, list[_Spot]]] = [
        (line, [(layout.x(lane), begins)]) for lane, line in enumerate(first.row.above)
    ]
    lanes = list(paths)
    for band in layout.bands:
        row, lane = band.row, len(band.row.above) - 1
        x, y = layout.x(lane), band.y if row.stop else band.top - BEND
        if row.stop and row.stop.save_id is None:
            corners = (MARGIN // 2, band.top + 3, WIDTH - MARGIN // 2, band.bottom - 3)
            canvas.panel(corners, 22, _HERE_PANEL)
        if row.below[lane : lane + 1] != (row.line,):
            lanes.pop()[1].append((x, y))
            if len(row.below) > lane:
                lanes.append((row.below[lane], [(x, y)]))
                paths.append(lanes[-1])
        if row.stop is None:
            to, end = layout.x(lane + 1), band.bottom + BEND
            bend = _curve((x, y), (x, (y + end) / 2), (to, (y + end) / 2), (to, end))
            lanes.append((row.below[-1], bend))
            paths.append(lanes[-1])
    for _, path in lanes:
        path.append((path[-1][0], last.bottom))
    # A line that leaves another comes out from under it.
    for line, path in sorted(paths, key=lambda one: -(one[0].number or math.inf)):
        canvas.rail(path, width, line)
    if page.number:
        _run_off(canvas, layout, first.row.above, begins, -1, width)
    elif first.row.stop is None:
        canvas.dot((layout.x(0), begins), width * 1.2, canvas.colours[first.row.line])
    _run_off(canvas, layout, last.row.below, last.bottom, 1, width)


def _run_off(
    canvas: _Canvas, layout: Layout, lanes: Sequence[Worldline], y: int, way: int, width: float
) -> None:
    for lane, line in enumerate(lanes):
        for step, strength in enumerate((0.8, 0.5, 0.25), start=1):
            spot = (layout.x(lane), y + way * step * RUN_OFF / 4)
            canvas.dot(spot, width / 2, faded(canvas.colours[line], strength))


def _dots(canvas: _Canvas, layout: Layout) -> None:
    radius = layout.radius

    def spot(band: Band) -> _Spot:
        return layout.x(len(band.row.above) - 1), band.y

    for before, band in pairwise(layout.bands):
        if band.row.is_tied:
            canvas.stroke([spot(before), spot(band)], radius * 1.3, canvas.colours[band.row.line])
    for band in layout.bands:
        if (stop := band.row.stop) and stop.save_id is None:
            canvas.here(spot(band), radius * 1.35, _HERE_PANEL)
        elif stop:
            canvas.dot(spot(band), radius, canvas.colours[band.row.line])
            canvas.dot(spot(band), radius * 0.4, BACKGROUND)


def _overview(canvas: _Canvas, overview: Overview, page: Page) -> None:
    """This page's saves are lit."""
    box, shown = overview.box, set(page.saves)
    canvas.panel((box.left // 2, box.top, box.right + box.left // 2, box.bottom), 22, _PANEL)
    width = max(2, min(5, overview.pitch / 2.5))
    radius = max(width * 0.7, min(7, overview.step * 0.4, overview.pitch * 0.4))
    for track in reversed(overview.tracks):
        (x, y), colour = track.start, faded(canvas.colours[track.line], 0.62)
        bend = min(16, track.y - y, track.dots[0][0] - x, track.end - x)
        corner = _curve((x, track.y - bend), (x, track.y), (x + bend, track.y))
        canvas.rail([(x, y), *corner, (track.end, track.y)], width, track.line, colour)
        for x, _ in track.dots:
            canvas.dot((x, track.y), radius, colour)
    stops = [(stop, (x, track.y), track) for track in overview.tracks for x, stop in track.dots]
    for stop, spot, track in stops:
        if stop in shown:
            canvas.dot(spot, radius + 3, canvas.colours[track.line])
    canvas.here(next(spot for stop, spot, _ in stops if stop.save_id is None), 15, _PANEL)
