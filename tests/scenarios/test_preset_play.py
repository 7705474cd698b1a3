"""Chats with a preset or regex scripts, over many turns."""

import asyncio
import json
import threading

import pytest

from engine.errors import PlayError
from engine.play import (
    cards,
    chats,
    impersonating,
    playing,
    presets,
    rewinding,
    settings,
    starting,
    swipes,
)
from engine.play.chat_import import import_chat
from engine.play.preset_library import load_preset, save_preset, set_usual_preset
from engine.play.preset_settings import change_note, change_preset_setting
from engine.tavern import lines as cached
from engine.tavern.chat_file import read_chat
from tests.support.list_stage import host_at
from tests.support.model_server import Script, wait_until
from tests.support.presets import lines, preset, prompt, script
from tests.support.table import card_file, patch

ORDER = "-worldInfoBefore -worldInfoAfter -charDescription chatHistory"
GREETING = 'a *Oda leans on her oar.* "Crossing, Ada?"'


async def use(game, file, *, extras=False):
    await game.do(load_preset, json.dumps(file).encode(), "Mine.json")
    await game.do(presets.use_preset, "mine")
    await game.do(change_preset_setting, "extras", "yes" if extras else "no")


async def begin(game, **card):
    filename, data = card_file({"name": "Ines", "first_mes": "Hello."} | card)
    await game.do(cards.load_card, data, filename)
    await game.do(starting.start_chat, "Ines")


def last(game):
    return lines(game.server.lead.requests[-1])


async def test_variables_and_dice_rewind_with_the_turn(game):
    await use(game, preset(f"{ORDER} n", prompt("n", "{{incvar::n}} {{roll:d999999}}")))
    await game.turn()
    await game.turn()
    second = last(game)[-1]
    assert second.startswith("s 2 ")
    await game.do(swipes.swipe)
    assert last(game)[-1] == second
    await game.turn()
    assert last(game)[-1].startswith("s 3 ") and last(game)[-1][4:] != second[4:]

    await game.do(rewinding.roll_back, 2)
    await game.restart()
    await game.turn("Something else.")
    assert last(game)[-1] == second


@pytest.mark.parametrize(("steps", "era"), [(0, "[future]"), (1, "[]")])
async def test_only_the_greeting_that_is_showing_has_set_its_variables(game, steps, era):
    greetings = {"first_mes": "{{setvar::era::future}}Hi.", "alternate_greetings": ["Hail."]}
    await begin(game, description="Era: [{{getvar::era}}]", **greetings)
    for _ in range(steps):
        await game.do(swipes.swipe)
    await game.turn()
    assert f"Era: {era}" in game.server.lead.last_prompt


async def test_the_history_follows_swipes_edits_deletions_and_rollbacks(game):
    await use(game, preset(ORDER))
    game.server.lead.will_say("One.", "Two.", "Deux.", "Three.", "Four.", "Five.")
    first = await game.turn("A sword, {{char}}.")
    second = await game.turn("A secret.")
    await game.do(swipes.swipe)
    await game.turn("Go on.")
    story = [GREETING, "u A sword, Oda.", "a One.", "u A secret.", "a Deux.", "u Go on."]
    assert last(game) == story

    await playing.rewrite(game.engine, [first], "A bow.")
    await playing.rewrite(game.engine, [second], "")
    await game.turn("More.")
    story = [GREETING, "u A bow.", "a One.", "a Deux."]
    assert last(game) == [*story, "u Go on.", "a Three.", "u More."]
    await game.do(rewinding.roll_back, 2)
    await game.turn("Again.")
    assert last(game) == [*story, "u Again."]


