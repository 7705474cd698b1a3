"""What the lead's prompts cost at several paces of play, on a provider that caches only at markers.

    python -m tests.benchmarks.cache_pace

Each figure is the cost of 30 turns, cache writes included, over that of the same tokens uncached.
"""

import asyncio
import tempfile
from pathlib import Path

from structlog.testing import capture_logs

from engine.play import usage
from tests.support.evenings import open_evenings
from tests.support.prompt_caches import AtMarkers

TURNS = 30
MODELS = ("anthropic/claude-sonnet-4.5", "qwen/qwen3-max")


async def cost_share(folder: Path, model: str, minutes: int) -> float:
    settings = {"provider": "openrouter", "model": model, "prices": "1 / 0.1 / 1.25 / 0"}
    async with open_evenings(folder, **settings) as game:
        game.server.cache = AtMarkers(game.clock)
        for turn in range(TURNS):
            game.server.lead.will_say(f"Bend {turn}. " + f"Reed {turn} sways by. " * 50)
            game.clock.advance(60 * minutes)
            await game.turn()
        lead = (await game.do(usage.of_chat)).lead
        return lead.cost * 1_000_000 / lead.prompt_tokens


if __name__ == "__main__":
    for model in MODELS:
        for minutes in (1, 10, 120):
            with tempfile.TemporaryDirectory() as scratch, capture_logs():
                share = asyncio.run(cost_share(Path(scratch), model, minutes))
            print(f"{model}, {minutes} minutes apart: {share:.2f}")
