"""Who is there in each passage of a chapter.

Those whom the narration names are there. They stay through a pronoun that fits them and through a
run of dialogue, until they leave or the story turns to another time or place.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from engine.canon.reading.prose_layout import HUSH, Paragraph
from engine.canon.reading.prose_leaving import SENTENCE_END, TURN, departures
from engine.canon.reading.prose_people import Mention, Person, Read
from engine.canon.work import Beat

FEWEST_LINES, MOST_LINES = 4, 8
# How many passages of dialogue someone stays for without being named, if they spoke and if not.
SPEAKER_STAYS, LISTENER_STAYS = 14, 6
# Someone who speaks this soon in a conversation, and does not arrive, heard what came before.
HEARD_BEFORE = 3

_PRONOUNS = {
    "female": re.compile(r"\b(?:[Ss]he|[Hh]er)\b|她"),
    "male": re.compile(r"\b(?:[Hh]e|[Hh]is|him)\b|(?<!其)他"),
}
_THEY = re.compile(r"\b(?:[Tt]hey|[Ww]e)\b|[他她我][们們]|[二两兩三四]人")
_ALONE = re.compile(r"\b(?:alone|by h(?:im|er)self)\b|[独獨]自")
_NEXT_CLAUSE = re.compile(rf"[,;，；]| (?:and|but|while) |{SENTENCE_END.pattern}")
_SHE_GOES_ON = re.compile(r"\b(?:[Ss]he|[Hh]e|[Tt]hey)\b|[他她]")
_ARRIVAL = re.compile(r"\b(?:enter|arriv|appear|join|came|walked in|opened)|[来來入至到进進]")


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
    told_of: Sequence[Mention]
    """All whom its narration names, there or not, each placed in that narration."""
    present: dict[Person, str] = field(default_factory=dict)
    gone: frozenset[Person] = frozenset()
    """Those who have left, and so witness none of it, or only its beginning."""

    @property
    def is_talk(self) -> bool:
        return HUSH in self.narration

    @property
    def told(self) -> int:
        return len(self.narration) - self.narration.count(HUSH)

    @property
    def turns(self) -> bool:
        return bool(TURN.match(self.narration)) and not self.runs_on


def beats_of(paragraphs: Read, narrator: Person | None) -> tuple[Beat, ...]:
    passages = [passage for each in paragraphs for passage in _passages(*each)]
    _carry_forward(passages)
    _carry_back(passages)
    always = {narrator: narrator.name} if narrator else {}
    beats = []
    for passage in passages:
        speaking = [each for each in (*passage.runs_on, *passage.mentions) if each.speaks]
        speakers = {each.person: each.label for each in speaking if each.person not in passage.gone}
        present = frozenset((always | passage.present | speakers).values())
        beats.append(Beat(passage.first, passage.last, tuple(speakers.values()), present))
    return tuple(beats)


def _passages(paragraph: Paragraph, mentions: Sequence[Mention]) -> Iterator[_Passage]:
    narration = paragraph.narration
    named = [each for each in mentions if each.there]
    places = [each.start for each in named]
    told = [each for each in mentions if not paragraph.is_quoted(each.start)]
    told_at = [each.start for each in told]
    bounds = (*paragraph.starts, len(narration))
    ends = [0, *(end.end() for end in SENTENCE_END.finditer(narration))]

    def between(start: int, end: int) -> Sequence[Mention]:
        return named[bisect_left(places, start) : bisect_left(places, end)]

    def change(row: int) -> float:
        """How good a place the start of this line is for a cut."""
        at = bounds[row]
        above = {each.person for each in between(bounds[max(row - 3, 0)], at)}
        below = {each.person for each in between(at, bounds[min(row + 3, len(bounds) - 1)])}
        turn = TURN.search(narration, max(at - 12, 0), at + 24)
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
            [
                replace(each, start=each.start - start, end=each.end - start)
                for each in told[bisect_left(told_at, start) : bisect_left(told_at, end)]
            ],
        )


def _carry_forward(passages: Sequence[_Passage]) -> None:
    company: dict[Person, tuple[str, int]] = {}
    """Each one's label, and the last passage that they stay for. The latest named is last."""
    away: set[Person] = set()
    for at, passage in enumerate(passages):
        named = {each.person: each.label for each in (*passage.runs_on, *passage.mentions)}
        leaving, missing = _leaving(passage, list(company))
        away = (away - named.keys()) | missing
        passage.gone = frozenset(away)
        away |= leaving
        if passage.turns:
            # Time may pass for the same "she", but not for the whole room.
            same = [] if named else _by_pronoun(passage, company)
            company = {person: company[person] for person in same}
        company = {person: stay for person, stay in company.items() if stay[1] >= at}
        referred = {person: company[person][0] for person in _by_pronoun(passage, company)}
        if not _goes_on(passage, named, company):
            company = {}
        there = {person: stay[0] for person, stay in company.items()} | referred | named
        passage.present = {one: label for one, label in there.items() if one not in missing}
        for person, label in referred.items():
            company[person] = label, max(at + LISTENER_STAYS, company.get(person, ("", 0))[1])
        turns = [turn.start() for turn in TURN.finditer(passage.narration) if turn[1]]
        if turns and turns[-1]:
            company = {}
        for each in (*passage.runs_on, *passage.mentions):
            until = at + (SPEAKER_STAYS if each.speaks else LISTENER_STAYS)
            had = company.pop(each.person, ("", 0))[1]
            company[each.person] = each.label, max(had, until)
        company = {person: stay for person, stay in company.items() if person not in leaving}
        if not passage.is_talk and passage.told > passage.long:
            # Much has happened, so only those at the end of it are still at hand.
            company = dict(list(company.items())[-3:])


def _leaving(passage: _Passage, company: Sequence[Person]) -> tuple[set[Person], set[Person]]:
    """Who is gone by its end, and which of them miss a part of it.

    A passage is quoted whole, so they witness none of it. That is too much to lose of a long one.
    """
    narration = passage.narration
    there = [each for each in passage.told_of if each.there]
    last_named = {each.person: each.start for each in there}
    leaving, missing = set[Person](), set[Person]()

    def part(person: Person, at: int, rest: int) -> None:
        if last_named.get(person, -1) >= at:
            return
        leaving.add(person)
        if passage.told > 2 * passage.long:
            return
        others = [each.start for each in there if each.start >= rest and each.person is not person]
        follows = _SHE_GOES_ON.search(narration, rest, others[0] if others else len(narration))
        goes_on = others or HUSH in narration[rest:]
        if goes_on and not follows:
            missing.add(person)

    for people, end in departures(narration, passage.told_of, company):
        # "Ann went out with Ben" is nothing that she misses.
        stop = _NEXT_CLAUSE.search(narration, end, end + passage.long)
        rest = stop.end() if stop else len(narration)
        for person in people:
            part(person, end, rest)
    turns = [turn.start() for turn in TURN.finditer(narration)]
    if turned := max((at for at in turns if there and at <= there[-1].start), default=0):
        for person in (*company, *last_named):
            part(person, turned, turned)
    return leaving, missing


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
            heard = {one: label for one, label in speakers.items() if one not in above.gone}
            above.present = heard | above.present
            below = above
