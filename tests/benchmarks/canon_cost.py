"""What a recall costs on a large generated canon.

    python -m tests.benchmarks.canon_cost [--keep FILE]

2,000 scripts of 200 lines among 600 people, with 25,000 memories, 30,000 relations and 8,000
events. Words and people follow Zipf's law, and the commoner words are those of the lists of
synonyms, so that every question fans out. `--keep` builds the database once, for later runs.
"""

import argparse
import asyncio
import itertools
import random
import statistics
import tempfile
import time
from pathlib import Path

from engine.canon import bonds, claims, library
from engine.canon.attachments import standpoint
from engine.canon.claims import Claim
from engine.canon.opened import END, OpenCanons, Place
from engine.canon.recall.inquiry import Said
from engine.canon.recall.recollecting import recollect
from engine.canon.wording import kindred
from engine.canon.work import Beat, Name, Scene, Script, Someone, Text, Work
from engine.search.terms import stem
from engine.store.database import Database
from tests.support.canon_storing import store

SCRIPTS, SCENES, LINES, PEOPLE = 2000, 4, 50, 600
CLAIMS = {"memory": 25_000, "relation": 30_000, "event": 8000}
QUESTIONS = 60
# Characters by how often they appear, and how far their chats stand.
ASKED = ((0, END), (9, END), (99, END), (1, Place(SCRIPTS // 2, 100)))
SYLLABLES = [a + b for a in "bdgklmnrtvz" for b in "aeiou"]


class Dice(random.Random):
    def __init__(self) -> None:
        super().__init__(7)
        made = ["".join(three) for three in itertools.product(SYLLABLES, repeat=3)]
        self.shuffle(made)
        listed = [word for word in kindred() if word.isascii() and stem(word) == word]
        self.shuffle(listed)
        self.names = [f"{word}x".title() for word in made[:PEOPLE]]
        self._words = [*listed, *made[PEOPLE:30_000]]
        self._by_rank = list(itertools.accumulate(1 / (n + 10) for n in range(len(self._words))))
        self._by_fame = list(itertools.accumulate(1 / (n + 1) for n in range(PEOPLE)))

    def words(self, count: int) -> str:
        return " ".join(self.choices(self._words, cum_weights=self._by_rank, k=count))

    def people(self, count: int) -> list[str]:
        return list(dict.fromkeys(self.choices(self.names, cum_weights=self._by_fame, k=count)))


def _script(dice: Dice, number: int) -> Script:
    lines, scenes = [], []
    for _ in range(SCENES):
        there, beats = dice.people(5), []
        for _ in range(LINES):
            speaker, named = dice.choice(there), dice.people(1) if dice.random() < 0.2 else []
            lines.append(" ".join([f"{speaker}:", dice.words(7), *named]))
            beats.append(Beat(len(lines), len(lines), (speaker,), frozenset(there)))
        scenes.append(Scene("", beats[0].first, beats[-1].last, tuple(beats)))
    return Script(Text(f"{number}.txt", tuple(lines)), "dialogue", tuple(scenes))


def _claim(dice: Dice, kind: str, script: Script, script_id: int) -> Claim:
    beat = dice.choice(dice.choice(script.scenes).beats[:-3])
    there = [name.casefold() for name in sorted(beat.present)]
    who, other = dice.choice(there), dice.choice(there)
    words = script.text.lines[beat.first - 1].partition(" ")[2]
    return Claim(
        script_id=script_id,
        kind=kind,
        stretch="generated",
        who="" if kind == "event" else who,
        other=other if kind == "relation" else "",
        people=(who, other),
        witnesses=there,
        role=dice.choice(list(bonds.ROLES)) if kind == "relation" else "",
        text=f"{words} {dice.words(6)}",
        first=beat.first,
        last=beat.first + 3,
    )


async def build(db: Database, dice: Dice, scripts: list[Script]) -> None:
    people = [Someone(name, (Name(name, is_label=True),)) for name in dice.names]
    started = time.perf_counter()
    canon = (await store(db, "benchmark", "Large", Work(tuple(scripts), tuple(people)))).canon
    print(f"Storing and indexing the scripts took {time.perf_counter() - started:.0f} s.")
    async with db.read() as tx:
        ids = [one.id for one in await library.scripts_of(tx, canon.id)]
    kinds = [kind for kind, count in CLAIMS.items() for _ in range(count)]
    dice.shuffle(kinds)
    spread = [(kind, at * SCRIPTS // len(kinds)) for at, kind in enumerate(kinds)]
    made = [_claim(dice, kind, scripts[at], ids[at]) for kind, at in spread]
    for at in range(0, len(made), 3000):
        async with db.write() as tx:
            await library.touch(tx, canon.id)
            await claims.add(tx, canon, made[at : at + 3000])


def questions(dice: Dice, scripts: list[Script], name: str) -> list[str]:
    """Half are about a line that the character heard, and half about nothing in particular."""
    heard = [
        script.text.lines[beat.first - 1]
        for script in scripts
        for scene in script.scenes
        for beat in scene.beats[:1]
        if name in beat.present
    ]
    found = []
    for at in range(QUESTIONS):
        speaker, _, said = dice.choice(heard).partition(": ")
        words = said.split()[:3] if at % 2 else dice.words(3).split()
        found.append("Why did {} {} the {} with the {}?".format(speaker, *words))
    return found


async def measure(db: Database, dice: Dice, questions: dict[int, list[str]]) -> None:
    cache = OpenCanons()

    async def recall(name: str, question: str, until: Place) -> tuple[float, int]:
        started = time.perf_counter()
        async with db.read() as tx:
            (canon,) = await library.canons_of(tx, "benchmark")
            opened = await cache.open(tx, canon)
            as_whom = standpoint(opened, opened.names.pick(name), name, until)
            found = await recollect(tx, as_whom, Said(question))
        return 1000 * (time.perf_counter() - started), len(found.evidence)

    first, _ = await recall(dice.names[-1], "Where is the sword?", END)
    print(f"The first recall after a start or a change took {first:.0f} ms.")
    print("Character, and how far   first  median   95%    most  with evidence")
    for rank, until in ASKED:
        name = dice.names[rank]
        asked = [await recall(name, one, until) for one in questions[rank]]
        first, *rest = (milliseconds for milliseconds, _ in asked)
        figures = (first, statistics.median(rest), statistics.quantiles(rest, n=20)[-1], max(rest))
        where = f"no. {rank + 1}, {'the end' if until == END else 'halfway'}"
        found = sum(count > 0 for _, count in asked)
        print(f"{where:<22}", *(f"{one:>7.1f}" for one in figures), f"{found:>6} of {len(asked)}")


async def main(path: Path, *, is_built: bool) -> None:
    dice = Dice()
    scripts = [_script(dice, number) for number in range(SCRIPTS)]
    db = await Database.open(f"sqlite:///{path}")
    if not is_built:
        await build(db, dice, scripts)
    dice = Dice()
    asked = {rank: questions(dice, scripts, dice.names[rank]) for rank, _ in ASKED}
    # The bot does not hold the source's lines, which would slow Python's garbage collector.
    del scripts
    await measure(db, dice, asked)
    await db.close()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, metavar="FILE")
    with tempfile.TemporaryDirectory() as folder:
        file = parser.parse_args().keep or Path(folder, "canon.db")
        asyncio.run(main(file, is_built=file.exists()))
