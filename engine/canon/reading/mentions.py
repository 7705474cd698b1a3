"""Finds a script's people in its directions."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from engine.canon.reading.company import Figure
from engine.canon.reading.standing import ROLE_WORDS, standing_of
from engine.canon.reading.words import (
    HONORIFICS,
    ORDINALS,
    PARTICLES,
    SOVEREIGNS,
    WIVES_AND_DAUGHTERS,
    WORD,
    is_han,
    singular,
    word_set,
    words_of,
)

_FIRST_MARK, _MARKS = 0xE000, 6000
MARK = "[\ue000-\uf8ff]"
"""A pattern for the one character that stands for a mention."""
_MARK = re.compile(MARK)
MAX_IN_MENTION = 30
"""The most people that a group, or "they", can stand for."""
_MAX_WORDS = 8
_CROWDS = word_set("others train trains attended mourners followers company army forces crowd rest")
_NUMBERING = word_set("甲 乙 丙 丁 a b c d 1 2 3 4")
_SHORTENED = re.compile(r"\b(Mrs?|Ms|Dr|St|Mme|Rev|MRS?|DR|MME)\.")


@dataclass(frozen=True, slots=True)
class Mention:
    labels: tuple[str, ...] = ()
    """None, for someone who is not in the company."""
    is_name: bool = False
    """Rather than a role or a group, which others may answer to as well."""
    is_group: bool = False


class Finder:
    def __init__(self, figures: Sequence[Figure]) -> None:
        self._names: dict[tuple[str, ...], Mention] = {}
        parts: defaultdict[tuple[str, ...], dict[str, None]] = defaultdict(dict)
        self._groups: defaultdict[str, dict[str, None]] = defaultdict(dict)
        for figure in figures:
            listed = [figure.entry.name] if figure.entry else []
            for name in (figure.label, *figure.cues, *listed):
                words, is_name = (
                    words_of(name),
                    standing_of(name) == "named" and not figure.is_extra,
                )
                if not words or standing_of(name) == "unknown" or words == ("you",):
                    continue
                known = self._names.get(words)
                if known is None or name == figure.label:
                    self._names[words] = Mention((figure.label,), is_name)
                for part in _parts(name, words) if is_name else ():
                    parts[part][figure.label] = None
                for word in () if is_name and words[0] not in ORDINALS else _heads(name, words):
                    if len(self._groups[word]) < MAX_IN_MENTION:
                        self._groups[word][figure.label] = None
            if figure.introduction and (words := words_of(figure.introduction.name)):
                # Not the surname alone, which may be that of a relative who never speaks.
                parts[words][figure.label] = None
                if words[:1] in _parts(figure.introduction.name, words):
                    parts[words[:1]][figure.label] = None
        for part, labels in parts.items():
            if len(labels) == 1 and part[0] not in self._groups:
                self._names.setdefault(part, Mention(tuple(labels), part[0] not in SOVEREIGNS))
        for head, labels in self._groups.items():
            if is_han(head):
                self._names.setdefault(tuple(head), Mention(tuple(labels), is_group=True))
        self._starts = {words[0] for words in self._names}

    def marked(self, text: str, *, without: str = "") -> tuple[str, list[Mention]]:
        """The text in lower case with a mark for each mention. Its line breaks are all kept.

        The full name of the label `without` is passed over, to find others' names in it.
        """
        text = _SHORTENED.sub(r"\1", _MARK.sub(" ", text))
        tokens = list(WORD.finditer(text))
        words = [token[0].casefold().replace("’", "'") for token in tokens]
        pieces: list[str] = []
        mentions: list[Mention] = []
        at = done = 0
        while at < len(tokens) and len(mentions) < _MARKS:
            length, mention = self._at(text, tokens, words, at, without)
            if mention:
                start, end = tokens[at].start(), tokens[at + length - 1].end()
                if at and words[at - 1] in HONORIFICS and tokens[at - 1].start() >= done:
                    is_joined = text[tokens[at - 1].end() : start].isspace()
                    start = tokens[at - 1].start() if is_joined else start
                breaks = "\n" * text.count("\n", start, end)
                pieces += text[done:start], chr(_FIRST_MARK + len(mentions)), breaks
                mentions.append(mention)
                done = end
            at += length
        return ("".join(pieces) + text[done:]).lower().replace("’", "'"), mentions

    def _at(
        self, text: str, tokens: list[re.Match[str]], words: list[str], at: int, without: str
    ) -> tuple[int, Mention | None]:
        word, before = words[at], words[at - 1] if at else ""
        is_capital = not tokens[at][0].islower()
        head = singular(word)
        is_plural_role = head != word and head in self._groups
        reach = 1
        if word in self._starts and not is_plural_role:
            while reach < _MAX_WORDS and at + reach < len(tokens):
                if text[tokens[at + reach - 1].end() : tokens[at + reach].start()].strip(
                    " \n\t·'’#"
                ):
                    break
                reach += 1
            for length in range(reach, 0, -1):
                mention = self._names.get(tuple(words[at : at + length]))
                if mention and length > 1 and mention.labels == (without,):
                    continue
                if mention is None or (
                    mention.is_name and tokens[at][0].islower() and not mention.labels[0].islower()
                ):
                    continue
                is_joined = at > 0 and not text[tokens[at - 1].end() : tokens[at].start()].strip()
                is_another = before in WIVES_AND_DAUGHTERS or (
                    before in ("a", "an") and word in SOVEREIGNS
                )
                return length, Mention() if is_joined and is_another else mention
        if head in self._groups and (is_capital or head in ROLE_WORDS):
            return 1, Mention(tuple(self._groups[head]), is_group=True)
        if word in _CROWDS or (
            head in ROLE_WORDS and word not in HONORIFICS and (is_capital or head != word)
        ):
            return 1, Mention(is_group=True)
        return 1, None


def mentions_in(marked: str, mentions: Sequence[Mention]) -> tuple[Mention, ...]:
    return tuple(mentions[ord(mark) - _FIRST_MARK] for mark in _MARK.findall(marked))


def _parts(name: str, words: tuple[str, ...]) -> list[tuple[str, ...]]:
    """What a direction may shorten a name to."""
    if is_han(name):
        return [words[1:]] if len(words) == 3 else []
    if "s" in words or "ghost" in words:
        return []
    if words[0] in WIVES_AND_DAUGHTERS:
        return [(words[0], words[-1]), *((word,) for word in words[1:-1])]
    return [
        (word,)
        for word in words
        if word in SOVEREIGNS
        or not (word in HONORIFICS or word in PARTICLES or word in ROLE_WORDS or len(word) < 3)
    ]


def _heads(name: str, words: tuple[str, ...]) -> list[str]:
    """The groups that a role belongs to."""
    if is_han(name):
        return ["".join(words[:-1])] if len(words) > 2 and words[-1] in _NUMBERING else []
    if "s" in words or "of" in words:
        return []
    return [singular(w) for w in words if w in ROLE_WORDS or (w == words[-1] and len(w) > 2)]
