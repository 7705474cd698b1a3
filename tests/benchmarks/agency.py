"""How well a reply is cut where it speaks or decides for a player.

    python -m tests.benchmarks.agency [--errors SET]

The replies in `tests/fixtures/agency` are model-labelled. `‖` marks where one oversteps.
"""

import argparse
import json
import re
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count, pairwise
from pathlib import Path
from typing import Any

from engine import read_card
from engine.play.stage import Draft
from engine.prompt.agency import Guard, oversteps
from engine.tavern.shown import shown_text
from tests.benchmarks.locomo_chats import DEV
from tests.support.corpus import CORPUS, SHARED, corpus_cards

FOLDER = Path(__file__).parents[1] / "fixtures" / "agency"
SETS = ("unseen", "real", "natural", "hard", "short")
MARK = "‖"
_NUMBERS = count()
LENGTHS = (1_000, 4_000, 16_000, 64_000)
# Each `#` becomes a new number, so that no sentence has been read before.
PROSE = {
    "English paragraphs": 'Oda leans on oar #, and you feel it turn. "Hold on," she says to #.\n',
    "One Chinese paragraph": "周婶撑着#号船，你听见水声渐渐大了。“坐稳。”她对#说。",
    "No punctuation": "and you see Ada by the river ",
    "Only quotation marks": '"“',
}


@dataclass(frozen=True)
class Case:
    language: str
    source: str
    speaker: str
    players: list[str]
    said: str | dict[str, str]
    """By the first of the players, or by each."""
    reply: str
    kind: str = ""
    """Of its overstep, where the label says."""
    assisted: Sequence[str] = ()

    @property
    def text(self) -> str:
        return self.reply.replace(MARK, "")

    @property
    def guard(self) -> Guard:
        said = {self.players[0]: self.said} if isinstance(self.said, str) else self.said
        guarded = [name for name in self.players if name not in self.assisted]
        return Guard(guarded, said, self.assisted)

    @property
    def cut(self) -> int | None:
        found = next(oversteps(self.text, self.guard, speaker=self.speaker), None)
        return found.start if found else None

    @property
    def verdict(self) -> str:
        return self.verdict_on(self.cut)

    def verdict_on(self, cut: int | None) -> str:
        """A cut that leaves a word of the overstep showing is a miss."""
        mark = self.reply.find(MARK)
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
    return [Case(**row) for name in names for row in _rows(FOLDER / f"{name}.jsonl")]


def score(some: Sequence[Case]) -> Score:
    return score_of(Counter(case.verdict for case in some))


def score_of(tally: Counter[str]) -> Score:
    """A cut that comes too early hides the overstep, but counts against precision."""
    hidden = tally["caught"] + tally["early"]
    cuts, marked = hidden + tally["false cut"], hidden + tally["missed"]
    return Score(tally.total(), marked, tally["caught"] / max(cuts, 1), hidden / max(marked, 1))


def slices(some: Sequence[Case]) -> Iterator[tuple[str, list[Case]]]:
    yield "all", list(some)
    yield "English", [case for case in some if case.language == "en"]
    yield "Chinese", [case for case in some if case.language == "zh"]


def by_kind(some: Sequence[Case]) -> str:
    kinds = Counter(case.kind for case in some if MARK in case.reply)
    missed = Counter(case.kind for case in some if case.verdict == "missed")
    return ", ".join(f"{kind} {n - missed[kind]} of {n}" for kind, n in sorted(kinds.items()))


def published() -> dict[str, list[Case]]:
    """Other people's text, read where it lies. It has no labels, so each cut must be read."""
    greetings = []
    for path in corpus_cards():
        card = read_card(path.read_bytes(), path.name).card
        for text in card.greetings:
            text = re.sub(r"(?i)\{\{user\}\}|<user>", "Ada", text).replace("{{char}}", card.speaker)
            greetings.append(Case("", path.name, card.speaker, ["Ada"], "", shown_text(text)))
    chats = []
    for path in sorted(CORPUS.glob("chats/*.jsonl")):
        lines = [(row["name"], row["mes"], row["is_user"]) for row in _rows(path) if "mes" in row]
        chats += _replies(path, lines)
    episode = SHARED / "benchmarks" / "table-talk" / "episode.jsonl"
    lines = [(row["speaker"], row["text"], row["speaker"] != "MATT") for row in _rows(episode)]
    return {"greetings": greetings, "chats": chats, "game master": _replies(episode, lines)}


def conversations() -> list[Case]:
    """LoCoMo's two friends talk to each other, with no narration. Any cut here is false."""
    lines = [
        (row["speaker"], row["text"])
        for sample in json.loads(DEV.read_bytes())
        for session in sample["conversation"].values()
        if isinstance(session, list)
        for row in session
    ]
    return [
        Case("en", DEV.name, speaker, [player], said, reply)
        for (player, said), (speaker, reply) in pairwise(lines)
        if player != speaker
    ]


def streaming_ms(text: str) -> float:
    """The CPU time to take a reply four characters at a time, and draw it after each piece."""
    draft = Draft(speaker="Oda", picture=None, guard=Guard(["Ada"]), owners=frozenset())
    began = time.process_time()
    for at in range(0, len(text), 4):
        draft.add(text[at : at + 4])
        assert draft.text is not None and not draft.halt.is_set()
    return (time.process_time() - began) * 1000


def _prose(unit: str, size: int) -> str:
    return re.sub("#", lambda _: str(next(_NUMBERS)), (unit * size)[:size])[:size]


def _rows(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_bytes().splitlines() if line.strip()]


def _replies(path: Path, lines: Sequence[tuple[str, str, bool]]) -> list[Case]:
    """Each with what the players said since the one before."""
    players = sorted({name for name, _, plays in lines if plays and "&" not in name}) or ["Ada"]
    replies, said = [], []
    for name, text, plays in lines:
        if plays:
            said.append(text)
        else:
            replies.append(Case("", path.name, name, players, "\n".join(said), text))
            said = []
    return replies


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--errors", choices=SETS, help="list the errors in one set, and no more")
    if name := parser.parse_args().errors:
        for case in cases(name):
            if case.verdict not in ("kept", "caught"):
                print(case.verdict, case.cut, repr(case.said), repr(case.reply))
        return
    print("| Set | Part | Replies | Oversteps | Precision | Recall |\n|---|---|---|---|---|---|")
    for name in SETS:
        for part, some in slices(cases(name)):
            got = score(some)
            figures = f"{got.replies} | {got.oversteps} | {got.precision:.1%} | {got.recall:.1%}"
            if some:
                print(f"| {name} | {part} | {figures} |")
    print("\nCaught in `unseen`:", by_kind(cases("unseen")))
    print("\nStreamed, ms for", *LENGTHS, "characters")
    for kind, unit in PROSE.items():
        print(f"  {kind}:", *(round(streaming_ms(_prose(unit, size))) for size in LENGTHS))
    unlabelled = published() | {"conversations": conversations()} if CORPUS.is_dir() else {}
    for kind, some in unlabelled.items():
        cuts = [(case, cut) for case in some if (cut := case.cut) is not None]
        print(f"\n{kind}: {len(cuts)} of {len(some)} cut")
        for case, cut in cuts:
            print(f"  {case.source}: {case.text[cut : cut + 110]!r}")


if __name__ == "__main__":
    main()
