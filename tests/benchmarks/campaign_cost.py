"""What a campaign costs: `python -m tests.benchmarks.campaign_cost [DAYS [TURNS [CONTEXT]]]`.

Six players meet every evening, through the real engine and with all its background calls. The
models are stand-ins, so the lengths below are assumptions, and a token is four bytes. Requests are
priced under two caches: one that stores only at markers, and one that stores every message's end.
"""

import asyncio
import json
import random
import sys
import tempfile
from collections import Counter, defaultdict
from dataclasses import fields, replace
from pathlib import Path

from structlog.testing import capture_logs

from engine.models.request import Usage
from engine.models.spending import cost_of
from engine.play import cards, days, playing, starting, swipes
from engine.prices import read_prices
from tests.benchmarks.load_story import NAMES, Story
from tests.support import chronicler
from tests.support.clock import at
from tests.support.evenings import HERE, Evenings
from tests.support.list_stage import host_at
from tests.support.model_server import ModelServer, Script
from tests.support.prompt_caches import AtMarkers
from tests.support.table import make_config, patch

DAYS, TURNS_A_DAY, CONTEXT_TOKENS = 90, 30, 16_384
PLAYERS, SWIPED, SECONDS_A_TURN, FACTS = NAMES[:6], 0.1, (60, 420), 10
# Dollars for a million tokens, as listed in October 2026.
FLASH = "input 0.30, cached 0.006, output 1.20"
HAIKU = "input 1, cached 0.10, write 1.25, output 5"
SONNET = "input 2, cached 0.20, write 2.50, output 10"
OFFERS = (
    ("DeepSeek Flash at peak hours", FLASH, FLASH, "automatic"),
    ("Claude Haiku 4.5", HAIKU, HAIKU, "markers"),
    ("Claude Sonnet 5, with Haiku as the side model", SONNET, HAIKU, "markers"),
)


class TwoCaches(AtMarkers):
    """The engine is told what markers saved. `automatic` is what an hour's cache would have."""

    def __init__(self, clock) -> None:
        super().__init__(clock)
        self.automatic: Counter[str] = Counter()
        self._seen_at: dict[int, float] = {}

    def _use(self, body, prefixes):
        now, read = self._clock(), 0
        for prefix in prefixes:
            read = len(prefix) if self._seen_at.get(hash(prefix), 0) > now - 3_600 else read
            self._seen_at[hash(prefix)] = now
        self.automatic[body["model"]] += read // 4
        self._expiries = {prefix: end for prefix, end in self._expiries.items() if end > now}
        return super()._use(body, prefixes)


def stand_in_for_models(server: ModelServer, story: Story, dice: random.Random) -> None:
    def prose(parts: int) -> str:
        return "\n\n".join("".join(story.reply({}).chunks) for _ in range(parts))

    def changes(_) -> str:
        who, thing = dice.choice(PLAYERS), f"keepsake {dice.randrange(12)}"
        return patch(
            {"op": "set_place", "place": f"Harbour street {dice.randrange(20)}"},
            {"op": dice.choice(("gain_item", "lose_item")), "player": who, "item": thing},
            *[{"op": "end_event", "title": f"An errand with {who}", "result": prose(1)[:150]}]
            * (dice.random() < 0.15),
        )

    def summary(body) -> str:
        """The usual stand-in makes a fact of every line, which no model has room for."""
        whole = json.loads(chronicler.ANSWERS["summary"](body))
        return json.dumps(whole | {"facts": whole["facts"][:FACTS]})

    server.days["summary"].default = summary
    server.lead.default = lambda _: Script(chunks=[prose(2)])
    server.side.default = changes
    server.days["diary"].default = lambda _: json.dumps({"diary": prose(1)})
    server.days["memory"].default = lambda _: json.dumps({"story": prose(2)[:900], "over": []})
    server.days["merge"].default = lambda _: json.dumps({"summary": prose(2)[:900]})


