"""The fonts that pictures are written in, and what becomes of a name that they cannot write.

matplotlib takes most of a second to import, so it is imported only when fonts are first needed.
"""

import threading
import unicodedata
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from engine.files import one_line
from engine.locales import english

# Pictures bring their own background, so that they read the same in a dark theme and a light one.
BACKGROUND, GRID, INK = "#232428", "#3f4147", "#dbdee1"

_BUNDLED_FAMILY = "DejaVu Sans"
_CJK_FAMILIES = (
    "Noto Sans CJK SC",
    "Noto Sans CJK",
    "Noto Sans SC",
    "Source Han Sans",
    "PingFang",
    "Hiragino Sans GB",
    "Microsoft YaHei",
    "WenQuanYi",
    "Droid Sans Fallback",
    "SimHei",
    "Arial Unicode",
)
_SERIF_FAMILY = "DejaVu Serif"
_CJK_SERIF_FAMILIES = (
    "Noto Serif CJK SC",
    "Noto Serif CJK",
    "Source Han Serif",
    "Songti",
    "SimSun",
)
_MOST_MARKS = 2
_finding = threading.Lock()


@dataclass(frozen=True, slots=True)
class Face:
    family: str
    path: str
    index: int
    """Its place in a file that holds several."""
    letters: frozenset[int] = field(compare=False, repr=False)


@dataclass(frozen=True, slots=True)
class Fonts:
    faces: tuple[Face, ...]
    """The bundled one, and then one for Chinese if any is installed."""

    def face_of(self, character: str) -> Face | None:
        return next((face for face in self.faces if ord(character) in face.letters), None)

    def written(self, text: str) -> str:
        """Without controls, piled accents or emoji that they lack. Empty if they lack a letter."""
        kept, marks = [], 0
        for character in unicodedata.normalize("NFC", one_line(text)):
            category = unicodedata.category(character)
            if not self.face_of(character):
                if character.isalnum():
                    return ""
            elif category[0] != "C":
                marks = marks + 1 if category[0] == "M" else 0
                if marks <= _MOST_MARKS:
                    kept.append(character)
        is_visible = any(unicodedata.category(one)[0] in "LNPS" for one in kept)
        return one_line("".join(kept)) if is_visible else ""

    def legible(self, message: str) -> str:
        """Our own words are in English where these lack the reader's script."""
        return message if self.written(message) else english(message)


def installed() -> Fonts:
    """The first call blocks, so make it in a thread."""
    with _finding:
        return _find()


def serif() -> Fonts:
    """For a book's cover. Letters that no serif face has are written in those of `installed`."""
    plain = installed()
    with _finding:
        return Fonts((*_find_serif(), *plain.faces))


@cache
def _find_serif() -> tuple[Face, ...]:
    return tuple(map(_face, filter(None, (_SERIF_FAMILY, _cjk_family(_CJK_SERIF_FAMILIES)))))


@cache
def _find() -> Fonts:
    from matplotlib import font_manager

    if not _cjk_family():
        # matplotlib lists the fonts once, on disk, and would never see one that came later.
        listed = {font.fname for font in font_manager.fontManager.ttflist}
        for path in sorted(set(font_manager.findSystemFonts()) - listed):
            with suppress(OSError, RuntimeError, ValueError):
                font_manager.fontManager.addfont(path)
    return Fonts(tuple(map(_face, filter(None, (_BUNDLED_FAMILY, _cjk_family())))))


def _cjk_family(wanted: tuple[str, ...] = _CJK_FAMILIES) -> str:
    from matplotlib import font_manager

    upright = [font for font in font_manager.fontManager.ttflist if font.style == "normal"]
    names = sorted({f.name for f in upright if f.weight in (400, 500) and Path(f.fname).exists()})
    return next((name for start in wanted for name in names if name.startswith(start)), "")


def _face(family: str) -> Face:
    from matplotlib import font_manager

    found = font_manager.findfont(font_manager.FontProperties(family=[family]))
    letters = frozenset(font_manager.get_font(found).get_charmap())
    # Before 3.11, matplotlib knows only the first face of a file.
    return Face(
        family, str(getattr(found, "path", found)), getattr(found, "face_index", 0), letters
    )
