"""Draws a circle as a PNG."""

import io
from dataclasses import dataclass

from PIL import Image, ImageColor, ImageDraw

from engine import fonts
from engine.canon.picture import lettering
from engine.canon.picture.figure import COLOURS, Figure, alt_text
from engine.canon.picture.layout import WIDTH, WORD_SIZE, Box, Disc, Layout, lay_out
from engine.fonts import BACKGROUND, GRID, INK

_BRIGHT, _QUIET = "#ffffff", "#b0b5bd"
# Pillow's shapes have hard edges, so they are drawn this much larger and reduced.
_FINENESS = 2
_RING_WIDTH, _RIM_WIDTH, _CLEARANCE = 3, 5, 6
_SPOKE_STRENGTH = 0.42


@dataclass(frozen=True, slots=True)
class Picture:
    png: bytes
    alt: str
    unwritten: int
    """How many names no installed font could write."""


def picture_of(figure: Figure) -> Picture:
    """It blocks, so call it in a thread."""
    with lettering.lock:
        layout = lay_out(figure, fonts.installed())
        image = _shapes(layout)
        _write(image, layout)
    png = io.BytesIO()
    image.save(png, "PNG", compress_level=3)
    return Picture(png.getvalue(), alt_text(figure), layout.unwritten)


def _shapes(layout: Layout) -> Image.Image:
    size = (WIDTH * _FINENESS, (layout.bottom - layout.top) * _FINENESS)
    image = Image.new("RGB", size, BACKGROUND)
    pen = ImageDraw.Draw(image)

    def corners(box: Box, grown: int = 0) -> list[int]:
        left, top = box.left - grown, box.top - layout.top - grown
        right, bottom = box.right + grown, box.bottom - layout.top + grown
        return [value * _FINENESS for value in (left, top, right, bottom)]

    def fill(disc: Disc) -> None:
        bounds, share = corners(disc.box), 360 / len(disc.shades)
        pen.ellipse(corners(disc.box, _CLEARANCE), BACKGROUND)
        if disc.shades == ("unstated",):
            pen.ellipse(bounds, outline=COLOURS["unstated"], width=_RIM_WIDTH * _FINENESS)
            return
        for at, shade in enumerate(disc.shades):
            pen.pieslice(bounds, at * share - 90, (at + 1) * share - 90, COLOURS[shade])

    hub, _ = layout.centre
    pen.ellipse(corners(layout.ring), outline=GRID, width=_RING_WIDTH * _FINENESS)
    for disc, _ in layout.people:
        ends = corners(Box(hub.x, hub.y, disc.x, disc.y))
        colour = faded(COLOURS[disc.shades[0]], _SPOKE_STRENGTH)
        pen.line(ends, colour, disc.radius // 6 * _FINENESS)
    for _, label in (layout.centre, *layout.people):
        pen.rounded_rectangle(corners(label.box, 2 * _CLEARANCE), 16 * _FINENESS, BACKGROUND)
    for disc, _ in (*layout.people, *layout.legend):
        fill(disc)
    pen.ellipse(corners(hub.box, 3 * _CLEARANCE), BACKGROUND)
    pen.ellipse(corners(hub.box), GRID, INK, _RIM_WIDTH * _FINENESS)
    pen.ellipse(corners(hub.box, -hub.radius * 2 // 3), INK)
    return image.reduce(_FINENESS)


def faded(colour: str, strength: float) -> str:
    pairs = zip(ImageColor.getrgb(colour), ImageColor.getrgb(BACKGROUND), strict=True)
    return "#" + bytes(round(behind + (own - behind) * strength) for own, behind in pairs).hex()


def _write(image: Image.Image, layout: Layout) -> None:
    pen = ImageDraw.Draw(image)
    labels = [label for _, label in (layout.centre, *layout.people, *layout.legend)]
    for label in filter(None, (*labels, layout.more)):
        for line, left, baseline in label.placed():
            colour = _QUIET if line.size == WORD_SIZE else _BRIGHT
            lettering.write(pen, line, left, baseline - layout.top, colour)
