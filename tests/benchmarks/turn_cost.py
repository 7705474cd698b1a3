"""What a turn costs the engine as a chat grows: `python -m tests.benchmarks.turn_cost [TURNS...]`.

The model answers at once, over loopback, and its server's own time is taken off. A turn is timed
from the player's message until its reply is drawn, the scribe's patch is stored and the background
is done. The chat is indexed, and its words follow Zipf's law. Each question names four words of one
early sentence. A remark is two new sentences, which recall searches for unless it is pausing.
"""

import asyncio
import gc
import os
import random
import statistics
import sys
import tempfile
import time
from pathlib import Path

from structlog.testing import capture_logs

from engine.play import branching, playing, rewinding, swipes
from engine.search.terms import terms
from engine.story import branches, tree, turns
from tests.support.chronicler import question
from tests.support.list_stage import ListStage, host_at
from tests.support.long_chat import (
    PREFIX_TURNS,
    prose,
    scans,
    start_long_chat,
    statements,
    varied_turn,
)
from tests.support.model_server import ModelServer, Script
from tests.support.table import make_config

SIZES = (1_000, 100_000)
# Twice the turns that the background indexes together, so the mean holds that work.
REPEATS = 32


def early_sentence(size: int, repeat: int) -> str:
    _, reply = varied_turn(1 + (size - 2 * PREFIX_TURNS) * repeat // REPEATS)
    return max(reply.split(". "), key=lambda one: len(set(terms(one)))).rstrip(".")


def question_about(sentence: str) -> str:
    words = [word for word in dict.fromkeys(sentence.lower().split()) if terms(word)]
    return "What did the {} {} do with the {} {}?".format(*random.Random(sentence).sample(words, 4))


async def server_seconds(server: ModelServer) -> float:
    async def read() -> float:
        return time.thread_time()

    return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(read(), server._loop))


async def measure(folder: Path, server: ModelServer, size: int) -> None:
    engine, seat = await ListStage().start_engine(make_config(folder, server)), host_at("channel")
    started = time.perf_counter()
    await start_long_chat(engine, seat, size, varied_turn)
    await playing.say(engine, seat, "Hello.")
    await engine.idle()
    print(f"{size:,} turns, written and indexed in {time.perf_counter() - started:.0f} s")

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

    sought = [early_sentence(size, repeat) for repeat in range(REPEATS)]
    questions = list(map(question_about, sought))
    remarks = [prose(f"remark {repeat}", 2) for repeat in range(REPEATS)]
    actions = {
        f"last {PREFIX_TURNS} turns": read_tail,
        "turn, small talk": lambda _: playing.say(engine, seat, "Thanks!"),
        "turn, a remark": lambda repeat: playing.say(engine, seat, remarks[repeat]),
        "turn, a question": lambda repeat: playing.say(engine, seat, questions[repeat]),
        "swipe of the last": lambda _: swipes.swipe(engine, seat),
        "rollback, undo": roll_back_and_undo,
        "branch": branch,
    }
    for name, action in actions.items():
        server.lead.requests.clear()
        wall, cpu = [], []
        for repeat in range(REPEATS):
            served = await server_seconds(server)
            started, used = time.perf_counter(), time.process_time()
            await action(repeat)
            await engine.idle()
            elapsed, used = time.perf_counter() - started, time.process_time() - used
            served = await server_seconds(server) - served
            wall.append(1000 * (elapsed - served))
            cpu.append(1000 * (used - served))
        sent = list(map(question, server.lead.requests))
        told = sum("<recalled>" in one for one in sent)
        outcome = f", recalled on {told}" if sent else ""
        if name == "turn, a question":
            found = sum(map(str.__contains__, sent, sought))
            outcome += f", and the very sentence on {found}"
            assert min(told, found) > REPEATS // 2, outcome
        assert not (told and name == "turn, small talk")
        print(f"  {name:<18} {_figures(wall)} | CPU {_figures(cpu)}{outcome}")
    # Apart from the timing, since a statement that is traced takes the slower way.
    with statements() as seen:
        for repeat, action in enumerate(actions.values()):
            await action(REPEATS + repeat if action is branch else repeat)
            await engine.idle()
    await engine.close()
    scanning = scans(folder / "greenroom.db", seen)
    load = f", load {os.getloadavg()[0]:.1f}" if hasattr(os, "getloadavg") else ""
    print(f"  table scans {len(scanning)}{load}")
    for step, statement in scanning:
        print(f"{step}\n{statement}\n")


def _figures(times: list[float]) -> str:
    return f"{statistics.median(times):4.0f} (mean {statistics.mean(times):3.0f})"


def main() -> None:
    gc.freeze()  # As `greenroom run` does.
    print(f"Medians of {REPEATS}, in milliseconds, without the model server's own time")
    for size in [int(argument) for argument in sys.argv[1:]] or SIZES:
        replies = iter([prose(f"new reply {number}", 8) for number in range(5 * REPEATS)])
        with tempfile.TemporaryDirectory() as folder, ModelServer() as server:
            server.lead.default = lambda _, replies=replies: Script(chunks=[next(replies)])
            with capture_logs() as logs:
                asyncio.run(measure(Path(folder), server, size))
        assert not [entry for entry in logs if entry["log_level"] != "info"], logs


if __name__ == "__main__":
    main()
