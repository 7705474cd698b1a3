"""Answers of every shape, and how they end."""

import asyncio
import json
import threading

import pytest

from engine.models.request import ModelError, Request, Usage
from tests.support.model_server import Script, wait_until

either_way = pytest.mark.parametrize("stream", [True, False])


@either_way
async def test_a_plain_answer(server, caller, stream):
    server.lead.will(Script("Oda\u2028 nods.", usage={"prompt_tokens": 9, "completion_tokens": 4}))
    answer = await caller.ask(stream=stream)

    assert (answer.text, answer.finish, answer.usage) == ("Oda\u2028 nods.", "stop", Usage(9, 4))
    assert "".join(caller.pieces) == (answer.text if stream else "")
    assert server.lead.requests[0].get("stream", False) == stream


@either_way
@pytest.mark.parametrize(
    "script",
    [
        {"text": "Hello.", "reasoning": "secret"},
        {"text": "Hello.", "reasoning": "secret", "reasoning_field": "reasoning"},
        {"text": "<think>secret</think>Hello.", "reasoning": "secret"},
        {"chunks": ["<thi", "nk>secret</th", "ink>\n\nHel", "lo."]},
        {"chunks": ["Hello.", "<THINKING>secret"]},
        {"chunks": [{"content": [{"type": "thinking", "thinking": [{"text": "secret"}]}]},
                    {"content": [{"type": "text", "text": "Hello."}]}]},
        {"chunks": [{"reasoning_details": [{"type": "reasoning.text", "text": "secret"}]},
                    "Hello."]},
    ],
)  # fmt: skip
async def test_reasoning_is_stored_and_never_shown(server, caller, script, stream):
    server.lead.will(Script(**script))
    answer = await caller.ask(stream=stream)

    assert answer.text == "Hello."
    assert "".join(caller.pieces) == ("Hello." if stream else "")
    assert caller.restarts == 0
    assert "secret" in json.dumps(answer.message)


async def test_an_unopened_thought_is_taken_back_once_and_held_from_then_on(server, caller):
    server.lead.will_say("She would wave.</think>Hello.", "She would nod.</think>Again.")

    assert (await caller.ask()).text == "Hello." == "".join(caller.pieces)
    assert (await caller.ask()).text == "Again." == "".join(caller.pieces)
    assert caller.restarts == 1


async def test_a_model_known_for_unopened_thoughts_is_held_from_the_start(server, caller):
    server.lead.will_say("She would wave.</think>Hello.", "No thought at all.")
    server.lead.will(Script("Parsed for us.", reasoning="Hm."), Script("She wou", finish="length"))

    assert (await caller.ask(model="QwQ-32B")).text == "Hello."
    assert (await caller.ask(model="QwQ-32B")).text == "No thought at all."
    await caller.ask(model="QwQ-32B")
    assert caller.pieces == ["Parsed", " for", " us."]
    with pytest.raises(ModelError, match="thinking"):
        await caller.ask(model="QwQ-32B")
    assert (caller.pieces, caller.restarts) == ([], 0)


async def test_an_emoji_split_between_chunks_is_mended(server, caller):
    server.lead.will(Script(chunks=["a\ud83c", "\udfb2\0", "\udfb2"], usage=None))
    assert (await caller.ask()).text == "a🎲\ufffd"


async def test_a_server_that_answers_whole_when_asked_to_stream(server, caller):
    body = {"choices": [{"message": {"content": "Hello."}}]}
    server.lead.will(Script(raw=json.dumps(body, indent=2)))

    assert (await caller.ask()).usage.estimated
    assert caller.pieces == ["Hello."]


@pytest.mark.parametrize("ending", [{"finish": None}, {"done": False}])
async def test_one_sign_of_the_end_is_enough(server, caller, ending):
    server.lead.will(Script("Hello.", **ending))
    assert (await caller.ask()).finish == "stop"


