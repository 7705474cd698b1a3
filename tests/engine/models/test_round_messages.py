import json
from dataclasses import replace

import pytest

from engine.models.request import Round, Tool
from engine.models.thought_blocks import ThoughtBlocks
from tests.support.model_server import Script
from tests.support.tool_shapes import SHAPES, Shape

TOOLS = [
    Tool("say", "Says it.", {"type": "object", "properties": {"text": {"type": "string"}}}),
    Tool("seal", "Ends it.", {"type": "object", "properties": {}}),
]
CALLS = [("say", {"text": "Oda unties the boat."}), ("say", {"text": "她笑了。"}), ("seal", {})]
TALK = [
    {"role": "system", "content": "Rules."},
    {"role": "user", "content": "Hello."},
    {"role": "assistant", "content": "Well?"},
    {"role": "user", "content": "Across."},
]


async def one_round(server, caller, *calls, **fields):
    """The request that carries a round back."""
    server.lead.will_call(*calls)
    answer = await caller.ask(tools=TOOLS, **fields)
    await caller.ask(tools=TOOLS, rounds=[Round(answer, ("Said.",) * len(calls))], **fields)
    return server.lead.requests[-1]


@pytest.mark.parametrize("name", SHAPES)
@pytest.mark.parametrize("way", ["known", "unknown", "preset", "unstreamed"])
async def test_each_shape_is_read_and_goes_back_as_its_provider_demands(server, connect, name, way):
    server.shape = shape = SHAPES[name]
    caller = connect("other" if way == "unknown" else shape.provider)
    fields = {"messages": TALK, "tools": TOOLS, "reasoning": "low", "stream": way != "unstreamed"}
    fields["verbatim"] = {"max_tokens": 200} if way == "preset" else None
    calls = CALLS[:1] if name == "legacy" else CALLS

    rounds = []
    for _ in range(2):
        server.lead.will_call(*calls, text="One moment.")
        answer = await caller.ask(rounds=rounds, **fields)
        assert (answer.text.strip(), answer.finish) == ("One moment.", "stop")
        assert [(call.name, json.loads(call.arguments)) for call in answer.calls] == calls
        if fields["stream"]:
            told = [piece for piece in caller.call_pieces if piece[:2] == (0, "say")]
            assert "".join(new for *_, new in told) == answer.calls[0].arguments
        rounds.append(Round(answer, ("Said.", "", "Sealed.")[: len(calls)]))
    await caller.ask(rounds=rounds, may_call=False, **fields)

    last = server.lead.requests[-1]
    assert (len(last["tools"]), last["tool_choice"]) == (2, "none")
    assert server.lead.last_prompt.count("Said.") == 2
    if way != "unknown" and name != "in the text":
        assert len(server.lead.requests) == 3


@pytest.mark.parametrize(
    ("call", "name", "arguments"),
    [
        (("say", '{"text": "Oda unt'), "say", {"text": "Oda unt"}),
        (("say", '{"text": "Oda\nwaits"}'), "say", {"text": "Oda\nwaits"}),
        (("say", json.dumps('{"text": "Hm"}')), "say", {"text": "Hm"}),
        (("say", "[" * 1_500), "say", {}),
        (("say", '{"text": NaN}'), "say", {}),
        (("functions.说 it", ""), "functions___it", {}),
    ],
)
async def test_a_broken_call_goes_back_mended(server, caller, call, name, arguments):
    [sent] = (await one_round(server, caller, call))["messages"][1]["tool_calls"]

    assert (sent["function"]["name"], json.loads(sent["function"]["arguments"])) == (
        name,
        arguments,
    )


async def test_an_answer_that_a_preset_began_is_one_message_with_its_calls(server, connect):
    server.alternating_roles = True
    begun = [*TALK, {"role": "assistant", "content": "Oda:"}]

    body = await one_round(server, connect("ollama"), CALLS[0], messages=begun, verbatim={})

    assert [message["content"] for message in body["messages"][-3:]] == ["Across.", "Oda:", "Said."]


@pytest.mark.parametrize(
    ("status", "words"),
    [
        (400, "Unsupported parameter: 'tool_choice'"),
        (404, "No endpoints found that support the provided 'tool_choice' value."),
    ],
)
async def test_a_refused_tool_choice_is_left_out(server, caller, status, words):
    server.lead.will(Script(status=status, error=words))

    for _ in range(2):
        await caller.ask(tools=TOOLS, may_call=False)

    assert ["tool_choice" in body for body in server.lead.requests] == [True, False, False]


async def test_a_server_that_wants_a_text_beside_calls_gets_an_empty_one(server, caller):
    def refuses(body):
        if any(message["content"] is None for message in body["messages"]):
            return "messages.1.content: Input should be a valid string"
        return None

    server.shape = replace(Shape(), refuses=refuses)

    assert (await one_round(server, caller, CALLS[0]))["messages"][1]["content"] == ""


def test_only_the_fragments_of_one_block_are_joined():
    text = {"type": "reasoning.text", "index": 0}
    fragments = [
        text | {"text": "One "},
        text | {"text": "thought."},
        text | {"text": "One thought.", "signature": "a"},
        text | {"text": "Another."},
        text | {"text": "A third.", "index": 1},
        {"type": "reasoning.encrypted", "data": "x"},
        {"type": "reasoning.encrypted", "data": "y"},
    ]
    streamed, whole = ThoughtBlocks(), ThoughtBlocks()

    streamed.add(fragments, streamed=True)
    whole.add(fragments, streamed=False)

    assert (streamed.whole(), whole.whole()) == (fragments[2:], fragments)
