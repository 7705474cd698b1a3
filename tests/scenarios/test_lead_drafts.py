"""The lead writes its reply through its tools."""

import threading
from itertools import pairwise

import pytest

from tests.scenarios.test_voices import extends
from tests.support.discord_sim import overlapping, until
from tests.support.model_server import Script
from tests.support.panels import press, words
from tests.support.table import labels, text_of

REPLY = "Oda unties the boat."
SEAL = ("draft_seal", {})


def write(text=REPLY, **more):
    return "draft_write", {"text": text, **more}


@pytest.mark.parametrize(
    "script",
    [
        Script(REPLY),
        Script(calls=[write(), SEAL]),
        Script(calls=[write(seal=True)]),
        Script(calls=[SEAL, write()]),
        Script(REPLY, calls=[SEAL]),
        Script(f"{REPLY}\n\ndraft_seal()"),
        Script(f'```tool_code\nprint(default_api.draft_write(text="{REPLY}", seal=True))\n```'),
        Script(calls=[("draft_seal", {"text": REPLY})]),
        Script("I'll write the reply now.", calls=[write(), SEAL]),
        Script(calls=[("functions.draft_write", {"content": REPLY, "seal": "true"})]),
    ],
)
async def test_a_turn_that_looks_nothing_up_takes_one_call(tooled, script):
    tooled.lead.will(script)
    await tooled.ada.send(tooled.channel, "Cast off.")
    assert tooled.texts()[1:] == [REPLY]
    assert len(tooled.lead.requests) == 1


async def test_tools_are_off_unless_the_operator_names_the_model(tooled):
    for tools, offered in (("", False), ("other", False), ("other,lead", True)):
        await tooled.restart_bot(tools=tools)
        await tooled.ada.send(tooled.channel, "Cast off.")
        assert ("tools" in tooled.lead.requests[-1]) is offered


async def test_a_draft_is_added_to_edited_read_and_sealed(tooled):
    lead = tooled.lead
    lead.will_call(write())
    lead.will_call(("draft_append", {"text": "The river is green."}))
    lead.will_call(("draft_edit", {"old": "green", "new": "black"}), ("draft_read", {}))
    lead.will_call(SEAL)
    await tooled.ada.send(tooled.channel, "Cast off.")

    whole = f"{REPLY}\n\nThe river is black."
    assert lead.last_results[-1] == whole
    assert tooled.texts()[1:] == [whole] and len(lead.requests) == 4
    assert all(extends(later, earlier) for earlier, later in pairwise(lead.requests))
    assert whole in tooled.scribe.last_prompt

    await tooled.ada.send(tooled.channel, "Row.")
    first, last = lead.requests[0], lead.requests[-1]
    assert extends(last, first) and last["tools"] == first["tools"]
    assert [one["role"] for one in last["messages"][-3:]] == ["user", "assistant", "user"]
    assert last["messages"][-2]["content"] == whole


@pytest.mark.parametrize("ending", [Script("Done! The reply is written."), Script("")])
async def test_a_draft_that_is_never_sealed_is_still_the_reply(tooled, ending):
    tooled.lead.will_call(write())
    tooled.lead.will(ending)
    await tooled.ada.send(tooled.channel, "Cast off.")
    assert tooled.texts()[1:] == [REPLY] and "Continue" not in labels(tooled.last_post())


async def test_of_loose_text_beside_a_draft_only_its_blocks_are_kept(tooled):
    loose = f"Here is the reply. {REPLY} <!-- mood: calm -->\n<options>\nRow\nWait\n</options>"
    tooled.lead.will_call(write(), SEAL, text=loose)
    await tooled.ada.send(tooled.channel, "Cast off.")
    assert tooled.texts()[1:] == [REPLY]
    assert [one for one in labels(tooled.last_post()) if one in ("Row", "Wait")] == ["Row", "Wait"]


