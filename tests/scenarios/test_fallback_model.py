"""Play goes on with a second model while the first is down."""

import pytest

from engine.models.tokens import estimate_tokens
from tests.support.evenings import open_evenings
from tests.support.model_server import ModelServer, Script, prompt_of


@pytest.fixture
def spare():
    with ModelServer(api_key="spare-key") as server:
        server.lead.default = lambda _: "The spare rows."
        yield server


def with_spare(folder, spare, **settings):
    address = {"fallback_base_url": spare.url, "fallback_api_key": "spare-key"}
    return open_evenings(folder, fallback_model="spare", **address | settings)


async def test_it_takes_over_mid_stream_and_the_first_is_rested_then_tried_again(tmp_path, spare):
    async with with_spare(tmp_path, spare) as game:
        game.server.lead.will(Script("Oda begins. And then", drop=True))
        game.server.side.will(Script(status=503))
        await game.turn()
        await game.turn()
        assert (await game.shown("reply"))[1:] == ["The spare rows."] * 2
        assert (len(game.server.lead.requests), len(spare.side.requests)) == (1, 2)
        logged = [(row.model, row.outcome) for row in await game.rows("model_calls")]
        assert logged[:4] == [
            *(("lead", "broken"), ("spare", "stop")),
            *(("side", "busy"), ("spare", "stop")),
        ]
        game.clock.advance(31)
        await game.turn()
        await game.turn()
        assert (len(game.server.lead.requests), len(spare.lead.requests)) == (3, 2)


@pytest.mark.parametrize(
    "refusal",
    [Script(status=403, error="Blocked by our safety system"), Script(finish="content_filter")],
)
async def test_what_a_provider_refuses_is_sent_to_no_other(tmp_path, spare, refusal):
    async with with_spare(tmp_path, spare) as game:
        game.server.lead.will(refusal)
        await game.turn()
        assert await game.shown("failure")
        assert not spare.lead.requests


async def test_the_first_providers_key_stays_with_it(tmp_path, spare):
    spare.api_key = "test"
    async with with_spare(tmp_path, spare, fallback_api_key=None) as game:
        game.server.lead.will(Script(status=503))
        await game.turn()
        assert [row.outcome for row in await game.rows("model_calls")] == ["busy", "auth"]
        assert "busy" in (await game.shown("failure"))[0]


async def test_a_long_story_is_composed_again_for_a_smaller_context(tmp_path, spare):
    async with with_spare(tmp_path, spare, fallback_context_tokens=3_000) as game:
        for number in range(4):
            await game.turn(f"I row past buoy {number} and count the gulls. " * 90)
        game.server.lead.will(Script(status=503))
        await game.turn()
        (body,) = spare.lead.requests
        assert estimate_tokens(game.server.lead.last_prompt) > 3_000
        assert estimate_tokens(prompt_of(body)) + body["max_tokens"] <= 3_000
        assert (await game.shown("reply"))[-1] == "The spare rows."
