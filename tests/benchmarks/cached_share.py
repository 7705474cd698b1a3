"""How much of each request a prefix cache could serve: `python -m tests.benchmarks.cached_share`.

It plays the `chat-60-turns` workload from beside the repository, and measures as its README says.
The side model's summaries are as long as their schema allows. With `--live`, the second run's
requests are also sent to the configured model, and its own count of cached tokens is reported.
With `--adventure`, the script is played as chapters of twelve turns. With `--tools`, the lead has
its tools, whose declarations count as the start of each request, and drafts through them.
"""

import asyncio
import itertools
import json
import random
import re
import statistics
import sys
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

import openai
from structlog.testing import capture_logs

from engine.config import load_config
from engine.play import cards, lorebooks, personas, playing, starting
from engine.play.adventure import chapters
from tests.support.adventures import open_chapter
from tests.support.chronicler import question, reading
from tests.support.corpus import SHARED
from tests.support.list_stage import ListStage, host_at
from tests.support.model_server import Body, ModelServer, Script, prompt_of
from tests.support.table import make_config

WORKLOAD = SHARED / "conformance" / "workloads" / "chat-60-turns"
TURNS_A_CHAPTER = 12
STYLE_RULES = "Keep paragraphs short. Mention the weather once in each scene. " * 5


@dataclass(frozen=True)
class Run:
    context_tokens: int
    times: int = 1
    reports_usage: bool = True
    long_drafts: str = ""
    """The setting, for an adventure."""
    tools: bool = False

    def __str__(self) -> str:
        usage = "" if self.reports_usage else ", no usage reported"
        drafts = f", an adventure with chapters {self.long_drafts}" if self.long_drafts else ""
        tools = ", with tools" if self.tools else ""
        return f"{60 * self.times} turns at {self.context_tokens:,} tokens{usage}{drafts}{tools}"


RUNS = (Run(8192), Run(8192, reports_usage=False), Run(32768, 5), Run(32768, 5, False))
WITH_TOOLS = tuple(replace(run, tools=True) for run in RUNS)
ADVENTURES = (
    Run(8192, long_drafts="whole"),
    Run(32768, long_drafts="whole"),
    Run(8192, long_drafts="summarised"),
)


def longest_summary(body: Body) -> str:
    sentences = sorted(set(re.findall(r"[A-Z][\w ]{20,}\.", question(body))))
    random.Random(len(sentences)).shuffle(sentences)
    facts = [f"{one[:-1]}, and {other}" for one, other in itertools.pairwise(sentences[::-1])]
    return reading(" ".join(sentences)[:900], facts=facts[:8])


def draft_summary(body: Body) -> str:
    """It is a new one each time, as a model's would be."""
    if "so_far" not in json.dumps(body.get("response_format")):
        return '{"ops": []}'
    return json.dumps({"so_far": question(body)[-400:-200]})


async def play(folder: Path, server: ModelServer, run: Run) -> None:
    workload = json.loads((WORKLOAD / "workload.json").read_bytes())
    config = make_config(folder, server, context_tokens=run.context_tokens, tools=run.tools)
    server.days["summary"].default = server.days["merge"].default = longest_summary
    engine = await ListStage().start_engine(config)
    seat = host_at("channel", name=workload["user_name"])
    sheet = await cards.load_card(engine, seat, (WORKLOAD / "card.json").read_bytes(), "card.json")
    await personas.set_persona(engine, seat, None, workload["persona_description"])
    style = "adventure" if run.long_drafts else "chat"
    await starting.start_chat(engine, seat, sheet.stored.name, style=style)
    data = (WORKLOAD / "lorebook.json").read_bytes()
    opened, _ = await lorebooks.load_lorebook(engine, seat, data, "lorebook.json")
    await lorebooks.attach(engine, seat, opened.book.id)
    entries = json.loads(data)["entries"].values()
    last_reply = ""
    for played, turn in enumerate(workload["turns"] * run.times):
        if run.long_drafts and played % TURNS_A_CHAPTER == 0:
            if played:
                await chapters.end(engine, seat)
            server.side.default = draft_summary
            await open_chapter(engine, "channel", style=STYLE_RULES, long_drafts=run.long_drafts)
        usage = "counted" if run.reports_usage else None
        if run.tools:
            server.lead.will_call(
                ("draft_write", {"text": turn["reply"]}), ("draft_seal", {}), usage=usage
            )
        else:
            server.lead.will(Script(chunks=[turn["reply"]], usage=usage))
        await playing.say(engine, seat, turn["input"])
        await engine.idle()
        sent, scanned = server.lead.last_prompt, f"{last_reply} {turn['input']}"
        for entry in entries:
            fired = any(re.search(rf"\b{key}\b", scanned, re.I) for key in entry["key"])
            assert not fired or entry["content"] in sent, entry["key"]
        assert last_reply[-700:] in sent if run.long_drafts == "summarised" else last_reply in sent
        last_reply = turn["reply"]
    await engine.close()
    assert len(server.lead.requests) == len(workload["turns"]) * run.times


