"""Recognising a forgotten thing in a sentence, by checksums of the words that they share.

It cannot recognise one that has been put in wholly other words.
"""

import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from engine.names import name_key
from engine.search.terms import terms, unspaced
from engine.story.tombstones import MAX_MARKS, MAX_SENTENCES, MAX_TOLD_MARKS, Phrase, Tombstone

# The share of a sentence's telling terms that another must hold to repeat it, and to restate it.
REPEATS, _RESTATES = 0.8, 0.5
# Given words are what matters, so the rest of a sentence that had them must be more alike.
_RESTATES_THE_REST = 0.65
# Two words are as often the name of a thing or a place, which is innocent.
_SHORTEST_PART = 3

_TOKEN = re.compile(r"[a-z0-9]+|.")
_DENIED = re.compile(
    r"(?:\b(?:not|no|never|nor|rather than|instead of)\b|n't\b|[不没沒非未])"
    r"(?:(?!\bbut\b)[^,.;:!?()—。、而])*|\bfrom [^,.;]{1,80}? to\b"
)

Marks = frozenset[int]


@lru_cache(maxsize=50_000)
def _mark(term: str) -> int:
    """Odd for a script that has no spaces, whose terms weigh less."""
    return zlib.crc32(term.encode(errors="replace")) & ~1 | unspaced(term)


def marks(found: Iterable[str]) -> Marks:
    return frozenset(map(_mark, found))


@lru_cache(maxsize=4096)
def term_set(text: str) -> frozenset[str]:
    return frozenset(terms(text))


@lru_cache(maxsize=4096)
def _marks_in(text: str) -> Marks:
    return marks(term_set(text))


@lru_cache(maxsize=256)
def _tokens(text: str) -> list[str]:
    return _TOKEN.findall(name_key(text))


def telling(text: str, names: Sequence[str] = ()) -> frozenset[str]:
    """Its terms but for names, and for pairs of characters, which few rewordings keep."""
    for name in filter(unspaced, names):
        text = text.replace(name, " ")
    named = term_set(" ".join(name for name in names if not unspaced(name)))
    return frozenset(one for one in term_set(text) - named if len(one) == 1 or not unspaced(one))


def weight(found: Iterable[int]) -> float:
    """About how many words these marks of telling terms come to."""
    return sum(0.5 if mark & 1 else 1 for mark in found)


def covers(found: Marks, wanted: Marks, share: float) -> bool:
    shared = weight(found & wanted)
    return shared >= 2 and shared >= share * weight(wanted)


def _affirmed(text: str) -> str:
    """Of "in the pot, not under the mat", only the pot is left."""
    return _DENIED.sub(" ", name_key(text))


def tombstone_of(
    *, words: str = "", sentences: Iterable[str] = (), instead: str = "", names: Sequence[str] = ()
) -> Tombstone:
    """`names` are all through the story, so sharing them restates nothing."""

    def kept(found: Iterable[str], most: int = MAX_MARKS) -> tuple[int, ...]:
        # The lowest checksums are a fair sample of a text that has too many.
        return tuple(sorted(marks(found))[:most])

    claims = dict.fromkeys(kept(telling(one, names)) for one in sentences)
    tokens, corrected = _tokens(words), term_set(instead) - term_set(" ".join(names))
    return Tombstone(
        words=kept(term_set(words)),
        phrase=Phrase(_mark(tokens[0]), len(tokens), _mark("".join(tokens))) if tokens else None,
        sentences=tuple(one for one in claims if weight(one) >= 2)[:MAX_SENTENCES],
        instead=kept(corrected, MAX_TOLD_MARKS),
        affirmed=kept(corrected & term_set(_affirmed(instead)), MAX_TOLD_MARKS),
    )


def keys_in(sentence: str) -> Marks:
    """It can match only a trace that has one of these among its `keys`."""
    return _marks_in(sentence) | marks(_tokens(sentence))


class Trace:
    """What gives one forgotten thing away. `retold` are texts in which players have said it since.

    A sentence that has nothing of it beyond what they said, or what corrected it, is let through.
    """

    def __init__(self, tombstone: Tombstone, retold: Sequence[str] = ()) -> None:
        self.tombstone = tombstone
        self._retold = retold
        self._words = frozenset(tombstone.words)
        self._sentences = [frozenset(one) for one in tombstone.sentences]
        self._own = self._words.union(*self._sentences)
        self.keys = self._own | {tombstone.phrase.first} if tombstone.phrase else self._own
        self._new = frozenset(tombstone.instead) - self._own
        self._told = frozenset(tombstone.instead).union(*map(_marks_in, retold))
        self._told_afresh = frozenset[int]().union(*(_marks_in(_affirmed(one)) for one in retold))
        self._affirmed = self._told_afresh.union(tombstone.affirmed)

    def is_repeated_by(self, sentence: str) -> bool:
        """Strict, for striking a story's own sentences."""
        return self._matches(sentence, REPEATS) and self._is_untold(sentence)

    def is_restated_by(self, sentence: str, *, in_part: bool = True) -> bool:
        """Loose, for what a model wrote. `in_part` takes in a short note of a long sentence."""
        share = _RESTATES_THE_REST if self.tombstone.phrase else _RESTATES
        found = self._matches(sentence, share) or (in_part and self._is_part(sentence))
        return found and self._is_untold(sentence)

    def is_touched_by(self, text: str) -> bool:
        """Looser still, for warning that it may be told here."""
        return self._matches(text, 0) and self._is_untold(text)

    def _matches(self, sentence: str, share: float) -> bool:
        found = _marks_in(sentence)
        if (self._words and self._words <= found) or self._has_phrase(sentence):
            return True
        return len(found & self._own) > 1 and any(
            covers(found, one, share) for one in self._sentences
        )

    def _has_phrase(self, text: str) -> bool:
        if not (phrase := self.tombstone.phrase):
            return False
        tokens = _tokens(text)
        starts = (at for at, token in enumerate(tokens) if _mark(token) == phrase.first)
        return any(_mark("".join(tokens[at : at + phrase.length])) == phrase.whole for at in starts)

    def _is_part(self, sentence: str) -> bool:
        """Where words were given, only they matter in a sentence that had them."""
        if self.tombstone.phrase or len(_marks_in(sentence) & self._own) < _SHORTEST_PART:
            return False
        found = marks(telling(sentence))
        least = max(_SHORTEST_PART, _RESTATES * weight(found))
        return any(weight(found & one) >= least for one in self._sentences)

    def _is_untold(self, sentence: str) -> bool:
        found = _marks_in(sentence)
        if not (shared := found & self._own):
            return not any(map(self._has_phrase, self._retold))
        claimed = _marks_in(_affirmed(sentence)) & self._own
        if not (shared <= self._told and claimed <= self._affirmed):
            return True
        if not self.tombstone.instead or found & self._new:
            return False
        if self._retold and claimed <= self._told_afresh:
            return False
        # A correction may have every word of the old claim, which is then still not the new one.
        return any(covers(found, one, REPEATS) for one in self._sentences)


def texts_in(stored: object) -> Iterator[str]:
    """Every text in a JSON value."""
    if isinstance(stored, str):
        yield stored
    elif isinstance(stored, dict | list):
        for value in stored.values() if isinstance(stored, dict) else stored:
            yield from texts_in(value)
