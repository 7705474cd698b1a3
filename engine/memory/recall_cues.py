"""What to search for, given what the players said."""

import re
from dataclasses import dataclass

from engine.search import gate
from engine.search.asking import wants_to_know
from engine.search.query import MOST_CHARACTERS, Query
from engine.search.small_talk import EVERYDAY
from engine.search.terms import terms
from engine.settlement.answers import sentences

# Of a longer post that asks something, only the questions and what leads to them are searched for.
_SHORT_CHARACTERS = 300
# A question with more terms than this says enough of whom it means.
_FEW_TERMS = 2
_FEW_UNSPACED_TERMS = 8
_REPLY_CHARACTERS = 200

_PAST = re.compile(
    r"\b(?:again|was|were|did|remember|recall)\b|来着|來著|记得|記得|当时|以前", re.IGNORECASE
)
_POINTING = re.compile(
    r"\b(?:he|him|his|she|her|they|them|their|it(?! was (?:I|we|you)\b)|its|that|there)\b"
    r"|[他她它那]",
    re.IGNORECASE,
)
_THAT_THING = re.compile(r"\bthat (\w+)", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Cue:
    query: str
    asks: bool
    """Whether the players want to know something, or only happened to mention it."""


def cue_of(said: str, last_reply: str = "") -> Cue | None:
    """None for small talk. "What was his name again?" borrows the end of the last reply."""
    parts = sentences(said[-2 * MOST_CHARACTERS :])
    asking = {at for at, one in enumerate(parts) if wants_to_know(one)}
    query = said
    if asking and len(said) > _SHORT_CHARACTERS:
        query = "".join(one for at, one in enumerate(parts) if {at, at + 1} & asking)
        if not gate.calls_for_recall(query):
            query, asking = said, set()
    wanted = gate.calls_for_recall(query)
    if asking and last_reply and _points_elsewhere(query) and (wanted or _PAST.search(query)):
        return Cue(f"{_ending(last_reply)} {query}", asks=True)
    return Cue(query, bool(asking)) if wanted else None


def _points_elsewhere(query: str) -> bool:
    found = Query.read(query).terms
    few = _FEW_TERMS if all(map(str.isascii, found)) else _FEW_UNSPACED_TERMS
    # "That witch" says whom it means, and "that man" does not.
    rest = _THAT_THING.sub(lambda two: two[0] if _is_vague(two[1]) else two[1], query)
    return len(found) <= few and _POINTING.search(rest) is not None


def _is_vague(word: str) -> bool:
    return EVERYDAY.issuperset(terms(word))


def _ending(reply: str) -> str:
    *earlier, ending = sentences(reply[-MOST_CHARACTERS:]) or [""]
    while earlier and len(earlier[-1] + ending) <= _REPLY_CHARACTERS:
        ending = earlier.pop() + ending
    return ending[-_REPLY_CHARACTERS:]
