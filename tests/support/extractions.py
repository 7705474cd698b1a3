"""Small plays whose presence is exact, and an engine whose side model reads them."""

import json
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from engine.canon import claims, library
from engine.canon.claims import Claim
from engine.canon.library import Canon
from engine.canon.names import Names, read_names
from engine.canon.work import Beat, Name, Scene, Script, Someone, Text, Tie, Work
from engine.config import Config
from engine.play.canon import extracting
from engine.play.engine import Engine
from tests.support.canon_storing import store
from tests.support.chronicler import question
from tests.support.clock import Clock
from tests.support.list_stage import ListStage, host_at
from tests.support.model_server import Body, ModelServer
from tests.support.table import make_config

ADMIN = host_at("office")

FERRY = """\
SCENE The landing
Enter Oda, Bram
Oda: The river rose at dawn and carried off the rope.
Bram: Then I shall fetch another from the mill, mother.
Exit Bram
Enter Wren
Oda: I buried the silver bell beneath the willow.
Wren: Your secret is safe with me until the thaw.
Exit Wren
Enter Bram
Bram: Here is the new rope, and the miller wants paying.
Oda: Tie it fast, and we cross before the storm.
"""


def script_of(text: str, path: str = "ferry.txt") -> Script:
    lines, scenes, present = text.splitlines(), [], set()
    for number, line in enumerate(lines, 1):
        word, _, rest = line.partition(" ")
        if word == "SCENE":
            scenes.append((rest, number, []))
            present = set()
        elif line and scenes:
            speakers = () if word in ("Enter", "Exit") else (line.partition(":")[0],)
            present |= set(speakers or rest.split(", "))
            scenes[-1][2].append(Beat(number, number, speakers, frozenset(present)))
            present -= set(rest.split(", ")) if word == "Exit" else set()
    made = (Scene(title, first, beats[-1].last, tuple(beats)) for title, first, beats in scenes)
    return Script(Text(path, tuple(lines)), "play", tuple(made))


def work_of(text: str, *others: Someone, ties: tuple[Tie, ...] = ()) -> Work:
    script = script_of(text)
    labels = {label for scene in script.scenes for beat in scene.beats for label in beat.present}
    labels -= {one.name for one in others}
    people = [Someone(label, (Name(label, is_label=True),)) for label in sorted(labels)]
    return Work((script,), (*people, *others), ties)


def long_play(scenes: int, lines: int = 70) -> str:
    """No two lines are alike, and each scene is about one stretch."""
    return "".join(
        f"SCENE Day {day}\nEnter Oda, Bram\n"
        + "".join(
            f"{'Bram' if n % 2 else 'Oda'}: We counted barge{day}x{n} on the river.\n"
            for n in range(lines)
        )
        for day in range(scenes)
    )


def owners_in(body: Body) -> list[str]:
    asked = re.search(r"^What do(?:es)? (.+) remember", question(body), re.MULTILINE)
    return asked[1].split(" and ") if asked else []


def plain_reading(body: Body) -> str:
    """One sound claim about the last line shown, or one for each person who is asked about."""
    *_, (number, line) = re.findall(r"^(\d+) (.+)", question(body), re.MULTILINE)
    said, cited = line.partition(": ")[2] or line, {"first": int(number), "last": int(number)}
    if owners := owners_in(body):
        told = [{"who": who, "text": f"I heard this: {said}", **cited} for who in owners]
        return json.dumps({"memories": told})
    return json.dumps({"events": [{"text": f"It was said: {said}", **cited}]})


@dataclass
class Desk:
    config: Config
    server: ModelServer
    clock: Clock
    engine: Engine
    canon: Canon = None

    @property
    def asked(self) -> list[Body]:
        return self.server.side.requests

    async def load(self, work: Work | str) -> None:
        work = work_of(work) if isinstance(work, str) else work
        self.canon = (await store(self.engine.db, "server", "Ferry", work)).canon

    def answers(self, *, memories: dict[str, list[dict]] | None = None, **facts: list) -> None:
        """`memories` is by whom the call asks about."""

        def answer(body: Body) -> str:
            if not (owners := owners_in(body)):
                return json.dumps({"events": [], **facts})
            told = [{"who": who, **one} for who in owners for one in (memories or {}).get(who, [])]
            return json.dumps({"memories": told})

        self.server.side.default = answer

    async def extract(self) -> extracting.Progress:
        await (await extracting.begin(self.engine, ADMIN, ""))
        return await self.progress()

    async def read(self, work: Work | str, **answers) -> list[Claim]:
        await self.load(work)
        self.answers(**answers)
        await self.extract()
        return await self.claims()

    async def progress(self) -> extracting.Progress:
        async with self.engine.db.read() as tx:
            return await extracting.progress(tx, self.canon)

    async def claims(self) -> list[Claim]:
        async with self.engine.db.read() as tx:
            scripts = await library.scripts_of(tx, self.canon.id)
            return [claim for one in scripts for claim in await claims.of_script(tx, one.id)]

    async def names(self) -> Names:
        async with self.engine.db.read() as tx:
            return await read_names(tx, self.canon.id)

    async def restart(self, serves=lambda place_id: True, own=None) -> None:
        """And wait for whatever is taken up."""
        await self.engine.close()
        self.engine = await Engine.open(self.config, ListStage(), clock=self.clock)
        await self.engine.resume(serves, own)
        for task in self.engine.extractor.tasks:
            await task


@asynccontextmanager
async def open_desk(folder: Path, **settings) -> AsyncIterator[Desk]:
    with ModelServer() as server:
        server.side.default = plain_reading
        config, clock = make_config(folder, server, **settings), Clock()
        desk = Desk(config, server, clock, await Engine.open(config, ListStage(), clock=clock))
        try:
            yield desk
        finally:
            await desk.engine.close()
