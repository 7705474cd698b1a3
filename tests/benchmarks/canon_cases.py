"""Sets of questions on a source, and how recall does on them."""

import json
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from engine.canon.attachments import Standpoint, standpoint
from engine.canon.opened import END, Opened
from engine.canon.reading.work_reader import read_work
from engine.canon.recall.inquiry import Said
from engine.canon.recall.recollecting import recollect
from engine.canon.work import Text
from engine.store.database import Database
from tests.support.canon_storing import store
from tests.support.corpus import SHARED

CANON = SHARED / "benchmarks" / "canon"
OWN = Path(__file__).with_name("canon_questions")
MOST_RESULTS, MOST_LINES = 5, 100


@dataclass(frozen=True)
class Case:
    standpoint: Standpoint | None
    """None if the reader did not find the character, which counts as finding nothing."""
    question: str
    kind: str
    expect: list[list[int]]
    lines: tuple[str, ...]

    @property
    def is_answerable(self) -> bool:
        return self.kind in ("witnessed", "alias")

    def is_touched(self, first: int, last: int) -> bool:
        shared = (range(max(first, a), min(last, b) + 1) for a, b in self.expect)
        return any(self.lines[number - 1].strip() for some in shared for number in some)


def _read(questions: Path) -> tuple[dict, Text]:
    """The text is beside the questions, or with the shared ones."""
    asked = json.loads(questions.read_text(encoding="utf-8"))
    path = next(filter(Path.exists, (questions.with_name(asked["text"]), CANON / asked["text"])))
    return asked, Text(path.name, tuple(path.read_text(encoding="utf-8-sig").split("\n")))


async def load(db: Database, questions: Path) -> list[Case]:
    asked, text = _read(questions)
    stored = await store(db, "benchmark", text.path, read_work([text]))
    async with db.read() as tx:
        opened = await Opened.read(tx, stored.canon)

    def of(name: str) -> Standpoint | None:
        person = opened.names.meant(name)
        return standpoint(opened, person, name, END) if person else None

    return [
        Case(of(one["character"]), one["question"], one["kind"], one["expect"], text.lines)
        for one in asked["cases"]
    ]


async def score(db: Database, cases: list[Case], scales=None) -> Counter:
    """Counts the cases of each kind, and under "KIND found" those that touch or return anything."""
    counts = Counter(case.kind for case in cases)
    for case in (case for case in cases if case.standpoint):
        async with db.read() as tx:
            found = await recollect(tx, case.standpoint, Said(case.question), scales)
        spans = [(one.quote.first, one.quote.last) for one in found.memories]
        assert len(spans) <= MOST_RESULTS
        assert sum(last - first + 1 for first, last in spans) <= MOST_LINES
        if case.kind == "not_witnessed":
            spans = [(one.quote.first, one.quote.last) for one in found.evidence]
        if case.kind == "absent":
            counts["absent found"] += bool(spans)
            counts["absent, with relations"] += bool(found.evidence)
        else:
            counts[f"{case.kind} found"] += any(case.is_touched(*span) for span in spans)
    return counts


def figures(counts: Counter) -> str:
    def share(*kinds: str) -> str:
        found, asked = (sum(counts[k + end] for k in kinds) for end in (" found", ""))
        return f"{found}/{asked}"

    return (
        f"hits {share('witnessed', 'alias')} (alias {share('alias')}), leaks"
        f" {share('not_witnessed')}, false hits {share('absent')}"
        f" ({counts['absent, with relations']} counting relations)"
    )
