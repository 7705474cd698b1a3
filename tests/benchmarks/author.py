"""The co-author on one long chapter: `python -m tests.benchmarks.author [TURNS]`.

The model answers at once, so each time is the bot's own for a turn with one call.
"""

import asyncio
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from unittest.mock import AsyncMock, patch

import sqlalchemy as sa
from structlog.testing import capture_logs

from engine.play import playing
from engine.play.room import author_history, authoring
from engine.writing.author.tables import author_contents
from tests.support.authoring import editing, reading, writing
from tests.support.list_stage import ListStage, host_at
from tests.support.long_chat import prose, start_long_chat
from tests.support.model_server import ModelServer
from tests.support.table import make_config

SEAT = host_at("channel")
SECRET = "My sister Zinnia lives in Elm Street."
EDITS = 100
CALLS = {
    "a note": writing("notes/plan", f"Sink the ferry. {SECRET}"),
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
            await playing.say(engine, replace(SEAT, event_id="9000"), f"I rwo. {SECRET}")
            await engine.idle()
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
            for number in range(EDITS):
                server.lead.will_call(editing(f"Marker {number + 20}.", "A crane."))
                server.lead.will_say("That is done.")
                await authoring.hear(engine, SEAT, room, "Go on.")
                await engine.idle()
            async with engine.db.read() as tx:
                size = await tx.value(
                    sa.select(sa.func.sum(sa.func.length(author_contents.c.text)))
                )
            print(f"{EDITS} more edits: {size:,} characters stored in all")
            for name, text in (("a mended slip", f"I row. {SECRET}"), ("a deletion", "")):
                started = time.process_time()
                await playing.rewrite(engine, ["9000"], text)
                print(f"then {name}: {time.process_time() - started:.2f} s of CPU")
                await engine.idle()
        finally:
            await engine.close()


if __name__ == "__main__":
    asyncio.run(main(int(sys.argv[1]) if sys.argv[1:] else 2_000))