async def test_prose_before_and_after_a_roll_is_one_reply(tooled):
    tooled.lead.will_call(("roll", {}), text="Oda leaps for the jetty.")
    tooled.lead.will_say("She lands hard.")
    await tooled.ada.send(tooled.channel, "Jump!")
    assert tooled.texts()[1] == "Oda leaps for the jetty.\n\nShe lands hard."


@pytest.mark.parametrize(
    "options", [["Pay", "Swim"], [{"label": "Pay"}, {"label": "Swim"}], '["Pay", "Swim"]']
)
async def test_ask_puts_buttons_whose_answer_is_the_next_input(tooled, options):
    tooled.lead.will_call(write(), ("ask", {"question": "Pay, or swim?", "options": options}))
    await tooled.ada.send(tooled.channel, "Cast off.")
    assert tooled.texts()[1:] == [f"{REPLY}\n\nPay, or swim?"] and len(tooled.lead.requests) == 1

    await tooled.ada.click(tooled.last_post(), label="Swim")
    assert tooled.lead.requests[-1]["messages"][-1]["content"].endswith("Ada: Swim")


async def test_a_question_alone_is_a_reply(tooled):
    tooled.lead.will_call(("ask", {"question": "Which bank?", "options": ["East", "West"]}))
    await tooled.ada.send(tooled.channel, "Cast off.")
    assert tooled.texts()[1:] == ["Which bank?"] and "West" in labels(tooled.last_post())


@pytest.mark.parametrize(
    ("calls", "told"),
    [
        ([("draft_wrote", {"text": REPLY})], "Did you mean draft_write"),
        ([("rollback", {})], "no tool 'rollback'"),
        ([("draft_write", "not json")], "one JSON object"),
        ([("draft_write", {"words": REPLY})], "no argument 'words'. It takes text, seal"),
        ([write(" ")], "text is empty"),
        ([("draft_read", {})], "no draft yet"),
        ([SEAL], "no reply to send"),
        ([("ask", {"question": "Well?", "options": ["Pay"]})], "two to 9"),
        ([("roll", {"dice": "many"})], "not something that I can roll"),
        ([("memory_search", {"query": "x" * 500})], "at most 400"),
        ([write("Wrong."), ("draft_edit", {"old": "absent", "new": "x"}), SEAL], "Not sent"),
        ([("roll", {"dice": "1d0"}), write("Wrong.", seal=True)], "Not sent"),
    ],
)
async def test_a_bad_call_gets_a_short_result_and_can_be_corrected(tooled, calls, told):
    tooled.lead.will_call(*calls)
    tooled.lead.will_call(write(), SEAL)
    await tooled.ada.send(tooled.channel, "Cast off.")
    assert told in tooled.lead.last_results[-1] and len(tooled.lead.last_results[-1]) < 200
    assert tooled.texts()[1:] == [REPLY]


async def test_a_draft_streams_under_a_line_on_what_the_model_is_doing(tooled):
    looked, written = threading.Event(), threading.Event()
    tooled.lead.will_call(("memory_search", {"query": "oars"}), gate=looked, gate_after=2)
    text = "Oda unties the boat, and takes up the oars. The far bank is lost in fog. " * 2
    tooled.lead.will_call(write(text), SEAL, gate=written, gate_after=7)
    with overlapping(tooled.env):
        await tooled.ada.send(tooled.channel, "Cast off.")
        await until(lambda: tooled.texts()[1:] == ["-# Thinking back…"])
        looked.set()
        await until(lambda: "takes up the oars." in tooled.texts()[-1])
        assert "Thinking" not in tooled.texts()[-1] and "Stop" in labels(tooled.last_post())
        await tooled.ada.click(tooled.last_post(), label="Stop")
        await until(lambda: "Continue" in labels(tooled.last_post()))
        written.set()
    await tooled.env.settle()
    (kept,) = tooled.texts()[1:]
    assert text.startswith(kept) and len(text) / 3 < len(kept) < len(text) - 10


