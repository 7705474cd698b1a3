"""Whose business a text is, by the words that only their card has."""

from collections import Counter
from collections.abc import Mapping
from functools import lru_cache

from engine.cards.card import Card
from engine.search.terms import terms, unspaced

# A card says first what its character is. Reading on would favour the longest card.
_READ_CHARACTERS = 1_200
_MACROS = frozenset(["char", "user"])


def concern(text: str, cards: Mapping[int, Card]) -> Counter[int]:
    """For each card, how many of the text's words it has and none of the others does."""
    said = _telling(text[-_READ_CHARACTERS:])
    shared = {who: said & _telling(_about(card)) for who, card in cards.items()}
    bearers = Counter(word for words in shared.values() for word in words)
    return Counter(who for who, words in shared.items() for word in words if bearers[word] == 1)


def _about(card: Card) -> str:
    return f"{card.description[:_READ_CHARACTERS]}\n{card.personality[:_READ_CHARACTERS]}"


@lru_cache(256)
def _telling(text: str) -> frozenset[str]:
    found = (term for term in terms(text) if len(term) > (1 if unspaced(term) else 2))
    return frozenset(found) - _MACROS
