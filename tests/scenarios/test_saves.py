"""`/save`, `/load` and `/saves`."""

import pytest

from tests.support.model_server import Script
from tests.support.play import controls, notices, offering, play, press, reached, story
from tests.support.table import answer, said
from tests.support.worldlines import pick_save, saves_offered


async def menu_text(table) -> str:
    offered = saves_offered(await table.ada.slash(table.channel, "saves"))
    return "\n".join(f"{one.label} {one.description}" for one in offered)


@pytest.fixture(autouse=True)
async def saved_at_the_weir(table):
    await table.start()
    await play(table, "mill", "weir")
    await table.ada.slash(table.channel, "save", name="Before the sea")


async def test_a_load_goes_back_and_undo_returns(table):
    await play(table, "sea")
    await table.restart_bot()
    await table.ada.slash(table.channel, "load", name="before the SEA")

    assert story(table)[1:] == reached("mill", "weir")
    assert "Before the sea" in notices(table)[-1]
    assert "weir landing" in notices(table)[-1]
    assert "weir landing" in await table.state()

    await press(table.ada, table.last_post(), "undo")
    assert story(table)[1:] == reached("mill", "weir", "sea")
    assert "sea landing" in await table.state()


async def test_a_load_crosses_to_a_line_that_was_left_behind(table):
    await table.ada.slash(table.channel, "rollback")
    await table.ada.slash(table.channel, "swipe")
    await play(table, "marsh", "fen")
    await table.ada.slash(table.channel, "load", name="Before the sea")
    assert story(table)[1:] == reached("mill", "weir")
    assert [post.content for post in offering(table, "more")] == reached("weir")

    await play(table, "sea")
    assert "They reach the mill." in table.lead.last_prompt
    assert "marsh" not in table.lead.last_prompt


async def test_a_save_keeps_its_own_take_and_corrections(table):
    await table.ada.slash(table.channel, "swipe")
    await table.host.slash(table.channel, "state", correct="time", to="Midwinter")
    await table.ada.slash(table.channel, "load", name="Before the sea")

    assert story(table)[1:] == reached("mill", "weir")
    assert "Midwinter" not in await table.state()


async def test_saves_are_listed_with_their_scenes_and_load_from_the_list(table):
    await play(table, "sea")
    await table.ada.slash(table.channel, "save", name="海边")
    listed = await table.ada.slash(table.channel, "saves")
    for fact in ("Before the sea", "weir landing", "海边", "sea landing"):
        assert fact in await menu_text(table)
    choices = await table.ada.autocomplete(table.channel, "load", "name", "bef")
    assert [choice["name"] for choice in choices] == ["Before the sea"]

    await press(table.ada, await pick_save(table.ada, listed, "Before the sea"), "saveload")
    assert story(table)[1:] == reached("mill", "weir")


async def test_a_name_in_use_is_moved_only_by_its_owner_and_after_asking(table):
    await play(table, "sea")
    refused = await table.bob.slash(table.channel, "save", name="Before the sea")
    assert not controls(answer(refused).message)
    question = answer(await table.ada.slash(table.channel, "save", name="before the sea"))
    assert "weir landing" in await menu_text(table)

    await press(table.ada, question, "resave")
    listed = await menu_text(table)
    assert "sea landing" in listed
    assert "weir landing" not in listed


async def test_once_others_play_only_a_host_may_load(table):
    await table.bob.send(table.channel, "I wave.")
    assert "Only a host" in said(await table.ada.slash(table.channel, "load", name="Before"))
    assert "/saves" in said(await table.host.slash(table.channel, "load", name="Nowhere"))
    assert len(story(table)) == 4

    await table.host.slash(table.channel, "load", name="Before the sea")
    assert story(table)[1:] == reached("mill", "weir")


async def test_a_load_leaves_an_unanswered_message_behind(table):
    table.lead.will(Script(status=500))
    await table.ada.send(table.channel, "I sink the boat.")
    await table.ada.slash(table.channel, "load", name="Before the sea")
    assert not offering(table, "retry")

    await play(table, "sea")
    assert "sink" not in table.lead.last_prompt
