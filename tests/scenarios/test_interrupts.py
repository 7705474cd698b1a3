"""Cutting in on a reply, and taking a turn back for new dice."""

import asyncio

import pytest

from engine.play.adventure.interrupting import cuts_in
from tests.support.adventures import start_adventure
from tests.support.discord_sim import until
from tests.support.model_server import Script
from tests.support.play import (
    GREETING,
    answered,
    controls,
    heard,
    latest_input,
    notices,
    offering,
    pausing,
    press,
    shows,
    story,
)
from tests.support.table import labels, said

BEGUN, REST = "Oda casts off. ", "The far bank nears."


async def cut_in(table, words="wait", *, by=None):
    """Ada's turn is cut off in mid-reply."""
    async with pausing(table, BEGUN, REST):
        await table.ada.send(table.channel, "I pay.")
        await shows(table, "Oda casts off.")
        await (by or table.ada).send(table.channel, words)
        await shows(table, "cut in")


@pytest.mark.parametrize(
    "words",
    [
        "wait",
        "Wait!",
        "STOP.",
        "wait, wait…",
        "ＳＴＯＰ！",
        "**stop**",
        "等等",
        "等等等！",
        "停",
        "停停停",
        "我要插嘴~",
        "换个方向。",
        "換個方向",
    ],
)
def test_the_words_cut_in_as_people_type_them(words):
    assert cuts_in(words)


@pytest.mark.parametrize(
    "words",
    ["I wait.", "stop her", '"Stop!"', "*wait*", "「等等」", "等", "停船", "", "!", "stop " * 99],
)
def test_other_words_do_not(words):
    assert not cuts_in(words)


async def test_a_reply_is_cut_off_and_rewritten_to_the_next_message(table):
    await start_adventure(table)
    await cut_in(table, "等等！")
    assert story(table) == [GREETING] and len(table.lead.requests) == 1

    table.lead.will_say("Rain falls.")
    await table.ada.send(table.channel, "Make it rain.")

    assert story(table) == [GREETING, "Rain falls."]
    assert latest_input(table).endswith("Ada: I pay.\nAda (out of character): Make it rain.")
    assert "Ada's instruction" in latest_input(table)
    assert "casts off" not in table.lead.last_prompt and "等等" not in table.lead.last_prompt
    assert notices(table) == ["✋ Ada cut in."] and not offering(table, "rewrite")

    await table.ada.send(table.channel, "I bail.")
    assert latest_input(table).endswith("\nAda: I bail.") or latest_input(table) == "Ada: I bail."


async def test_the_button_cuts_in_and_anyone_may_give_the_instruction_in_a_form(table):
    await start_adventure(table)
    async with pausing(table, BEGUN, REST):
        await table.ada.send(table.channel, "I pay.")
        draft = await shows(table, "Oda casts off.")
        await press(table.bob, draft, "interrupt")
        await shows(table, "Bob cut in")
    form = await press(table.host, table.last_post(), "instruct")
    await table.host.submit_modal(form, {"text": "An eel leaps."})

    assert "Hana (out of character): An eel leaps." in latest_input(table)
    assert "Hana asked for this instead: An eel leaps." in notices(table)[-1]
    assert len(story(table)) == 2 and "casts off" not in story(table)[-1]


async def test_with_no_instruction_it_is_written_again(table):
    await start_adventure(table)
    await cut_in(table)
    await table.ada.send(table.channel, "WAIT")
    assert len(table.lead.requests) == 1

    await table.bob.click(table.last_post(), label="Never mind")

    assert table.lead.requests[1]["messages"] == table.lead.requests[0]["messages"]


async def test_another_players_message_is_play_and_ends_the_pause(table):
    await start_adventure(table)
    await cut_in(table)
    await table.bob.send(table.channel, "I jump aboard.")

    assert latest_input(table).endswith("Ada: I pay.\nBob: I jump aboard.")


