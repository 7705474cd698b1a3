"""Who is there in each passage of a chapter.

Those whom the narration names are there. They stay through a pronoun that fits them and through a
run of dialogue, until they leave or the story turns to another time or place.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from engine.canon.reading.prose_layout import HUSH, Paragraph
from engine.canon.reading.prose_people import Mention, Person
from engine.canon.work import Beat

FEWEST_LINES, MOST_LINES = 4, 8
# How many passages of dialogue someone stays for without being named, if they spoke and if not.
SPEAKER_STAYS, LISTENER_STAYS = 14, 6
# Someone who speaks this soon in a conversation, and does not arrive, heard what came before.
HEARD_BEFORE = 3

_ELSEWHERE = r"却说|卻說|且说|且說|话说|話說|再说|话分两头|与此同时|另一边|Meanwhile|Elsewhere"
_LATER = (
    r"次日|翌日|明日|一日|是夜|当夜|數日|数日|第二天|有一天|几天后|过了几天"
    r"|(?:On the |The )?(?:[Nn]ext|following) (?:day|morning|evening|week)|One (?:day|morning)"
    r"|(?:\w+ ){1,3}(?:hours?|days?|weeks?|months?|years?) (?:later|after|passed)|That night"
)
_TURN = re.compile(rf"(?:^|(?<=[。．！？”])|(?<=[.!?”] ))(?:({_ELSEWHERE})|{_LATER})")
_PRONOUNS = {
    "female": re.compile(r"\b(?:[Ss]he|[Hh]er)\b|她"),
    "male": re.compile(r"\b(?:[Hh]e|[Hh]is|him)\b|(?<!其)他"),
}
_THEY = re.compile(r"\b(?:[Tt]hey|[Ww]e)\b|[他她我][们們]|[二两兩三四]人")
_ALONE = re.compile(r"\b(?:alone|by h(?:im|er)self)\b|[独獨]自")
_ARRIVAL = re.compile(r"\b(?:enter|arriv|appear|join|came|walked in|opened)|[来來入至到进進]")
_SENTENCE_END = re.compile(r"[。．！？]|(?<!Mr)(?<!Mrs)(?<!Dr)[.!?] |”")


@dataclass(slots=True)
class _Passage:
    first: int
    last: int
    narration: str
    mentions: Sequence[Mention]
    runs_on: Sequence[Mention]
    """Those named in a sentence or speech that began in the passage above."""
    long: int
    """How many characters of narration are more than a pause in a conversation."""
    present: dict[Person, str] = field(default_factory=dict)

    @property
    def is_talk(self) -> bool:
        return HUSH in self.narration

    @property
    def told(self) -> int:
        return len(self.narration) - self.narration.count(HUSH)

    @property
    def turns(self) -> bool:
        return bool(_TURN.match(self.narration)) and not self.runs_on


def beats_of(
    paragraphs: Sequence[tuple[Paragraph, Sequence[Mention]]], narrator: Person | None
) -> tuple[Beat, ...]:
    passages = [passage for each in paragraphs for passage in _passages(*each)]
    _carry_forward(passages)
    _carry_back(passages)
    always = {narrator: narrator.name} if narrator else {}
    beats = []
    for passage in passages:
        speaking = [each for each in (*passage.runs_on, *passage.mentions) if each.speaks]
        speakers = {each.person: each.label for each in speaking}
        present = frozenset((always | passage.present | speakers).values())
        beats.append(Beat(passage.first, passage.last, tuple(speakers.values()), present))
    return tuple(beats)


def _passages(paragraph: Paragraph, mentions: Sequence[Mention]) -> Iterator[_Passage]:
    narration = paragraph.narration
    named = [each for each in mentions if each.there]
    places = [each.start for each in named]
    bounds = (*paragraph.starts, len(narration))
    ends = [0, *(end.end() for end in _SENTENCE_END.finditer(narration))]

    def between(start: int, end: int) -> Sequence[Mention]:
        return named[bisect_left(places, start) : bisect_left(places, end)]

    def change(row: int) -> float:
        """How good a place the start of this line is for a cut."""
        at = bounds[row]
        above = {each.person for each in between(bounds[max(row - 3, 0)], at)}
        below = {each.person for each in between(at, bounds[min(row + 3, len(bounds) - 1)])}
        turn = _TURN.search(narration, max(at - 12, 0), at + 24)
        differ = len(above ^ below) / (len(above | below) or 1)
        return differ + 2 * bool(turn) - (narration[at] == HUSH)

    cuts, rows = [0], len(paragraph.numbers)
    while rows - cuts[-1] > MOST_LINES:
        latest = min(cuts[-1] + MOST_LINES, rows - FEWEST_LINES)
        cuts.append(max(range(cuts[-1] + FEWEST_LINES, latest + 1), key=change))
    for top, bottom in pairwise([*cuts, rows]):
        start, end = bounds[top], bounds[bottom]
        opening = ends[bisect_left(ends, start + 1) - 1]
        runs_on = between(max(opening, start - 600), start)
        if narration[start] != HUSH:
            runs_on = [Mention(m.start, m.end, m.label, m.person) for m in runs_on]
        lines = paragraph.numbers[top], paragraph.numbers[bottom - 1]
        yield _Passage(
            *lines,
            narration[start:end],
            between(start, end),
            runs_on,
            60 if paragraph.chinese else 320,
        )


def _carry_forward(passages: Sequence[_Passage]) -> None:
    company: dict[Person, tuple[str, int]] = {}
    """Each one's label, and the last passage that they stay for. The latest named is last."""
    for at, passage in enumerate(passages):
        named = {each.person: each.label for each in (*passage.runs_on, *passage.mentions)}
        if passage.turns:
            # Time may pass for the same "she", but not for the whole room.
            same = [] if named else _by_pronoun(passage, company)
            company = {person: company[person] for person in same}
        company = {person: stay for person, stay in company.items() if stay[1] >= at}
        referred = {person: company[person][0] for person in _by_pronoun(passage, company)}
        if not _goes_on(passage, named, company):
            company = {}
        passage.present = {person: stay[0] for person, stay in company.items()} | referred | named
        for person, label in referred.items():
            company[person] = label, max(at + LISTENER_STAYS, company.get(person, ("", 0))[1])
        turns = [turn.start() for turn in _TURN.finditer(passage.narration) if turn[1]]
        if turns and turns[-1]:
            company = {}
        for each in (*passage.runs_on, *passage.mentions):
            until = at + (SPEAKER_STAYS if each.speaks else LISTENER_STAYS)
            had = company.pop(each.person, ("", 0))[1]
            if not each.leaves:
                company[each.person] = each.label, max(had, until)
        if not passage.is_talk and passage.told > passage.long:
            # Much has happened, so only those at the end of it are still at hand.
            company = dict(list(company.items())[-3:])


