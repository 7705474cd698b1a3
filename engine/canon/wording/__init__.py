"""The words that a source may have for a player's, and those that only frame a question."""

from functools import cache
from importlib.resources import files

from engine.search.terms import stem, unspaced
from engine.search.variants import EQUIVALENTS

# How surely a word is meant by a synonym, by a character of it, by a word that goes with it, and
# by one that it goes with.
SYNONYM, PART, RELATED, DISTANT = 0.8, 0.6, 0.6, 0.45
_LISTS = ("english", "english_things", "english_deeds", "chinese")


def _lines(name: str) -> list[str]:
    text = files(__package__).joinpath(f"{name}.txt").read_text("utf-8")
    return [line for line in text.splitlines() if not line.startswith("#")]


def _keys(text: str) -> list[str]:
    return [key for word in text.split() if (key := word if unspaced(word) else stem(word))]


@cache
def framing() -> frozenset[str]:
    """Stems, and Chinese words."""
    return frozenset(_keys(" ".join(_lines("framing"))))


@cache
def kindred() -> dict[str, dict[str, float]]:
    """For a stem or a Chinese word, the others that may stand for it, and how surely."""
    found = {word: dict.fromkeys(others, SYNONYM) for word, others in EQUIVALENTS.items()}
    for line in (line for name in _LISTS for line in _lines(name)):
        mutual, related = map(_keys, line.partition(">")[::2])
        for word in mutual:
            others = dict.fromkeys(related, RELATED) | found.get(word, {})
            found[word] = others | dict.fromkeys(mutual, SYNONYM)
            del found[word][word]
    for word, others in [(word, dict(others)) for word, others in found.items() if word.isascii()]:
        for other in others:
            found.setdefault(other, {}).setdefault(word, DISTANT)
    return found


@cache
def specific() -> frozenset[str]:
    """The words that a source of any age would use itself, if it had the thing."""
    return frozenset(_keys(" ".join(_lines("specific"))))