async def test_what_was_said_meanwhile_waits_for_the_instruction_too(table):
    await start_adventure(table)
    async with pausing(table, BEGUN, REST):
        await table.ada.send(table.channel, "I pay.")
        await shows(table, "Oda casts off.")
        await table.bob.send(table.channel, "Me too.")
        await table.ada.send(table.channel, "stop")
        await table.ada.send(table.channel, "She refuses.")
        await until(lambda: len(table.lead.requests) == 2)

    assert len(table.lead.requests) == 2 and len(story(table)) == 2
    assert latest_input(table).endswith("Bob: Me too.\nAda (out of character): She refuses.")


async def test_in_rounds_the_pause_holds_and_the_rewrite_waits_for_no_one(table):
    await start_adventure(table, turns="in rounds")
    await table.bob.send(table.channel, "Hello.")
    async with pausing(table, BEGUN, REST):
        await table.ada.send(table.channel, "I pay.")
        await table.bob.send(table.channel, "So do I.")
        await shows(table, "Oda casts off.")
        await table.bob.send(table.channel, "I sit.")
        await table.ada.send(table.channel, "wait")
        await shows(table, "cut in")
    assert len(table.lead.requests) == 2

    await table.ada.send(table.channel, "Make it rain.")
    assert latest_input(table).endswith("Bob: I sit.\nAda (out of character): Make it rain.")


async def test_the_pause_outlives_a_restart(table):
    await start_adventure(table)
    await cut_in(table)
    await table.restart_bot()
    assert len(table.lead.requests) == 1 and controls(table.last_post(), "rewrite")

    await table.ada.send(table.channel, "Make it rain.")
    assert latest_input(table).endswith("Ada: I pay.\nAda (out of character): Make it rain.")


async def test_words_sent_while_the_bot_was_down_in_mid_reply_still_cut_in(table):
    await start_adventure(table)
    async with pausing(table, BEGUN, REST):
        await table.ada.send(table.channel, "I pay.")
        await shows(table, "Oda casts off.")
        await table.kill_bot()
        await table.ada.send(table.channel, "wait")
        await table.ada.send(table.channel, "Make it rain.")
        table.lead.will_say("Rain falls.")
        await table.start_bot()
        await shows(table, "Rain falls.")

    assert story(table) == [GREETING, "Rain falls."]
    assert latest_input(table).endswith("Ada: I pay.\nAda (out of character): Make it rain.")


async def test_a_swipe_that_is_cut_off_is_rewritten_as_another_take(table):
    await start_adventure(table)
    table.lead.will_say("Oda nods.")
    await table.ada.send(table.channel, "I pay.")
    async with pausing(table, BEGUN, REST):
        await press(table.ada, table.last_post(), "new")
        draft = await shows(table, "Oda casts off.")
        assert "Only a host" in await answered(await press(table.bob, draft, "interrupt"))
        await table.bob.send(table.channel, "stop")
        await table.ada.send(table.channel, "换个方向")
        await shows(table, "cut in")
    assert story(table)[-1] == "Oda nods."
    assert any("can interrupt a new take" in text for text in notices(table))

    table.lead.will_say("Oda spits.")
    await table.ada.send(table.channel, "Ruder.")

    assert story(table) == [GREETING, "Oda spits."] and "Ruder." in latest_input(table)
    assert "2/2 ▶" in labels(offering(table, "more")[0])


async def test_with_nothing_being_written_the_words_are_play(table):
    await start_adventure(table)
    await table.ada.send(table.channel, "Stop!")

    assert latest_input(table).endswith("Ada: Stop!") and not notices(table)


async def test_in_an_ordinary_chat_they_are_always_play(table):
    await table.start()
    async with pausing(table, BEGUN, REST):
        await table.ada.send(table.channel, "I pay.")
        assert labels(await shows(table, "Oda casts off.")) == ["Stop"]
        await table.ada.send(table.channel, "wait")
        await heard(table, "wait")
    await table.ada.send(table.channel, "SL")

    assert story(table)[1] == BEGUN + REST and len(story(table)) == 4
    assert latest_input(table).endswith("Ada: SL")


