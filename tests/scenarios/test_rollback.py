"""`/rollback` and Undo."""

import pytest

from tests.support.discord_sim import overlapping, until
from tests.support.model_server import Script
from tests.support.play import (
    GREETING,
    latest_input,
    notices,
    offering,
    play,
    press,
    reached,
    story,
    with_options,
)
from tests.support.table import answer, said


@pytest.fixture(autouse=True)
async def journey(table):
    await table.start()
    await play(table, "mill", "weir", "sea")


async def test_rolled_back_turns_leave_the_view_the_state_and_the_prompt(table):
    await table.ada.slash(table.channel, "rollback", turns=2)
    await table.restart_bot()

    assert story(table) == [GREETING, *reached("mill")]
    (marker,) = notices(table)
    assert "Ada" in marker
    assert "mill landing" in marker
    assert [post.content for post in offering(table, "more")] == reached("mill")
    assert "mill landing" in await table.state()

    await play(table, "marsh")
    assert "weir" not in table.lead.last_prompt
    assert not offering(table, "undo")


async def test_undo_brings_back_replies_choices_and_state(table):
    table.lead.will_say(with_options("Well?", "Dive"), "Splash.")
    await table.ada.send(table.channel, "Hello.")
    await press(table.ada, table.last_post(), "option")
    before = table.texts()
    await table.ada.slash(table.channel, "rollback", turns=3)
    assert not any("Dive" in text for text in table.texts())
    marker = table.last_post()
    await table.restart_bot()

    assert "Only a host" in said(await press(table.bob, marker, "undo"))
    await press(table.ada, marker, "undo")
    assert [text for text in table.texts() if text in before] == before
    assert "sea landing" in await table.state()
    assert "no longer" in said(await press(table.ada, marker, "undo"))


async def test_undo_is_refused_once_the_story_has_gone_another_way(table):
    await table.ada.slash(table.channel, "rollback")
    marker = table.last_post()
    await play(table, "marsh")

    assert "no longer" in said(await press(table.ada, marker, "undo"))
    assert story(table)[1:] == reached("mill", "weir", "marsh")


async def test_a_second_rollback_in_a_row_asks_first(table):
    await table.ada.slash(table.channel, "rollback")
    question = answer(await table.ada.slash(table.channel, "rollback"))
    again = answer(await table.ada.slash(table.channel, "rollback"))
    assert story(table)[1:] == reached("mill", "weir")
    await table.restart_bot()

    await press(table.ada, question, "further")
    assert "moved on" in said(await press(table.ada, again, "further"))
    assert story(table)[1:] == reached("mill")
    assert offering(table, "undo") == [table.last_post()]


async def test_two_rollbacks_in_one_instant_go_back_once(table):
    with overlapping(table.env):
        await table.ada.slash(table.channel, "rollback")
        await table.host.slash(table.channel, "rollback")
    await table.env.settle()

    assert story(table)[1:] == reached("mill", "weir")


async def test_a_rollback_that_goes_too_far_or_over_anothers_turn_is_refused(table):
    await table.bob.send(table.channel, "I wave.")
    await play(table, "marsh")
    before = table.texts()

    assert "5" in said(await table.host.slash(table.channel, "rollback", turns=6))
    assert "Only a host" in said(await table.bob.slash(table.channel, "rollback"))
    assert "Only a host" in said(await table.ada.slash(table.channel, "rollback", turns=2))
    assert table.texts() == before

    await table.host.slash(table.channel, "rollback", turns=5)
    assert story(table) == [GREETING]


async def test_a_message_with_no_reply_is_the_first_thing_taken_back(table):
    table.lead.will(Script(status=500))
    await table.bob.send(table.channel, "I wave.")
    assert "Only a host" in said(await table.ada.slash(table.channel, "rollback"))
    await table.bob.slash(table.channel, "rollback")
    assert story(table)[1:] == reached("mill", "weir", "sea")
    assert not offering(table, "retry")

    await press(table.bob, table.last_post(), "undo")
    await press(table.bob, table.last_post(), "retry")
    assert "Bob: I wave." in latest_input(table)


async def test_a_rollback_that_meets_a_new_message_never_claims_what_it_did_not_do(table):
    with overlapping(table.env):
        await table.host.slash(table.channel, "rollback")
        await table.bob.send(table.channel, "I wave.")
    await table.env.settle()

    assert "Bob: I wave." in latest_input(table)
    assert bool(notices(table)) == ("They reach the sea." not in story(table))


async def test_a_long_rollback_is_cleared_away_even_if_the_bot_dies_halfway(table):
    await play(table, *(f"isle {n}" for n in range(17)))
    with overlapping(table.env):
        await table.ada.slash(table.channel, "rollback", turns=19)
        await until(lambda: len(story(table)) < 8)
    await table.kill_bot()
    await table.start_bot()

    assert story(table) == [GREETING, *reached("mill")]
    assert len(notices(table)) == 1
