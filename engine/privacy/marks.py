"""Recognising a player's names and words in what others wrote, without keeping any of them."""

import hashlib
import re
import secrets
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Self

from cachetools import LRUCache

from engine.names import name_key
from engine.search.vocabulary import STOP_CHARACTERS, STOP_WORDS

STAND_IN = "Someone"
STAND_IN_ID = "erased"
GAP = "…"

# A quotation is so many words in a row, or characters of a script that has no spaces.
RUN_WORDS, RUN_CHARACTERS = 4, 5
# A word is telling from this length, or from the shorter one if it has a digit or is a name.
LONG_WORD, SHORT_WORD = 6, 3
_LONG_NUMBER = 5
_TEXTS_CACHED = 5_000

_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\U00020000-\U0002ffff"
_PICTURES = "\u2600-\u27bf\U0001f000-\U0001faff"
_TOKEN = re.compile(f"[{_UNSPACED}{_PICTURES}]|[^\\W_{_UNSPACED}]+")
_IS_UNSPACED = re.compile(f"[{_UNSPACED}]").match
# Verbs, adverbs and dice say little about anyone, and a story is full of them.
_IS_EVERYDAY = re.compile(r"[A-Za-z]+(?:ing|ed|ly)|\d*d\d+").fullmatch
_FILLERS = STOP_WORDS | STOP_CHARACTERS | {"s", "t", "d", "ll", "m", "re", "ve"}


def _folded(text: str) -> list[str]:
    return [token.casefold() for token in _TOKEN.findall(text)]


def _runs(words: Sequence[str]) -> Iterator[tuple[int, int]]:
    for start, first in enumerate(words):
        end = start + (RUN_CHARACTERS if _IS_UNSPACED(first) else RUN_WORDS)
        if end <= len(words) and sum(word not in _FILLERS for word in words[start:end]) > 1:
            yield start, end


def phrases_in(text: str) -> set[str]:
    """Every word and run, by which others are seen to have used them too."""
    words = _folded(text)
    return {*words, *(" ".join(words[start:end]) for start, end in _runs(words))}


def telling_phrases(text: str) -> set[str]:
    """Those that could give the writer away, if no one else used them."""
    words = _folded(text)
    found = {" ".join(words[start:end]) for start, end in _runs(words)}
    for match in _TOKEN.finditer(text):
        word, before = match[0], text[max(0, match.start() - 2) : match.start()]
        is_name = word[0].isupper() and (before[:1].isalnum() or before[:1] == ",")
        least = SHORT_WORD if is_name or any(map(str.isdigit, word)) else LONG_WORD
        long_enough = len(word) >= (_LONG_NUMBER if word.isdigit() else least)
        if long_enough and (is_name or not _IS_EVERYDAY(word)):
            found.add(word.casefold())
    return found - _FILLERS


def name_parts(name: str) -> list[str]:
    """What someone with a longer name is called for short."""
    words = _TOKEN.findall(name)
    return [one for one in words if len(one) >= SHORT_WORD and one[0].isupper() and one != name]


class Marks:
    """Salted checksums. `phrases` match in any case, and `names` as they are written."""

    def __init__(self, stored: Mapping[str, Any]) -> None:
        self.stored = stored
        self._salt: str = stored["salt"]
        self._phrases, self._names = set(stored["phrases"]), set(stored["names"])
        self._name_starts, self._labels = set(stored["name_starts"]), set(stored["labels"])
        self._cleaned: LRUCache[str, str] = LRUCache(_TEXTS_CACHED)

    @classmethod
    def of(cls, player_id: str, names: Sequence[str], phrases: Iterable[str]) -> Self:
        salt = secrets.token_hex(8)
        forms = {
            form for name in names for form in (name, name.upper(), name[:1].upper() + name[1:])
        }
        spelled = [_TOKEN.findall(one) for one in (*forms, player_id)]
        # A player called "Will" or "A" cannot be told from the word, except as a whole label.
        spelled = [one for one in spelled if not all(_is_plain(word) for word in one)]
        return cls(
            {
                "salt": salt,
                "id": _mark(salt, player_id),
                "labels": [_mark(salt, name_key(name)) for name in names],
                "names": [_mark(salt, " ".join(one)) for one in spelled],
                "name_starts": [_mark(salt, one[0]) for one in spelled],
                "name_lengths": sorted({len(one) for one in spelled}, reverse=True),
                "phrases": [_mark(salt, one) for one in phrases],
            }
        )

    def is_id(self, value: object) -> bool:
        return isinstance(value, str) and _mark(self._salt, value) == self.stored["id"]

    def clean(self, text: str) -> str:
        """With a stand-in for each of their names, and a gap for their words."""
        if (cleaned := self._cleaned.get(text)) is None:
            cleaned = self._cleaned[text] = self._clean(text)
        return cleaned

    def _clean(self, text: str) -> str:
        if _mark(self._salt, name_key(text)) in self._labels:
            return STAND_IN
        matches = list(_TOKEN.finditer(text))
        fates = self._fates([match[0] for match in matches])
        pieces, at = [], 0
        for number, match in enumerate(matches):
            if fate := fates.get(number):
                if fates.get(number - 1) != fate:
                    pieces += [text[at : match.start()], fate]
                at = match.end()
        return "".join([*pieces, text[at:]])

    def _fates(self, tokens: Sequence[str]) -> dict[int, str]:
        """By position, what takes a token's place."""
        salt, words = self._salt, [token.casefold() for token in tokens]
        fates = {at: GAP for at, word in enumerate(words) if _mark(salt, word) in self._phrases}
        for start, end in _runs(words):
            if _mark(salt, " ".join(words[start:end])) in self._phrases:
                fates |= dict.fromkeys(range(start, end), GAP)
        for start, token in enumerate(tokens):
            if _mark(salt, token) in self._name_starts:
                for length in self.stored["name_lengths"]:
                    if (
                        _mark(salt, " ".join(named := tokens[start : start + length]))
                        in self._names
                    ):
                        fates |= dict.fromkeys(range(start, start + len(named)), STAND_IN)
                        break
        return fates


def _is_plain(word: str) -> bool:
    return word.casefold() in _FILLERS or (len(word) == 1 and word.isascii())


def _mark(salt: str, text: str) -> str:
    return hashlib.blake2b(f"{salt}{text}".encode(errors="replace"), digest_size=6).hexdigest()