@pytest.mark.parametrize("setting", [("listen", "mentions"), ("table", "closed")])
async def test_those_who_are_not_heard_do_not_steer(table, setting):
    await start_adventure(table)
    await table.host.slash(table.channel, "play assist", manner="bold")
    await table.host.slash(table.channel, "settings", setting=setting[0], value=setting[1])
    async with pausing(table, BEGUN, REST):
        await table.host.slash(table.channel, "play assist", manner="bold")
        await shows(table, "Oda casts off.")
        for words in ("wait", "撤回", "帮回主动1"):
            await table.bob.send(table.channel, words)
        await asyncio.sleep(0.1)

    assert story(table)[-1] == BEGUN + REST and len(table.lead.requests) == 2


def dice_told(table):
    return latest_input(table).partition("<dice>")[2].partition("</dice>")[0]


@pytest.mark.parametrize("words", ["撤回", "退回上一步。", "ｓｌ"])
async def test_a_turn_that_is_taken_back_has_new_dice_and_a_swipe_has_not(table, words):
    await start_adventure(table)
    await table.ada.slash(table.channel, "play roll", dice="1d9999*9999+1d9999")
    rolled = dice_told(table)
    await table.ada.slash(table.channel, "swipe")
    assert dice_told(table) == rolled != ""

    table.lead.will_say("Fortune turns.")
    await table.ada.send(table.channel, words)
    assert "" != (anew := dice_told(table)) != rolled
    assert story(table) == [GREETING, "Fortune turns."]
    assert sum("1d9999" in text for text in notices(table)) == 1
    assert any("Ada took the turn back" in text for text in notices(table))

    await table.ada.slash(table.channel, "swipe")
    assert dice_told(table) == anew


async def test_a_turn_in_mid_reply_is_the_one_taken_back_and_a_restart_plays_it(table):
    await start_adventure(table)
    table.lead.will_say("Oda nods.")
    await table.ada.send(table.channel, "Hello.")
    async with pausing(table, BEGUN, REST):
        table.lead.will(Script("Oda frowns. She", stall=True))
        message = await table.ada.send(table.channel, "I pay.")
        await shows(table, "Oda casts off.")
        await table.ada.send(table.channel, "重骰")
        await shows(table, "Oda frowns.")
        await table.kill_bot()
        table.lead.will_say("Oda bites the coin.")
        await table.start_bot()
        await shows(table, "bites the coin")

    assert story(table) == [GREETING, "Oda nods.", "Oda bites the coin."]
    assert table.lead.last_prompt.count("I pay.") == 1
    await table.ada.edit(message, "I haggle.")
    await table.ada.send(table.channel, "Well?")
    assert "I haggle." in table.lead.last_prompt and "I pay." not in table.lead.last_prompt


async def test_a_swipe_during_the_pause_names_no_button_that_is_not_there(table):
    await start_adventure(table)
    await table.ada.send(table.channel, "Hello.")
    async with pausing(table, BEGUN, REST):
        await table.ada.send(table.channel, "I pay.")
        await shows(table, "Oda casts off.")
        await table.ada.send(table.channel, "wait")
        await shows(table, "cut in")

    assert "no reply yet. Play on," in said(await table.host.slash(table.channel, "swipe"))


async def test_between_chapters_a_redo_says_why_nothing_is_played(table):
    await start_adventure(table)
    for words in ("I pay.", "落盘"):
        await table.ada.send(table.channel, words)
    await table.bob.send(table.channel, "I shout.")

    assert "Chapter 2 has not opened" in said(await table.ada.slash(table.channel, "play redo"))


async def test_only_a_turn_of_ones_own_is_taken_back(table):
    await start_adventure(table)
    assert "no turn to play again" in said(await table.ada.slash(table.channel, "play redo"))
    await table.ada.send(table.channel, "I pay.")
    await table.bob.send(table.channel, "SL")

    assert "Only a host" in notices(table)[-1] and len(table.lead.requests) == 1


async def test_a_pace_asked_for_since_holds_for_the_turn_that_is_played_again(table):
    await start_adventure(table)
    await table.ada.send(table.channel, "I pay.")
    await table.ada.slash(table.channel, "chapter density", to="dense")
    await table.ada.slash(table.channel, "chapter temperature", to="hot")

    await table.ada.send(table.channel, "SL")

    assert "one quick beat" in latest_input(table) and "temperature: hot" in latest_input(table)
    assert len(story(table)) == 2 and table.lead.last_prompt.count("I pay.") == 1
