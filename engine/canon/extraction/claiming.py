"""Turning the answers about a stretch into claims, each with its witnesses and its fault."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

from engine.canon.claims import Claim, ClaimKind
from engine.canon.extraction.asking import Cited, Facts, Memories, Memory
from engine.canon.extraction.checking import (
    AHEAD,
    LEAKS,
    MOST_CITED_LINES,
    NO_LINES,
    NOT_ASKED,
    Checker,
)
from engine.canon.extraction.stretches import Question, Row, Stretch
from engine.canon.passages import unwrapped
from engine.days.evidence import terms
from engine.names import name_key

Answers = Mapping[str, Mapping[str, Any]]
"""By their questions' digests."""

# A paraphrase meets some words of other lines by chance. Fewer only cost the claim a witness.
_WORDS_OF_A_LEAK, _SHARE_OF_A_LEAK, _ROWS_OF_A_LEAK = 2, 1 / 3, 6
_ONESELF = ("", "i", "me", "我")


def cited_rows(question: Question, cited: Cited | Memory) -> Sequence[Row]:
    """Empty unless the model was shown them all."""
    first, last = cited.first, cited.last or cited.first
    return question.rows[first - 1 : last] if 1 <= first <= last <= len(question.rows) else ()


def claims_of(script_id: int, stretch: Stretch, answers: Answers, checker: Checker) -> list[Claim]:
    """In the story's order. What is said twice is kept once, by a sound citation if it has one."""
    reading = _Reading(script_id, stretch, checker)
    found: dict[tuple[str, ...], Claim] = {}
    for question in stretch.questions:
        if (answer := answers.get(question.digest)) is None:
            continue
        if question.owners:
            made = reading.memories(question, Memories.model_validate(answer))
        else:
            made = reading.facts(question, Facts.model_validate(answer))
        for claim in made:
            said = (claim.kind, claim.who, claim.other, claim.role or name_key(claim.text))
            if said not in found or found[said].fault:
                found[said] = replace(claim, fault=checker.fault(claim))
    return sorted(found.values(), key=lambda claim: (claim.first, claim.last))


def _terms(rows: Iterable[Row]) -> set[str]:
    return terms(unwrapped("\n".join(row.text for row in rows)))


