"""The picture that `/saves` draws, and loading or branching from its menu."""

import threading
from types import SimpleNamespace

import pytest

from engine.play.room import worldlines
from tests.support.play import controls, play, press, reached, story
from tests.support.table import answer, labels, said
from tests.support.worldlines import pick_save, saves_offered


@pytest.fixture(autouse=True)
async def saved_at_the_weir(table):
    await table.start()
    await play(table, "mill", "weir")
    await table.ada.slash(table.channel, "save", name="Weir")


async def pick(table, player, name="Weir"):
    return await pick_save(player, await player.slash(table.channel, "saves"), name)


def thread_of(table, result):
    (thread,) = table.channel.threads
    assert f"<#{thread.id}>" in said(result)
    return thread


async def test_the_picture_is_drawn_off_the_loop_and_told_in_its_alt_text(table, monkeypatch):
    threads, draw = [], worldlines.picture_of

    def watched(page):
        threads.append(threading.current_thread())
        return draw(page)

    monkeypatch.setattr(worldlines, "picture_of", watched)
    await table.ada.slash(table.channel, "rollback")
    await play(table, "marsh")
    await table.ada.slash(table.channel, "save", name="沼泽")
    message = answer(await table.ada.slash(table.channel, "saves")).message

    assert len(threads) == 1
    assert threads[0] is not threading.current_thread()
    assert message.embeds[0].image.url.endswith("worldlines.png")
    assert message.attachments[0].description == (
        "Worldlines: 2 saves on 2 lines. 沼泽: turn 2, day 1, line 2, from turn 1;"
        " You are here: turn 2, day 1, line 2; Weir: turn 2, day 1, line 1."
    )


async def test_one_who_may_not_load_can_branch_from_the_save_as_it_was(table):
    await table.host.slash(table.channel, "state", correct="time", to="Midwinter")
    picked = await pick(table, table.bob)
    assert labels(picked.message) == ["Load", "Branch", "All saves"]
    await table.restart_bot()

    assert "Only a host" in said(await press(table.bob, picked, "saveload"))
    thread = thread_of(table, await press(table.bob, await pick(table, table.bob), "savebranch"))
    assert thread.name == "Weir"
    assert story(table, thread)[-1:] == reached("weir")
    assert "Midwinter" not in await table.state(thread)
    assert "Midwinter" in await table.state()


async def test_a_save_on_a_correction_branches_with_it(table):
    await table.host.slash(table.channel, "state", correct="time", to="Midwinter")
    await table.ada.slash(table.channel, "save", name="Cold")
    await table.ada.slash(table.channel, "load", name="Weir")
    opened = await press(table.ada, await pick(table, table.ada, "Cold"), "savebranch")
    assert "Midwinter" in await table.state(thread_of(table, opened))


@pytest.mark.parametrize("button", ["saveload", "savebranch"])
async def test_a_button_of_a_save_that_has_moved_does_nothing(table, button):
    picked = await pick(table, table.ada)
    await play(table, "sea")
    await press(
        table.ada, answer(await table.ada.slash(table.channel, "save", name="Weir")), "resave"
    )
    assert "has been moved" in said(await press(table.ada, picked, button))
    assert story(table)[1:] == reached("mill", "weir", "sea")


async def test_pages_open_where_the_place_stands_and_the_menu_follows_the_picture(table):
    for number in range(9):
        await table.ada.slash(table.channel, "save", name=f"Twin {number}")
    last = await table.ada.slash(table.channel, "saves")
    assert [one.label for one in saves_offered(last)] == ["Twin 7", "Twin 8"]

    first = await press(table.ada, answer(last), "saves")
    names = [one.label for one in saves_offered(first)]
    told = answer(first).message.attachments[0].description.split(". ")[2]
    assert [stop.partition(":")[0] for stop in told.split("; ")] == names
    assert "Page 1 of 2. You are on page 2" in said(first)

    picked = await pick_save(table.ada, first, "Weir")
    assert controls(picked.message, "saves") == ["gr:saves:0"]


async def test_a_menu_in_an_old_message_still_loads_at_once(table, monkeypatch):
    await play(table, "sea")
    with monkeypatch.context() as patched:
        patched.setattr("bot.commands.worldlines.picked", SimpleNamespace(id=lambda _: "gr:load"))
        listed = await table.ada.slash(table.channel, "saves")
    message = answer(listed).message
    await table.ada.select(message, [saves_offered(listed)[0].value], custom_id="gr:load")
    assert story(table)[1:] == reached("mill", "weir")