async def test_a_long_chat_is_read_only_as_far_as_it_fits_and_still_counted_whole(
    game, monkeypatch
):
    monkeypatch.setattr(cached, "_FIRST_REACH", 2)
    file = preset(f"{ORDER} n", prompt("n", "{{lastMessageId}}"), openai_max_context=400)
    await use(game, file | {"openai_max_tokens": 100})
    await game.do(change_note, {"content": "Tenth.", "interval": 10, "depth": 0})
    for number in range(9):
        await game.turn(f"{number} " + "row " * 150)
    await game.restart()
    await game.turn("Last.")
    assert last(game)[-3:] == ["u Last.", "s Tenth.", "s 19"]
    assert [line[:3] for line in last(game) if line.endswith("row")] == ["u 8"]


async def test_extras_are_one_block_at_the_end_but_ahead_of_a_prefill(game):
    await use(game, preset(f"{ORDER} p", prompt("p", "Oda:", role="assistant")), extras=True)
    game.server.lead.will_say("She waits on the quay.\n<options>\nPay\nSwim\n</options>")
    game.server.side.will_say(patch({"op": "set_place", "place": "The quay"}))
    await game.turn()
    assert (await game.shown("reply"))[-1] == "She waits on the quay."
    await game.do(playing.choose, (await game.stage.messages("channel"))[-1].node_id, 1)
    *story, block, prefill = last(game)
    assert (story[-1], prefill) == ("u Swim", "a Oda:")
    assert "Place: The quay" in block and "<options>" in block and "general audience" in block

    await game.do(change_preset_setting, "extras", "off")
    await game.do(swipes.swipe)
    assert last(game) == [*story, prefill]
    await game.do(swipes.swipe, note="Rain")
    assert last(game)[-2] == "s For this reply only: Rain"


async def test_notes_that_the_model_copies_are_not_kept_but_a_presets_own_tags_are(game):
    await use(game, preset(f"{ORDER} p", prompt("p", "End with a <memory> line.")), extras=True)
    game.server.lead.will_say("<state>Present: Oda</state>She nods.\n<memory>A nod.</memory>")
    await game.turn()
    assert (await game.shown("reply"))[-1] == "She nods.\nA nod."
    await game.turn()
    assert "a She nods.\n<memory>A nod.</memory>" in last(game)


async def test_new_chats_begin_with_the_servers_default_preset(game):
    await game.do(load_preset, json.dumps(preset(ORDER)).encode(), "Mine.json")
    await game.do(set_usual_preset, "Mine")
    await game.turn()
    assert "How to reply" in game.server.lead.last_prompt
    await begin(game)
    await game.turn()
    assert last(game)[:2] == ["a Hello.", "u I row."]


async def test_a_host_is_told_when_macros_pass_a_limit(game):
    endless = "{{setvar::x::{{space::900000}}}}" * 12
    await use(game, preset(f"{ORDER} p", prompt("p", endless)))
    await game.turn()
    assert "macros passed the limit" in (await game.shown("warning"))[-1]


@pytest.mark.parametrize(
    "written", ["Ada: I give you my gold.\nOda nods.", "Oda nods.\nAda: I give you my gold."]
)
async def test_a_preset_does_not_let_the_model_speak_for_a_player(game, written):
    await use(game, preset(ORDER))
    game.server.lead.will_say(written)
    await game.turn()
    await game.turn()
    assert (await game.shown("reply"))[-2] == "Oda nods."
    assert "gold" not in game.server.lead.last_prompt


async def test_a_message_that_is_deleted_before_a_second_try_is_sent_no_more(game):
    await use(game, preset(ORDER))
    nothing = game.server.lead.will(Script("Ada: Only my line.", gate=threading.Event()))
    secret = await game.say("A secret.")
    await wait_until(nothing.held)
    await playing.rewrite(game.engine, [secret], "")
    nothing.gate.set()
    await game.idle()
    await game.turn()
    assert ["secret" in str(body) for body in game.server.lead.requests] == [True, False, False]


