"""What each provider is sent, by its profile and by what it has refused."""

import pytest

from engine.config import Config
from engine.models.profiles import PROFILES, profile_of
from engine.models.request import ModelError
from tests.support.model_server import Script

SCHEMA = {"type": "object", "properties": {"mood": {"type": "string"}}}
UNRULY = [
    {"role": "system", "content": "Card"},
    {"role": "assistant", "content": "Greeting"},
    {"role": "user", "content": "Ada"},
    {"role": "system", "content": "Lore"},
    {"role": "user", "content": "Bob"},
]


@pytest.mark.parametrize(
    ("settings", "name"),
    [
        ({}, "openai"),
        ({"base_url": "https://api.deepseek.com"}, "deepseek"),
        ({"base_url": "https://openrouter.ai/api/v1/"}, "openrouter"),
        ({"base_url": "http://gpu-box:11434/v1"}, "ollama"),
        ({"base_url": "https://example.com/api.openai.com"}, "other"),
        ({"base_url": "https://example.com/v1", "provider": "llama.cpp"}, "llamacpp"),
    ],
)
def test_the_profile_is_the_named_one_or_the_addresses(settings, name):
    config = Config(_env_file=None, **{"base_url": None, "provider": None, **settings})
    assert profile_of(config).name == name


@pytest.mark.parametrize("name", PROFILES)
async def test_every_profile_sends_a_limit(server, connect, name):
    await connect(name).ask()
    assert 200 in map(server.lead.requests[0].get, ("max_tokens", "max_completion_tokens"))
    assert PROFILES[name].needs_key == bool(PROFILES[name].key_url)


async def test_a_server_that_ignores_max_completion_tokens_still_gets_a_limit(server, caller):
    await caller.ask()
    assert server.lead.requests[0]["max_tokens"] == 200


@pytest.mark.parametrize("provider", ["other", "ollama"])
async def test_refused_fields_are_dropped_once_and_for_all(server, connect, provider):
    caller = connect(provider)
    server.refused_params = {"max_tokens", "stop", "temperature", "stream_options"}
    server.refused_params.add("reasoning_effort")
    for _ in range(2):
        await caller.ask(stop=["\nAda:"], temperature=0.8, reasoning="off")

    assert len(server.lead.requests) == 5 + 2
    assert server.lead.requests[-1]["max_completion_tokens"] == 200


async def test_no_call_goes_without_a_limit(server, caller):
    server.refused_params = {"max_tokens", "max_completion_tokens"}
    with pytest.raises(ModelError):
        await caller.ask()
    assert len(server.lead.requests) == 2


async def test_a_limit_that_is_too_large_is_lowered(server, caller):
    said = "max_tokens is too large: 9000. This model supports at most 4096 completion tokens."
    server.lead.will(Script(status=400, error=said))
    await caller.ask(max_tokens=9_000)
    assert server.lead.requests[-1]["max_tokens"] == 4_096


async def test_a_change_that_did_not_help_is_forgotten(server, caller):
    server.lead.will(*[Script(status=400, error="Please stop asking")] * 2)
    with pytest.raises(ModelError):
        await caller.ask(stop=["END"])
    await caller.ask(stop=["END"])
    assert server.lead.requests[-1]["stop"] == ["END"]


async def test_gpt_5_is_asked_its_own_way_the_first_time(server, connect):
    server.refused_params = {"max_tokens", "stop", "temperature"}
    await connect("openai").ask(model="gpt-5-mini", stop=["END"], temperature=0.8, reasoning="off")
    [body] = server.lead.requests
    assert body["reasoning_effort"] == "low"


@pytest.mark.parametrize("provider", ["groq", "llamacpp"])
async def test_six_players_stop_strings_all_hold_where_four_are_allowed(server, connect, provider):
    server.max_stop_strings = 4
    server.lead.will(Script(chunks=["Oda waits.\nF", "ay: I pay."]))
    caller = connect(provider)
    names = ["Ada", "Bob", "Cy", "Di", "Ed", "Fay"]
    answer = await caller.ask(stop=[f"\n{name}:" for name in names])

    assert (answer.text, answer.finish, caller.pieces) == ("Oda waits.", "stop", ["Oda waits."])
    assert len(server.lead.requests[-1]["stop"]) == 4


