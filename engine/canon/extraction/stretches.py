"""Cutting a script into stretches, and each stretch into the questions that are asked about it."""

import json
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from itertools import accumulate, pairwise

import numpy as np

from engine.canon.reading.standing import is_everyone, is_narrator, standing_of
from engine.canon.work import Script
from engine.files import one_line
from engine.models.tokens import estimate_tokens
from engine.settlement.answers import sentences

MOST_OWNERS = 4
"""Whose memories one answer has room for."""
MOST_LISTED = 12
"""Of those present, how many the model is told of."""

_ROW_CHARACTERS = 200
_NUMBER_TOKENS = 5
# Someone who saw less than this, such as an exit alone, has nothing to remember.
_FEWEST_SEEN_TOKENS = 16


@dataclass(frozen=True, slots=True)
class Row:
    """A line that is not blank, or a sentence of a long one."""

    line: int
    text: str
    scene: int
    speakers: tuple[str, ...]
    present: frozenset[str]
    place: int
    """Its number among the script's rows."""


@dataclass(frozen=True)
class Question:
    """One call. Its rows are numbered from 1, so that the answer outlives a shift of the lines."""

    rows: tuple[Row, ...]
    owners: tuple[str, ...] = ()
    """Those whose memories it asks for, who witnessed every row. With none, it asks for facts."""
    setting: str = ""

    @cached_property
    def runs(self) -> list[list[Row]]:
        """The rows, divided at each new scene, arrival, departure and gap."""
        found = [[self.rows[0]]]
        for before, row in pairwise(self.rows):
            same = (before.scene, before.present) == (row.scene, row.present)
            if not (same and before.place + 1 == row.place):
                found.append([])
            found[-1].append(row)
        return found

    @cached_property
    def digest(self) -> str:
        runs = [[sorted(run[0].present), [[r.text, r.speakers] for r in run]] for run in self.runs]
        return sha256(json.dumps([self.owners, runs]).encode()).hexdigest()


@dataclass(frozen=True)
class Stretch:
    rows: tuple[Row, ...]
    setting: str
    is_prose: bool

    @property
    def first(self) -> int:
        return self.rows[0].line

    @property
    def last(self) -> int:
        return self.rows[-1].line

    @property
    def digest(self) -> str:
        return self.questions[0].digest

    @cached_property
    def questions(self) -> list[Question]:
        """Its facts, and then memories: a model cannot leak the lines that it is never shown."""
        seen = defaultdict[str, list[Row]](list)
        for row in self.rows:
            for label in row.present:
                seen[label].append(row)
        speakers = {label for row in self.rows for label in row.speakers}
        viewpoints = defaultdict[tuple[Row, ...], list[str]](list)
        for label in sorted(seen):
            if _remembers(label, speaks=label in speakers, is_prose=self.is_prose):
                viewpoints[tuple(seen[label])].append(label)
        return [Question(self.rows, setting=self.setting)] + [
            Question(rows, tuple(labels[at : at + MOST_OWNERS]))
            for rows, labels in viewpoints.items()
            if sum(estimate_tokens(row.text) for row in rows) >= _FEWEST_SEEN_TOKENS
            for at in range(0, len(labels), MOST_OWNERS)
        ]


def _remembers(label: str, *, speaks: bool, is_prose: bool) -> bool:
    # Narration names the dead and the distant too, and each would cost a call of their own.
    if is_everyone(label) or is_narrator(label) or (is_prose and not speaks):
        return False
    standing = standing_of(label)
    return standing == "named" or (speaks and standing in ("role", "relative"))


def listed(row: Row) -> list[str]:
    """Those present, with the speakers first to be kept."""
    return sorted(sorted(row.present, key=lambda one: (one not in row.speakers, one))[:MOST_LISTED])


def stretches_of(script: Script, *, budget_tokens: int) -> list[Stretch]:
    """What is too long is halved at its best edge, again and again.

    Edges rank by their kind and then by a hash of the words beside them, never by their position.
    So a change to the script moves no edge but those near it.
    """
    rows = list(_rows(script))
    if not rows:
        return []
    pairs = list(zip([rows[0], *rows], rows, strict=False))
    ranks = np.array([_rank(*pair) for pair in pairs], np.int64)
    starts = np.array([0, *accumulate(_tokens(*pair) for pair in pairs)])
    margin = budget_tokens // 4
    found, pending = [], [(0, len(rows))]
    while pending:
        start, end = pending.pop()
        if end - start == 1 or starts[end] - starts[start] <= budget_tokens:
            some = tuple(rows[start:end])
            found.append(Stretch(some, _setting(script, some), script.form == "prose"))
            continue
        low, high = start + 1, end
        if rows[start].scene == rows[end - 1].scene:
            # A scene is not left with a scrap at either end.
            inner = starts.searchsorted([starts[start] + margin, starts[end] - margin])
            low, high = map(int, inner) if inner[0] < inner[1] else (low, high)
        best = np.flatnonzero(ranks[low:high] == ranks[low:high].max())
        edge = low + int(best[len(best) // 2])
        pending += [(edge, end), (start, edge)]
    return found


def _rank(before: Row, row: Row) -> int:
    kinds = (
        before.scene != row.scene,
        before.present != row.present,
        before.speakers != row.speakers,
        before.text.endswith((".", "!", "?", "。", "！", "？", "”", '"', "」")),
    )
    kind = len(kinds) - kinds.index(True) if any(kinds) else 0
    return kind << 32 | zlib.crc32(f"{before.text}\n{row.text}".encode(errors="replace"))


def _tokens(before: Row, row: Row) -> int:
    same = (before.scene, before.present) == (row.scene, row.present)
    heading = "" if same else f"\nPresent: {', '.join([*listed(row), *row.speakers])}. Speaking:\n"
    return estimate_tokens(heading + row.text) + _NUMBER_TOKENS


def _setting(script: Script, rows: Sequence[Row]) -> str:
    """Only where a title says when and where. A chapter's may give away what happens."""
    fits = script.form in ("play", "screenplay") and rows[0].scene == rows[-1].scene
    return script.scenes[rows[0].scene].title[:_ROW_CHARACTERS] if fits else ""


def _rows(script: Script) -> Iterator[Row]:
    place = 0
    for at, scene in enumerate(script.scenes):
        for beat in scene.beats:
            for line in range(beat.first, beat.last + 1):
                text = one_line(script.text.lines[line - 1])
                for part in sentences(text) if len(text) > _ROW_CHARACTERS else [text]:
                    for start in range(0, len(part.strip()), 2 * _ROW_CHARACTERS):
                        words = part.strip()[start : start + 2 * _ROW_CHARACTERS]
                        yield Row(line, words, at, beat.speakers, beat.present, place)
                        place += 1