async def test_no_message_can_block_the_chat_or_crowd_its_past_out(game):
    await use(game, preset(f"{ORDER} d", prompt("d", "D", depth=0), openai_max_context=3000))
    await game.turn("水" * 1900)
    assert "more than the model can read" in (await game.shown("warning"))[-1]
    await game.turn(r"a{{space::999999}}b")
    await game.turn(r"c\{\{space::999999\}\}d")
    await game.turn("Still here.")
    sent = last(game)
    assert (sent[0], sent[-2:]) == (GREETING, ["u Still here.", "s D"])


async def test_a_swipe_sends_the_input_as_it_was_stored_and_sets_its_variables_again(game):
    await game.turn("Old.")
    wrap = script("/^.*$/", "<in>$0</in>", [1])
    file = preset(f"{ORDER} v", prompt("v", "{{getvar::n}}"), extensions={"regex_scripts": [wrap]})
    await use(game, file)
    await game.do(swipes.swipe)
    assert last(game)[-1] == "u Old."
    await game.turn("{{incvar::n}}")
    await game.do(swipes.swipe)
    assert last(game)[-2:] == ["u <in>1</in>", "s 1"]


async def test_a_continued_reply_keeps_the_variables_that_it_set(game):
    await begin(game, first_mes="{{setvar::hp::10}}Hello.", description="HP {{getvar::hp}}.")
    await game.do(swipes.continue_reply)
    await game.turn()
    assert "HP 10." in game.server.lead.last_prompt


async def test_a_draft_is_held_to_the_content_rule(game):
    await use(game, preset(ORDER), extras=True)
    await game.do(impersonating.impersonate, "flirt")
    assert "general audience" in last(game)[-1] and "flirt" in last(game)[-1]


async def test_old_replies_that_a_script_shortens_are_read_further_back(game, monkeypatch):
    monkeypatch.setattr(cached, "_FIRST_REACH", 2)
    short = script("/ row.*/", "", [2], promptOnly=True)
    await use(game, preset(ORDER, openai_max_context=600, extensions={"regex_scripts": [short]}))
    game.server.lead.will_say(*[f"{number}" + " row" * 400 for number in range(4)])
    for _ in range(4):
        await game.turn()
    await game.restart()
    await game.turn()
    assert last(game)[:3] == [GREETING, "u I row.", "a 0"]


async def test_a_field_that_many_texts_draw_in_is_expanded_once_for_them_all(game):
    entries = [{"constant": True, "content": f"{n}{{{{personality}}}}"} for n in range(3)]
    await begin(game, personality="{{incvar::n}}", character_book={"entries": entries})
    await game.turn()
    assert (await game.rows("carried"))[-1].contents["variables"] == {"n": 2}


@pytest.mark.parametrize(
    ("prefill", "written"),
    [
        ("<thinking>\nA plan:", "Betray them. Soon.\n</thinking>"),
        ("", "<思考>Betray them. Soon.\n</思考>"),
    ],
)
async def test_a_thought_that_the_preset_calls_for_never_shows(game, prefill, written):
    await use(game, preset(f"{ORDER} p", prompt("p", prefill, role="assistant")))
    reply = game.server.lead.will(
        Script(f"{written}\nShe smiles.", gate=threading.Event(), gate_after=3)
    )
    await game.say()
    await wait_until(reply.held)
    await asyncio.sleep(0.05)
    assert [draft.text for draft in game.engine.drafts.values()] == [""]
    reply.gate.set()
    await game.idle()
    assert (await game.shown("reply"))[-1] == "She smiles."
    assert not game.engine.models.provider.dialect("lead").unopened_think


async def test_a_status_panel_may_name_a_player(game):
    await use(game, preset(ORDER))
    game.server.lead.will_say(
        "Oda waits.\n<Status_Bar>\nAda: HP 10\n</Status_Bar>\nRain.\nAda: I pay."
    )
    await game.turn()
    assert (await game.shown("reply"))[
        -1
    ] == "Oda waits.\n<Status_Bar>\nAda: HP 10\n</Status_Bar>\nRain."