@pytest.mark.parametrize(("provider", "calls"), [("llamacpp", 2), ("other", 3)])
async def test_roles_alternate_where_a_template_demands_it(server, connect, provider, calls):
    server.alternating_roles = True
    caller = connect(provider)
    for _ in range(2):
        await caller.ask(messages=UNRULY)

    assert len(server.lead.requests) == calls
    assert server.lead.last_prompt.endswith("Greeting\nAda\n\nLore\n\nBob")
    assert UNRULY[2]["content"] == "Ada"


@pytest.mark.parametrize(("model", "calls"), [("gemma-2-9b-it", 1), ("gemma2:9b", 1), ("x", 2)])
async def test_a_model_with_no_system_role(server, caller, model, calls):
    server.system_role, server.alternating_roles = False, True
    await caller.ask(model=model, messages=UNRULY)

    assert len(server.lead.requests) == calls
    assert server.lead.requests[-1]["messages"][0] == {"role": "user", "content": "Card"}


async def test_a_schema_is_sent_as_the_provider_can_take_it(server, connect):
    await connect("openai").ask(schema=SCHEMA, stream=False)
    assert server.side.requests[-1]["response_format"]["json_schema"]["schema"] == SCHEMA
    assert "mood" not in server.side.last_prompt

    await connect("deepseek").ask(schema=SCHEMA, stream=False, reasoning="off")
    assert server.side.requests[-1]["response_format"] == {"type": "json_object"}
    assert server.side.requests[-1]["thinking"] == {"type": "disabled"}
    assert "JSON" in server.side.last_prompt and "mood" in server.side.last_prompt

    await connect("anthropic").ask(schema=SCHEMA, stream=False, temperature=1.5)
    assert "mood" in server.lead.last_prompt
    assert server.lead.requests[-1]["temperature"] == 1


async def test_a_refused_schema_falls_back_to_json_mode_and_then_to_the_prompt(server, caller):
    server.refused_params = {"response_format"}
    await caller.ask(schema=SCHEMA, stream=False)

    tried = [body["response_format"]["type"] for body in server.side.requests]
    assert tried == ["json_schema", "json_object"]
    assert "mood" in server.lead.last_prompt


@pytest.mark.parametrize(
    ("provider", "model", "reasoning", "tokens"),
    [
        ("openai", "gpt-4o", "high", 0),
        ("openai", "gpt-5", "off", 2_048),
        ("openai", "gpt-5.1", "off", 0),
        ("deepseek", "deepseek-flash", "default", 4_096),
        ("deepseek", "deepseek-flash", "off", 0),
        ("openrouter", "deepseek/deepseek-r1", "off", 2_048),
        ("gemini", "gemini-2.5-pro", "high", 8_192),
        ("ollama", "llama3.2", "default", 0),
        ("ollama", "qwen3:8b", "default", 4_096),
    ],
)
async def test_the_allowance_for_reasoning(connect, provider, model, reasoning, tokens):
    roomy = connect(provider, context_tokens=64_000).provider
    cramped = connect(provider, context_tokens=4_096).provider
    assert roomy.reasoning_allowance(model, reasoning) == tokens
    assert cramped.reasoning_allowance(model, reasoning) == min(tokens, 1_024)


async def test_a_model_seen_to_think_gets_an_allowance_from_then_on(server, caller):
    server.lead.will(Script(reasoning="Hm.", finish="length"))
    with pytest.raises(ModelError, match="thinking"):
        await caller.ask()

    assert caller.provider.reasoning_allowance("lead", "default") > 0
    assert caller.provider.reasoning_allowance("side", "default") == 0


async def test_reasoning_that_cannot_be_off_is_turned_low(server, connect):
    caller = connect("openrouter")
    said = "Reasoning is mandatory for this endpoint and cannot be disabled."
    server.lead.will(Script(status=400, error=said))
    await caller.ask(reasoning="off")

    assert server.lead.requests[-1]["reasoning"] == {"effort": "low"}
    assert caller.provider.reasoning_allowance("lead", "off") > 0
