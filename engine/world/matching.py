"""Matching the names that a model writes to those that the state already has."""

import re
from collections.abc import Callable, Iterable

import regex

from engine.names import name_key

_UNSPACED = r"\u3040-\u30ff\u3400-\u9fff"
# Marks are part of a word: in Indian scripts and Thai they are its vowels.
_WORD = regex.compile(rf"[{_UNSPACED}]+|(?:(?![{_UNSPACED}])[\p{{L}}\p{{M}}\p{{N}}'])+")
_FILLER = frozenset(["the", "a", "an", "of", "some", "his", "her", "their", "my", "your"])
_TITLES = frozenset(["mr", "mrs", "ms", "miss", "dr", "sir", "lady", "lord", "captain", "master"])


def words(text: str) -> list[str]:
    return [word for word in _WORD.findall(name_key(text)) if word not in _FILLER]


def match_name(given: str, known: Iterable[str]) -> list[str]:
    """Who could be meant: "Oda" and "Captain Oda" are Oda Marsh, but "Oda's mother" is not."""
    return _match(given, known, _same_person)


def match_thing(given: str, known: Iterable[str]) -> list[str]:
    """What could be meant: "the bell" is the silver bell, but "brass bell" is not."""
    found = _match(given, known, _shortens)
    same = [other for other in found if _stems(other) == _stems(given)]
    return same or found


def same_thing(given: str, known: Iterable[str]) -> str | None:
    """The one that differs only in case, articles or a plural s."""
    stems = _stems(given)
    return next((other for other in known if _stems(other) == stems), None)


def telling_words(name: str) -> list[str]:
    """A title counts only if it is all the name."""
    return [word for word in words(name) if word not in _TITLES] or words(name)


def mentioned(name: str, text: str) -> bool:
    """Whether any telling word of the name is in the text."""
    text, telling = name_key(text), telling_words(name)
    # Only Latin letters bound a word, as other scripts join names to what follows them.
    return any(re.search(rf"(?<![a-z]){re.escape(word)}s?(?![a-z])", text) for word in telling)


def _match(given: str, known: Iterable[str], alike: Callable[[str, str], bool]) -> list[str]:
    known = list(known)
    exact = [other for other in known if name_key(other) == name_key(given)]
    close = [other for other in known if words(given) and words(other) == words(given)]
    return exact or close or [other for other in known if alike(given, other)]


def _stems(text: str) -> list[str]:
    return [word.removesuffix("s") for word in words(text)] or [name_key(text)]


def _shortens(given: str, full: str) -> bool:
    short, long = _stems(given), _stems(full)
    if len(short) == 1 and re.match(rf"[{_UNSPACED}]{{2}}", short[0]):
        return any(word.endswith(short[0]) or word.startswith(short[0]) for word in long)
    return set(short) <= set(long)


def _same_person(given: str, known: str) -> bool:
    first, second = ([w for w in words(name) if w not in _TITLES] for name in (given, known))
    titles = [set(words(name)) & _TITLES for name in (given, known)]
    if not first or not second or (all(titles) and titles[0] != titles[1]):
        return False
    if "的" in known or any("'" in word and word not in first for word in second):
        return False
    return _shortens(" ".join(first), " ".join(second)) or (
        len(second) == 1 and len(first) == 2 and first[0] == second[0] and given.istitle()
    )
