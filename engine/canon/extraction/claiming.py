"""Turning the answers about a stretch into claims, each with its witnesses and its fault."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

from engine.canon.claims import Claim, ClaimKind
from engine.canon.extraction.asking import Cited, Facts, Memories, Memory
from engine.canon.extraction.checking import LEAKS, MOST_CITED_LINES, NO_LINES, NOT_ASKED, Checker
from engine.canon.extraction.stretches import Question, Row, Stretch
from engine.canon.passages import unwrapped
from engine.days.evidence import terms
from engine.names import name_key

Answers = Mapping[str, Mapping[str, Any]]
"""By their questions' digests."""

# One such word may be chance, and only costs the claim that witness.
_WORDS_OF_A_LEAK = 2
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

    def facts(self, question: Question, facts: Facts) -> Iterator[Claim]:
        for event in facts.events:
            rows = cited_rows(question, event)
            people = [self._key(name, rows) for name in (*event.people, *self._named(event.text))]
            rows = self._reaching(rows, people)
            time = event.time if self._is_quoted(event.time, rows) else ""
            claim = self._claim("event", event.text, rows, people)
            yield self._witnessed(replace(claim, time=time), rows)
        for one in facts.relations:
            rows = cited_rows(question, one)
            who, other = self._key(one.who, rows), self._key(one.other, rows)
            rows = self._reaching(rows, (who, other))
            claim = self._claim("relation", one.note, rows, (who, other))
            claim = replace(claim, who=who, other=other, role=one.role, basis=one.basis)
            yield self._witnessed(claim, rows)

    def memories(self, question: Question, answer: Memories) -> Iterator[Claim]:
        owners = [name_key(label) for label in question.owners]
        for memory in answer.memories:
            rows = _unbroken(cited_rows(question, memory), memory.text)
            who = self._key(memory.who, question.rows)
            if len(owners) == 1 and who in _ONESELF:
                who = owners[0]
            people = [who, *(self._key(name, rows) for name in self._named(memory.text))]
            rows = self._reaching(rows, people)
            claim = replace(self._claim("memory", memory.text, rows, people), who=who)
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

    def _reaching(self, rows: Sequence[Row], people: Sequence[str]) -> Sequence[Row]:
        """Lines with only "he" are cited from the one that names him, if no one came or went."""
        checker, whole = self._checker, self._stretch.rows
        if not rows or not (absent := checker.absent(people, rows[0].line, rows[-1].line)):
            return rows
        start = rows[0].place - whole[0].place
        for at in range(start - 1, max(start + len(rows) - MOST_CITED_LINES, 0) - 1, -1):
            row = whole[at]
            if (row.scene, row.present) != (rows[0].scene, rows[0].present):
                break
            if not (absent := checker.absent(absent, row.line, row.line, margin=0)):
                return (*whole[at:start], *rows)
        return rows

    def _named(self, text: str) -> list[str]:
        """A claim is about those whom it names, whether or not the model lists them."""
        names = self._checker.names
        spots = (one.key for one in names.spots(text) if one.capitalised)
        return [key for key in spots if not names.is_title(key) and self._checker.person(key)]

    def _key(self, name: str, rows: Sequence[Row]) -> str:
        """Of the label that the person has in these lines, which says what form they are in."""
        key, checker = name_key(name), self._checker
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
        news = {name_key(label): said & self._missed(label) for label in present}
        leaks = any(len(words) >= _WORDS_OF_A_LEAK for words in news.values())
        witnesses = sorted(key for key, words in news.items() if not words)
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
    grouped = groupby(enumerate(rows), key=lambda pair: pair[1].place - pair[0])
    parts = [[row for _, row in part] for _, part in grouped]
    said = terms(text)
    return max(parts, key=lambda part: len(said & _terms(part)), default=[])
