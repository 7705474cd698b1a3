"""Gives the people of Chinese prose the titles that the text confers on them or uses for them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from ahocorasick_rs import AhoCorasick, MatchKind

from engine.canon.reading.prose_chinese_words import (
    ADDRESSED,
    MANNER,
    OFFICE,
    SURNAME,
    surname_of,
)
from engine.canon.reading.prose_layout import HAN
from engine.canon.reading.prose_people import Person, Roster

_H = f"[{HAN}]"
_FIEF = f"(?![诸列王公封以亭乡]){_H}{{1,2}}?[亭乡]?侯"
_BEFORE = re.compile(f"({OFFICE}|(?<!{_H}){_FIEF})\\Z")
_AFTER = re.compile(f"(?:自为|官拜|官封|现为|为)(?:{_H}{{1,4}}、)?({OFFICE}|{_FIEF})(?!{_H})")
_CONFERS = re.compile("[封拜加升授除]")
_HAILED = re.compile(f"称[之他]?为“?({SURNAME})({OFFICE})")
_ANSWERED = re.compile(f"({OFFICE})[^“”]{{0,80}}”({_H}{{1,3}}?){MANNER}{{0,2}}[曰道]")
_BY_OFFICE = re.compile(f"({SURNAME})({OFFICE})")
_OFFICER_SPEAKS = re.compile(f"({SURNAME}{OFFICE}){MANNER}{{0,2}}[曰道说]")
_LORD = re.compile(f"({SURNAME})公(?![子主孙])")
_LORD_SPEAKS = re.compile(f"(?<!{_H})({SURNAME}公){MANNER}{{0,2}}[曰道]")
# Nearly everyone in a war is called this.
_ANYONES = "将军"

_Named = Sequence[tuple[Person, int, int]]


def give_titles(text: str, roster: Roster) -> None:
    """Offices change hands, so one is a label only with a surname that no other holder has."""
    labels = AhoCorasick([*roster.by_label], matchkind=MatchKind.LeftmostLongest)
    named = [
        (person, start, end)
        for _, start, end in labels.find_matches_as_indexes(text)
        if not ADDRESSED.fullmatch((person := roster.by_label[text[start:end]]).name)
    ]
    used = {found[0] for found in _BY_OFFICE.finditer(text)}
    hailed = list(_hailed(text, named))
    holders: dict[str, dict[Person, None]] = defaultdict(dict)
    for title, person in (*_conferred(text, named), *hailed, *_answered(text, named, used)):
        holders[title][person] = None
    for title, people in holders.items():
        surnames = Counter(surname_of(person.name) for person in people)
        for person in people:
            is_own = len(people) == 1 and (title[-1] == "侯" or (title, person) in hailed)
            roster.call(person, title, "title", is_label=is_own)
            surname = surname_of(person.name)
            is_used = (is_own and len(title) == 2) or surname + title in used
            if surname and surnames[surname] == 1 and is_used and title != _ANYONES:
                roster.claim(person, surname + title, "title")
    _give_lordships(text, named, roster)
    # What is left of these is most often someone already listed, and nothing says who.
    surnames = Counter(surname_of(person.name) for person, _, _ in named)
    for name in used.difference(_OFFICER_SPEAKS.findall(text)):
        if surnames[surname_of(name)]:
            roster.drop(name)


def _conferred(text: str, named: _Named) -> Iterator[tuple[str, Person]]:
    for person, start, end in named:
        if before := _BEFORE.search(text, max(start - 4, 0), start):
            yield before[1], person
        after = _AFTER.match(text, end)
        if after and (after[0][0] != "为" or _CONFERS.search(text, max(start - 3, 0), start)):
            yield after[1], person


def _hailed(text: str, named: _Named) -> Iterator[tuple[str, Person]]:
    """ "All called him 林教头" is said of the 林 who was last named."""
    latest: dict[str, Person] = {}
    at = 0
    for hail in _HAILED.finditer(text):
        while at < len(named) and named[at][1] < hail.start():
            latest[surname_of(named[at][0].name)] = named[at][0]
            at += 1
        if hail[1] in latest:
            yield hail[2], latest[hail[1]]


def _answered(text: str, named: _Named, used: set[str]) -> Iterator[tuple[str, Person]]:
    """Whoever keeps answering to an office that the text also uses with their surname."""
    answers: dict[str, Counter[str]] = defaultdict(Counter)
    for found in _ANSWERED.finditer(text):
        answers[found[1]][found[2]] += 1
    people = dict.fromkeys(person for person, _, _ in named)
    for office, counts in answers.items():
        for person in people:
            own = sum(counts[name] for name in (*person.names, person.name[-1]))
            if surname_of(person.name) + office in used and own >= max(3, counts.total() / 4):
                yield office, person


def _give_lordships(text: str, named: _Named, roster: Roster) -> None:
    """林公 is the only 林 to have been named when the text first says it."""
    met: dict[str, dict[Person, int]] = defaultdict(dict)
    for person, start, _ in named:
        met[surname_of(person.name)].setdefault(person, start)
    speakers = Counter(_LORD_SPEAKS.findall(text))
    first_uses = {found[0]: found for found in reversed([*_LORD.finditer(text)])}
    for name, use in first_uses.items():
        fits = [person for person, at in met[use[1]].items() if at < use.start()]
        if speakers[name] > 1 and len(fits) == 1:
            roster.call(fits[0], name, "title")
