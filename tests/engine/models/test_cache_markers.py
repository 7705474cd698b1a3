import pytest

from engine.models.cache_markers import cheapest_life
from engine.models.request import Tool, Usage
from tests.support.model_server import Script
from tests.support.prompt_caches import markers_in
from tests.support.tool_shapes import SHAPES

BOTH, SHORT = ("5m", "1h"), ("5m",)
TALK = [
    {"role": "system", "content": "Rules.", "cache": "1h"},
    {"role": "user", "content": "Hello."},
    {"role": "assistant", "content": "Well?"},
    {"role": "user", "content": "Across.", "name": "Ada", "cache": "1h"},
]


@pytest.mark.parametrize(
    ("provider", "model", "settings", "lives"),
    [
        ("openrouter", "anthropic/claude-opus-4.5", {}, BOTH),
        ("other", "bedrock/us.anthropic.claude-sonnet-4-5", {}, BOTH),
        ("openrouter", "qwen/qwen3.6-plus", {}, SHORT),
        ("openrouter", "qwen/qwen3.5-plus-02-15", {}, ()),
        ("openrouter", "qwen/qwen3-32b", {}, ()),
        ("openrouter", "google/gemini-2.5-pro", {}, ()),
        ("anthropic", "claude-opus-4-5", {}, ()),
        ("other", "Qwen3-27B-Claude-Distill", {}, ()),
        ("other", "storyteller", {"cache_markers": "On"}, SHORT),
        ("other", "storyteller", {"cache_markers": "yes", "cache_hour": "on"}, BOTH),
        ("other", "storyteller", {"cache_markers": "auto", "cache_hour": "on"}, ()),
        ("other", "claude-opus", {"cache_hour": "off"}, SHORT),
        ("other", "claude-opus", {"cache_markers": "off"}, ()),
    ],
)
async def test_who_gets_markers(connect, provider, model, settings, lives):
    assert connect(provider, **settings).provider.dialect(model).cache_lives == lives


@pytest.mark.parametrize(
    ("minutes", "of_both", "of_short"),
    [
        ([], "5m", "5m"),
        ([1, 1, 1, 20], "5m", "5m"),
        ([1, 1, 900, 1, 1, 900], "5m", "5m"),
        ([10, 10], "1h", None),
        ([1, 1, 1, 1, 10, 10, 10, 10, 10], "1h", None),
        ([300, 200, 500, 240], None, None),
        ([300, 0.5, 200, 0.5, 500], "5m", "5m"),  # Each reply is swiped
        ([300, 200, 500, 240, 2], "5m", "5m"),
    ],
)
def test_the_lifetime_follows_the_recent_gaps(minutes, of_both, of_short):
    gaps = [60 * gap for gap in minutes]
    assert (cheapest_life(gaps, BOTH), cheapest_life(gaps, SHORT)) == (of_both, of_short)


async def test_markers_outlast_a_dialects_changes_and_a_refused_lifetime(server, connect):
    caller = connect("llamacpp", cache_markers=True, cache_hour=True)
    usage = {"prompt_tokens": 90, "completion_tokens": 1, "cache_creation_input_tokens": 80}
    refusal = Script(status=400, error="cache_control.ephemeral.ttl: Extra inputs")
    server.lead.will(refusal, Script("Aye.", usage=usage))
    assert (await caller.ask(messages=TALK)).usage == Usage(90, 1, 0, 80)
    assert [*map(markers_in, server.lead.requests)] == [{0: "1h", 3: "1h"}, {0: "5m", 3: "5m"}]
    assert server.lead.last_prompt.endswith("Ada: Across.")


async def test_a_server_that_refuses_markers_is_asked_without(server, connect):
    caller = connect(cache_markers=True)
    server.lead.will(Script(status=400, error="messages.0.content must be a string"))
    for _ in range(2):
        assert (await caller.ask(messages=TALK)).text
    assert ["cache" in str(body) for body in server.lead.requests] == [True, False, False]


@pytest.mark.parametrize(
    ("reported", "usage"),
    [
        ({"cache_read_input_tokens": 900}, Usage(1_000, 5, 900)),
        ({"cached_tokens": 90, "cache_creation_input_tokens": 50}, Usage(150, 5, 90, 50)),
        ({"cost": 0.5, "cost_details": {"upstream_inference_cost": 2}}, Usage(100, 5, cost=0.5)),
        ({"cost": 0.5, "is_byok": True, "cost_details": {"upstream_inference_cost": 2}},
         Usage(100, 5, cost=2.5)),
        ({"cost": -1}, Usage(100, 5)),
    ],
)  # fmt: skip
async def test_the_caches_tokens_and_the_cost_are_read(server, caller, reported, usage):
    server.lead.will(Script("Hi.", usage={"prompt_tokens": 100, "completion_tokens": 5} | reported))
    assert (await caller.ask()).usage == usage


@pytest.mark.parametrize(("provider", "requests"), [("deepseek", 3), ("other", 4)])
async def test_earlier_replies_have_reasoning_only_beside_tools(
    server, connect, provider, requests
):
    caller, tools = connect(provider), [Tool("write", "Writes.", {"type": "object"})]
    server.shape = SHAPES["deepseek"]
    for _ in range(2):
        assert (await caller.ask(messages=TALK, tools=tools, verbatim={})).text
    await caller.ask(messages=TALK)
    assert len(server.lead.requests) == requests
    assert server.lead.requests[-1]["messages"][2] == {"role": "assistant", "content": "Well?"}
