"""Times `/saves` as a chat grows longer, and as it gains saves.

Run with `python -m tests.benchmarks.worldlines`.
"""

import asyncio
import random
import statistics
import time

from engine.store.database import Database
from engine.story import bulk
from engine.writing.worldlines.drawing import picture_of
from engine.writing.worldlines.lines import lines_of
from engine.writing.worldlines.rows import page_at
from engine.writing.worldlines.survey import survey
from tests.support.worldlines import Grove


async def measure(turns: int, saves: int) -> None:
    db = await Database.open("sqlite://")
    async with db.write() as tx:
        grove = await Grove.plant(tx)
        added = await bulk.append_all(tx, grove.head, [bulk.NewNode("turn", [0])] * turns)
        grove.nodes |= {node.id: node for (node,) in added}
        grove.head = added[-1][0]
        await grove.grow("played", [f"Save {at}" for at in range(saves)], random.Random(1))
        runs = []
        for _ in range(9):
            began = time.perf_counter()
            found = await survey(tx, grove.head)
            read = time.perf_counter()
            page = page_at(lines_of(found))
            sorted_out = time.perf_counter()
            picture_of(page)
            runs.append((read - began, sorted_out - read, time.perf_counter() - sorted_out))
    await db.close()
    medians = (f"{statistics.median(one) * 1000:.1f}" for one in zip(*runs, strict=True))
    print(f"| {turns:,} | {saves:,} | {' | '.join(medians)} |")


async def main() -> None:
    print("| Turns before the saves | Saves | Reading, ms | Lines, ms | Picture, ms |")
    for turns, saves in ((100, 60), (100_000, 60), (100, 2_000)):
        await measure(turns, saves)


if __name__ == "__main__":
    asyncio.run(main())
