"""How well a reply is cut where it speaks or decides for a player.

    python -m tests.benchmarks.agency [--errors SET]

The replies in `tests/fixtures/agency` are model-labelled. `‖` marks where one oversteps.
"""

import argparse
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from engine.prompt.agency import Guard, oversteps

FOLDER = Path(__file__).parents[1] / "fixtures" / "agency"
SETS = ("tuning", "held_out")
MARK = "‖"


@dataclass(frozen=True)
class Case:
    language: str
    source: str
    speaker: str
    players: list[str]
    said: str
    """By the first of the players."""
    reply: str

    @property
    def text(self) -> str:
        return self.reply.replace(MARK, "")

    @property
    def guard(self) -> Guard:
        return Guard(self.players, {self.players[0]: self.said})

    @property
    def cut(self) -> int | None:
        found = next(oversteps(self.text, self.guard, speaker=self.speaker), None)
        return found.start if found else None

    @property
    def verdict(self) -> str:
        """A cut that leaves a word of the overstep showing is a miss."""
        cut, mark = self.cut, self.reply.find(MARK)
        if mark < 0:
            return "kept" if cut is None else "false cut"
        if cut is None or any(map(str.isalnum, self.text[mark:cut])):
            return "missed"
        return "early" if any(map(str.isalnum, self.text[cut:mark])) else "caught"


@dataclass(frozen=True)
class Score:
    replies: int
    oversteps: int
    precision: float
    recall: float


def cases(*names: str) -> list[Case]:
    lines = (line for name in names for line in (FOLDER / f"{name}.jsonl").open(encoding="utf-8"))
    return [Case(**json.loads(line)) for line in lines]


def score(some: Sequence[Case]) -> Score:
    """A cut that comes too early hides the overstep, but counts against precision."""
    count = [case.verdict for case in some].count
    hidden = count("caught") + count("early")
    cuts, marked = hidden + count("false cut"), hidden + count("missed")
    return Score(len(some), marked, count("caught") / max(cuts, 1), hidden / max(marked, 1))


def slices(some: Sequence[Case]) -> Iterator[tuple[str, list[Case]]]:
    yield "all", list(some)
    yield "English", [case for case in some if case.language == "en"]
    yield "Chinese", [case for case in some if case.language == "zh"]
    yield "written for the set", [case for case in some if case.source == "written"]
    yield "from a real model", [case for case in some if case.source != "written"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--errors", choices=SETS, help="list the errors in one set, and no more")
    if name := parser.parse_args().errors:
        for case in cases(name):
            if case.verdict not in ("kept", "caught"):
                print(case.verdict, case.cut, repr(case.said), repr(case.reply))
        return
    print("| Set | Part | Replies | Oversteps | Precision | Recall |\n|---|---|---|---|---|---|")
    for names in (*((name,) for name in SETS), SETS):
        for part, some in slices(cases(*names)):
            got = score(some)
            figures = f"{got.replies} | {got.oversteps} | {got.precision:.1%} | {got.recall:.1%}"
            print(f"| {' and '.join(names)} | {part} | {figures} |")


if __name__ == "__main__":
    main()
