"""The words of an input that say what it is about."""

import re
from collections.abc import Iterator
from dataclasses import replace

from engine.canon.wording import PART, framing, kindred, specific
from engine.search.asking import spelled_out
from engine.search.focus import Topic
from engine.search.query import unframed
from engine.search.small_talk import EVERYDAY
from engine.search.terms import stem, unspaced, words
from engine.search.vocabulary import STOP_CHARACTERS

MOST_TOPICS = 12
_MOST_OTHERS = 160
ORDINARY, _ONE_CHARACTER = 0.6, 0.7
_LONGEST_WORD = 4
_NAME_OF = re.compile(r"\b(?:the names? of|your name)\b")
_BEFORE_A_THING = frozenset({"the", "a", "an", "your", "his", "her", "their", "my", "that", "s"})


def topics_of(text: str) -> list[Topic]:
    found: dict[str, Topic] = {}
    is_thing = False
    for word in words(unframed(_NAME_OF.sub(" ", spelled_out(text)))):
        for topic in _unspaced(word) if unspaced(word) else _spaced(word, is_thing):
            found.setdefault(topic.term, topic)
        is_thing = word in _BEFORE_A_THING or (is_thing and bool(stem(word)) and word[-2:] != "ed")
    # Of a long post, the end counts, and its unusual words.
    kept = sorted(found.values(), key=lambda topic: topic.share)[-MOST_TOPICS:]
    each = _MOST_OTHERS // max(len(kept), 1)
    return [_narrowed(topic, each) for topic in found.values() if topic in kept]


def _narrowed(topic: Topic, most: int) -> Topic:
    others = sorted(topic.others.items(), key=lambda other: -other[1])[:most]
    return replace(topic, others=dict(others))


def _spaced(word: str, is_thing: bool) -> Iterator[Topic]:
    term = stem(word)
    if term[1:] and term not in framing():
        others, share = kindred().get(term, {}), ORDINARY if term in EVERYDAY else 1
        yield Topic(word, term, others, share, is_thing, may_be_slip=not others)


def _unspaced(run: str) -> Iterator[Topic]:
    """The index has pairs and single characters, so a longer word goes by its first pair."""
    for word in _divided(run):
        if word in framing() or STOP_CHARACTERS.issuperset(word):
            continue
        others = {one: PART for one in word if one not in STOP_CHARACTERS}
        others |= {other[:2]: sure for other, sure in kindred().get(word, {}).items()}
        others.pop(word[:2], None)
        share = (ORDINARY if word in EVERYDAY else 1) * (1 if word[1:] else _ONE_CHARACTER)
        yield Topic(word, word[:2], others, share)


def _divided(run: str) -> Iterator[str]:
    """Into the words that the lists have. What lies between those is taken two at a time."""

    def listed(at: int) -> str:
        starts = (run[at : at + length] for length in range(_LONGEST_WORD, 1, -1))
        return next((one for one in starts if one[1:] and is_listed(one)), "")

    at = 0
    while at < len(run):
        pair = run[at : at + 2]
        alone = listed(at + 1) or any(one in STOP_CHARACTERS or one in framing() for one in pair)
        yield (word := listed(at) or (run[at] if alone else pair))
        at += len(word)


def is_listed(word: str) -> bool:
    return any(word in some for some in (kindred(), framing(), specific(), EVERYDAY))
