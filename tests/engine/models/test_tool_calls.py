import json

import pytest

from engine.models.request import ModelError, Round, Tool, ToolCall
from tests.support.model_server import Script

FIELDS = {"type": "object", "properties": {"text": {"type": "string"}}}
TOOLS = [Tool("say", "Says it.", FIELDS)]
FIRST, SECOND = json.dumps({"text": "Oda unties the boat."}), json.dumps({"text": "她笑了。"})


def piece(name=None, arguments=None, **more):
    return {"tool_calls": [{"function": {"name": name, "arguments": arguments}, **more}]}


@pytest.mark.parametrize(("stream", "indexes"), [(True, True), (True, False), (False, True)])
async def test_an_answer_may_be_nothing_but_calls(server, caller, stream, indexes):
    server.lead.will(Script(calls=[("say", FIRST), ("say", SECOND)], call_indexes=indexes))

    answer = await caller.ask(stream=stream, tools=TOOLS)

    assert (answer.text, answer.finish) == ("", "stop")
    assert answer.calls == (ToolCall("say", FIRST), ToolCall("say", SECOND))
    function = {"name": "say", "description": "Says it.", "parameters": FIELDS}
    assert server.lead.requests[0]["tools"] == [{"type": "function", "function": function}]


@pytest.mark.parametrize(
    "chunks",
    [
        [piece("say", FIRST, index=0), piece("say", SECOND, index=0)],
        [piece("say", {"text": "Oda unties the boat."}), piece("say", {"text": "她笑了。"})],
        [piece("say", FIRST[:9], id="a"), piece("say", FIRST[9:], id="b"), piece("say", SECOND)],
        [
            piece("say", FIRST[:9], index=0),
            piece("say", SECOND, index=1),
            piece("", FIRST[9:], index=0),
        ],
    ],
    ids=["one index for all", "objects", "name repeated", "interleaved"],
)
async def test_calls_are_told_apart_however_their_pieces_come(server, caller, chunks):
    server.lead.will(Script(chunks=chunks))

    answer = await caller.ask(tools=TOOLS)

    assert [json.loads(call.arguments) for call in answer.calls] == [
        *map(json.loads, (FIRST, SECOND))
    ]


async def test_a_request_without_tools_sends_none_and_takes_no_call_for_an_answer(server, caller):
    server.lead.will(Script(calls=[("say", FIRST)]))

    with pytest.raises(ModelError, match="empty"):
        await caller.ask()
    assert "tools" not in server.lead.requests[0]


async def test_runaway_arguments_are_cut_off(server, caller):
    server.lead.will(Script(chunks=[piece("say", "and on it went " * 20)], endless=True))

    answer = await caller.ask(tools=TOOLS, max_tokens=50)

    assert answer.finish == "cut"
    assert 200 < len(answer.calls[0].arguments) < 2_000


@pytest.mark.parametrize(
    ("status", "words"),
    [
        (400, "Unsupported parameter: 'tools'"),
        (404, "No endpoints found that support tool use"),
        (500, "tools param requires --jinja flag"),
    ],
)
async def test_refused_tools_are_named_and_never_dropped(server, caller, status, words):
    server.lead.will(Script(status=status, error=words))

    with pytest.raises(ModelError, match="does not accept the tools") as refusal:
        await caller.ask(tools=TOOLS)

    assert "tools off" in refusal.value.remedy
    assert len(server.lead.requests) == 1


@pytest.mark.parametrize("verbatim", [None, {"max_tokens": 50}])
async def test_a_round_goes_back_with_its_results(server, caller, verbatim):
    server.alternating_roles = True
    server.lead.will_call(("say", FIRST), ("say", SECOND), text="One moment.")
    first = await caller.ask(tools=TOOLS, verbatim=verbatim)

    rounds = [Round(first, ("Said.", ""))]
    await caller.ask(tools=TOOLS, verbatim=verbatim, rounds=rounds, may_call=False)

    body = server.lead.requests[-1]
    assert server.lead.last_results == ["Said.", "(nothing)"]
    assert body["messages"][1]["content"] == "One moment."
    assert (body["tools"], body["tool_choice"]) == (server.lead.requests[0]["tools"], "none")
