"""What is under way, said twice or said meanwhile as a chapter opens, ends or is reopened."""

import asyncio

import pytest

from engine.play import hearing
from engine.play.adventure import chapter_planning
from tests.scenarios.test_chapter_ending import ROWS, faulted, played
from tests.support.adventures import (
    begin_adventure,
    card_of,
    cards_of,
    chapter_in,
    start_adventure,
)
from tests.support.company import OPTIONS, do, showing, the, turns
from tests.support.evenings import HERE
from tests.support.list_stage import host_at
from tests.support.panels import press_id, set_to, words
from tests.support.play import controls, latest_input, story
from tests.support.table import labels, said


async def two_at(table, setting, value):
    await start_adventure(table, quiet_seconds=60)
    table.lead.will_say(OPTIONS)
    await table.ada.send(table.channel, "I wave.")
    await set_to(table, setting, value)
    for player in (table.ada, table.bob):
        await do(table, player, "join")


async def test_the_end_of_a_chapter_calls_off_its_vote_and_no_other_opens(table):
    await two_at(table, "options_go", "vote")
    await table.ada.click(the(table, "Oda waits."), label="Pay")
    ballot = controls(the(table, "What happens next?"), "option")[0]
    await table.ada.slash(table.channel, "chapter end")

    assert labels(the(table, "The vote is off, as chapter 1 has ended.")) == []
    assert "has not opened" in words(await press_id(table.bob, table.channel, ballot))
    await table.ada.click(card_of(table, "Chapter 2"), label="Confirm")
    assert "Pay" not in latest_input(table) and not showing(table, "What happens next?")


@pytest.mark.parametrize("rule", ["in rounds", "after a quiet"])
async def test_a_move_that_waits_is_said_to_be_kept_for_the_next_chapter(table, rule):
    await two_at(table, "turns", rule)
    await table.ada.send(table.channel, "I go ashore.")
    await table.ada.slash(table.channel, "chapter end")
    assert the(table, "What Ada had ready is kept for the next chapter.")
    assert not showing(table, "Waiting for")

    await table.ada.click(card_of(table, "Chapter 2"), label="Confirm")
    await table.bob.send(table.channel, "I tie up.")
    await table.host.slash(table.channel, "settings", setting="turns", value="at once")
    assert turns(table) == 2 and "Ada: I go ashore.\nBob: I tie up." in latest_input(table)


async def test_a_grave_fault_is_closed_only_by_one_who_says_anyway(table):
    await faulted(table)
    await table.ada.send(table.channel, "落盘")
    assert the(table, "has ended with a grave fault")
    assert "anyway" in said(await table.ada.slash(table.channel, "chapter end"))
    assert not cards_of(table, "End of chapter") and card_of(table, "grave fault")

    await table.ada.slash(table.channel, "chapter end", anyway=True)
    assert card_of(table, "End of chapter 1")


async def test_a_second_confirm_is_no_move_and_a_later_one_is(table):
    await begin_adventure(table)
    await table.ada.send(table.channel, "确认")
    await table.bob.send(table.channel, "确认")
    assert turns(table) == 1 and the(table, "confirmed already")

    await table.ada.send(table.channel, "I ask the fare.")
    await table.bob.send(table.channel, "确认")
    assert "Bob: 确认" in latest_input(table)


async def test_two_at_once_confirm_a_new_plan_once(game):
    await played(game, "They reach the weir.")
    await game.do(chapter_planning.edit, direction="By the marsh.")
    await asyncio.gather(*(hearing.hear(game.engine, host_at(HERE), "确认") for _ in "ab"))
    await game.idle()

    (warning,) = await game.shown("warning")
    assert "confirmed already" in warning and len(game.server.lead.requests) == 1
    assert (await chapter_in(game.engine)).plan.direction == "By the marsh."


@pytest.mark.parametrize("wanted", [True, False])
async def test_back_to_play_asks_before_it_plays_what_was_said_meanwhile(table, wanted):
    await faulted(table)
    await table.ada.send(table.channel, "Wasn't he dead?")
    await table.ada.click(card_of(table, "grave fault"), label="Back to play")
    assert turns(table) == 2

    if wanted:
        await table.ada.click(the(table, "What Ada said meanwhile"), label="Retry")
    else:
        await table.ada.slash(table.channel, "rollback")
        await table.ada.slash(table.channel, "swipe")
    assert turns(table) == 3
    assert ("dead?" in table.lead.last_prompt) == (ROWS in story(table)) == wanted


async def test_an_answer_with_no_label_is_for_what_the_plan_asks(table):
    await begin_adventure(table, {"name": "Oda", "description": "She rows.", "scenario": "Flood."})
    await table.ada.slash(table.channel, "chapter setup", answer="Ada dives.")
    assert "Answer" not in labels(card_of(table, "Chapter 1"))
    assert "asks nothing" in said(await table.ada.slash(table.channel, "chapter setup", answer="?"))

    await table.ada.send(table.channel, "confirm")
    assert "The players' characters: Ada dives." in table.lead.last_prompt
    assert "Premise: Ada" not in table.lead.last_prompt


@pytest.mark.parametrize("typed", ["落盘", "帮回章节规划 去磨坊", "/roll nonsense"])
async def test_a_phrase_killed_just_after_its_deed_is_not_done_again(table, monkeypatch, typed):
    await start_adventure(table)
    await table.ada.send(table.channel, "I wave.")
    done, deeds = hearing._done, []

    async def die_after(*given, in_order=False):
        await done(*given, in_order=in_order)
        if in_order:
            deeds.append(typed)
            raise asyncio.CancelledError

    monkeypatch.setattr(hearing, "_done", die_after)
    await table.ada.send(table.channel, typed)
    await table.restart_bot()

    assert deeds == [typed]
