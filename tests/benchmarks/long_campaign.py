"""What days cost as they add up: `python -m tests.benchmarks.long_campaign [DAYS [CONTEXT]]`.

The models answer at once, over loopback. Every day brings new promises, debts, people, places,
things and threads, and none is ever resolved. A settlement is timed from `/day end` until its
card is drawn. Each row is the median of the five days that end with it.
"""

import asyncio
import gc
import json
import os
import random
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from structlog.testing import capture_logs

from engine.models.tokens import estimate_tokens
from engine.play import days, inspection
from engine.prompt.budget import section_tokens
from engine.story import turns
from tests.support.evenings import Evenings, before_each_statement, open_evenings
from tests.support.model_server import Script, prompt_of
from tests.support.table import patch

DAYS, CONTEXT_TOKENS, TURNS_A_DAY, WINDOW = 100, 16_384, 4, 5
_SYLLABLES = [first + last for first in "bdfgklmnprstv" for last in ("a", "en", "il", "or", "u")]


def new_turn(dice: random.Random, number: int) -> tuple[str, str]:
    """A reply that is full of new facts, and the scribe's answer to it."""

    def word() -> str:
        return "".join(dice.choices(_SYLLABLES, k=3))

    who, place, thing = word().title(), f"{word().title()} Wharf", f"{word()} lantern"
    lines = [
        f"{who} promises to bring the {word()} {word()} to {place}.",
        f"They owe {who} {number} coins for the {word()} {word()}.",
        f"A {word()} {word()} lies hidden under the {word()} stairs, beside a {thing}.",
        f"The {word()} guild keeps its {word()} ledgers in the {word()} tower.",
    ]
    ops = [
        {"op": "set_place", "place": place},
        {"op": "enter", "character": who},
        {"op": "gain_item", "player": "Ada", "item": thing},
        {"op": "open_thread", "thread": f"What {who} wants with the {thing}"},
        {"op": "end_event", "title": f"Meeting {who}", "result": lines[0]},
    ]
    return "\n".join(lines), patch(*ops)


async def settle(game: Evenings) -> dict[str, float]:
    for model in game.side.values():
        model.requests.clear()
    statements = []
    with before_each_statement(statements.append):
        started, used = time.perf_counter(), time.process_time()
        await game.do(days.end)
        elapsed, cpu = time.perf_counter() - started, time.process_time() - used
    asked = [prompt_of(body) for model in game.side.values() for body in model.requests]
    return {
        "settlement ms": 1000 * elapsed,
        "CPU ms": 1000 * cpu,
        "SQL statements": len(statements),
        "side tokens": sum(map(estimate_tokens, asked)),
    }


async def memory_tokens(game: Evenings) -> int:
    """The memory that the last prompt held, over all its messages."""
    head = (await game.days())[-1].last
    async with game.engine.db.read() as tx:
        start = (await turns.read_turn(tx, head)).reply.prefix.sections_from
        told = await turns.read_turns(tx, head, from_depth=start)
    return section_tokens(s for turn in told for s in turn.reply.appended if s.kind == "memory")


async def measure(folder: Path, length: int, context_tokens: int) -> None:
    dice, seen, fullest = random.Random(1), defaultdict(list), 0.0
    async with open_evenings(folder, context_tokens=context_tokens) as game:
        story = json.dumps({"story": " ".join(new_turn(dice, n)[0] for n in range(4))[:900]})
        game.side["memory"].default = lambda _: story
        for day in range(1, length + 1):
            for number in range(TURNS_A_DAY):
                reply, changes = new_turn(dice, day * TURNS_A_DAY + number)
                game.server.lead.will(Script(chunks=[reply]))
                game.server.side.will_say(changes)
                await game.turn()
                sent = (await game.do(inspection.inspect)).prompt
                budget = sent.context_tokens - sent.reply_tokens
                fullest = max(fullest, sent.tokens / budget)
            share = 100 * await memory_tokens(game) / budget
            figures = {"lead tokens": sent.tokens, "memory % of budget": share}
            for name, value in (figures | await settle(game)).items():
                seen[name].append(value)
            if day in (10, length // 2, length):
                row = (f"{name} {statistics.median(v[-WINDOW:]):,.0f}" for name, v in seen.items())
                print(f"Day {day:>3}: {' | '.join(row)}")
        assert await game.closed() == ["whole"] * length
    print(f"The fullest prompt took {fullest:.1%} of its budget of {budget:,} tokens.")
    assert fullest <= 1


def main() -> None:
    gc.freeze()  # As `greenroom run` does.
    given = [int(argument) for argument in sys.argv[1:]]
    length, context_tokens = given + [DAYS, CONTEXT_TOKENS][len(given) :]
    with tempfile.TemporaryDirectory() as folder, capture_logs() as logs:
        asyncio.run(measure(Path(folder), length, context_tokens))
    assert not [entry for entry in logs if entry["log_level"] != "info"], logs
    if hasattr(os, "getloadavg"):
        print(f"Load {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main()