def in_common(first: str, second: str) -> int:
    return sum(itertools.takewhile(bool, map(str.__eq__, first, second)))


def as_one_text(body: Body, *, with_tools: bool) -> str:
    tools = json.dumps(body["tools"]) if with_tools and "tools" in body else ""
    return tools + "".join(f"{m['role']}\n{m['content']}\n" for m in body["messages"])


def report(name: str, requests: list[Body], *, with_tools: bool = True) -> None:
    texts = [as_one_text(body, with_tools=with_tools) for body in requests]
    shared = [in_common(*pair) for pair in itertools.pairwise(texts)]
    shares = [common / len(text) for common, text in zip(shared, texts[1:], strict=True)]
    sent = sum(map(len, texts[1:]))
    breaks = [n + 2 for n, common in enumerate(shared) if common < len(texts[n])]
    print(
        f"  {name}: sent {sent:,} characters, {sent - sum(shared):,} fresh,"
        f" {sum(shared) / sent:.2%} shared; mean share of a turn {statistics.mean(shares):.1%}"
        + (f"; new prefix at turns {breaks}" if len(breaks) < len(shared) else "")
    )


def report_memory(server: ModelServer) -> None:
    lead = server.lead.requests
    blocks = (re.findall(r"<recalled>.*?</recalled>", question(body), re.S) for body in lead)
    recalled = [block for found in blocks for block in found]
    opened = [b for a, b in itertools.pairwise(lead) if len(b["messages"]) < len(a["messages"])]
    assert all(body["messages"][1]["content"].startswith("<earlier>") for body in opened)
    calls = [*server.days["summary"].requests, *server.days["merge"].requests]
    print(
        f"  recalled on {len(recalled)} turns, {sum(map(len, recalled)):,} characters; fewest turns"
        f" kept {min(len(body['messages']) for body in opened) // 2 - 1}; {len(calls)} summary"
        f" calls, {sum(len(prompt_of(body)) for body in calls):,} characters"
    )


def report_live(requests: list[Body]) -> None:
    """The server writes one token, so every reply is read afresh, as the count above assumes."""
    config, sent, cached = load_config(), 0, 0
    key = config.api_key.get_secret_value() if config.api_key else "none"
    with openai.OpenAI(base_url=config.base_url, api_key=key, timeout=1800) as client:
        for number, body in enumerate(requests):
            ask = {"model": config.model, "messages": body["messages"], "max_tokens": 1}
            usage = client.chat.completions.create(**ask).usage
            sent += usage.prompt_tokens if number else 0
            cached += usage.prompt_tokens_details.cached_tokens if number else 0
    print(f"  {config.model}: {sent:,} tokens, {sent - cached:,} fresh, {cached / sent:.2%} cached")


def main() -> None:
    if not WORKLOAD.is_dir():
        raise SystemExit(f"The workload is not in {WORKLOAD}.")
    print("From turn 2. The workload has no answers for a scribe, so the state never changes.")
    live = "--live" in sys.argv
    runs = WITH_TOOLS if "--tools" in sys.argv else RUNS
    for run in ADVENTURES if "--adventure" in sys.argv else runs[1:2] if live else runs:
        with tempfile.TemporaryDirectory() as folder, ModelServer() as server, capture_logs():
            asyncio.run(play(Path(folder), server, run))
        print(run)
        report("lead", server.lead.requests)
        if run.tools:
            report("lead, messages alone", server.lead.requests, with_tools=False)
        if not run.long_drafts:
            report("scribe", server.side.requests)
            report_memory(server)
        if live:
            report_live(server.lead.requests)


if __name__ == "__main__":
    main()
