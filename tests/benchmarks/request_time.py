"""How soon a request follows an input: `python -m tests.benchmarks.request_time [ROUNDS]`.

A turn is timed from the player's message until the whole body has arrived at a model server in
another process. As the workload's README has it, turn 1 warms up, and a round's figure is the
median of turns 2 to 6. Each round has a new engine and a new database. With no preset the
context is the default one, so most of the chat is left out.
"""

import asyncio
import gc
import itertools
import json
import multiprocessing
import os
import re
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from multiprocessing.connection import Connection
from pathlib import Path
from types import SimpleNamespace
from typing import NamedTuple

from aiohttp import web
from structlog.testing import capture_logs

from engine.play import cards, chats, lorebooks, personas, playing, presets
from engine.play.chat_import import import_chat
from engine.play.engine import Engine
from engine.play.seat import Seat
from engine.tavern.chat_file import read_chat
from engine.tavern.library import put_preset
from engine.tavern.preset import parse_preset
from tests.benchmarks.workloads import FIRED_A_TURN, Workload
from tests.support.corpus import SHARED
from tests.support.list_stage import ListStage, host_at
from tests.support.model_server import Body, ModelServer, Script
from tests.support.table import make_config

SPEED_MEDIUM = SHARED / "conformance" / "workloads" / "speed-medium"
ROUNDS = 3
WAYS = ("preset, extras on", "preset, extras off", "no preset")
_PATIENCE_SECONDS = 60


class Timing(NamedTuple):
    elapsed: float
    cpu: float
    """Until the arrival is heard of, so with some of the drawing that goes on meanwhile."""
    whole_turn_cpu: float


class _TimingServer(ModelServer):
    """Tells of each lead request as it arrives, and is then told what to reply."""

    pipe: Connection

    async def _complete(self, request: web.Request) -> web.StreamResponse:
        body, arrived = await request.read(), time.perf_counter()
        if json.loads(body)["model"] == "lead":
            self.pipe.send(arrived)
            self.lead.will(Script(chunks=[self.pipe.recv()]))
            self.pipe.send(body)
        return await super()._complete(request)


def _serve(pipe: Connection) -> None:
    with _TimingServer() as server:
        server.pipe = pipe
        pipe.send(server.url)
        multiprocessing.parent_process().join()


@contextmanager
def distant_server() -> Iterator[tuple[str, Connection]]:
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.get_context("spawn").Process(target=_serve, args=[theirs])
    process.start()
    try:
        yield _hear(ours), ours
    finally:
        process.terminate()


def _hear(pipe: Connection):
    assert pipe.poll(_PATIENCE_SECONDS), "nothing came from the model server"
    return pipe.recv()


async def set_up(engine: Engine, seat: Seat, workload: Workload, way: str) -> None:
    sheet = await cards.load_card(engine, seat, json.dumps(workload.card).encode(), "card.json")
    loaded = read_chat(workload.chat_file, "chat.jsonl")
    chat = (await import_chat(engine, seat, loaded, sheet.stored, name="Timed")).chat
    await chats.resume(engine, seat, chat.name)
    await personas.set_persona(engine, seat, None, workload.persona_description)
    data = json.dumps(workload.lorebook).encode()
    opened, _ = await lorebooks.load_lorebook(engine, seat, data, "lorebook.json")
    await lorebooks.attach(engine, seat, opened.book.id)
    if way != "no preset":
        async with engine.db.write() as tx:
            stored = await put_preset(tx, chat.server_id, parse_preset(workload.preset, name="Big"))
        await presets.use_preset(engine, seat, stored.id)
        await presets.change_options(engine, seat, lambda _: {"extras": way == "preset, extras on"})
    await engine.idle()


async def play(folder: Path, url: str, pipe: Connection, workload: Workload, way: str) -> Timing:
    engine = await ListStage().start_engine(make_config(folder, SimpleNamespace(url=url)))
    seat, timings = host_at("channel", name=workload.user_name), []
    await set_up(engine, seat, workload, way)
    for number, turn in enumerate(workload.turns):
        arrival = asyncio.create_task(asyncio.to_thread(_hear, pipe))
        await asyncio.sleep(0.1)
        started, used = time.perf_counter(), time.process_time()
        await playing.say(engine, seat, turn["input"])
        elapsed, cpu = await arrival - started, time.process_time() - used
        pipe.send(turn["reply"])
        body = _hear(pipe)
        await engine.idle()
        timings.append(Timing(elapsed, cpu, time.process_time() - used))
        check(json.loads(body), workload, way, number)
    await engine.close()
    return Timing(*(1000 * statistics.median(column) for column in zip(*timings[1:], strict=True)))


def check(body: Body, workload: Workload, way: str, number: int) -> None:
    """A request that left something out would be quick for the wrong reason."""
    said = workload.turns[number]["input"]
    text = "\n".join(message["content"] for message in body["messages"])
    entries = workload.lorebook["entries"].values()
    named = [entry for entry in entries if not set(entry["key"]).isdisjoint(_words(said))]
    assert len(named) == FIRED_A_TURN
    assert said in text
    assert all(entry["content"] in text for entry in named)
    if way == "no preset":
        return
    messages = body["messages"][: -1 if way == "preset, extras on" else None]
    history = workload.history[:]
    for turn in workload.turns[:number]:
        history += [{"role": "user", "content": turn["input"]}]
        history += [{"role": "assistant", "content": turn["reply"]}]
    assert messages[-len(history) - 1 :] == [*history, {"role": "user", "content": said}]
    if number == 0 and (recorded := workload.first_request):
        # The first message is the default main prompt, which is in our own words.
        ours = body | {"messages": [recorded["messages"][0], *messages[1:]]}
        assert ours == recorded | {"model": body["model"]}


@cache
def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))


def main() -> None:
    gc.freeze()  # As `greenroom run` does.
    rounds = int(sys.argv[1]) if sys.argv[1:] else ROUNDS
    if SPEED_MEDIUM.is_dir():
        workloads = {"speed-medium": Workload.read(SPEED_MEDIUM)}
    else:
        print(f"The recorded workload is not in {SPEED_MEDIUM}, so one like it is generated.")
        workloads = {"1,000 / 500": Workload.generate(entries=1_000, messages=500)}
    workloads["10,000 / 2,000"] = Workload.generate(entries=10_000, messages=2_000)
    print(f"Medians of turns 2-6 and then of {rounds} rounds, in milliseconds")
    with distant_server() as (url, pipe):
        for (name, workload), way in itertools.product(workloads.items(), WAYS):
            timings = []
            for _ in range(rounds):
                with tempfile.TemporaryDirectory() as folder, capture_logs() as logs:
                    timings.append(asyncio.run(play(Path(folder), url, pipe, workload, way)))
                assert not [entry for entry in logs if entry["log_level"] != "info"], logs
            usual = Timing(*map(statistics.median, zip(*timings, strict=True)))
            load = f" | load {os.getloadavg()[0]:.1f}" if hasattr(os, "getloadavg") else ""
            print(
                f"{name}, {way}: arrives in {usual.elapsed:.1f}"
                f" ({min(timings).elapsed:.1f}-{max(timings).elapsed:.1f})"
                f" | CPU {usual.cpu:.1f} | CPU of the whole turn {usual.whole_turn_cpu:.1f}{load}"
            )


if __name__ == "__main__":
    main()
