"""How long a reply should be."""

from engine.adventure.lengths import in_words
from engine.errors import PlayError
from engine.files import quoted
from engine.locales import tr
from engine.names import name_key
from engine.world.state import Density

DENSE_FROM, NORMAL_FROM = 8, 4
LENGTHS: dict[Density, tuple[int, int]] = {
    "dense": (100, 200),
    "normal": (300, 600),
    "sparse": (800, 1200),
}
"""In Chinese characters."""

# Of a reply with several speakers, the most that each character takes, and the least that is left.
_PART_LENGTHS: dict[Density, int] = {"dense": 50, "normal": 100, "sparse": 200}
_LEAST_LEFT = (50, 100)

_OPTIONS_TOKENS = 200
_TOKENS_A_CHARACTER, _TOKENS_A_WORD = 1.6, 1.5
REPLY_TOKENS = round(LENGTHS["sparse"][1] * _TOKENS_A_CHARACTER) + _OPTIONS_TOKENS
"""For every reply of an adventure. If it followed the pace, so would the system message."""

_AUTO = ("auto", "off", "default", "reset", "自动", "默认")
_WORDS: dict[Density, str] = {
    "dense": "dense fast short high 密 密集 高 高密度 紧凑 快",
    "normal": "normal medium 中 中密度 正常 普通 标准 常规",
    "sparse": "sparse slow long low 疏 稀疏 低 低密度 舒缓 慢",
}


def density_for(pressure: int) -> Density:
    return "dense" if pressure >= DENSE_FROM else "normal" if pressure >= NORMAL_FROM else "sparse"


def part_length(density: Density, *, in_characters: bool) -> int:
    """The most for one of the cast, who speaks before the narrator."""
    return _PART_LENGTHS[density] if in_characters else in_words(_PART_LENGTHS[density])


def length_range(
    density: Density, *, in_characters: bool, reply_tokens: int, after_parts: int = 0
) -> tuple[int, int]:
    """In characters or in words. It is scaled down where the reply has no room for it."""
    taken = after_parts * _PART_LENGTHS[density]
    left = (max(n - taken, floor) for n, floor in zip(LENGTHS[density], _LEAST_LEFT, strict=True))
    least, most = (n if in_characters else in_words(n) for n in left)
    for_text = max(reply_tokens - _OPTIONS_TOKENS, reply_tokens // 2)
    fitting = for_text / (_TOKENS_A_CHARACTER if in_characters else _TOKENS_A_WORD)
    scale = min(1, fitting / most)
    return int(round(least * scale, -1)), int(round(most * scale, -1))


def is_auto(typed: str) -> bool:
    return _word(typed) in _AUTO


def _word(typed: str) -> str:
    return name_key(typed).strip("\"'“”‘’.!。 ")


def read_density(typed: str) -> Density | None:
    """None leaves it to the scene's pressure."""
    if is_auto(typed):
        return None
    for density, words in _WORDS.items():
        if _word(typed) in words.split():
            return density
    raise PlayError(
        tr("{typed} is not a density.", typed=quoted(typed)),
        remedy=tr("Choose dense, normal, sparse or auto."),
    )
