import asyncio
import json

import pytest

from engine.models.request import ModelError, Request, Tool, ToolCall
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
        [piece("say", FIRST[:9], id="a"), piece("", FIRST[9:]), piece("say", SECOND, id="a")],
        [piece("say", "{}", index=0), piece("", FIRST, index=0), piece("say", SECOND, index=1)],
        [piece("say", FIRST, id="a"), piece("say", FIRST, id="a"), piece("say", SECOND, id="b")],
    ],
    ids=[
        "one index for all",
        "objects",
        "name repeated",
        "interleaved",
        "one id for all",
        "opened with braces",
        "sent again",
    ],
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
@pytest.mark.parametrize("verbatim", [None, {}])
async def test_refused_tools_are_named_and_never_dropped(server, caller, status, words, verbatim):
    server.lead.will(Script(status=status, error=words))

    with pytest.raises(ModelError, match="does not accept the tools") as refusal:
        await caller.ask(tools=TOOLS, verbatim=verbatim)

    assert ("preset" in refusal.value.remedy) == (verbatim is not None)
    assert len(server.lead.requests) == 1


async def test_a_call_that_the_provider_could_not_read_is_no_refusal_of_tools(server, caller):
    error = {"error": {"message": "Failed to call a function.", "code": "tool_use_failed"}}
    server.lead.will(Script(status=400, error=error))

    with pytest.raises(ModelError, match="failed before it finished"):
        await caller.ask(tools=TOOLS)


async def test_braces_in_a_text_begin_no_new_call(server, caller):
    parts = ['{"text": "{{char}}', '{{user}}"}']
    server.lead.will(Script(chunks=[piece("say", part) for part in parts]))

    assert (await caller.ask(tools=TOOLS)).calls == (ToolCall("say", "".join(parts)),)


async def test_a_character_split_between_pieces_is_reported_whole(server, caller):
    server.lead.will(Script(chunks=[piece("say", '{"text": "\ud83d'), piece("", '\ude00"}')]))

    await caller.ask(tools=TOOLS)

    assert caller.call_pieces == [(0, "say", '{"text": "'), (0, "say", '😀"}')]


async def test_a_halted_answer_keeps_what_it_had_of_its_call(server, caller):
    halt = asyncio.Event()
    server.lead.will_call(("say", FIRST))
    request = Request("lead", [{"role": "user", "content": "Hello"}], 50, tools=TOOLS)

    answer = await caller.provider.complete(
        request, on_call=lambda _, __, new: halt.set() if new else None, halt=halt
    )

    assert (answer.finish, answer.calls) == ("stopped", (ToolCall("say", FIRST[:16]),))


CALL = f'<tool_call>{{"name": "say", "arguments": {FIRST}}}'
TAGGED = "<function=say>\n<parameter=text>\nOda unties the boat.\n</parameter>\n</function>"


@pytest.mark.parametrize(
    ("text", "shown", "calls"),
    [
        (f"Well.{CALL}</tool_call> So.", "Well. So.", 1),
        (f"Well.{CALL}", "Well.", 1),
        (f"<tool_call>\n{TAGGED}\n</tool_call>", "", 1),
        (f"Well.{CALL.replace('say', 'shout')}</tool_call>", "Well.", 0),
        ('Well.<tool_call>{"name": ["say"]}</tool_call>', "Well.", 0),
        (f"<think>{CALL}</tool_call></think>Well.", "Well.", 0),
        (f"Hm.{CALL}</tool_call></think>Well.", "Well.", 0),
        ("A <tool_call> is a tag, and so is <tool", "A  is a tag, and so is <tool", 0),
    ],
)
@pytest.mark.parametrize("size", [1, 500])
async def test_calls_left_in_the_text_are_made_and_not_shown(
    server, caller, text, shown, calls, size
):
    server.lead.will(Script(chunks=[text[n : n + size] for n in range(0, len(text), size)]))

    answer = await caller.ask(tools=TOOLS)

    assert answer.text == "".join(caller.pieces) == shown
    assert answer.calls == (ToolCall("say", FIRST),) * calls


async def test_without_tools_a_written_call_is_only_text(server, caller):
    server.lead.will_say(CALL)

    assert (await caller.ask()).text == CALL


NAMED = f'{{"name": "say", "arguments": {FIRST}}}'
CALLED = 'say(text="Oda unties the boat.")'


@pytest.mark.parametrize(
    ("text", "calls"),
    [
        (NAMED, 1),
        (NAMED[:-1], 1),
        (f"<|python_tag|>{NAMED.replace('arguments', 'parameters')}", 1),
        (f'```json\n{{"type": "function", "function": {NAMED}}}\n```', 1),
        (f"{NAMED}; {NAMED}", 2),
        (f"[TOOL_CALLS][{NAMED}]", 1),
        (f"[TOOL_CALLS]say[ARGS]{FIRST}[TOOL_CALLS]say{FIRST}", 2),
        (f"<function=say>{FIRST}</function>", 1),
        (TAGGED, 1),
        (f"```tool_code\nprint(default_api.{CALLED})\n```", 1),
        (f'[{CALLED}, say("Oda unties the boat.")]', 2),
    ],
)
@pytest.mark.parametrize("size", [1, 500])
async def test_an_answer_that_is_only_a_call_is_that_call(server, caller, text, calls, size):
    server.lead.will(Script(chunks=[text[n : n + size] for n in range(0, len(text), size)]))

    answer = await caller.ask(tools=TOOLS)

    assert (answer.text, caller.pieces) == ("", [])
    assert answer.calls == (ToolCall("say", FIRST),) * calls


@pytest.mark.parametrize(
    "text",
    [
        NAMED.replace('"say"', '"shout", "like": "say"'),
        f"{NAMED}\nOda reads it twice.",
        f"She types {CALLED}",
        "say(it again), she thinks.",
        "say(text=input())",
        "say",
    ],
)
async def test_what_only_resembles_a_call_is_prose(server, caller, text):
    server.lead.will(Script(chunks=list(text)))

    answer = await caller.ask(tools=TOOLS)

    assert (answer.text, "".join(caller.pieces), answer.calls) == (text, text, ())


async def test_a_call_may_follow_the_prose_on_a_line_of_its_own(server, caller):
    server.lead.will(Script(chunks=["Oda nods.\n\n", CALLED]))

    answer = await caller.ask(tools=TOOLS)

    assert (answer.text, answer.calls) == ("Oda nods.", (ToolCall("say", FIRST),))
