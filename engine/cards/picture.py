"""A card's picture: the small square that Discord shows beside a name, and the PNG of an export."""

import colorsys
import io
import struct
import zlib
from functools import cache, lru_cache

from PIL import (
    AvifImagePlugin,
    GifImagePlugin,
    Image,
    ImageDraw,
    ImageFile,
    ImageOps,
    JpegImagePlugin,
    PngImagePlugin,
    WebPImagePlugin,
)

from engine.errors import BadFile
from engine.file_kinds import PNG_SIGNATURE
from engine.files import MAX_PIXELS, quoted
from engine.locales import tr

_GOLDEN_RATIO = 1.618034

AVATAR_PIXELS = 256

# Faces are near the top of a portrait, so most of the spare height is cut from below.
_CENTRE = (0.5, 0.1)
# What Pillow raises for damaged pictures.
_DAMAGED = (OSError, SyntaxError, ValueError, EOFError, RuntimeError, struct.error)
_FORMATS: tuple[tuple[bytes, type[ImageFile.ImageFile]], ...] = (
    (b"\xff\xd8\xff", JpegImagePlugin.JpegImageFile),
    (b"RIFF", WebPImagePlugin.WebPImageFile),
    (b"GIF8", GifImagePlugin.GifImageFile),
    (b"\0\0\0", AvifImagePlugin.AvifImageFile),
)


def make_avatar(png: bytes, filename: str) -> bytes | None:
    """A square PNG with no metadata, never enlarged; None if the pixels cannot be read.

    A picture from inside a zip may also be JPEG, WebP, GIF or AVIF.
    """
    try:
        portrait = _pixels(png, filename)
        side = min(AVATAR_PIXELS, *portrait.size)
        avatar = ImageOps.fit(portrait, (side, side), Image.Resampling.LANCZOS, centering=_CENTRE)
    except (*_DAMAGED, Image.DecompressionBombError):
        return None
    return _encoded(avatar)


def cropped(image: bytes, size: tuple[int, int]) -> Image.Image | None:
    """Filling that size, on white where it was clear. None if the pixels cannot be read."""
    try:
        portrait = _pixels(image, "The picture")
        fitted = ImageOps.fit(portrait, size, Image.Resampling.LANCZOS, centering=_CENTRE)
    except (*_DAMAGED, Image.DecompressionBombError, BadFile):
        return None
    paper = Image.new("RGBA", size, "white")
    return Image.alpha_composite(paper, fitted.convert("RGBA")).convert("RGB")


def as_png(image: bytes) -> bytes:
    """A picture that `make_avatar` could read, at its full size."""
    return image if image.startswith(PNG_SIGNATURE) else _encoded(_pixels(image, "The picture"))


def plain_picture(name: str) -> bytes:
    """A silhouette for a card that has no picture, in a colour that its name decides."""
    return _encoded(_silhouette(zlib.crc32(name.encode()) % 360 / 360))


@lru_cache(64)
def plain_avatar(number: int) -> bytes:
    """A silhouette too. Numbers that are near each other get colours that are far apart."""
    image = _silhouette(number * _GOLDEN_RATIO % 1).crop((0, 50, 400, 450))
    return _encoded(image.resize((AVATAR_PIXELS, AVATAR_PIXELS), Image.Resampling.LANCZOS))


def _silhouette(hue: float) -> Image.Image:
    dark, light = (
        tuple(round(255 * part) for part in colorsys.hls_to_rgb(hue, lightness, 0.35))
        for lightness in (0.3, 0.7)
    )
    image = Image.new("RGB", (400, 600), dark)
    draw = ImageDraw.Draw(image)
    draw.ellipse((110, 110, 290, 290), fill=light)
    draw.ellipse((30, 320, 370, 900), fill=light)
    return image


@cache
def narrator_picture() -> bytes:
    """An open book, small enough to survive being cut to a circle."""
    ink, paper = (38, 50, 66), (240, 230, 208)
    image = Image.new("RGB", (1024, 1024), ink)
    draw = ImageDraw.Draw(image)
    for side in (-1, 1):
        page = ((14, 350), (130, 300), (310, 300), (310, 680), (130, 680), (14, 730))
        draw.polygon([(512 + side * x, y) for x, y in page], fill=paper)
        for y in range(390, 620, 70):
            rule = ((70, y + 26), (136, y), (256, y))
            draw.line([(512 + side * x, at) for x, at in rule], fill=ink, width=18, joint="curve")
    return _encoded(image.resize((AVATAR_PIXELS, AVATAR_PIXELS), Image.Resampling.LANCZOS))


def _pixels(data: bytes, filename: str) -> Image.Image:
    # Not `Image.open`, whose own limit on pixels warns or raises before ours can explain.
    readers = (reader for signature, reader in _FORMATS if data.startswith(signature))
    image: Image.Image = next(readers, PngImagePlugin.PngImageFile)(io.BytesIO(data))
    _check_pixels(*image.size, filename)
    ImageOps.exif_transpose(image, in_place=True)
    return _in_colour(image)


def _encoded(image: Image.Image) -> bytes:
    image.info.clear()
    output = io.BytesIO()
    image.save(output, "PNG")
    return output.getvalue()


def _check_pixels(width: int, height: int, filename: str) -> None:
    if width * height > MAX_PIXELS:
        raise BadFile(
            tr(
                "The picture in {filename} has too many pixels: {width:,} × {height:,}, and the"
                " limit is {max_pixels} million.",
                filename=quoted(filename),
                width=width,
                height=height,
                max_pixels=MAX_PIXELS // 1000000,
            ),
            remedy=tr("Export the card with a smaller picture, or as JSON."),
        )


def _in_colour(image: Image.Image) -> Image.Image:
    if image.mode == "I;16":
        image = image.point(lambda level: level / 256)  # converting alone would clip to white
    mode = "RGBA" if image.has_transparency_data else "RGB"
    return image if image.mode == mode else image.convert(mode)
