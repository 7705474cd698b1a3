"""Finding lore entries by their titles, keys and content. All of it blocks.

The terms and their BM25 weights are those of `engine.search`. Its index and fitted ranker are for
stored passages with speakers, dates and neighbours. Entries have none of those, and which of them
exist depends on a chat's books, its settings and what the reply in hand has just written.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from threading import Lock
from weakref import WeakKeyDictionary

import numpy as np

from engine.lore.book import LoreEntry
from engine.lore.mvu import for_the_lead
from engine.lore.stack import Ready, Stack
from engine.names import name_key
from engine.search.candidates import saturated, term_weight
from engine.search.terms import terms

# A word of a title or key counts as so many in the content.
_NAME_WEIGHT = 4
# To be called just what was asked for beats any number of mentions.
_NAMED = 1_000.0
_CHARS_INDEXED = 20_000


class Index:
    def __init__(self, entries: Sequence[LoreEntry]) -> None:
        self.named: dict[str, dict[int, float]] = defaultdict(dict)
        self.postings: dict[str, dict[int, int]] = defaultdict(dict)
        self.lengths: list[int] = []
        for number, entry in enumerate(entries):
            for key in entry.keys:
                self.named[name_key(key)][number] = _NAMED
            self.named[name_key(entry.label)][number] = 2 * _NAMED
            counts = Counter(terms(entry.content[:_CHARS_INDEXED]))
            self.lengths.append(counts.total())
            for term in set(terms("\n".join((entry.title, *entry.keys)))):
                counts[term] += _NAME_WEIGHT
            for term, count in counts.items():
                self.postings[term][number] = count
        self.total_length = sum(self.lengths)


def ranked(query: str, indexes: Sequence[Index]) -> Iterable[tuple[int, int]]:
    """Best first, as the number of an index and of an entry in it. The first index wins a tie."""
    count = sum(len(index.lengths) for index in indexes)
    usual_length = max(1.0, sum(index.total_length for index in indexes) / max(count, 1))
    scores: dict[tuple[int, int], float] = defaultdict(float)
    for term in dict.fromkeys(terms(query)):
        having = sum(len(index.postings.get(term, ())) for index in indexes)
        weight = term_weight(term, having, count)
        for which, index in enumerate(indexes):
            found = index.postings.get(term, {})
            lengths = np.array([index.lengths[number] for number in found])
            shares = saturated(np.array(list(found.values())), lengths, usual_length)
            for number, share in zip(found, shares.tolist(), strict=True):
                scores[which, number] += weight * share
    for which, index in enumerate(indexes):
        for number, score in index.named.get(name_key(query), {}).items():
            scores[which, number] += score
    return sorted(scores, key=lambda found: (-scores[found], found))


class Books:
    """The entries of a chat's lorebooks that are ever for the lead."""

    def __init__(self, stack: Stack) -> None:
        self.entries: list[Ready] = [
            one for one in stack.entries if one.entry.content and for_the_lead(one.entry)
        ]
        self.names = [name_key(one.entry.label) for one in self.entries]
        self._index: Index | None = None
        self._lock = Lock()

    def index(self) -> Index:
        with self._lock:
            self._index = self._index or Index([one.entry for one in self.entries])
            return self._index


_BOOKS: WeakKeyDictionary[Stack, Books] = WeakKeyDictionary()


def books_of(stack: Stack) -> Books:
    """Kept for as long as the shelf is."""
    return _BOOKS.get(stack) or _BOOKS.setdefault(stack, Books(stack))
