"""Finding many plain keys in a text at once, in scripts with and without spaces."""

import math
import re
import string
import time
import unicodedata
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ahocorasick_rs import AhoCorasick, Implementation

MAX_KEY_CHARS = 200
# Keys that overlap can match hundreds of times a character, so a long text is taken in stretches.
_STRETCH_CHARS = 2_000

# Scripts in which a word's edges cannot be seen. Korean has spaces, but joins particles to nouns.
_UNSPACED = re.compile(
    "["
    "\u0e00-\u109f\u1780-\u17ff"  # Thai, Lao, Tibetan, Myanmar, Khmer
    "\u1100-\u11ff\uac00-\ud7ff"  # Hangul
    "\u2e80-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"  # kana and Han
    "\ufe00-\ufe0f"  # variation selectors, which are marks but belong to emoji
    "]"
)
_ASCII_WORD = frozenset(string.ascii_letters + string.digits + "_")


class Word(NamedTuple):
    """A plain key with the rules that it is matched by."""

    text: str
    case_sensitive: bool
    whole: bool


class WordFinder:
    def __init__(self, words: Iterable[Word], *, exact: bool = False) -> None:
        """An `exact` finder folds only case, and takes only ASCII for part of a word."""
        usable = {word for word in words if 0 < len(word.text) <= MAX_KEY_CHARS}
        self._automatons = [
            _Automaton(group, case_sensitive=case_sensitive, exact=exact)
            for case_sensitive in (False, True)
            if (group := [word for word in usable if word.case_sensitive == case_sensitive])
        ]

    def find(self, text: str, deadline: float = math.inf) -> set[Word]:
        """Those that are found before `time.thread_time` passes the deadline."""
        return {word for one in self._automatons for word in one.find(text, deadline)}


class _Automaton:
    def __init__(self, words: list[Word], *, case_sensitive: bool, exact: bool) -> None:
        self._case_sensitive, self._exact = case_sensitive, exact
        by_spelling: dict[str, list[Word]] = {}
        for word in words:
            by_spelling.setdefault(self._fold(word.text), []).append(word)
        self._words = list(by_spelling.values())
        self._longest = max(map(len, by_spelling))
        # A DFA would be a little faster, but its size explodes on keys in many scripts.
        self._matcher = AhoCorasick(list(by_spelling), implementation=Implementation.ContiguousNFA)

    def find(self, text: str, deadline: float) -> Iterator[Word]:
        text = self._fold(text)
        stands_alone: dict[int, bool] = {}
        for at in range(0, len(text), _STRETCH_CHARS):
            if time.thread_time() > deadline:
                break
            part = text[at : at + _STRETCH_CHARS + self._longest]
            for index, start, end in self._matcher.find_matches_as_indexes(part, overlapping=True):
                if not stands_alone.get(index):
                    stands_alone[index] = self._stands_alone(text, at + start, at + end)
        for index, alone in stands_alone.items():
            yield from (word for word in self._words[index] if alone or not word.whole)

    def _stands_alone(self, text: str, start: int, end: int) -> bool:
        if not self._exact:
            return is_edge(text, start) and is_edge(text, end)
        # To SillyTavern, a key of several words is whole wherever it is found.
        around = text[max(start - 1, 0) : start] + text[end : end + 1]
        return _ASCII_WORD.isdisjoint(around) or len(text[start:end].split()) > 1

    def _fold(self, text: str) -> str:
        text = text.encode(errors="replace").decode()
        if self._exact:
            return text if self._case_sensitive else text.lower()
        # Phones type curly apostrophes, and Chinese keyboards full-width letters.
        text = unicodedata.normalize("NFKC", text).replace("’", "'")
        return text if self._case_sensitive else text.casefold()


def is_edge(text: str, position: int) -> bool:
    if position in (0, len(text)):
        return True
    return not (_in_spaced_word(text[position - 1]) and _in_spaced_word(text[position]))


def _in_spaced_word(character: str) -> bool:
    return unicodedata.category(character)[0] in "LNM" and not _UNSPACED.match(character)