async def test_an_answer_that_meets_the_limit_says_so(server, caller):
    server.lead.will(Script("Go on.\n<options>\nTake the", finish="length"))
    answer = await caller.ask()
    assert (answer.text, answer.finish) == ("Go on.\n<options>\nTake the", "length")


@pytest.mark.parametrize(
    ("reported", "usage"),
    [
        ({"prompt_cache_hit_tokens": 64}, Usage(100, 5, 64)),
        ({"prompt_tokens_details": {"cached_tokens": 6, "cache_write_tokens": 7}},
         Usage(100, 5, 6, 7)),
        ({"prompt_tokens_details": None, "total_tokens": 400}, Usage(100, 300)),
    ],
)  # fmt: skip
async def test_usage_is_read_in_each_providers_words(server, caller, reported, usage):
    server.lead.will(Script("Hi.", usage={"prompt_tokens": 100, "completion_tokens": 5} | reported))
    assert (await caller.ask()).usage == usage


async def test_output_without_end_is_cut_and_counted(server, caller):
    script = server.lead.will(Script("And on it went. ", endless=True))
    answer = await caller.ask(max_tokens=1_000)

    assert answer.finish == "cut"
    assert answer.usage.estimated
    assert 1_000 < answer.usage.completion_tokens < 3_000
    await wait_until(script.ended)


@pytest.mark.parametrize(
    "script",
    [{"reasoning": "Wait. " * 20}, {"chunks": ["<think>" + "Wait. " * 20]}, {"chunks": [" " * 99]}],
)
async def test_thought_without_end_is_cut_and_counted(server, caller, script):
    server.lead.will(Script(**script, endless=True))
    with pytest.raises(ModelError) as failure:
        await caller.ask()

    assert failure.value.kind == "empty"
    assert failure.value.usage.completion_tokens > 200
    assert caller.pieces == []


@either_way
async def test_a_halt_needs_no_first_byte(server, caller, stream):
    script = server.lead.will(Script("Never.", gate=threading.Event()))
    halt = asyncio.Event()
    call = asyncio.create_task(caller.ask(halt=halt, stream=stream))
    await wait_until(script.held)
    halt.set()

    answer = await call
    assert (answer.text, answer.finish) == ("", "stopped")
    await wait_until(script.ended)


async def test_a_halt_keeps_the_text_so_far(server, caller):
    server.lead.will(Script("Oda unties the boat."))
    halt = asyncio.Event()
    request = Request("lead", [{"role": "user", "content": "Hello"}], 50)
    answer = await caller.provider.complete(request, on_text=lambda _: halt.set(), halt=halt)

    assert (answer.text, answer.finish, answer.usage.estimated) == ("Oda", "stopped", True)
    assert (await caller.ask(halt=halt)).usage == Usage()
    assert len(server.lead.requests) == 1
    assert (await caller.ask()).finish == "stop"


async def test_a_cancelled_call_hangs_up(server, caller):
    script = server.lead.will(Script("Oda", stall=True))
    call = asyncio.create_task(caller.ask(halt=asyncio.Event()))
    await wait_until(script.held)
    call.cancel()

    with pytest.raises(asyncio.CancelledError):
        await call
    await wait_until(script.ended)


async def test_an_error_of_the_callers_own_is_not_blamed_on_the_model(caller):
    def show(text):
        raise BrokenPipeError

    request = Request("lead", [{"role": "user", "content": "Hello"}], 50)
    with pytest.raises(BrokenPipeError):
        await caller.provider.complete(request, on_text=show)


async def test_a_crowd_of_streams_is_read_whole_though_several_chunks_at_a_time(server, caller):
    chunks = [f"Sentence number {number} is here. " for number in range(12)]
    server.lead.default = lambda _: Script(chunks=chunks, pause=0.01)

    answers = await asyncio.gather(*(caller.ask(stream=True) for _ in range(24)))

    assert {answer.text.strip() for answer in answers} == {"".join(chunks).strip()}
