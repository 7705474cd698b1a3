"""Many chats that are due at once: `python -m tests.benchmarks.midnight [CHATS]`.

Each has played one turn, and the days' side calls take half a second each. Meanwhile one chat with
no schedule plays a turn about every two seconds, against a lead that answers at once, so that
nothing hides a delay. A turn is timed from the player's message until its reply is drawn.
"""

import asyncio
import gc
import os
import random
import statistics
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from structlog.testing import capture_logs

from engine.play import days, starting
from tests.support.evenings import Evenings, open_evenings
from tests.support.model_server import Script

CHATS, TURNS_BEFORE, SIDE_SECONDS = 1_000, 40, 0.5


async def live_turn(game: Evenings, dice: random.Random) -> float:
    await asyncio.sleep(dice.uniform(1, 3))
    started = time.perf_counter()
    await game.say()
    await asyncio.wait(game.engine.replies.tasks)
    return 1000 * (time.perf_counter() - started)


def spread(times: list[float]) -> str:
    p95 = sorted(times)[int(len(times) * 0.95)]
    return f"median {statistics.median(times):.0f} ms, p95 {p95:.0f} ms, of {len(times)}"


async def measure(folder: Path, size: int) -> None:
    dice, places = random.Random(1), [f"channel {number}" for number in range(size)]
    # A small context keeps the live chat's prompt the same size before and during.
    async with open_evenings(folder, context_tokens=4096) as game:
        await game.do(days.schedule, "off")
        game.server.lead.default = lambda _: Script(chunks=["The river runs on. " * 20])
        for place in places:
            await game.do(starting.start_chat, "Oda", place=place)
            await game.turn(place=place)
        before = [await live_turn(game, dice) for _ in range(TURNS_BEFORE)]

        answering: list[Script] = []
        peak = 0

        def slowly(answer):
            def script(body) -> Script:
                nonlocal peak
                answering[:] = [one for one in answering if not one.ended.is_set()]
                answering.append(Script(chunks=[answer(body)], delay=SIDE_SECONDS))
                peak = max(peak, len(answering))
                return answering[-1]

            return script

        for model in game.side.values():
            model.default = slowly(model.default)

        async def drain() -> float:
            started = time.perf_counter()
            await game.ring("2031-01-07 04:00")
            while tasks := game.engine.timekeeper.tasks:
                await asyncio.wait(tasks)
            return time.perf_counter() - started

        draining, during = asyncio.create_task(drain()), []
        while not draining.done():
            during.append(await live_turn(game, dice))
        await game.idle()

        errors = [row.errors for row in await game.rows("boundaries") if row.errors]
        assert not errors, errors
        settled = Counter(row.node_id for row in await game.rows("settlements"))
        assert list(settled.values()) == [1] * size
        assert [await game.cards(place) for place in places] == [[1]] * size
        paid = Counter(row.purpose for row in await game.rows("model_calls"))
        assert {paid[purpose] for purpose in ("summary", "diary", "seeds")} == {size}, paid
    print(f"{size:,} chats settled once each, with one card, in {draining.result():.0f} s")
    print(f"Side calls at once: at most {peak}")
    print(f"A live turn before: {spread(before)}\nA live turn during: {spread(during)}")


def main() -> None:
    gc.freeze()  # As `greenroom run` does.
    with tempfile.TemporaryDirectory() as folder, capture_logs() as logs:
        asyncio.run(measure(Path(folder), int(sys.argv[1]) if sys.argv[1:] else CHATS))
    assert not [entry for entry in logs if entry["log_level"] != "info"], logs
    if hasattr(os, "getloadavg"):
        print(f"Load {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main()
