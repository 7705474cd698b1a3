"""How long a world of 100 days and 5,000 turns takes to export, verify and import.

python -m tests.benchmarks.world_archive
"""

import asyncio
import logging
import random
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import structlog

from engine.archive.recall import Recall
from engine.archive.shapes import LongTerm
from engine.archive.world import DayMeta, Message, Spoken, Step, World, WorldDay, Written
from engine.days.record import DayRecord, Diary, Event, Fact
from engine.play import worlds
from engine.world.changes import changes, dated
from engine.world.deltas import delta
from engine.world.patch import apply_patch
from engine.world.state import WorldState
from tests.support.evenings import open_evenings
from tests.support.worlds import FROZEN, op, take_up

DAYS, EVENTS_A_DAY, TURNS_AN_EVENT = 100, 5, 10
CHANCE = random.Random(1)
WORDS = ["".join(CHANCE.choices("aeioubdgklmnprst", k=CHANCE.randint(3, 8))) for _ in range(3000)]
PEOPLE, PLACES = [word.title() for word in WORDS[:30]], [word.title() for word in WORDS[30:70]]


def text(words: int) -> str:
    return " ".join(CHANCE.choices(WORDS, k=words))


class Story:
    """Every turn changes the state, which grows to 30 characters and 40 scenes."""

    def __init__(self) -> None:
        self.state, self.turn, self.recall = WorldState(), 0, Recall()

    def step(self, after: WorldState, **fields) -> Step:
        edits = list(delta(self.state.model_dump(mode="json"), after.model_dump(mode="json")))
        self.state = after
        return Step(at=1.9e9 + self.turn, state=edits, **fields)

    def play(self, *more: dict) -> Step:
        self.turn += 1
        who, before = CHANCE.choice(PEOPLE), self.state.model_copy(deep=True)
        before.admit("ada", "Ada")
        aspect = CHANCE.choice(["profile", "goals"])
        ops = [
            op("describe_character", character=who, aspect=aspect, text=text(15)),
            op("change_affinity", character=who, player="Ada", change=CHANCE.randint(-5, 5)),
            *more,
        ]
        outcome = apply_patch(before, ops, passage=who)
        return self.step(
            dated(before, outcome.state),
            turn=self.turn,
            inputs=[Message(player_id="ada", name="Ada", text=text(20))],
            reply=[Spoken(speaker="Oda", text=f"{text(100)}\n\n{text(100)}")],
            options=[text(5) for _ in range(3)],
            patch=outcome.applied,
        )

    def day(self, number: int, steps: list[Step]) -> WorldDay:
        dawn, events = self.state, []
        for event in range(1, EVENTS_A_DAY + 1):
            first, place = self.turn + bool(self.turn), CHANCE.choice(PLACES)
            steps.append(self.play(op("set_place", place=place)))
            steps += [self.play() for _ in range(TURNS_AN_EVENT - 2)]
            steps.append(self.play(op("end_event", title=text(3))))
            span = {"first_turn": first, "last_turn": self.turn}
            events.append(
                Event(number=event, title=text(3), place=place, people=PEOPLE[:3], **span)
            )
        record = DayRecord(
            day=number,
            summary=text(120),
            facts=[Fact(text=text(12), day=number, event=1) for _ in range(8)],
            diaries=[Diary(player_id="ada", name="Ada", text=text(100))],
            events=events,
            changes=changes(dawn, self.state),
        )
        calendar = self.state.calendar.model_copy(update={"day": number + 1})
        night = self.state.model_copy(update={"calendar": calendar, "events": []})
        steps.append(self.step(night, mark="day_end"))
        long_term = LongTerm(long_term=text(150), long_term_day=number)
        memory = self.recall.add(record, long_term, lambda fact: False)
        written = [Written(written_at=steps[-1].at, record=record)]
        return WorldDay(DayMeta(day=number, status="settled"), steps, [], written, memory)


def long_world() -> World:
    world, story = worlds.verify(FROZEN).world, Story()
    greeting = {"turn": 0, "reply": [Spoken(speaker="Oda", text=text(50))], "origin": "greeting"}
    opening = [story.step(WorldState(), mark="start"), story.step(WorldState(), **greeting)]
    world.days = [story.day(n, opening if n == 1 else []) for n in range(1, DAYS + 1)]
    world.days.append(WorldDay(DayMeta(day=DAYS + 1, status="open"), [], [], []))
    world.calls = world.calls[:1] * (2 * story.turn + 5 * DAYS)
    print(f"{story.turn:,} turns; the last state has {len(story.state.model_dump_json()):,} bytes")
    return world


@contextmanager
def timed(what: str) -> Iterator[None]:
    elapsed, used = time.perf_counter(), time.process_time()
    yield
    print(
        f"{what}: {time.perf_counter() - elapsed:.2f} s, {time.process_time() - used:.2f} s of CPU"
    )


async def main(folder: Path) -> None:
    async with open_evenings(folder) as play:
        db = play.engine.db
        await worlds.import_world(db, play.config, long_world(), "one")
        with timed("Export"):
            made = await worlds.export_named(db, "Oda", server_id="one", home="")
        with timed("Writing the folder"):
            await made.save(folder / "world")
        with timed("Writing the zip"):
            await made.save(folder / "world.zip")
        sizes = sum(map(len, made.files.values())), (folder / "world.zip").stat().st_size
        print(f"{len(made.files):,} files, {sizes[0] / 1e6:.1f} MB, {sizes[1] / 1e6:.1f} MB zipped")
        with timed("Verify"):
            verdict = worlds.verify(folder / "world.zip")
        assert (verdict.problems, verdict.notes) == ([], []), verdict.problems[:3]
        with timed("Import, after verifying"):
            imported = await worlds.import_world(db, play.config, verdict.world, "server")
        await take_up(play, imported)
        for which in ("first", "second"):
            with timed(f"The {which} turn afterwards, with its scribe"):
                await play.turn()
        exporting = asyncio.create_task(worlds.export_named(db, "Oda", server_id="one", home=""))
        with timed("A turn during an export"):
            await play.turn()
        assert (await exporting).files == made.files


if __name__ == "__main__":
    structlog.configure(wrapper_class=structlog.make_filtering_bound_logger(logging.ERROR))
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(main(Path(scratch)))
