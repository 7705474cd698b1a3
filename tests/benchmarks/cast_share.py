"""What a cast and its absences cost: `python -m tests.benchmarks.cast_share`.

It plays the `chat-60-turns` workload as `cached_share` does, with three characters who answer in
rotation, and closes a day after turns 30 and 60.
"""

import asyncio
import json
import tempfile
from collections import Counter
from collections.abc import Container
from itertools import pairwise
from pathlib import Path

from structlog.testing import capture_logs

from engine.play import cards, days, lorebooks
from engine.play.table import casting
from tests.benchmarks.cached_share import WORKLOAD, in_common, longest_summary
from tests.support.evenings import Evenings, open_evenings
from tests.support.table import card_file

CONTEXT_TOKENS = 8_192
TURNS_A_DAY = 30
# Who joins the workload's character, and the turns that the last of them misses.
RUNS = {
    "One character": ((), ()),
    "Three, who witness everything": (("Bram", "Cass"), ()),
    "One misses turns 11 to 20": (("Bram", "Cass"), range(11, 21)),
    "One misses every other five": (("Bram", "Cass"), [n for n in range(61) if n % 10 >= 5]),
}


async def play(game: Evenings, first: str, others: tuple[str, ...], missed: Container[int]) -> None:
    game.side["summary"].default = game.side["merge"].default = longest_summary
    book = (WORKLOAD / "lorebook.json").read_bytes()
    opened, _ = await game.do(lorebooks.load_lorebook, book, "lorebook.json")
    await game.do(lorebooks.attach, opened.book.id)
    for name in others:
        filename, data = card_file({"name": name, "description": "{{char}} is a passenger."})
        await game.do(cards.load_card, data, filename)
        await game.do(casting.add_to_cast, name)
    script = json.loads((WORKLOAD / "workload.json").read_bytes())["turns"]
    for number, turn in enumerate(script, start=1):
        away = number in missed
        if away != (number - 1 in missed):
            await game.do(casting.set_presence, others[-1], present=not away)
        here = [first, *others][: -1 if away else None]
        game.server.lead.will_say(turn["reply"])
        await game.turn(f"{here[number % len(here)]}, {turn['input']}")
        if number % TURNS_A_DAY == 0:
            await game.do(days.end)
    assert len(game.server.lead.requests) == len(script)


async def measure(folder: Path, others: tuple[str, ...], missed: Container[int]) -> str:
    card = json.loads((WORKLOAD / "card.json").read_bytes())
    card = card.get("data", card)
    async with open_evenings(folder, card=card, context_tokens=CONTEXT_TOKENS) as game:
        await play(game, card["name"], others, missed)
        calls = Counter(row.purpose for row in await game.rows("model_calls"))
        bodies = game.server.lead.requests
    texts = ["".join(f"{m['role']}\n{m['content']}\n" for m in one["messages"]) for one in bodies]
    sent = sum(map(len, texts[1:]))
    with_last = sum(in_common(*pair) for pair in pairwise(texts))
    with_any = sum(
        max(in_common(text, earlier) for earlier in texts[:at])
        for at, text in enumerate(texts[1:], start=1)
    )
    del calls["reply"]
    return (
        f"{sent - with_any:,} fresh characters; {with_any / sent:.1%} shared with an earlier"
        f" request, {with_last / sent:.1%} with the last; {calls.total()} side calls {dict(calls)}"
    )


def main() -> None:
    if not WORKLOAD.is_dir():
        raise SystemExit(f"The workload is not in {WORKLOAD}.")
    for name, run in RUNS.items():
        with tempfile.TemporaryDirectory() as folder, capture_logs():
            print(f"{name}: {asyncio.run(measure(Path(folder), *run))}", flush=True)


if __name__ == "__main__":
    main()
