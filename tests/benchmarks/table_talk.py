"""A real evening at a table: `python -m tests.benchmarks.table_talk [AT_ONCE [LINES]]`.

Each speaker of `../shared/benchmarks/table-talk` is a member of a simulated server, and posts their
lines in order, AT_ONCE lines between waits for the bot. The models answer at once, over loopback.
The bot is killed and restarted half way, and some lines are posted while it is down.
"""

import asyncio
import json
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from structlog.testing import capture_logs

from engine.story import branches, tree, turns
from tests.support.corpus import SHARED
from tests.support.discord_sim import overlapping
from tests.support.proxies import input_rows
from tests.support.table import Table, open_table

EPISODE = SHARED / "benchmarks" / "table-talk" / "episode.jsonl"
AT_ONCE, WHILE_DOWN = 5, 10

Line = tuple[str, str]
"""A speaker, and what they said."""


@dataclass(frozen=True)
class Replay:
    """Each line as a player's id, a name and a text."""

    posted: list[tuple[str, str, str]]
    stored: list[tuple[str, str, str]]
    answered: list[tuple[str, str, str]]
    """The inputs of the story's turns."""
    turns: int


def episode() -> list[Line]:
    rows = map(json.loads, EPISODE.read_text("utf-8").splitlines())
    return [(row["speaker"], row["text"]) for row in rows]


async def replay(table: Table, lines: Sequence[Line], *, at_once: int) -> Replay:
    members = {name: table.member(name) for name in dict.fromkeys(name for name, _ in lines)}
    await table.start()

    async def post(batch: Sequence[Line]) -> None:
        with overlapping(table.env):
            for name, text in batch:
                # Not `send`, which lacks the 4,000 characters that Discord gives subscribers.
                message = table.env.backend.prepare_message(table.channel.id, members[name].id, "…")
                message.content = text
                table.env.backend.commit_message(message)
                await asyncio.sleep(0.002)

    half = len(lines) // 2
    for part, then_down in ((lines[:half], True), (lines[half + WHILE_DOWN :], False)):
        for start in range(0, len(part), at_once):
            await post(part[start : start + at_once])
            await table.env.settle()
        if then_down:
            await table.kill_bot()
            await post(lines[half : half + WHILE_DOWN])
            await table.start_bot()

    async with table.env.bot.engine.db.read() as tx:
        branch = await branches.branch_at(tx, str(table.channel.id))
        story = await turns.read_turns(tx, await tree.get_node(tx, branch.head_id), from_depth=0)
    return Replay(
        [(str(members[name].id), name, text) for name, text in lines],
        [(row.player_id, row.name, row.text) for row in await input_rows(table)],
        [(one.player_id, one.name, one.text) for turn in story for one in turn.inputs],
        turns=len(story) - 1,
    )


async def measure(folder: Path, at_once: int, count: int | None) -> None:
    lines, began = episode()[:count], time.perf_counter()
    async with open_table(folder) as table:
        done = await replay(table, lines, at_once=at_once)
        calls = len(table.lead.requests)
    for what, found in (("stored", done.stored), ("answered", done.answered)):
        same = sum(a == b for a, b in zip(done.posted, found, strict=False))
        print(f"{len(found):,} {what}; {same:,} of {len(lines):,} lines in place and word for word")
    speakers, seconds = len({name for name, _ in lines}), time.perf_counter() - began
    print(f"{speakers} speakers, {done.turns:,} turns, {calls:,} lead calls, {seconds:.0f} s")
    assert done.posted == done.stored == done.answered


def main() -> None:
    given = [int(argument) for argument in sys.argv[1:]]
    at_once, count = given + [AT_ONCE, None][len(given) :]
    with tempfile.TemporaryDirectory() as folder, capture_logs() as logs:
        asyncio.run(measure(Path(folder), at_once, count))
    assert not (faults := [entry for entry in logs if entry["log_level"] == "error"]), faults


if __name__ == "__main__":
    main()
