"""What a picture of a circle shows, and the words and colours that it shows it in."""

from dataclasses import dataclass
from typing import Literal

from engine.canon import bonds
from engine.locales import tr
from engine.names import shorten

MAX_DOTS = 10
# Discord's limit.
MAX_ALT_LENGTH = 1024

Shade = bonds.Kind | Literal["player", "unstated"]
Language = Literal["en", "zh"]

# Each differs from every other under all three kinds of colour blindness. The last is drawn hollow.
COLOURS: dict[Shade, str] = {
    "family": "#df8b03",
    "love": "#e49eb7",
    "enemy": "#c83d20",
    "friend": "#169d68",
    "mentor": "#f9e02e",
    "service": "#3c67e7",
    "ally": "#5fccff",
    "acquaintance": "#776885",
    "player": "#ffffff",
    "unstated": "#9a9fa8",
}
_LEGEND: dict[Language, dict[Shade, str]] = {
    "en": {"player": "you", "unstated": "no stated bond"},
    "zh": {
        "family": "亲属",
        "love": "爱情",
        "enemy": "敌对",
        "friend": "朋友",
        "mentor": "师徒",
        "service": "主从",
        "ally": "同伴",
        "acquaintance": "相识",
        "player": "你",
        "unstated": "关系未明",
    },
}
# For roles that have no Chinese word in `bonds`, or whose first one says too much.
_CHINESE_ROLES = {
    "sibling": "手足",
    "spouse": "配偶",
    "elder": "长辈",
    "junior": "晚辈",
    "uncle": "叔伯",
    "aunt": "姑姨",
    "grandparent": "祖辈",
    "grandchild": "孙辈",
    "cousin": "堂表亲",
    "fosterer": "义亲",
    "fosterling": "义子女",
    "courted": "意中人",
    "sworn-sibling": "结义",
    "leader": "首领",
}
_ALT_NAME_LENGTH, _ALT_WORD_LENGTH = 40, 45


@dataclass(frozen=True, slots=True)
class Dot:
    name: str
    shades: tuple[Shade, ...]
    """At least one. Several share the dot as slices."""
    word: str
    """What they are to the one at the centre."""
    weight: int


@dataclass(frozen=True, slots=True)
class Figure:
    centre: str
    dots: tuple[Dot, ...]
    """One to `MAX_DOTS`, clockwise from the top."""
    more: int = 0
    language: Language = "en"


def shade_word(shade: Shade, language: Language) -> str:
    return _LEGEND[language].get(shade, shade)


def role_word(role: str, language: Language) -> str:
    if language == "en":
        return bonds.spelled(role)
    chinese = (word for word in bonds.ROLES[role].words if not word.isascii())
    return _CHINESE_ROLES.get(role) or next(chinese, bonds.spelled(role))


def alt_text(figure: Figure) -> str:
    """All that the picture shows, in the order of its ring."""
    people = "; ".join(
        f"{shorten(dot.name, _ALT_NAME_LENGTH)}, {shorten(dot.word, _ALT_WORD_LENGTH)}"
        for dot in figure.dots
    )
    more = tr("; and {more:,} more", more=figure.more) if figure.more else ""
    centre = shorten(figure.centre, _ALT_NAME_LENGTH)
    return tr(
        "{centre} at the centre of a ring. Clockwise from the top: {people}{more}.",
        centre=centre,
        people=people,
        more=more,
    )
