"""How long `/admin usage` takes on a large call log, and the longest that it holds up a turn.

    python -m tests.benchmarks.usage_report [CALLS] [DATABASE_URL]

The calls are spread evenly over 100 days and 200 chats of one server.
"""

import asyncio
import sys
import tempfile
import time
from pathlib import Path

from engine.models.tables import model_calls
from engine.play import usage
from tests.support.evenings import open_evenings

DAYS, CHATS, AT_ONCE = 100, 200, 10_000


def call(number: int, at: float) -> dict:
    purpose, model = (("reply", "lead"), ("scribe", "side"))[number % 2]
    return {
        "server_id": "server",
        "chat_id": 1 + number // 2 % CHATS,
        "created_at": at,
        "purpose": purpose,
        "model": model,
        "outcome": "stop",
        "milliseconds": 900,
        "prompt_tokens": 9_000,
        "cached_tokens": 8_000,
        "cache_write_tokens": 500,
        "completion_tokens": 300,
    }


async def longest_wait(db, work: asyncio.Task) -> float:
    longest = 0.0
    while not work.done():
        began = time.perf_counter()
        async with db.read():
            longest = max(longest, time.perf_counter() - began)
        await asyncio.sleep(0.005)
    return longest


async def main(folder: Path, calls: int, **settings) -> None:
    async with open_evenings(folder, prices="3 / 0.3 / 15", **settings) as game:
        db, step = game.engine.db, DAYS * 86_400 / calls
        for first in range(0, calls, AT_ONCE):
            async with db.write() as tx:
                numbers = range(first, min(calls, first + AT_ONCE))
                await tx.insert_many(
                    model_calls, [call(n, tx.now - (calls - n) * step) for n in numbers]
                )
        for name, read in (("The server", usage.of_server), ("One chat", usage.of_chat)):
            began = time.perf_counter()
            work = asyncio.create_task(game.do(read))
            held = await longest_wait(db, work)
            took, counted = time.perf_counter() - began, work.result().total.calls
            print(f"{name}: {counted:,} calls in {took:.2f} s; others waited {held:.3f} s at most")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        address = {"database_url": sys.argv[2]} if sys.argv[2:] else {}
        asyncio.run(main(Path(scratch), int(sys.argv[1]) if sys.argv[1:] else 1_000_000, **address))
