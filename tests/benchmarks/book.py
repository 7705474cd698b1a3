"""A long chat as a book: `python -m tests.benchmarks.book [TURNS]`.

The whole chat is one day, and volumes are of 10 MiB. Meanwhile a task that stands for live play
asks for the database every 10 ms.
"""

import asyncio
import statistics
import sys
import tempfile
import time
from pathlib import Path
from unittest.mock import AsyncMock, patch

from structlog.testing import capture_logs

from engine.files import MEGABYTE
from engine.play.engine import Engine
from engine.play.room import books
from tests.support.list_stage import ListStage, host_at
from tests.support.long_chat import prose, start_long_chat
from tests.support.model_server import ModelServer
from tests.support.table import make_config

SEAT = host_at("channel")


def turn(number: int) -> tuple[str, str]:
    action, speech = prose(f"action {number}", 4), prose(f"speech {number}", 4)
    return f"*nods* {prose(f'input {number}', 2)}", f"*{action}*\n\n“{speech}”"


async def measure(engine: Engine, format: books.Format) -> None:
    started, cpu, waits = time.perf_counter(), time.process_time(), []
    order = books.Order(format, max_bytes=10 * MEGABYTE)
    exporting = asyncio.create_task(books.export_here(engine, SEAT, order))
    while not exporting.done():
        due = time.perf_counter() + 0.01
        await asyncio.sleep(0.01)
        async with engine.db.read():
            waits.append(1000 * (time.perf_counter() - due))
    sizes = [len(data) / MEGABYTE for _, data in exporting.result().files]
    print(
        f"{format}: {time.perf_counter() - started:.1f} s ({time.process_time() - cpu:.1f} of CPU),"
        f" {sum(sizes):.1f} MiB in {len(sizes)} volumes of at most {max(sizes):.2f}."
        f" Others waited {statistics.median(waits):.0f} ms, at worst {max(waits):.0f}"
    )


async def main(turns: int) -> None:
    with ModelServer() as server, tempfile.TemporaryDirectory() as folder, capture_logs():
        engine = await ListStage().start_engine(make_config(Path(folder), server))
        try:
            # A book reads no index, and building one would take longer than all the rest.
            with patch.object(type(engine.features.indexer), "complete", AsyncMock()):
                await start_long_chat(engine, SEAT, turns, turn)
            for format in ("markdown", "epub"):
                await measure(engine, format)
        finally:
            await engine.close()


if __name__ == "__main__":
    asyncio.run(main(int(sys.argv[1]) if sys.argv[1:] else 100_000))
