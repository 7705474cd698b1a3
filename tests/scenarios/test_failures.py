"""A player's message gets a reply, or a visible reason and a Retry button."""

import pytest

from tests.support.discord_sim import until
from tests.support.model_server import Script
from tests.support.play import (
    GREETING,
    heard,
    latest_input,
    notices,
    offering,
    pausing,
    play,
    press,
    reached,
    shows,
    story,
)
from tests.support.table import said

OVERFLOW = {"status": 400, "error": "This model's maximum context length is 4096 tokens."}
FAILURES = {
    "error": {"status": 500, "error": "Secret detail"},
    "error in the stream": {
        "text": "Oda sinks. The end. ",
        "delay": 0.02,
        "error": "Secret detail",
    },
    "dropped connection": {"text": "Oda sinks. The end. ", "drop": True},
    "empty": {"text": " "},
    "only thought": {"text": "<think>Hm.</think>"},
    "overflow": OVERFLOW,
}


@pytest.mark.parametrize("failure", FAILURES)
async def test_a_failure_keeps_the_input_and_retry_works_after_a_restart(table, failure):
    await table.start()
    table.lead.default = lambda _: Script(**FAILURES[failure])
    await table.ada.send(table.channel, "Cast off.")
    calls = len(table.lead.requests)
    await table.restart_bot()

    assert len(table.lead.requests) == calls, "a restart does not retry by itself"
    assert story(table) == [GREETING]
    assert table.scribe.requests == []
    (notice,) = offering(table, "retry")
    assert "Secret" not in notice.content

    table.lead.will_say("Oda rows.")
    await press(table.bob, notice, "retry")
    assert table.texts() == [GREETING, "Oda rows."]
    assert table.lead.last_prompt.count("Cast off.") == 1
    assert "sinks" not in table.lead.last_prompt


async def test_a_stall_is_given_up_on(table):
    await table.start()
    await table.restart_bot(stall_seconds=0.5)
    table.lead.will(Script("Oda begins. ", stall=True))
    await table.ada.send(table.channel, "Cast off.")

    assert story(table) == [GREETING]
    assert offering(table, "retry")


async def test_output_without_end_is_cut(table):
    await table.start()
    endless = table.lead.will(Script(chunks=["And on it went. " * 10], endless=True))
    await table.ada.send(table.channel, "Tell me all.")

    await until(endless.ended.is_set)
    assert 1 < len(story(table)) < 10
    assert offering(table, "continue") == [table.last_post()]


async def test_a_failure_during_a_burst_loses_no_ones_words(table):
    await table.start()
    table.lead.default = lambda _: Script(status=503)
    async with pausing(table, "Oda begins. ") as reply:
        reply.error = "The upstream died"
        await table.ada.send(table.channel, "One.")
        await shows(table, "Oda begins.")
        await table.bob.send(table.channel, "Two.")
        await heard(table, "Two.")
    await table.ada.send(table.channel, "Three.")
    assert len(notices(table)) == 1
    assert "no reply yet" in said(await table.host.slash(table.channel, "swipe"))

    table.lead.will_say("Oda hears you all.")
    await press(table.ada, table.last_post(), "retry")
    assert "Ada: One.\nBob: Two.\nAda: Three." in latest_input(table)
    assert table.texts() == [GREETING, "Oda hears you all."]


async def test_a_failed_swipe_restores_the_old_reply_and_retry_keeps_its_note(table):
    await table.start()
    await play(table, "mill")
    async with pausing(table, "A heron lands. ") as swipe:
        swipe.error = "The upstream died"
        await table.ada.slash(table.channel, "swipe", note="Add a heron")
        await shows(table, "A heron lands.")
    assert story(table)[1:] == reached("mill")
    assert "mill landing" in await table.state()
    await table.restart_bot()

    await press(table.ada, table.last_post(), "retry")
    assert "Add a heron" in latest_input(table)
    assert table.texts() == [GREETING, "This is reply number 1."]


async def test_a_failed_continuation_is_retried_as_one(table):
    await table.start()
    await play(table, "mill")
    table.lead.will(Script(status=500), Script("It is dark."))
    await table.ada.slash(table.channel, "continue")
    await press(table.ada, table.last_post(), "retry")

    assert table.texts()[1:] == ["They reach the mill.\n\nIt is dark."]


async def test_a_prompt_that_the_provider_finds_too_long_is_sent_again_shorter(table):
    await table.start()
    await table.restart_bot(context_tokens=5000)
    for n in range(6):
        table.lead.will(Script(chunks=[f"Mile {n}." + " The river runs on." * 90]))
        await table.ada.send(table.channel, "Row.")
    table.lead.will(Script(**OVERFLOW), Script("Land."))
    await table.ada.send(table.channel, "Row.")

    refused, taken = table.lead.requests[-2:]
    assert len(taken["messages"]) < len(refused["messages"])
    assert table.texts()[-1] == "Land."
    assert notices(table) == []


async def test_a_message_too_long_for_the_model_is_refused_and_blocks_nothing(table):
    await table.start()
    await table.restart_bot(context_tokens=3000)
    await table.ada.send(table.channel, "河" * 1990)
    assert "Ada" in notices(table)[0]

    await play(table, "mill")
    assert story(table)[1:] == reached("mill")
    assert "河" not in table.lead.last_prompt


async def test_a_model_that_only_speaks_for_a_player_is_asked_once_more(table):
    await table.start()
    table.lead.will_say("Ada: I pay.", "She nods.", "<state>\nTime: dusk", '"Fine," says Ada.')
    await table.ada.send(table.channel, "How much?")
    assert table.texts()[1:] == ["She nods."]
    await table.ada.send(table.channel, "Well?")
    assert "nothing of its own" in table.last_post().content
    assert len(table.lead.requests) == 4
