"""Whether an input calls for recall at all, and which hits are worth a place in the prompt."""

from collections.abc import Sequence

from engine.search.finding import Hit
from engine.search.terms import terms

_SMALL_TALK = frozenset(
    terms("hi hello thanks nice weather today ok let go nods 你好 今天天气不错")
)


def calls_for_recall(text: str) -> bool:
    """False for small talk, which need not be searched for. It reads nothing but the text."""
    return not _SMALL_TALK.issuperset(terms(text))


def worth_telling(text: str, hits: Sequence[Hit]) -> list[Hit]:
    """The few of an input's hits, best first, that play should pay for."""
    return [hit for hit in hits[:3] if hit.score >= hits[0].score / 2]