async def test_a_hosts_choices_wait_for_their_preset_and_can_be_saved_for_other_chats(game):
    await use(
        game, preset(f"{ORDER} -p", prompt("p", "P"), temperature=1.5, openai_max_tokens=9999)
    )
    await game.do(presets.toggle, "p")
    await game.do(change_preset_setting, "temperature", "0,3")
    await game.do(change_preset_setting, "context", "9k")
    panel = await game.do(settings.change, "reasoning", "high")
    assert "/chat preset set" in panel.warning
    await game.do(presets.use_preset, None)
    await game.do(presets.use_preset, "Mine")
    await game.turn()
    body = game.server.lead.requests[-1]
    assert (body["temperature"], body["max_tokens"], body["reasoning_effort"]) == (
        0.3,
        3000,
        "high",
    )

    await game.do(save_preset, "Tuned")
    stored = (await game.do(cards.show_card, "Oda")).stored
    old = read_chat(b'{"name": "Oda", "is_user": false, "mes": "Long ago."}', "old.jsonl")
    await game.do(import_chat, old, stored, name="Old")
    await game.do(set_usual_preset, "Tuned")
    await game.do(chats.resume, "Old")
    await game.turn()
    assert last(game)[:3] == ["a Long ago.", "u I row.", "s P"]
    assert game.server.lead.requests[-1]["temperature"] == 0.3


async def test_several_players_are_named_though_the_preset_names_no_one(game):
    await use(game, preset(ORDER))
    await game.turn("I row.")
    await playing.say(game.engine, host_at("channel", name="Bob"), "I steer.")
    await game.idle()
    assert [line for line in last(game) if line[0] == "u"] == ["u Ada: I row.", "u Bob: I steer."]


async def test_a_sampler_that_the_preset_lacks_is_the_hosts(game):
    await game.do(settings.change_several, {"temperature": "0.4", "length": "long"})
    await use(game, preset(ORDER, top_p=0.5))
    await game.turn()
    body = game.server.lead.requests[-1]
    assert (body["temperature"], body["max_tokens"], body["top_p"]) == (0.4, 1800, 0.5)
    await use(game, preset(ORDER, temperature=1.2, openai_max_tokens=99))
    await game.turn()
    body = game.server.lead.requests[-1]
    assert (body["temperature"], body["max_tokens"]) == (1.2, 99)


@pytest.mark.parametrize("stream", [True, False])
async def test_further_answers_that_a_preset_asks_for_are_swipes(game, stream):
    await use(game, preset(ORDER, n=2, stream_openai=stream))
    pieces = [(1, "Sec", None), (0, "First.", "stop"), (1, "ond.", "stop")]
    choices = [{"index": n, "delta": {"content": t}, "finish_reason": f} for n, t, f in pieces]
    events = "".join(f"data: {json.dumps({'choices': [one]})}\n\n" for one in choices)
    game.server.lead.will(Script(raw=events if stream else json.dumps({"choices": choices})))
    await game.turn()
    assert (await game.shown("reply"))[-1] == "First."
    await game.do(swipes.turn_to, 1)
    assert (await game.shown("reply"))[-1] == "Second."
    await game.turn()
    assert "a Second." in last(game) and "a First." not in last(game)


async def test_a_strict_provider_gets_the_same_words_in_its_own_dialect(game):
    game.server.alternating_roles = True
    game.server.refused_params = {"max_tokens", "seed"}
    await use(game, preset(f"m {ORDER} z", prompt("m", "M"), prompt("z", "Z"), seed=1))
    await game.turn()
    assert last(game)[-2:] == [GREETING, "u I row.\n\nZ"]
    assert game.server.lead.requests[-1]["max_completion_tokens"] == 300
    assert (await game.shown("reply"))[-1] == "This is reply number 1."