@pytest.mark.parametrize(
    "scripts",
    [
        [Script(calls=[("draft_write", '{"text": "Oda unties the boat.')], finish="length")],
        [Script(calls=[write()]), Script(status=500, error="Down")],
    ],
)
async def test_a_draft_that_is_broken_off_is_kept_and_can_be_continued(tooled, scripts):
    tooled.lead.will(*scripts)
    await tooled.ada.send(tooled.channel, "Cast off.")
    tooled.lead.will_call(write("She rows.", seal=True))
    await tooled.ada.click(tooled.last_post(), label="Continue")
    assert tooled.texts()[1:] == [f"{REPLY}\n\nShe rows."]


async def test_a_draft_cannot_speak_for_a_player(tooled):
    tooled.lead.will_call(write(f'{REPLY}\nAda: "I will pay anything."'), SEAL)
    await tooled.ada.send(tooled.channel, "Cast off.")
    assert tooled.texts()[1:] == [REPLY]


async def test_hosts_can_see_each_rounds_calls_and_reasoning(tooled):
    tooled.lead.will_call(("save_list", {}), reasoning="First the saves.")
    tooled.lead.will_call(write(), SEAL, reasoning="Then the reply.")
    await tooled.ada.send(tooled.channel, "Cast off.")

    more = await tooled.host.click(tooled.last_post(), label="More")
    assert "First the saves.\n\nThen the reply." in words(
        await press(tooled.host, more, "Reasoning")
    )
    shown = words(await tooled.host.slash(tooled.channel, "inspect"))
    assert "Round 1, save_list" in shown and "Tools" in shown
    assert "saves" not in text_of(tooled.last_post())


async def test_a_mere_acknowledgement_is_a_reply_and_keeps_what_was_done(tooled):
    tooled.lead.will_call(("save_create", {"name": "Jetty"}), text="Let me save the game.")
    tooled.lead.will_say("Done! I've saved that.")
    await tooled.ada.send(tooled.channel, "Save here, please.")
    reply, note = tooled.texts()[1:]
    assert reply == "Done! I've saved that." and "Jetty" in note


@pytest.mark.parametrize(
    "correction", [Script(calls=[write("Oda falls in.", seal=True)]), Script("Oda falls in.")]
)
async def test_a_draft_that_was_sealed_beside_a_roll_waits_for_the_result(tooled, correction):
    tooled.lead.will_call(("roll", {"difficulty": 30}), write("Oda makes it.", seal=True))
    tooled.lead.will(correction)
    await tooled.ada.send(tooled.channel, "Jump!")
    assert tooled.texts()[1] == "Oda falls in." and "Failure" in tooled.texts()[2]


async def test_calls_before_a_draft_that_oversteps_are_still_carried_out(tooled):
    text = f'{REPLY}\nAda: "I will pay anything."\n' + "The river runs on. " * 30
    tooled.lead.will_call(("save_create", {"name": "Jetty"}), write(text), SEAL, delay=0.002)
    await tooled.ada.send(tooled.channel, "Save here.")
    reply, note = tooled.texts()[1:]
    assert reply == REPLY and "Jetty" in note


async def test_words_that_announce_a_look_up_are_never_the_reply(tooled):
    look = Script("Time to dig into that bell.", calls=[("lorebook_search", {"query": "bell"})])
    tooled.lead.will(look, Script(status=401, error="No key"))
    await tooled.ada.send(tooled.channel, "What of the bell?")
    assert len(tooled.texts()) == 2 and labels(tooled.last_post()) == ["Retry"]

    tooled.lead.will(look, Script(REPLY))
    await tooled.ada.click(tooled.last_post(), label="Retry")
    assert tooled.texts()[1:] == [REPLY]


async def test_a_draft_that_was_escaped_twice_is_read_as_it_was_meant(tooled):
    tooled.lead.will(Script(calls=[write(r"Oda nods.\n\n\"Go,\" she says.", seal=True)]))
    await tooled.ada.send(tooled.channel, "Cast off.")
    assert tooled.texts()[1:] == ['Oda nods.\n\n"Go," she says.']
