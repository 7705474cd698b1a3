"""Each way that a call fails gets its kind, and words that are safe in public."""

import json
import socket
import threading

import pytest

from engine.errors import PlayError
from engine.models.request import ModelError
from tests.support.model_server import Script


async def failure_of(call):
    with pytest.raises(ModelError) as failure:
        await call
    return failure.value


@pytest.mark.parametrize(
    ("status", "error", "kind"),
    [
        (401, "No auth credentials found", "auth"),
        (400, [{"error": {"code": 400, "message": "API key not valid."}}], "auth"),
        (402, "This request requires more credits, or fewer max_tokens", "credit"),
        (429, {"error": {"message": "Quota exceeded", "code": "insufficient_quota"}}, "credit"),
        (429, "Slow down", "busy"),
        (529, "Overloaded", "busy"),
        (403, "Your input was flagged by moderation", "rejected"),
        (404, {"error": "model 'x' not found"}, "no_model"),
        (400, "x/y is not a valid model ID", "no_model"),
        (400, "This model's maximum context length is 4096 tokens; lower max_tokens", "context"),
        (400, {"error": {"message": "Provider returned error",
                         "metadata": {"raw": "prompt is too long"}}}, "context"),
        (422, {"detail": [{"msg": "Field required"}]}, "rejected"),
        (400, [], "rejected"),
        (500, "Oops", "broken"),
    ],
)  # fmt: skip
async def test_a_refusal_is_named(server, caller, status, error, kind):
    server.lead.will(Script(status=status, error=error))
    failure = await failure_of(caller.ask())

    assert (failure.kind, failure.usage) == (kind, None)
    assert str(status) in failure.detail
    assert len(server.lead.requests) == 1


async def test_a_passing_failure_is_retried(server, caller):
    server.lead.will(Script(status=503, retry=True), Script("Hello."))
    assert (await caller.ask()).text == "Hello."


@pytest.mark.parametrize("stream", [True, False])
@pytest.mark.parametrize(
    ("script", "kind"),
    [
        ({"text": "Oda be", "error": "Upstream died"}, "broken"),
        ({"text": "Oda be", "error": {"error": {"code": 429, "message": "Later"}}}, "busy"),
        ({"text": "Oda be", "error": [{"error": {"code": 503, "message": "Later"}}]}, "busy"),
        ({"text": "Oda be", "finish": "error"}, "broken"),
        ({"text": "Oda be", "drop": True}, "broken"),
        ({"text": "", "usage": None}, "empty"),
        ({"text": " \n"}, "empty"),
        ({"reasoning": "Hm.", "finish": "length"}, "empty"),
        ({"finish": "content_filter"}, "rejected"),
        ({"chunks": [{"refusal": "I can't."}]}, "rejected"),
        ({"raw": "<html>Welcome</html>", "content_type": "text/html"}, "broken"),
        ({"raw": ""}, "broken"),
        ({"raw": "data: {oops\n\n"}, "broken"),
        ({"raw": json.dumps({"choices": None})}, "empty"),
    ],
)
async def test_a_failure_inside_a_200_is_no_success(server, caller, script, kind, stream):
    server.lead.will(Script(**script))
    failure = await failure_of(caller.ask(stream=stream))

    assert failure.kind == kind
    assert failure.usage.prompt_tokens > 0


async def test_a_stream_that_just_ends_is_broken(server, caller):
    server.lead.will(Script("Oda be", finish=None, done=False))
    assert (await failure_of(caller.ask())).kind == "broken"


@pytest.mark.parametrize("stream", [True, False])
@pytest.mark.parametrize(
    "script",
    [
        {"text": "Oda", "stall": True},
        {"gate": threading.Event()},
        {"chunks": [""], "endless": True, "delay": 0.005},
    ],
)
async def test_keep_alives_are_not_progress(server, connect, script, stream):
    server.lead.will(Script(**script))
    assert (await failure_of(connect(stall_seconds=0.1).ask(stream=stream))).kind == "stalled"


async def test_no_key_or_address_gets_out(server, caller):
    server.api_key = "another"
    for call in (caller.ask(), caller.provider.list_models()):
        failure = await failure_of(call)
        assert failure.kind == "auth"
        assert "Incorrect API key" in failure.detail
        assert "sk-secret" not in failure.detail + str(failure)
        assert "127.0.0.1" not in str(failure)


async def test_a_server_that_is_not_listening(connect):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        caller = connect(base_url=f"http://127.0.0.1:{reserved.getsockname()[1]}/v1")
        assert (await failure_of(caller.ask())).kind == "unreachable"


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({"base_url": None}, "OPENAI_BASE_URL"),
        ({"provider": "opneai"}, "GREENROOM_PROVIDER"),
    ],
)
async def test_a_mistyped_setting_is_named(connect, settings, named):
    with pytest.raises(PlayError, match=named):
        connect(**settings)
