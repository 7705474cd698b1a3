"""Recognising a forgotten thing in a sentence, by the words that they share, and cutting it out.

It cannot recognise one that has been put in wholly other words.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

from engine.names import name_key
from engine.search.terms import terms, unspaced, words
from engine.story.tombstones import Tombstone

# The share of a sentence's telling terms that another must hold to repeat it, and to restate it.
_REPEATS, _RESTATES = 0.8, 0.5
# Given words are what matters, so the rest of a sentence that had them must be more alike.
_RESTATES_THE_REST = 0.65
_HINT_LENGTH = 3
_PAIRED = (('"', '"'), ("*", "*"), ("“", "”"), ("「", "」"))

_END = re.compile(
    r"""(?<!\b[MD]r)(?<!\bM[r]s)(?<!\b[MS][st])(?<![.!?…])[.!?…]++["”’')*_]*+\s+"""
    r"""|[。！？]++[”」』）*]*+\s*|\n\s*"""
)


def pieces(text: str) -> list[str]:
    """Sentences and lines, each with the space after it, so that joined they are the text."""
    ends = [0, *(match.end() for match in _END.finditer(text)), len(text)]
    return [text[start:end] for start, end in pairwise(ends) if start < end]


def strike(text: str, doomed: Callable[[str], bool]) -> str:
    """The text without the sentences that are doomed, which are given with no space round them.

    A quotation or an action that began or ended in one is still opened and closed.
    """
    kept, opening, struck = "", "", False
    for piece in pieces(text):
        if not (piece.strip() and doomed(piece.strip())):
            kept, opening = kept + opening + piece, ""
            continue
        struck, before = True, kept.rstrip()
        space = max(kept[len(before) :], piece[len(piece.rstrip()) :], key=lambda s: s.count("\n"))
        for left, right in (pair for pair in _PAIRED if _is_open(piece, pair)):
            if left in opening:
                opening = opening.replace(left, "")
            elif _is_open(before, (left, right)):
                before += right
            elif left in piece:
                opening += left
        kept = before + space
    return kept.strip() if struck else text


def _is_open(text: str, pair: tuple[str, str]) -> bool:
    return sum(map(text.count, set(pair))) % 2 == 1


@lru_cache(maxsize=4096)
def term_set(text: str) -> frozenset[str]:
    return frozenset(terms(text))


def telling(text: str, names: Sequence[str] = ()) -> frozenset[str]:
    """Its terms but for names, and for pairs of characters, which few rewordings keep."""
    for name in filter(unspaced, names):
        text = text.replace(name, " ")
    named = term_set(" ".join(name for name in names if not unspaced(name)))
    return frozenset(one for one in term_set(text) - named if len(one) == 1 or not unspaced(one))


def weight(found: Iterable[str]) -> float:
    """About how many words these telling terms come to."""
    return sum(0.5 if unspaced(term) else 1 for term in found)


class Trace:
    """What gives one forgotten thing away. `retold` are texts in which players have said it since.

    A sentence that has nothing of it beyond what they said, or what corrected it, is let through.
    """

    def __init__(self, tombstone: Tombstone, retold: Iterable[str] = ()) -> None:
        self.tombstone = tombstone
        self._phrase = name_key(tombstone.words)
        self._bounded = re.compile(rf"(?<![a-z0-9]){re.escape(self._phrase)}(?![a-z0-9])")
        self._words = term_set(tombstone.words)
        self._wordings = set(map(name_key, tombstone.sentences))
        self._sentences = [telling(one, tombstone.names) for one in tombstone.sentences]
        self._own = self._words.union(*self._sentences)
        self._word_hints = _hints(tombstone.words)
        self._hints = [_hints(one) for one in tombstone.sentences]
        told = [name_key(text) for text in (tombstone.instead, *retold) if text]
        self._allowed = frozenset(term for text in told for term in term_set(text))
        self._told = told

    def may_be_in(self, text: str) -> bool:
        """Far quicker than looking at each sentence, and rules most of a chat out."""
        text = name_key(text)
        if self._phrase and self._phrase in text:
            return True

        def hinted(hints: dict[str, str], wanted: Iterable[str]) -> frozenset[str]:
            return frozenset(
                term
                for term in wanted
                if term[:_HINT_LENGTH] in text or (term in hints and hints[term] in text)
            )

        if self._words and hinted(self._word_hints, self._words) == self._words:
            return True
        return any(one in text for one in self._wordings) or any(
            _covers(hinted(hints, one), one, _REPEATS)
            for hints, one in zip(self._hints, self._sentences, strict=True)
        )

    def is_repeated_by(self, sentence: str) -> bool:
        """Strict, for striking a story's own sentences."""
        if name_key(sentence) in self._wordings:
            return True
        return self._matches(sentence, _REPEATS) and self._is_untold(sentence)

    def is_restated_by(self, sentence: str) -> bool:
        """Loose, for what a model wrote about the story."""
        share = _RESTATES_THE_REST if self._phrase else _RESTATES
        found = self._matches(sentence, share) or self._is_part(sentence)
        return found and self._is_untold(sentence)

    def _matches(self, sentence: str, share: float) -> bool:
        if self._phrase and self._bounded.search(name_key(sentence)):
            return True
        found = term_set(sentence)
        if self._words and self._words <= found:
            return True
        return any(_covers(found, one, share) for one in self._sentences)

    def _is_part(self, sentence: str) -> bool:
        """A short note of a long sentence. Where words were given, only they matter in it."""
        if self._phrase:
            return False
        found = telling(sentence, self.tombstone.names)
        return any(_covers(one, found, _RESTATES) for one in self._sentences)

    def _is_untold(self, sentence: str) -> bool:
        if not self._told:
            return True
        if shared := term_set(sentence) & self._own:
            return not shared <= self._allowed
        return not any(self._phrase in text for text in self._told)


def _hints(text: str) -> dict[str, str]:
    """How each term begins as it is spelled here, since "bought" has the term "buy"."""
    return {term: word[:_HINT_LENGTH] for word in words(text) for term in terms(word)[:1]}


def _covers(found: frozenset[str], wanted: frozenset[str], share: float) -> bool:
    shared = weight(found & wanted)
    return shared >= 2 and shared >= share * weight(wanted)


def texts_in(stored: object) -> Iterator[str]:
    """Every text in a JSON value."""
    if isinstance(stored, str):
        yield stored
    elif isinstance(stored, dict | list):
        for value in stored.values() if isinstance(stored, dict) else stored:
            yield from texts_in(value)
