"""A long SillyTavern chat, in and out: `python -m tests.benchmarks.chat_files [MESSAGES]`.

Each reply has three swipes. While it is imported, another chat plays a turn every quarter of a
second, against a model that answers at once.
"""

import asyncio
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from structlog.testing import capture_logs

from engine.play import cards, chat_export, chats, playing
from engine.play.chat_import import import_chat
from engine.play.engine import Engine
from engine.play.seat import Seat
from engine.play.starting import start_chat
from engine.tavern.chat_file import read_chat
from tests.support.list_stage import ListStage, host_at
from tests.support.model_server import ModelServer
from tests.support.table import make_config
from tests.support.tavern_chats import HEADER, jsonl, oda, wren

PROSE = "The river ran on past the mill, and the bell rang twice. " * 18


def chat_file(messages: int) -> bytes:
    lines = [HEADER]
    for number in range(messages // 2):
        swipes = [f"Take {take} of reply {number}. {PROSE}" for take in range(3)]
        lines += [wren(PROSE[:200]), oda(swipes[1], swipes=swipes, swipe_id=1)]
    return jsonl(*lines)


@contextmanager
def timed(what: str) -> Iterator[None]:
    started, cpu = time.perf_counter(), time.process_time()
    yield
    print(f"{what}: {time.perf_counter() - started:.2f} s ({time.process_time() - cpu:.2f} of CPU)")


async def turn(engine: Engine, seat: Seat) -> float:
    started = time.perf_counter()
    await playing.say(engine, seat, "I ring the bell.")
    await asyncio.wait(engine.replies.tasks)
    return 1000 * (time.perf_counter() - started)


async def measure(engine: Engine, server: ModelServer, data: bytes) -> None:
    seat, other = host_at("channel"), host_at("elsewhere")
    card = (await cards.playable_cards(engine, seat))[0]
    await start_chat(engine, other, card.name)
    before, during = [await turn(engine, other) for _ in range(9)], []
    with timed(f"Reading {len(data) / 2**20:.0f} MB"):
        loaded = read_chat(data, "long.jsonl")
    with timed("Importing it alone"):
        await import_chat(engine, seat, loaded, card, name="Long")
    importing = asyncio.create_task(import_chat(engine, seat, loaded, card, name="Again"))
    while not (await asyncio.wait([importing], timeout=0.25))[0]:
        during.append(await turn(engine, other))
    print(
        f"Another chat's turn: {statistics.median(before):.0f} ms before, and during an import"
        f" {statistics.median(during or [0]):.0f} ms, at worst {max(during, default=0):.0f}"
    )
    await engine.idle()
    server.side.requests.clear()
    with timed("Resuming it, and a first turn"):
        await chats.resume(engine, seat, "Long")
        await turn(engine, seat)
    await engine.idle()
    calls = sum(len(model.requests) for model in (server.side, *server.days.values()))
    print(f"Side calls for its state and summary: {calls}")
    with timed("Exporting it"):
        await chat_export.export_here(engine, seat)


async def main(messages: int) -> None:
    with ModelServer() as server, tempfile.TemporaryDirectory() as folder, capture_logs():
        engine = await ListStage().start_engine(make_config(Path(folder), server))
        try:
            await measure(engine, server, chat_file(messages))
        finally:
            await engine.close()


if __name__ == "__main__":
    asyncio.run(main(int(sys.argv[1]) if sys.argv[1:] else 10_000))
