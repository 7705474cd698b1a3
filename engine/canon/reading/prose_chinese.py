"""The people of Chinese prose, and each place where one of them is meant."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ahocorasick_rs import AhoCorasick, MatchKind

from engine.canon.reading import prose_chinese_words as words
from engine.canon.reading.prose_chinese_aliases import introduced, join_names
from engine.canon.reading.prose_chinese_finding import ONE_SPEAKS, names_in
from engine.canon.reading.prose_chinese_titles import give_titles
from engine.canon.reading.prose_layout import HAN, Paragraph
from engine.canon.reading.prose_people import Mention, Person, Roster

# For how many paragraphs one character of a name still means the person.
NEARBY = 3

_SUBJECT = re.compile(f"(?<![{HAN}]){words.OPENER}?\\Z")
_SHORT_BEFORE = re.compile(f"(?:(?<![{HAN}])|(?<=[{words.TAKES_A_PERSON}]))[{HAN}]")
_SHORT_AFTER = re.compile(f"{words.MANNER}{{0,3}}{words.SAYS}|(?![的等也就走站坐]){words.ACTS}")
_SPEECH = re.compile(
    "[曰道说說问問答喊叫骂云][：:，,]?“|[：:]“|[曰道][：:]|(?<=”)[^“”。]{0,20}?[说說问問道答][。，]"
)
_STOP = re.compile("[。．！？”；]")
_HEARSAY = re.compile(
    "(?:未知|闻|聞|闻知|闻得|听说|听知|听得|报|报说|报知|探知|说起|提起|想起|想到|想着|思念|记得|梦见|恐|恨|料|欲[杀害图攻伐投]"
    "|[赞叹]|书[与报]|致书|不见|言|知|昔|乃)\\Z"
)
_BELONGING = re.compile(
    "之[后子弟兄侄女妻孙父母命言事书意]|的|部[将下]|手下|帐下|麾下|使者|书|家[眷小]|已死|死后|尸|首级|不在|未至"
)
_STRANGER = re.compile(
    "，(?:只见|忽|见)?(?:[一二那其众眾有][^，]?[人将官汉]|众|左右|帝|[他她]们|人报|军士)"
)
_VERSE = re.compile("有诗|诗曰|赞曰")


class ChineseReader:
    def __init__(
        self, paragraphs: Sequence[Paragraph], known: Sequence[str], roster: Roster
    ) -> None:
        text = "\n".join(paragraph.text for paragraph in paragraphs)
        sure = introduced(text).union(name for name in known if re.match(f"[{HAN}].", name))
        for name in names_in(text, sure):
            roster.add(name).gender = "female" if name.endswith(words.WOMEN) else ""
        join_names(paragraphs, roster)
        give_titles(text, roster)
        self._people = dict(roster.by_label)
        self._labels = AhoCorasick([*self._people], matchkind=MatchKind.LeftmostLongest)
        self._is_classical = text.count("曰") > text.count("的")
        self._habits = Counter(ONE_SPEAKS.findall(text))
        self._short: dict[str, tuple[Person, int]] = {}
        """Who was last named of those whom a character can stand for, and in which paragraph."""
        self._count = 0

    def mentions(self, paragraph: Paragraph) -> list[Mention]:
        """Paragraphs must come in order, since a short form means someone named above."""
        self._count += 1
        narration = paragraph.narration
        verse = _VERSE.search(narration)
        told = verse.start() if verse else len(narration)
        found = []
        for start, end, label, person in self._named(paragraph):
            there = start < told and not paragraph.is_quoted(start)
            there = there and not _BELONGING.match(narration, end)
            if _HEARSAY.search(narration, max(start - 2, 0), start):
                there = (
                    there and narration[start - 1] == "乃" and narration[end : end + 1] in "也，。"
                )
            found.append(Mention(start, end, label, person, there=there))
        for at in _speakers(narration, found):
            found[at] = replace(found[at], speaks=True, there=True)
        return found

    def _named(self, paragraph: Paragraph) -> Iterator[tuple[int, int, str, Person]]:
        text = paragraph.text
        done = 0
        spans = [(start, end) for _, start, end in self._labels.find_matches_as_indexes(text)]
        for start, end in [*spans, (len(text), len(text))]:
            if self._is_classical:
                for short in _SHORT_BEFORE.finditer(text, done, start):
                    if person := self._short_form(paragraph, short.start()):
                        yield short.start(), short.end(), person.name, person
            if start < end:
                person = self._people[text[start:end]]
                self._meet(person)
                yield start, end, text[start:end], person
            done = end

    def _meet(self, person: Person) -> None:
        surname = words.surname_of(person.name)
        is_single = len(person.name) == len(surname) + 1 and not person.gender
        if is_single or (len(person.name) == 2 and self._habits[person.name[-1]] > 2):
            self._short[person.name[-1]] = person, self._count

    def _short_form(self, paragraph: Paragraph, at: int) -> Person | None:
        text = paragraph.text
        if text[at] not in self._short or paragraph.is_quoted(at):
            return None
        person, seen = self._short[text[at]]
        is_near = self._count - seen <= NEARBY
        is_habit = self._habits[text[at]] >= 2
        is_subject = at == 0 or not text[at - 1].isalpha()
        if text[at] in words.NOT_LAST:
            fits = is_near and text.startswith(("曰", "笑曰", "大怒", "大喜"), at + 1)
        elif _SHORT_AFTER.match(text, at + 1):
            fits = is_near or (is_subject and self._count - seen <= 20 * NEARBY)
        else:
            is_object = not is_subject and not text[at + 1 : at + 2].isalpha()
            goes_on = is_habit or text[at + 1 : at + 2] in words.NOT_IN_NAMES
            fits = (
                self._count - seen <= 1
                and (is_object or goes_on)
                and text[at + 1 : at + 2] not in "兵军"
            )
        if fits:
            self._short[text[at]] = person, self._count
        return person if fits else None


def _speakers(narration: str, mentions: Sequence[Mention]) -> Iterator[int]:
    """For each speech, the subject of the nearest clause of its sentence that has one."""
    at = 0
    for speech in _SPEECH.finditer(narration):
        stops = [
            stop.end()
            for stop in _STOP.finditer(narration, max(speech.start() - 60, 0), speech.start())
        ]
        opening = stops[-1] if stops else speech.start() - 60
        subject = None
        while at < len(mentions) and mentions[at].end <= speech.end():
            each = mentions[at]
            is_subject = _SUBJECT.search(narration, max(each.start - 2, 0), each.start)
            if each.start >= opening and each.there and is_subject:
                subject = at
            at += 1
        if subject is None:
            continue
        # In "X looked up, and a man said", the nearest subject has no name.
        between = narration[mentions[subject].end : speech.end()]
        if not _STRANGER.search(between):
            yield subject
