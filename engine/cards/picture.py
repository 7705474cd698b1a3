"""Making a card's portrait into the small square that Discord shows beside a name."""

import io

from PIL import Image, ImageOps, PngImagePlugin

from engine.errors import BadFile
from engine.files import MAX_PIXELS, quoted

AVATAR_PIXELS = 256

# Faces are near the top of a portrait, so most of the spare height is cut from below.
_CENTRE = (0.5, 0.1)
# What Pillow raises for damaged pictures.
_DAMAGED = (OSError, SyntaxError, ValueError, EOFError)


def make_avatar(png: bytes, filename: str) -> bytes | None:
    """A square PNG with no metadata, never enlarged; None if the pixels cannot be read."""
    try:
        # Not `Image.open`, whose own limit on pixels warns or raises before ours can explain.
        with PngImagePlugin.PngImageFile(io.BytesIO(png)) as portrait:
            _check_pixels(*portrait.size, filename)
            side = min(AVATAR_PIXELS, *portrait.size)
            avatar = ImageOps.fit(
                _in_colour(portrait), (side, side), Image.Resampling.LANCZOS, centering=_CENTRE
            )
    except _DAMAGED:
        return None
    avatar.info.clear()
    output = io.BytesIO()
    avatar.save(output, "PNG")
    return output.getvalue()


def _check_pixels(width: int, height: int, filename: str) -> None:
    if width * height > MAX_PIXELS:
        raise BadFile(
            f"The picture in {quoted(filename)} has too many pixels: {width:,} × {height:,}, "
            f"and the limit is {MAX_PIXELS // 1_000_000} million.",
            remedy="Export the card with a smaller picture, or as JSON.",
        )


def _in_colour(image: Image.Image) -> Image.Image:
    if image.mode == "I;16":
        image = image.point(lambda level: level / 256)  # converting alone would clip to white
    mode = "RGBA" if image.has_transparency_data else "RGB"
    return image if image.mode == mode else image.convert(mode)
