"""What a turn costs the engine as a chat grows: `python -m tests.benchmarks.turn_cost [TURNS...]`.

The model answers at once, over loopback. A turn is timed from the player's message until its
reply is drawn and the scribe's patch is stored.
"""

import asyncio
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

from structlog.testing import capture_logs

from engine.play import branching, playing, rewinding, swipes
from engine.story import branches, tree, turns
from tests.support.list_stage import ListStage, host_at
from tests.support.long_chat import PREFIX_TURNS, REPLY, scans, start_long_chat, statements
from tests.support.model_server import ModelServer, Script
from tests.support.table import make_config

SIZES = (100, 1_000, 100_000)
REPEATS = 15


async def measure(folder: Path, server: ModelServer, size: int) -> tuple[dict[str, str], list]:
    engine, seat = await ListStage().start_engine(make_config(folder, server)), host_at("channel")
    await start_long_chat(engine, seat, size)
    await engine.idle()

    async def read_tail(_):
        async with engine.db.read() as tx:
            head = await tree.get_node(tx, (await branches.branch_at(tx, seat.place_id)).head_id)
            tail = await turns.read_turns(tx, head, from_depth=head.depth - PREFIX_TURNS + 1)
        assert len(tail) == PREFIX_TURNS

    async def roll_back_and_undo(_):
        await rewinding.roll_back(engine, seat, 2)
        await rewinding.undo(engine, seat)

    async def branch(repeat):
        await branching.branch(engine, seat, lambda _: asyncio.sleep(0, f"thread {repeat}"))

    actions = {
        f"last {PREFIX_TURNS} turns": read_tail,
        "turn": lambda repeat: playing.say(engine, seat, f"I ring the bell {repeat} times."),
        "swipe": lambda _: swipes.swipe(engine, seat),
        "rollback, undo": roll_back_and_undo,
        "branch": branch,
    }
    medians = {}
    with statements() as seen:
        for name, action in actions.items():
            wall, cpu = [], []
            for repeat in range(REPEATS):
                started, used = time.perf_counter(), time.process_time()
                await action(repeat)
                await engine.idle()
                wall.append(1000 * (time.perf_counter() - started))
                cpu.append(1000 * (time.process_time() - used))
            medians[name] = f"{statistics.median(wall):.0f} ({statistics.median(cpu):.0f})"
    await engine.close()
    return medians, scans(folder / "greenroom.db", seen)


def main() -> None:
    print(f"Medians of {REPEATS}, in milliseconds: elapsed (CPU, the model server's included)")
    for size in [int(argument) for argument in sys.argv[1:]] or SIZES:
        with tempfile.TemporaryDirectory() as folder, ModelServer() as server:
            server.lead.default = lambda _: Script(chunks=[REPLY])
            with capture_logs() as logs:
                medians, scanning = asyncio.run(measure(Path(folder), server, size))
        assert not [entry for entry in logs if entry["log_level"] != "info"], logs
        figures = " | ".join(f"{name} {value}" for name, value in medians.items())
        load = f" | load {os.getloadavg()[0]:.1f}" if hasattr(os, "getloadavg") else ""
        print(f"{size:>7,} turns: {figures} | table scans {len(scanning)}{load}")
        for step, statement in scanning:
            print(f"{step}\n{statement}\n")


if __name__ == "__main__":
    main()