async def play(game: Evenings, length: int, turns: int) -> None:
    dice, story = random.Random(1), Story()
    stand_in_for_models(game.server, story, dice)
    await game.do(starting.start_chat, (await hetty(game)))
    for day in range(length):
        game.clock.advance(at("2031-01-06 18:00") + day * 86_400 - game.clock())
        await game.do(days.plan, story.input())
        for _ in range(turns):
            game.clock.advance(dice.uniform(*SECONDS_A_TURN))
            for name in dice.sample(PLAYERS, dice.randint(1, 3)):
                words = f"{story.input()} {story.input()}"
                await playing.say(game.engine, host_at(HERE, name=name), words, answer=False)
            await playing.answer_waiting(game.engine, HERE)
            await game.idle()
            if dice.random() < SWIPED:
                await game.do(swipes.swipe)
        await game.do(days.end)
        for model in (game.server.lead, game.server.side, *game.server.days.values()):
            model.requests.clear()
    assert await game.closed() == ["whole"] * length


async def hetty(game: Evenings) -> str:
    """The starter card, which comes with a lorebook."""
    return next(one.name for one in await game.do(cards.playable_cards) if "Hetty" in one.name)


def total(rows: list) -> Usage:
    counts = [one.name for one in fields(Usage) if one.name.endswith("_tokens")]
    return Usage(**{name: sum(getattr(row, name) for row in rows) for name in counts})


def report(calls: list, cache: TwoCaches, length: int) -> None:
    by_purpose = defaultdict(list)
    for row in calls:
        by_purpose[row.purpose].append(row)
    print("| Calls for | Calls | Tokens in | Cached at markers | Tokens out |")
    for purpose, rows in (*by_purpose.items(), ("all", calls)):
        used = total(rows)
        print(
            f"| {purpose} | {len(rows):,} | {used.prompt_tokens:,} |"
            f" {used.cached_tokens / used.prompt_tokens:.0%} | {used.completion_tokens:,} |"
        )
    print(f"{(used.prompt_tokens + used.completion_tokens) / length:,.0f} tokens a day\n")
    print("| Models | In all | For 30 days | In all, with no cache |")
    for name, lead, side, kind in OFFERS:
        prices, cost, uncached = read_prices(f"lead: {lead}; side: {side}"), 0.0, 0.0
        for model in ("lead", "side"):
            used = total([row for row in calls if row.model == model])
            plain = Usage(used.prompt_tokens, used.completion_tokens)
            if kind == "automatic":
                used = replace(plain, cached_tokens=cache.automatic[model])
            cost += cost_of(model, used, prices)
            uncached += cost_of(model, plain, prices)
        print(f"| {name} | ${cost:.2f} | ${30 * cost / length:.2f} | ${uncached:.2f} |")


async def measure(folder: Path, length: int, turns: int, context_tokens: int) -> None:
    with ModelServer() as server:
        settings = {"context_tokens": context_tokens, "cache_markers": True, "cache_hour": True}
        game = Evenings(make_config(folder, server, **settings), server)
        server.cache = cache = TwoCaches(game.clock)
        await game.start()
        try:
            await play(game, length, turns)
            calls, accounts = await game.rows("model_calls"), await game.rows("budget_accounts")
        finally:
            await game.kill()
    assert {row.outcome for row in calls} == {"stop"}
    assert sum(row.scope == "player" for row in accounts) == len(PLAYERS)
    report(calls, cache, length)


def main() -> None:
    given = [int(argument) for argument in sys.argv[1:]]
    sizes = given + [DAYS, TURNS_A_DAY, CONTEXT_TOKENS][len(given) :]
    with tempfile.TemporaryDirectory() as folder, capture_logs() as logs:
        asyncio.run(measure(Path(folder), *sizes))
    assert not [entry for entry in logs if entry["log_level"] == "error"], logs


if __name__ == "__main__":
    main()
