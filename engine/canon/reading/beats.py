"""Turns a scene's moments, and who stays for which, into beats that share no line."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from engine.canon.reading.moments import Moment
from engine.canon.reading.stage import Stay
from engine.canon.work import Beat


class _Run(NamedTuple):
    first: int
    last: int
    speakers: tuple[str, ...]
    present: frozenset[str]
    is_spoken: bool
    part_of: int
    """The first line of its speech or direction."""


def beats_of(moments: Sequence[Moment], stays: Sequence[Stay]) -> tuple[Beat, ...]:
    runs: list[_Run] = []
    for run in _runs(moments, stays):
        if not runs or run.first > runs[-1].last:
            runs.append(run)
            continue
        before = runs.pop()
        if before.first < run.first:
            runs.append(before._replace(last=run.first - 1))
        runs.append(_shared(before, run)._replace(first=run.first, last=before.last))
        if run.last > before.last:
            runs.append(run._replace(first=before.last + 1))
    beats: list[Beat] = []
    part_of = 0
    for first, last, speakers, present, _, part in runs:
        if part == part_of and (beats[-1].speakers, beats[-1].present) == (speakers, present):
            first = beats.pop().first
        beats.append(Beat(first, last, speakers, present))
        part_of = part
    return tuple(beats)


def _shared(one: _Run, other: _Run) -> _Run:
    """A line is quoted whole, so only those who witness all that is said on it have it."""
    if one.is_spoken != other.is_spoken:
        return one if one.is_spoken else other
    if not one.present or not other.present:
        return one if one.present else other
    speakers = one.speakers or other.speakers
    return one._replace(speakers=speakers, present=(one.present & other.present).union(speakers))


def _runs(moments: Sequence[Moment], stays: Sequence[Stay]) -> Iterator[_Run]:
    changes: defaultdict[int, list[tuple[str, int]]] = defaultdict(list)
    for stay in stays:
        changes[stay.start].append((stay.label, 1))
        changes[stay.end + 1].append((stay.label, -1))
    counts: dict[str, int] = {}
    there: frozenset[str] = frozenset()
    for at, moment in enumerate(moments):
        if at in changes:
            for label, change in changes[at]:
                counts[label] = counts.get(label, 0) + change
            counts = {label: count for label, count in counts.items() if count}
            there = frozenset(counts)
        step, present = moment.step, there
        is_spoken = not step.is_direction
        speakers = moment.speakers if is_spoken or step.first == step.speech else ()
        # The voice-over of someone who is in the scene is a thought.
        if moment.manner == "aside" or (moment.manner == "over" and there.issuperset(speakers)):
            present = there.intersection(moment.confidants).union(moment.speakers)
        elif not there.issuperset(speakers):
            present = there.union(speakers)
        part_of = step.speech if speakers else step.first
        yield _Run(moment.first, moment.last, speakers, present, is_spoken, part_of)
