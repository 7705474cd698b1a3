"""How much of each request a prefix cache could serve: `python -m tests.benchmarks.cached_share`.

It plays the `chat-60-turns` workload from beside the repository, and measures as its README says.
"""

import asyncio
import itertools
import json
import statistics
import tempfile
from pathlib import Path

from structlog.testing import capture_logs

from engine.play import cards, lorebooks, personas, playing, starting
from tests.support.corpus import SHARED
from tests.support.list_stage import ListStage, host_at
from tests.support.model_server import Body, ModelServer, Script
from tests.support.table import make_config

WORKLOAD = SHARED / "conformance" / "workloads" / "chat-60-turns"
CONTEXT_TOKENS = 8192


async def play(folder: Path, server: ModelServer, *, with_lore: bool) -> None:
    workload = json.loads((WORKLOAD / "workload.json").read_bytes())
    config = make_config(folder, server, context_tokens=CONTEXT_TOKENS)
    engine = await ListStage().start_engine(config)
    seat = host_at("channel", name=workload["user_name"])
    sheet = await cards.load_card(engine, seat, (WORKLOAD / "card.json").read_bytes(), "card.json")
    await personas.set_persona(engine, seat, None, workload["persona_description"])
    await starting.start_chat(engine, seat, sheet.stored.name)
    if with_lore:
        data = (WORKLOAD / "lorebook.json").read_bytes()
        opened, _ = await lorebooks.load_lorebook(engine, seat, data, "lorebook.json")
        await lorebooks.attach(engine, seat, opened.book.id)
    for turn in workload["turns"]:
        server.lead.will(Script(chunks=[turn["reply"]]))
        await playing.say(engine, seat, turn["input"])
        await engine.idle()
    await engine.close()
    assert len(server.lead.requests) == len(workload["turns"])
    assert server.lead.requests[0]["messages"][2]["content"] == workload["history"][0]["content"]


def in_common(first: str, second: str) -> int:
    return sum(itertools.takewhile(bool, map(str.__eq__, first, second)))


def report(name: str, requests: list[Body]) -> None:
    texts = ["".join(f"{m['role']}\n{m['content']}\n" for m in r["messages"]) for r in requests]
    shared = [in_common(*pair) for pair in itertools.pairwise(texts)]
    shares = [common / len(text) for common, text in zip(shared, texts[1:], strict=True)]
    sent = sum(map(len, texts[1:]))
    breaks = [n + 2 for n, common in enumerate(shared) if common < len(texts[n])]
    print(
        f"{name}: sent {sent:,} characters, {sent - sum(shared):,} fresh; mean share"
        f" {statistics.mean(shares):.1%} (turns 2-40 {statistics.mean(shares[:39]):.1%},"
        f" 41-60 {statistics.mean(shares[39:]):.1%})"
        + (f"; new prefix at turns {breaks}" if len(breaks) < len(shared) else "")
    )


def main() -> None:
    if not WORKLOAD.is_dir():
        raise SystemExit(f"The workload is not in {WORKLOAD}.")
    print("Turns 2-60. The workload has no answers for a scribe, so the state never changes.")
    for name, with_lore in (("With the lorebook", True), ("No lorebook", False)):
        with tempfile.TemporaryDirectory() as folder, ModelServer() as server, capture_logs():
            asyncio.run(play(Path(folder), server, with_lore=with_lore))
        report(f"{name}, lead", server.lead.requests)
        report(f"{name}, scribe", server.side.requests)


if __name__ == "__main__":
    main()
