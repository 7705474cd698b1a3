"""A screenplay has no cast list. Its action gives a full name in capitals, when it first comes."""

import re
from collections.abc import Iterator, Sequence

from engine.canon.reading.draft import Draft, Entry, Step
from engine.canon.reading.prose_english_words import NOT_NAMES
from engine.canon.reading.standing import standing_of
from engine.canon.reading.words import HAN, WIVES_AND_DAUGHTERS, is_han, word_set, words_of

_CAPITALS = r"(?:(?:MRS?|MS|DR)\.|[A-ZÀ-Þ](?:[A-ZÀ-Þ-]|['’](?!S\b)){1,24}+)"
_RUN = re.compile(rf"(?<![\w'’]){_CAPITALS}(?: {_CAPITALS}){{0,5}}+(?![\w'’])")
_AGE = r"(?:(?:early|mid|late)[ -])?(?:\d{1,2}(?:['’]?s)?|(?:twen|thir|for|fif|six|seven)ties)"
_ABOUT = re.compile(
    rf"(?: \((?P<note>[^()]{{1,80}})\)|, (?P<age>{_AGE})\b)?"
    r"(?:, (?P<what>(?:an?|the) [^,.;()]{1,60}+)(?=[,.;]))?"
)
_CHINESE = re.compile(
    rf"(?<![{HAN}])([{HAN}]{{2,4}})[（(]([^（()）]{{0,30}}?[\d岁][^（()）]{{0,30}})[）)]"
)
_DOES = re.compile(r" (?:\w+ly )?(?!his\b|as\b|across\b|towards\b)[a-z]+s\b| and [A-Z]{2}")
# Sounds and deeds are in capitals too: "ANN SCREAMS", "a TERRIFIED ANN".
_VERB_LIKE = re.compile(r"\w{2,}(?:[^su]s|ing|ly)|\w{3,}ed")
_NOT_NAMES = (NOT_NAMES - word_set("young old little")) | word_set(
    "close angle pov insert back out off down into over behind inside outside vo os"
)
_AGES = word_set("young younger old older little teen teenage adult baby")


def introductions(draft: Draft, labels: Sequence[str]) -> dict[str, Entry]:
    """By label. A name that could be either of two speakers' is neither's."""
    named = {words_of(label): label for label in labels if standing_of(label) == "named"}
    found: dict[str, list[Entry]] = {}
    for step in (step for scene in draft.scenes for step in scene.steps):
        for entry in _entries(step) if step.is_direction and not step.speech else ():
            words = words_of(entry.name)
            if is_han(entry.name):
                ways = [words, words[1:]]
            elif words[0] in WIVES_AND_DAUGHTERS | _AGES:
                ways = [words]
            else:
                ways = [words, words[:1], words[1:], words[1:2], words[-1:]]
            if label := next((named[way] for way in ways if way in named), ""):
                found.setdefault(label, []).append(entry)
    return {label: entries[0] for label, entries in found.items() if _is_one(label, entries)}


def _is_one(label: str, entries: Sequence[Entry]) -> bool:
    """Not if two people are introduced with it, as a family is with its surname."""
    full = {words_of(one.name) for one in entries} - {words_of(label)}
    return len(full) < 2


def _entries(step: Step) -> Iterator[Entry]:
    text = " ".join(step.text.split())
    for found in _CHINESE.finditer(text):
        yield Entry(found[1], found[2], step.first, step.last)
    for run in _RUN.finditer(text) if not text.isupper() else ():
        about = _ABOUT.match(text, run.end())
        description = ", ".join(filter(None, about.groups())) if about else ""
        description = f"age {description}" if re.match(_AGE, description) else description
        parts = run[0].split()
        opening = max((at + 1 for at, w in enumerate(parts) if w.lower() in _NOT_NAMES), default=0)
        words = [part.lower() for part in parts[opening:]]
        is_sure = description or _DOES.match(text, run.end())
        doubtful = words[:-1] if is_sure else words
        if any(_VERB_LIKE.fullmatch(w) and not (is_sure and w[-1] == "s") for w in doubtful):
            continue
        follows_article = parts[opening - 1 : opening] in (["A"], ["AN"]) or re.search(
            r"\b[Aa]n? \Z", text[max(run.start() - 4, 0) : run.start()]
        )
        if 0 < len(words) < 5 and not follows_article:
            yield Entry(" ".join(parts[opening:]), description, step.first, step.last)
