"""What to search for, given what the players said."""

import re
from dataclasses import dataclass

from engine.search import gate
from engine.search.query import MOST_CHARACTERS, Query
from engine.settlement.answers import sentences

# Of a longer post that asks something, only the questions and what leads to them are searched for.
_SHORT_CHARACTERS = 300
# A question with more terms than this says enough of whom it means.
_FEW_TERMS = 2
_FEW_UNSPACED_TERMS = 8
_REPLY_CHARACTERS = 200

_WH, _VERB = "(?:who|what|when|where|which|why|how)", "(?:is|are|was|were|do|does|did|has|have|had)"
# Players often leave out the question mark. "When the bell is rung, I row" asks nothing.
_QUESTION = re.compile(
    rf"[?？]|\A\W*(?:\w+, )?{_WH}(?:['’]s| {_VERB})\b"
    rf"|\A\W*{_WH} (?:\w+ ){{1,2}}{_VERB}\b[^.!,]*\Z"
    r"|[吗嗎]\W*\Z|什么|什麼|哪|谁|誰",
    re.IGNORECASE,
)
_REMINDING = re.compile(
    r"\b(?:(?:you|to) (?:still )?(?:remember|recall)|remind (?:me|us)|tell (?:me|us) (?:again|about"
    r"|wh\w+|how)|I forg[eo]t)\b|\A\W*remember\b|记得|記得|来着|來著|告诉我|告訴我",
    re.IGNORECASE,
)
_PAST = re.compile(
    r"\b(?:again|was|were|did|remember|recall)\b|来着|來著|记得|記得|当时|以前", re.IGNORECASE
)
_POINTING = re.compile(
    r"\b(?:he|him|his|she|her|they|them|their|it|its|that|there)\b|[他她它那]", re.IGNORECASE
)


@dataclass(frozen=True, slots=True)
class Cue:
    query: str
    asks: bool
    """Whether the players want to know something, or only happened to mention it."""


def is_question(sentence: str) -> bool:
    return _QUESTION.search(sentence) is not None


def cue_of(said: str, last_reply: str = "") -> Cue | None:
    """None for small talk. "What was his name again?" borrows the end of the last reply."""
    parts = sentences(said[-2 * MOST_CHARACTERS :])
    asking = {at for at, one in enumerate(parts) if is_question(one) or _REMINDING.search(one)}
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
    return len(found) <= few and _POINTING.search(query) is not None


def _ending(reply: str) -> str:
    *earlier, ending = sentences(reply[-MOST_CHARACTERS:]) or [""]
    while earlier and len(earlier[-1] + ending) <= _REPLY_CHARACTERS:
        ending = earlier.pop() + ending
    return ending[-_REPLY_CHARACTERS:]