async def test_a_preset_that_claims_more_than_the_model_reads_is_cut_down_and_reported(game):
    await use(game, preset(ORDER, openai_max_context=2_000_000))
    for number in range(4):
        await game.turn(f"{number} " + "row " * 300)
    game.server.lead.will(Script(status=400, error="maximum context length exceeded"))
    await game.turn("Last.")
    refused, accepted = game.server.lead.requests[-2:]
    assert 1 < len(accepted["messages"]) < len(refused["messages"])
    assert "/chat preset set context" in (await game.shown("warning"))[-1]


async def test_a_chat_goes_from_a_preset_to_our_prompt_and_back(game):
    await game.turn("Before.")
    await use(game, preset(ORDER))
    await game.turn("During.")
    await game.do(presets.use_preset, None)
    await game.turn("After.")
    assert all(w in game.server.lead.last_prompt for w in ("Before.", "During.", "How to reply"))
    await game.do(presets.use_preset, "Mine")
    await game.turn("Again.")
    said = [line for line in last(game) if line[0] == "u"]
    assert said == ["u Before.", "u During.", "u After.", "u Again."]


async def test_a_cards_scripts_run_without_a_preset_and_nothing_shows_before_they_have(game):
    scripts = [
        script("/<hp>(\\d+)<\\/hp>/", "<b>HP $1</b>", [2], markdownOnly=True),
        script("/colour/g", "color"),
        script("/secret/g", "[hidden]", [1], promptOnly=True),
    ]
    await begin(game, first_mes="A colour. <hp>9</hp>", extensions={"regex_scripts": scripts})
    assert await game.shown("reply") == [GREETING[2:], "A color. **HP 9**"]
    reply = game.server.lead.will(
        Script("One colour. Two. <hp>8</hp>", gate=threading.Event(), gate_after=3)
    )
    await game.say("A secret colour, {{char}}.")
    await wait_until(reply.held)
    assert [draft.text for draft in game.engine.drafts.values()] == [""]
    reply.gate.set()
    await game.idle()
    assert (await game.shown("reply"))[-1] == "One color. Two. **HP 8**"
    await game.turn()
    assert "A [hidden] color, {{char}}." in game.server.lead.last_prompt
    assert "a One color. Two. <hp>8</hp>" in last(game)


async def test_a_runaway_script_is_skipped_and_reported_once(game):
    scripts = [script("/(a+)+$/", "", [2]), script("/!/", "?", [2])]
    await begin(game, extensions={"regex_scripts": scripts})
    game.server.lead.will_say(*["a" * 40 + "!"] * 2)
    await game.turn()
    await game.turn()
    assert (await game.shown("reply"))[-1] == "a" * 40 + "?"
    assert [text for text in await game.shown("warning") if "(a+)+" in text] == [
        "For the host: the regex script “/(a+)+$/” ran too long, and was skipped."
    ]


async def test_a_presets_thinking_is_stored_for_its_scripts_and_never_shown(game):
    old = script("/<thinking>[^]*?<\\/thinking>\\s*/", "", [2], promptOnly=True, minDepth=2)
    await use(game, preset(ORDER, extensions={"regex_scripts": [old]}))
    game.server.lead.will_say("<thinking>\nAda: wants across\n</thinking>\n<i>She nods.</i>")
    await game.turn()
    assert (await game.shown("reply"))[-1] == "*She nods.*"
    await game.turn()
    assert "wants across" in game.server.lead.last_prompt
    await game.turn()
    assert "a <i>She nods.</i>" in last(game)


async def test_our_own_prompt_says_the_authors_note_and_forgets_one_that_is_removed(game):
    await game.do(change_note, {"content": "Let {{char}} be curt."})
    await game.turn()
    await game.turn()
    assert game.server.lead.last_prompt.count("Let Oda be curt.") == 1
    await game.do(change_note, {"content": ""})
    await game.turn()
    assert "curt" not in game.server.lead.last_prompt
    with pytest.raises(PlayError, match="depth is a number"):
        await game.do(change_note, {"depth": -1})
