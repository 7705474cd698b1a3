"""Whether an input calls for recall at all, and which hits are worth a place in the prompt."""

import re
from collections.abc import Sequence
from itertools import pairwise

from engine.search.asking import spelled_out, wants_to_know
from engine.search.finding import Hit
from engine.search.query import MOST_CHARACTERS, Query
from engine.search.small_talk import EVERYDAY, PLEASANTRIES, among
from engine.search.terms import folded, stem, terms, unspaced
from engine.search.vocabulary import STOP_CHARACTERS

MOST_TOLD = 3
# Scores are logarithms of odds: a hit this far behind is about a twelfth as likely as the best.
_FAR_BEHIND = 2.5
_ANSWERING_SHARE = 0.25
_WHOLE_SHARE = 0.8
_STRIKING_LIKENESS = 3.0

_OF_THE_PAST = re.compile(
    r"\b(?:remember|recall|remind (?:me|us)|forg[eo]t|yesterday|ago|earlier"
    r"|last (?:time|night|week)|(?:what|where|who|when|which|why)(?: \w+){0,3}?"
    r" (?:did|was|were|happened|said))\b"
    r"|记得|記得|来着|來著|昨[天晚]|上次|以前|之前|当时|那天|[了过](?:什么|哪|谁)"
)
_OPEN_QUESTION = re.compile(
    r"\b(?:what|where|who|when|which|(?:am|do|did) i|is my)\b|什么|什麼|哪|谁|誰"
)
_REMARK = re.compile(r"\b(?:i|we|you|he|she|it|they)\b|[我你他她*!！]")
_MID_SENTENCE_NAME = re.compile(r"(?<=[a-z,;] )[A-Z][a-z]+")
_THE_THING = re.compile(r"\b(?:the|that|those|my|your|his|her|our|their) (?=(\w+))")


def calls_for_recall(text: str) -> bool:
    """False for small talk, which need not be searched for. It reads nothing but the text."""
    query, plain = Query.read(text), spelled_out(text[-MOST_CHARACTERS:])
    said = [term for term in query.terms if term not in query.addressed]
    if _OF_THE_PAST.search(plain) or query.periods:
        return bool(query.terms or query.periods)
    ordinary = PLEASANTRIES if _OPEN_QUESTION.search(plain) else EVERYDAY
    return not all(among(term, ordinary) for term in said)


def worth_telling(text: str, hits: Sequence[Hit]) -> list[Hit]:
    """The few of an input's hits, best first, that play should pay for.

    A question gets those that match it well. Any other input gets one at most, which must share
    something distinctive with it.
    """
    text = text[-MOST_CHARACTERS:]
    if wants_to_know(text):
        fitting = [hit for hit in hits if _answers(hit) or _distinctive(text, hit)]
        return [hit for hit in fitting if hit.score > fitting[0].score - _FAR_BEHIND][:MOST_TOLD]
    return next(([hit] for hit in hits if _distinctive(text, hit)), [])


def _answers(hit: Hit) -> bool:
    return hit.coverage >= _ANSWERING_SHARE or hit.dated or hit.likeness >= _STRIKING_LIKENESS


def _distinctive(text: str, hit: Hit) -> bool:
    """Any word may be rare in one chat, so it must also be used as a name or for a known thing."""
    rare = {term for term in hit.rare if not among(term, EVERYDAY)}
    if not rare:
        return False
    said = terms(text)
    # Bare keywords ask as plainly as a question does.
    if hit.coverage >= _WHOLE_SHARE and not _REMARK.search(folded(text)):
        return True
    names = _MID_SENTENCE_NAME.findall(f"{text}\n{hit.passage.text}")
    things = [set(map(stem, _THE_THING.findall(folded(text)))), terms(" ".join(names))]
    if any(not rare.isdisjoint(some) for some in things):
        return True
    if _unspaced_name(rare):
        return True
    phrases = {two for two in pairwise(said) if rare.intersection(two) and not unspaced(two[0])}
    phrases = {two for two in phrases if not any(among(term, EVERYDAY) for term in two)}
    return not phrases.isdisjoint(pairwise(terms(hit.passage.text)))


def _unspaced_name(rare: set[str]) -> bool:
    """Chinese marks no names. Two rare characters together stand for one, as does a rare three."""
    pairs = [term for term in rare if unspaced(term) and len(term) == 2]
    pairs = [pair for pair in pairs if STOP_CHARACTERS.isdisjoint(pair)]
    unusual = [pair for pair in pairs if EVERYDAY.isdisjoint(pair)]
    starts = {pair[0] for pair in unusual}
    return any(rare.issuperset(pair) for pair in pairs) or any(p[1] in starts for p in unusual)