def _goes_on(
    passage: _Passage, named: dict[Person, str], company: dict[Person, tuple[str, int]]
) -> bool:
    """Whether the same people are still together."""
    if named and _ALONE.search(passage.narration):
        return False
    is_shared = not named or not company.keys().isdisjoint(named)
    if passage.told <= passage.long:
        return is_shared or (passage.is_talk and passage.told <= passage.long / 2)
    if _THEY.search(passage.narration, 0, 40):
        return named.keys() <= company.keys()
    return is_shared and passage.is_talk and passage.told <= 1.5 * passage.long


def _by_pronoun(passage: _Passage, company: dict[Person, tuple[str, int]]) -> list[Person]:
    """Those from above whom a pronoun means, as nobody named before it here would fit."""
    meant = []
    origin = passage.mentions[0].label if passage.mentions else ""
    before = max(passage.narration.find(origin), 0) if origin else len(passage.narration)
    for gender, pronoun in _PRONOUNS.items():
        found = pronoun.search(passage.narration)
        rivals = any(each.person.gender in (gender, "") for each in passage.mentions)
        if found and (found.start() < before or not rivals):
            meant += [person for person in company if person.gender in (gender, "")][-1:]
    return meant


def _carry_back(passages: Sequence[_Passage]) -> None:
    for at, passage in enumerate(passages):
        speakers = {each.person: each.label for each in passage.mentions if each.speaks}
        below = passage
        for above in reversed(passages[max(at - HEARD_BEFORE, 0) : at]):
            if not above.is_talk or above.told > above.long or below.told > below.long / 2:
                break
            if below.turns or _ARRIVAL.search(below.narration):
                break
            above.present = speakers | above.present
            below = above
