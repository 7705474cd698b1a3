"""The scribe may be late, down or foolish. Play goes on, and the state comes right."""

import threading

from tests.support.discord_sim import overlapping, until
from tests.support.model_server import Script
from tests.support.play import (
    gains,
    latest_input,
    loses,
    moves_to,
    notices,
    offering,
    play,
    press,
    shows,
    story,
)
from tests.support.table import patch


def late(text: str) -> Script:
    return Script(text, gate=threading.Event())


async def test_the_next_turn_is_told_what_the_scribe_recorded(table):
    await table.start()
    await play(table, "mill", "weir")

    assert "mill landing" in latest_input(table)
    assert "They reach the weir." in table.scribe.last_prompt


async def test_play_goes_on_without_a_late_scribe_and_its_patches_land_in_order(table):
    await table.start()
    await table.restart_bot(scribe_wait_seconds=0.01)
    first = table.scribe.will(late(gains("gold", 87)), Script(loses("gold", 10)))
    with overlapping(table.env):
        await table.ada.send(table.channel, "I find gold.")
        await until(first.held.is_set)
        await table.ada.send(table.channel, "I spend gold.")
        await shows(table, "reply number 2")
        assert len(table.scribe.requests) == 1
        first.gate.set()
    await table.env.settle()

    assert "77" in await table.state()


async def test_a_late_patch_lands_on_its_own_take_and_no_other(table):
    await table.start()
    first = table.scribe.will(late(gains("eel")))
    with overlapping(table.env):
        await table.ada.send(table.channel, "I fish for eel.")
        await until(first.held.is_set)
        await table.ada.slash(table.channel, "swipe")
        await shows(table, "reply number 2")
        first.gate.set()
    await table.env.settle()
    assert "eel" not in await table.state()

    await press(table.ada, table.last_post(), "take")
    assert "eel" in await table.state()


async def test_a_branch_opened_before_the_scribe_is_done_shares_its_patch(table):
    await table.start()
    first = table.scribe.will(late(moves_to("Eel Weir")))
    with overlapping(table.env):
        await table.ada.send(table.channel, "Onward.")
        await until(first.held.is_set)
        await table.ada.slash(table.channel, "branch", name="aside")
        (thread,) = await until(lambda: table.channel.threads)
        await shows(table, "reply number 1", thread)
        first.gate.set()
    await table.env.settle()

    assert "Eel Weir" in await table.state(thread)
    assert len(table.scribe.requests) == 1


async def test_a_patch_that_a_kill_interrupted_is_made_after_the_restart(table):
    await table.start()
    first = table.scribe.will(late(moves_to("Nowhere")), Script(moves_to("Eel Weir")))
    with overlapping(table.env):
        await table.ada.send(table.channel, "Onward.")
        await until(lambda: first.held.is_set() and len(story(table)) == 2)
    await table.kill_bot()
    await table.start_bot()

    assert len(table.scribe.requests) == 2
    assert "Eel Weir" in await table.state()


async def test_a_failed_patch_is_caught_up_without_troubling_anyone(table):
    await table.start()
    table.scribe.will(Script(status=500), Script(gains("gold", 87)), Script(loses("gold", 10)))
    await table.ada.send(table.channel, "I find gold.")
    await table.ada.send(table.channel, "I spend gold.")

    assert "77" in await table.state()
    assert notices(table) == []


async def test_a_scribe_that_keeps_failing_is_reported_once_and_catches_up(table):
    await table.start()
    table.scribe.default = lambda _: Script(status=500)
    for turn in range(4):
        await table.ada.send(table.channel, "I find 11 gold.")
        if turn == 2:
            await table.restart_bot()
    (report,) = notices(table)
    assert "scribe" in report
    assert len(story(table)) == 5
    assert offering(table, "more")

    table.scribe.default = lambda _: gains("gold", 11)
    await table.ada.send(table.channel, "I find 11 gold.")
    assert "55" in await table.state()


async def test_junk_from_the_scribe_changes_nothing_and_holds_nothing_up(table):
    await table.start()
    junk = [{"op": "explode"}, {"op": "set_time", "time": ["noon"]}, 7, None]
    table.scribe.will_say(patch(*junk, {"op": "set_place", "place": "Eel Weir"}))
    await table.ada.send(table.channel, "Onward.")
    assert "Eel Weir" in await table.state()
    assert "noon" not in await table.state()

    table.scribe.default = lambda body: (
        "I cannot help with that." if "A riddle" in str(body) else moves_to("Salt Marsh")
    )
    for text in ("A riddle.", "Onward.", "Onward."):
        await table.ada.send(table.channel, text)
    assert "Salt Marsh" in await table.state()
