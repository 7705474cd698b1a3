"""A volume's cover: its title on cloth, under the card's picture if there is one."""

import colorsys
import io
import re
import zlib
from collections.abc import Sequence
from functools import lru_cache

from PIL import Image, ImageDraw, ImageOps

from engine import fonts
from engine.canon.picture import lettering
from engine.canon.picture.lettering import Line
from engine.cards.picture import cropped
from engine.fonts import Fonts
from engine.writing.book.volumes import Volume

WIDTH, HEIGHT = 1200, 1800

_PICTURE_HEIGHT = 1180
_MEASURE = 920
_GOLD, _PAPER = "#cfb070", "#f5eedd"
_TITLE_SIZES = (150, 128, 108, 92, 78, 66, 56)
_LEADING = 1.28
_MOST_NAMES = 6
# A Latin word, or one character of a script with no spaces, with the punctuation that follows.
_UNBROKEN = re.compile(r"[“（《「]?(?:[^\s\u2e80-\uffff]{1,24}|\S)[，。、：；！？”）》」]*\s*")


def cover_of(volume: Volume, *, width: int = WIDTH) -> bytes:
    """A JPEG. What the installed fonts cannot write is left off."""
    book, serif = volume.book, fonts.serif()
    picture = _picture(book.picture) if book.picture else None
    image = Image.new("RGB", (WIDTH, HEIGHT), _cloth(book.title, picture))
    pen = ImageDraw.Draw(image)
    if picture:
        image.paste(picture)
        pen.rectangle((0, _PICTURE_HEIGHT, WIDTH, _PICTURE_HEIGHT + 7), _GOLD)
        top, bottom, label_at, names_at = _PICTURE_HEIGHT + 50, 1570, 1640, 1725
        bottom += 50 * (not volume.label)
    else:
        pen.rectangle((56, 56, WIDTH - 56, HEIGHT - 56), outline=_GOLD, width=6)
        pen.rectangle((78, 78, WIDTH - 78, HEIGHT - 78), outline=_GOLD, width=2)
        top, bottom, label_at, names_at = 380, 1060, 1290, 1560
        _ornament(pen, 300)
        _ornament(pen, 1140)
    names = [name for name in map(serif.written, book.players or book.characters) if name]
    byline = " · ".join(names[:_MOST_NAMES]) + " …" * (len(names) > _MOST_NAMES)
    label = serif.written(volume.label) or str(volume.number or "")
    with lettering.lock:
        lines = _title(serif.written(book.title), bottom - top, serif)
        _write(pen, lines, (top + bottom) // 2, _PAPER)
        _write(pen, lettering.fitted(label, (50,), _MEASURE, serif), label_at - 18, _GOLD)
        _write(pen, lettering.fitted(byline, (46, 38, 32), _MEASURE, serif), names_at - 16, _GOLD)
    output = io.BytesIO()
    image.resize((width, width * HEIGHT // WIDTH), Image.Resampling.LANCZOS).save(
        output, "JPEG", quality=85, optimize=True
    )
    return output.getvalue()


@lru_cache(1)
def _picture(data: bytes) -> Image.Image | None:
    return cropped(data, (WIDTH, _PICTURE_HEIGHT))


def _cloth(title: str, picture: Image.Image | None) -> tuple[int, ...]:
    """A dark shade of the picture's own colour, or of one that the title decides."""
    hue, saturation = zlib.crc32(title.encode()) % 360 / 360, 0.42
    if picture:
        mean = ImageOps.fit(picture, (1, 1), Image.Resampling.BOX).tobytes()
        hue, _, saturation = colorsys.rgb_to_hls(*(level / 255 for level in mean))
    return tuple(round(255 * one) for one in colorsys.hls_to_rgb(hue, 0.16, min(saturation, 0.5)))


def _ornament(pen: ImageDraw.ImageDraw, y: int) -> None:
    x = WIDTH // 2
    pen.polygon([(x - 20, y), (x, y - 20), (x + 20, y), (x, y + 20)], _GOLD)
    for side in (-1, 1):
        pen.line((x + side * 44, y, x + side * 230, y), _GOLD, 3)


def _title(text: str, height: int, serif: Fonts) -> list[Line]:
    """In the largest size that fits, with lines of about one length."""
    for size in _TITLE_SIZES:
        lines = _wrapped(text, size, _MEASURE, serif)
        if len(lines) * size * _LEADING <= height and all(one.width <= _MEASURE for one in lines):
            break
    for measure in range(_MEASURE // 2, _MEASURE, 40):
        if len(even := _wrapped(text, size, measure, serif)) == len(lines):
            return even
    return lines


def _wrapped(text: str, size: int, measure: int, serif: Fonts) -> list[Line]:
    lines = [""]
    for word in _UNBROKEN.findall(text):
        if (
            lines[-1]
            and lettering.measured((lines[-1] + word).strip(), size, serif).width > measure
        ):
            lines.append("")
        lines[-1] += word
    return [lettering.measured(line.strip(), size, serif) for line in lines]


def _write(pen: ImageDraw.ImageDraw, lines: Sequence[Line], middle: int, colour: str) -> None:
    for at, line in enumerate(lines):
        baseline = middle + line.size * (_LEADING * (at - (len(lines) - 1) / 2) + 0.35)
        lettering.write(pen, line, (WIDTH - line.width) // 2, round(baseline), colour)
