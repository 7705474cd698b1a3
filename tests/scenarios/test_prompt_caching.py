"""Play against providers that cache in different ways, at different paces."""

import json
from contextlib import asynccontextmanager

import pytest

from engine.play import preset_library, presets, swipes, usage
from tests.support.evenings import open_evenings
from tests.support.presets import preset, prompt
from tests.support.prompt_caches import AtMarkers, CommonPrefix, WholeRequests, markers_in
from tests.support.table import FERRYWOMAN

CLAUDE, QWEN = "anthropic/claude-sonnet-4.5", "qwen/qwen3-max"
CARD = FERRYWOMAN | {"description": "Oda rows the night ferry, and counts every stroke. " * 60}


@pytest.fixture
def playing(tmp_path, logs):
    @asynccontextmanager
    async def playing(model=CLAUDE, *, has_hour=True, **settings):
        settings = {"provider": "openrouter", "prices": "1 / 0.1 / 1.25 / 0"} | settings
        async with open_evenings(tmp_path, card=CARD, model=model, **settings) as game:
            game.server.cache = AtMarkers(game.clock, has_hour=has_hour)
            yield game

    return playing


async def play(game, *minutes_before_each):
    for minutes in minutes_before_each:
        game.clock.advance(60 * minutes)
        await game.turn()


def served(game):
    """The prompt, cached and written tokens of each lead call."""
    return [row[1:] for row in game.server.cache.served if row[0] == game.config.model]


def lives(model):
    return [next(iter(markers_in(body).values()), None) for body in model.requests]


async def test_each_request_reads_the_one_before_through_swipes_and_a_pause(playing):
    async with playing(side_model="anthropic/claude-haiku-4.5") as game:
        await play(game, 0, 1, 1)
        await game.do(swipes.swipe)
        await game.do(swipes.swipe, note="Darker.")
        await play(game, 1, 90, 1)

        prompts, cached, _ = zip(*served(game), strict=True)
        one, two, three, *_, resumed, _ = prompts
        assert cached == (0, one, two, three, two, three, 0, resumed)
        assert set(lives(game.server.lead)) == {"5m"}
        assert [*map(markers_in, game.server.side.requests[:3])] == [{}, {}, {0: "5m"}]
        assert (await game.do(usage.of_chat)).side.cached_tokens > 500


async def test_the_system_prompt_is_still_read_after_a_compaction(playing):
    async with playing(context_tokens=4_000) as game:
        game.server.lead.will_say(*(f"Bend {n}. " + f"Reed {n} sways by. " * 90 for n in range(6)))
        await play(game, *[1] * 6)

        requests = [body for body in game.server.lead.requests if len(markers_in(body)) > 1]
        assert "Bend 0." not in str(requests[-1]["messages"][2:])
        assert all(cached > len(CARD["description"]) // 4 for _, cached, _ in served(game)[1:])


@pytest.mark.parametrize(
    ("settings", "expected", "most"),
    [
        ({"model": QWEN}, ["5m", "5m", None, None], 1.13),
        ({}, ["5m", "5m", "1h", "1h", "1h", "1h"], 0.84),
        ({"has_hour": False}, ["5m", "5m", "1h", "1h", "1h", "1h", None], 1.7),
    ],
)
async def test_turns_ten_minutes_apart(playing, settings, expected, most):
    """`most` is the cost, writes included, over that of the same tokens with no cache."""
    async with playing(**settings) as game:
        await play(game, 0, 10, 10)
        await game.restart()
        await play(game, *[10] * (len(expected) - 3))

        assert lives(game.server.lead) == expected
        lead = (await game.do(usage.of_chat)).lead
        assert most - 0.1 < lead.cost * 1e6 / lead.prompt_tokens < most


async def test_a_model_that_caches_unasked_gets_no_markers(playing):
    async with playing("openai/gpt-4.1") as game:
        for game.server.cache in (CommonPrefix(), WholeRequests()):
            await play(game, 1, 1)
            (first, cold, _), (_, warm, _) = served(game)
            assert (cold, warm) == (0, first)
        assert "cache" not in json.dumps(game.server.lead.requests)


async def test_a_preset_is_marked_only_if_the_operator_asks(playing):
    file = preset("charDescription chatHistory last", prompt("last", "Be brief."))
    async with playing() as game:
        await game.do(preset_library.load_preset, json.dumps(file).encode(), "Brief.json")
        await game.do(presets.use_preset, "Brief")
        await play(game, 0, 1)
        assert "cache" not in json.dumps(game.server.lead.requests)

        game.config = game.config.changed(cache_presets="on")
        await game.restart()
        await play(game, 1, 1, 1)
        assert served(game)[-1][1] == served(game)[-2][2] > 700
