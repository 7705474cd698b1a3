"""Options, the free answer, and presses that come too late."""

import pytest

from tests.support.discord_sim import overlapping, until
from tests.support.model_server import Script
from tests.support.play import (
    answered,
    controls,
    latest_input,
    notices,
    offering,
    pausing,
    press,
    story,
    with_options,
)
from tests.support.table import said, text_of


@pytest.fixture
async def question(table):
    await table.start()
    table.lead.will_say(with_options("Coin or water?", "Pay", "Swim"))
    await table.ada.send(table.channel, "Hello.")
    return table.last_post()


async def test_a_click_is_that_players_input_even_after_a_day_and_a_restart(table, question):
    await table.env.advance_time(86_400)
    await table.restart_bot()
    await press(table.bob, question, "option", 1)

    assert "Bob: Swim" in latest_input(table)
    asked, choice, reply = table.texts()[1:]
    assert (asked, reply) == ("Coin or water?", "This is reply number 1.")
    assert "Bob" in choice
    assert "Swim" in choice
    assert not offering(table, "option")


async def test_nine_long_options_can_be_read_in_full_and_are_played_in_full(table):
    await table.start()
    options = [f"Take road {n}, " + "past the old mill " * 8 + f"to gate {n}" for n in range(9)]
    table.lead.will_say(with_options("Which way?", *options))
    await table.ada.send(table.channel, "Hello.")

    post = table.last_post()
    assert all(option in text_of(post) for option in options)
    assert len(controls(post, "option")) == 9
    await press(table.ada, post, "option", 8)
    assert f"Ada: {options[8]}" in latest_input(table)
    assert options[0] not in "".join(map(text_of, table.posts()))


async def test_a_free_answer_is_played_and_shown(table, question):
    form = await press(table.bob, question, "free")
    await table.restart_bot()
    await table.bob.submit_modal(form, {"text": "I fly. ((can I?))"})

    assert latest_input(table).endswith("Bob: I fly.")
    (choice,) = notices(table)
    assert "Bob" in choice
    assert "I fly." in choice


async def test_a_free_answer_that_took_a_while_to_type_is_not_lost(table, question):
    form = await press(table.bob, question, "free")
    await press(table.ada, question, "option")
    await table.bob.submit_modal(form, {"text": "I fly."})

    assert "Bob: I fly." in latest_input(table)


async def test_a_late_click_gets_a_private_note_and_changes_nothing(table, question):
    await press(table.ada, question, "option")
    before = table.texts()
    for action in ("option", "free", "new"):
        assert "moved on" in said(await press(table.ada, question, action))

    assert table.texts() == before
    assert len(table.lead.requests) == 2


async def test_of_two_players_who_click_at_once_one_chooses(table, question):
    with overlapping(table.env):
        ada = await press(table.ada, question, "option", 0)
        bob = await press(table.bob, question, "option", 1)
    await table.env.settle()

    # On PostgreSQL they run side by side, so either may be the first.
    (late,) = (one for one in (ada, bob) if one.followups)
    assert late.followups[-1].ephemeral
    assert len(notices(table)) == 1
    prompt = table.lead.last_prompt
    assert ("Ada: Pay" in prompt, "Bob: Swim" in prompt) == (late is bob, late is ada)
    assert len(story(table)) == 3


async def test_an_option_of_a_reply_that_is_being_replaced_is_refused(table, question):
    async with pausing(table, "No crossing today. ") as swipe:
        await press(table.ada, question, "new")
        await until(swipe.held.is_set)
        assert await answered(await press(table.bob, question, "option"))

    assert table.texts()[1:] == ["No crossing today."]


@pytest.mark.parametrize("action", ["new", "take"])
async def test_an_option_is_never_played_against_another_take(table, question, action):
    await press(table.ada, question, "new")
    await press(table.ada, table.last_post(), "take")
    question = table.last_post()
    with overlapping(table.env):
        await press(table.ada, question, action)
        await press(table.bob, question, "option")
    await table.env.settle()
    await table.ada.send(table.channel, "Well?")

    prompt = table.lead.last_prompt
    assert ("Bob: Pay" in prompt) == ("Coin or water?" in prompt)


async def test_a_rollback_offers_the_options_again(table, question):
    await press(table.ada, question, "option", 0)
    await table.ada.slash(table.channel, "rollback")
    assert offering(table, "option") == [question]

    await press(table.ada, question, "option", 1)
    assert "Ada: Swim" in latest_input(table)
    assert "Ada: Pay" not in table.lead.last_prompt
    assert not any("Pay" in notice for notice in notices(table))


async def test_a_choice_that_met_a_failure_is_shown_once_and_retried(table, question):
    table.lead.will(Script(status=500))
    await press(table.ada, question, "option")
    await press(table.ada, table.last_post(), "retry")

    choice, reply = table.texts()[2:]
    assert "Pay" in choice
    assert reply == "This is reply number 1."