class _Reading:
    def __init__(self, script_id: int, stretch: Stretch, checker: Checker) -> None:
        self._script_id, self._stretch, self._checker = script_id, stretch, checker
        self._secrets: dict[str, set[str]] = {}
        self._row_terms = {row.place: terms(row.text) for row in stretch.rows}

    def facts(self, question: Question, facts: Facts) -> Iterator[Claim]:
        for event in facts.events:
            rows = cited_rows(question, event)
            people = [self._key(name, rows) for name in (*event.people, *self._named(event.text))]
            rows = self._reaching(rows, people, _same_company(question, rows))
            time = event.time if self._is_quoted(event.time, rows) else ""
            claim = self._claim("event", event.text, rows, people)
            yield self._witnessed(self._timely(replace(claim, time=time), question, rows), rows)
        for one in facts.relations:
            rows = cited_rows(question, one)
            who, other = self._key(one.who, rows), self._key(one.other, rows)
            rows = self._reaching(rows, (who, other), _same_company(question, rows))
            claim = self._claim("relation", one.note, rows, (who, other))
            claim = replace(claim, who=who, other=other, role=one.role, basis=one.basis)
            noted = self._witnessed(self._timely(claim, question, rows), rows)
            bare = self._witnessed(replace(claim, text=""), rows)
            # The bond is worth more than a note that someone must not read.
            yield noted if (noted.fault, noted.witnesses) == (bare.fault, bare.witnesses) else bare

    def memories(self, question: Question, answer: Memories) -> Iterator[Claim]:
        owners = [name_key(label) for label in question.owners]
        for memory in answer.memories:
            rows = _unbroken(cited_rows(question, memory), memory.text)
            who = self._key(memory.who, question.rows)
            if len(owners) == 1 and who in _ONESELF:
                who = owners[0]
            people = [who, *(self._key(name, rows) for name in self._named(memory.text))]
            seen = (part for part in _parts(question.rows) if rows and rows[0] in part)
            scenes = {row.scene for row in rows}
            rows = self._reaching(rows, people, [r for r in next(seen, ()) if r.scene in scenes])
            claim = replace(self._claim("memory", memory.text, rows, people), who=who)
            claim = self._timely(claim, question, rows)
            # Anyone else may have missed some of what the model was shown.
            yield claim if who in owners else replace(claim, fault=NOT_ASKED)

    def _claim(
        self, kind: ClaimKind, text: str, rows: Sequence[Row], people: Iterable[str]
    ) -> Claim:
        span = rows or self._stretch.rows
        return Claim(
            script_id=self._script_id,
            kind=kind,
            stretch=self._stretch.digest,
            people=tuple(dict.fromkeys(people)),
            text=text,
            first=span[0].line,
            last=span[-1].line,
            fault="" if rows else NO_LINES,
        )

    def _reaching(
        self, rows: Sequence[Row], people: Sequence[str], within: Sequence[Row]
    ) -> Sequence[Row]:
        """Lines with only "he" are cited as far as one that names him, an earlier one first."""
        checker = self._checker
        if not rows or not (absent := checker.absent(people, rows[0].line, rows[-1].line)):
            return rows
        start, spare = rows[0].place - within[0].place, MOST_CITED_LINES - len(rows)
        end = start + len(rows)
        back = range(start - 1, max(start - spare, 0) - 1, -1)
        for places in (back, range(end, min(end + spare, len(within)))):
            left = absent
            for at in places:
                if not (left := checker.absent(left, within[at].line, within[at].line, margin=0)):
                    return within[min(at, start) : max(at + 1, end)]
        return rows

    def _timely(self, claim: Claim, question: Question, rows: Sequence[Row]) -> Claim:
        """A chat may stand at its last line, though the model saw further."""
        if not rows:
            return claim
        end = rows[-1].place
        before = {t for place, some in self._row_terms.items() if place <= end for t in some}
        later = [row for row in question.rows if row.place > end]
        return replace(claim, fault=AHEAD) if self._draws_on(claim, later, before) else claim

    def _draws_on(self, claim: Claim, rows: Sequence[Row], known: set[str]) -> bool:
        """Whether much of it is news from one place in these rows."""
        telling = self._checker.telling(claim.text)
        met = [self._row_terms[row.place] & telling - known for row in rows]
        places = (met[at : at + _ROWS_OF_A_LEAK] for at, words in enumerate(met) if words)
        drawn = max((len(set[str]().union(*place)) for place in places), default=0)
        return drawn >= _WORDS_OF_A_LEAK and drawn > len(telling) * _SHARE_OF_A_LEAK

    def _named(self, text: str) -> list[str]:
        """A claim is about those whom it names, whether or not the model lists them."""
        names = self._checker.names
        spots = (one.key for one in names.spots(text) if one.capitalised)
        return [key for key in spots if not names.is_title(key) and self._checker.person(key)]

    def _key(self, name: str, rows: Sequence[Row]) -> str:
        """Of the label that the person has in these lines, which says what form they are in."""
        key, checker = name_key(name), self._checker
        if not checker.person(key) and checker.person(key.removeprefix("the ")):
            key = key.removeprefix("the ")
        labels = sorted({name_key(label) for row in rows for label in row.present})
        if key in labels or not (person := checker.person(key)):
            return key
        own = (*labels, name_key(person.label))
        return next((label for label in own if checker.person(label) is person), key)

    def _is_quoted(self, time: str, rows: Sequence[Row]) -> bool:
        """Whether the source has those words, by the end of these rows."""
        before = self._checker.text(self._stretch.first, rows[-1].line) if rows else ""
        return name_key(time).strip(".。") in name_key(f"{self._stretch.setting} {before}")

    def _witnessed(self, claim: Claim, rows: Sequence[Row]) -> Claim:
        """By those present throughout, but for any who could learn a word that they missed."""
        present = frozenset.intersection(*(row.present for row in rows)) if rows else ()
        said = terms(f"{claim.text} {claim.time}")
        news = {label: said & self._missed(label) for label in present}
        whole = self._stretch.rows
        leaks = any(self._draws_on(claim, whole, said - words) for words in news.values() if words)
        witnesses = sorted({name_key(label) for label, words in news.items() if not words})
        return replace(claim, witnesses=witnesses, fault=LEAKS if leaks else claim.fault)

    def _missed(self, label: str) -> set[str]:
        if label not in self._secrets:
            seen = [row for row in self._stretch.rows if label in row.present]
            company = terms(" ".join({other for row in seen for other in row.present}))
            unseen = _terms(row for row in self._stretch.rows if label not in row.present)
            self._secrets[label] = unseen - _terms(seen) - company
        return self._secrets[label]


def _unbroken(rows: Sequence[Row], text: str) -> Sequence[Row]:
    """A citation across an absence would quote what was missed, so its best part stands for it."""
    said = terms(text)
    return max(_parts(rows), key=lambda part: len(said & _terms(part)), default=[])


def _parts(rows: Sequence[Row]) -> list[list[Row]]:
    """Divided at each gap."""
    grouped = groupby(enumerate(rows), key=lambda pair: pair[1].place - pair[0])
    return [[row for _, row in part] for _, part in grouped]


def _same_company(question: Question, rows: Sequence[Row]) -> Sequence[Row]:
    """These rows, and those around them in which no one comes or goes."""
    runs = (run for run in question.runs if rows and (rows[0] in run or rows[-1] in run))
    edges = [row.place for run in runs for row in run]
    return [row for row in question.rows if edges and edges[0] <= row.place <= edges[-1]]
