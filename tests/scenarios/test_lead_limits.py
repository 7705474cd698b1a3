"""However a lead uses its tools, the turn ends, within the context, and never in silence."""

import json

import pytest

from engine.models.tokens import estimate_tokens
from engine.play import impersonating, preset_settings
from tests.support.evenings import open_evenings
from tests.support.model_server import Script, prompt_of
from tests.support.remembering import LONG, use_a_preset
from tests.support.table import labels

LOOK = ("world_state_get", {})


def looks_until_told(body):
    return Script("Oda rows.") if body.get("tool_choice") == "none" else Script(calls=[LOOK])


async def test_the_twentieth_round_is_asked_for_the_reply(tooled):
    tooled.lead.default = looks_until_told
    await tooled.ada.send(tooled.channel, "Cast off.")
    assert len(tooled.lead.requests) == 20 and tooled.texts()[1:] == ["Oda rows."]
    assert "no more calls" in tooled.lead.last_results[-1]


async def test_a_model_that_only_calls_fails_visibly_and_leaves_nothing_behind(tooled):
    tooled.lead.default = lambda _: Script(calls=[("save_create", {"name": "Here"})])
    await tooled.ada.send(tooled.channel, "Cast off.")
    assert len(tooled.lead.requests) == 20
    assert "without writing a reply" in tooled.texts()[-1] and "Here" not in str(tooled.texts())

    tooled.lead.will_say("Oda rows.")
    await tooled.ada.click(tooled.last_post(), label="Retry")
    assert tooled.texts()[1:] == ["Oda rows."]


async def test_a_draft_is_the_reply_when_the_rounds_run_out(tooled):
    tooled.lead.will_call(("draft_write", {"text": "Oda rows."}))
    tooled.lead.default = lambda _: Script(calls=[("draft_read", {})])
    await tooled.ada.send(tooled.channel, "Cast off.")
    assert len(tooled.lead.requests) == 20 and tooled.texts()[1:] == ["Oda rows."]


@pytest.mark.parametrize("ceiling", [{"tool_seconds": 1e-9}, {"tool_tokens": 100}])
async def test_passing_a_ceiling_makes_the_next_round_the_last(tmp_path, logs, ceiling):
    async with open_evenings(tmp_path, tools="true", **ceiling) as game:
        game.server.lead.will_call(("world_state_get", {"about": "the river " * 39}))
        game.server.lead.default = looks_until_told
        await game.turn()
        assert len(game.server.lead.requests) == 2
        assert (await game.shown("reply"))[1:] == ["Oda rows."]


async def test_a_flood_of_calls_is_answered_but_not_carried_out(tooled):
    tooled.lead.will_call(*[LOOK] * 15)
    await tooled.ada.send(tooled.channel, "Cast off.")
    refused = [one.startswith("Error") for one in tooled.lead.last_results]
    assert refused == [False] * 12 + [True] * 3


async def test_silence_after_a_result_is_asked_once_more_and_then_reported(tooled):
    tooled.lead.will(Script(calls=[LOOK]), Script(""), Script("Oda rows."))
    await tooled.ada.send(tooled.channel, "Cast off.")
    assert tooled.texts()[1:] == ["Oda rows."]

    tooled.lead.will(Script(calls=[LOOK]), Script(""), Script(""))
    await tooled.ada.send(tooled.channel, "And on.")
    assert "empty answer" in tooled.texts()[-1] and labels(tooled.last_post()) == ["Retry"]


async def test_a_provider_that_refuses_tools_still_plays(tooled):
    tooled.server.refused_params.add("tools")
    tooled.lead.will_say("Oda rows.", "Oda lands.")
    await tooled.ada.send(tooled.channel, "Cast off.")
    calls = len(tooled.lead.requests)
    await tooled.ada.send(tooled.channel, "And on.")

    rows, warning, lands = tooled.texts()[1:]
    assert (rows, lands) == ("Oda rows.", "Oda lands.") and "does not accept" in warning
    assert len(tooled.lead.requests) == calls + 1 and "Tools:" not in tooled.lead.last_prompt


async def test_a_context_too_small_for_tools_still_plays(tooled):
    await tooled.restart_bot(context_tokens=1700)
    await tooled.ada.send(tooled.channel, "Cast off.")
    reply, warning = tooled.texts()[1:]
    assert "reply number" in reply and "no room for them" in warning


@pytest.mark.parametrize("preset", [False, True])
async def test_rounds_make_room_for_themselves_in_a_full_context(tmp_path, logs, preset):
    async with open_evenings(tmp_path, tools="true", context_tokens=6000) as game:
        lead = game.server.lead
        if preset:
            await use_a_preset(game)
        for turn in range(12):
            read = ("draft_read", {})
            lead.will_call(("draft_write", {"text": f"{turn}. {LONG[:1200]}"}), read, usage=None)
            lead.will_call(read, usage=None)
            lead.will_call(("draft_seal", {}), usage=None)
            await game.turn()
        assert len(await game.shown("reply")) == 13
        for body in lead.requests:
            calls = [one.get("tool_calls", "") for one in body["messages"]]
            sent = prompt_of(body) + json.dumps([[t["function"] for t in body["tools"]], calls])
            assert estimate_tokens(sent) + body["max_tokens"] < 6000 * 1.05
        assert len(lead.requests[-1]["messages"]) < 2 * 12


async def test_a_preset_gets_tools_only_with_its_extras(tmp_path, logs):
    async with open_evenings(tmp_path, tools="true") as game:
        lead = game.server.lead
        await use_a_preset(game)
        lead.will_call(LOOK)
        lead.will_call(("draft_write", {"text": "Oda rows.", "seal": True}))
        await game.turn()
        assert (await game.shown("reply"))[-1] == "Oda rows."
        await game.turn()
        assert "Oda rows." in lead.last_prompt

        await game.do(preset_settings.change_preset_setting, "extras", "off")
        await game.turn()
        assert "tools" not in lead.requests[-1]


async def test_a_players_own_line_is_drafted_without_tools(tmp_path, logs):
    async with open_evenings(tmp_path, tools="true") as game:
        await game.do(impersonating.impersonate)
        assert "tools" not in game.server.lead.requests[-1]


async def test_a_second_attempt_has_only_the_rounds_that_are_left(tooled):
    tooled.lead.will(*[Script(calls=[LOOK])] * 14, Script('Ada: "I will pay anything."'))
    tooled.lead.default = looks_until_told
    await tooled.ada.send(tooled.channel, "Cast off.")
    assert len(tooled.lead.requests) == 20 and tooled.texts()[1:] == ["Oda rows."]


async def test_a_call_that_is_repeated_until_it_is_cut_off_counts_once(tooled):
    calls = [*[("roll", {"dice": "1d20"})] * 5, ("save_create", '{"name": "Jet')]
    tooled.lead.will(Script(calls=calls, finish="length"), Script("Oda rows."))
    await tooled.ada.send(tooled.channel, "Roll for it.")
    reply, roll = tooled.texts()[1:]
    assert reply == "Oda rows." and "🎲" in roll and "cut off" in tooled.lead.last_results[-1]


async def test_the_answer_that_was_insisted_on_takes_the_place_of_a_stub(tooled):
    tooled.lead.will_call(("draft_write", {"text": "Oda"}))
    tooled.lead.default = looks_until_told
    await tooled.ada.send(tooled.channel, "Cast off.")
    assert tooled.texts()[1:] == ["Oda rows."]
