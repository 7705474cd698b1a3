"""The co-author on one long chapter: `python -m tests.benchmarks.author [TURNS]`.

The model answers at once, so each time is the bot's own for a turn with one call.
"""

import asyncio
import sys
import tempfile
import time
from pathlib import Path
from unittest.mock import AsyncMock, patch

from structlog.testing import capture_logs

from engine.play.room import author_history, authoring
from tests.support.authoring import editing, reading, writing
from tests.support.list_stage import ListStage, host_at
from tests.support.long_chat import prose, start_long_chat
from tests.support.model_server import ModelServer
from tests.support.table import make_config

SEAT = host_at("channel")
CALLS = {
    "a note": writing("notes/plan", "Sink the ferry."),
    "a page": reading(page=3),
    "a search": ("search", {"query": "marker 17"}),
    "an edit": editing("Marker 17.", "A heron."),
}


def turn(number: int) -> tuple[str, str]:
    return prose(f"input {number}", 2), f"Marker {number}. {prose(f'reply {number}', 8)}"


async def main(turns: int) -> None:
    with ModelServer() as server, tempfile.TemporaryDirectory() as folder, capture_logs():
        engine = await ListStage().start_engine(make_config(Path(folder), server))
        try:
            with patch.object(type(engine.features.indexer), "complete", AsyncMock()):
                await start_long_chat(engine, SEAT, turns, turn)
            room = await authoring.open_room(engine, SEAT, None)
            for name, call in CALLS.items():
                server.lead.will_call(call)
                started = time.process_time()
                await authoring.hear(engine, SEAT, room, name)
                await engine.idle()
                assert "allow" in server.lead.last_results[0]
                print(f"{name}: {time.process_time() - started:.2f} s of CPU")
            started = time.process_time()
            await author_history.checkpoint(engine, SEAT, 2)
            print(f"its diff: {time.process_time() - started:.2f} s of CPU")
        finally:
            await engine.close()


if __name__ == "__main__":
    asyncio.run(main(int(sys.argv[1]) if sys.argv[1:] else 2_000))
