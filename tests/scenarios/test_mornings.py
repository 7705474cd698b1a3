"""A day's first scene: asked for, or posted unprompted at most once until someone answers."""

import pytest

from engine.errors import Stale
from engine.play import days, rewinding, settings
from tests.support.evenings import DOWN, failing, held
from tests.support.play import offering, press, story
from tests.support.table import said


@pytest.fixture
async def early(game):
    """Day 1 has a turn, and the host lets mornings be posted."""
    await game.do(settings.change, "mornings", "post")
    await game.turn()
    return game


def scenes(game) -> int:
    """How often the lead has been asked for anything but a reply to the usual words."""
    return sum(
        "I row." not in body["messages"][-1]["content"] for body in game.server.lead.requests
    )


async def test_a_morning_is_posted_once_until_someone_answers(early):
    await early.second_engine()
    await early.until("2031-01-07 04:01")
    *_, card, morning = await early.stage.messages("channel")
    assert (card.notice.kind, morning.kind) == ("evening", "reply")
    assert "A heron brings a letter." in early.server.lead.last_prompt

    await early.until("2031-01-08 04:01")
    await early.restart(at="2031-01-09 04:01")
    await early.do(rewinding.roll_back)
    await early.do(days.rebuild, 1)
    await early.restart(at="2031-01-10 04:01")
    assert (scenes(early), await early.cards()) == (1, [1])

    await early.turn()
    await early.until("2031-01-11 04:01")
    assert (scenes(early), await early.cards()) == (2, [1, 2])


async def test_no_morning_follows_a_player_who_got_there_first(early):
    with failing(early.side["summary"]):
        await early.until("2031-01-07 04:01")
    await early.turn()
    await early.do(rewinding.roll_back)
    await early.restart(at="2031-01-08 04:01")
    assert (scenes(early), await early.cards()) == (0, [1])


async def test_the_morning_is_posted_where_the_day_closed(early):
    with failing(early.side["summary"]):
        await early.until("2031-01-07 04:01")
    await early.thread("thread")
    await early.later(minutes=2)
    assert len(await early.shown("reply", "thread")) == 1
    assert (scenes(early), len(await early.shown("reply"))) == (1, 3)


async def test_a_morning_that_fails_is_not_tried_again_unasked(early):
    early.server.lead.will(DOWN)
    await early.until("2031-01-07 04:01")
    await early.restart(at="2031-01-08 04:01")
    assert scenes(early) == 1
    assert "/day begin" in (await early.shown("warning"))[0]
    await early.do(days.begin)
    assert len(await early.shown("reply")) == 3


async def test_a_morning_that_a_restart_cut_off_leaves_no_draft(early):
    async with held(early.server.lead, early.ring("2031-01-07 04:01")):
        await early.kill()
    await early.restart()
    assert (scenes(early), await early.shown("draft"), await early.cards()) == (1, [], [1])


async def test_a_scene_that_was_asked_for_is_set_once_and_is_not_play(game):
    await game.turn()
    await game.until("2031-01-07 04:01")
    assert scenes(game) == 0
    await game.do(days.begin)
    with pytest.raises(Stale, match="scene is set"):
        await game.do(days.begin)
    await game.until("2031-01-08 04:01")
    assert (scenes(game), await game.cards()) == (1, [1])


async def test_the_evening_cards_button_begins_the_day_once(table):
    await table.start()
    await table.ada.send(table.channel, "I row.")
    await table.ada.slash(table.channel, "day end")
    (card,) = offering(table, "begin")
    table.lead.will_say("Dawn comes up grey.")
    await press(table.ada, card, "begin")
    assert "moved on" in said(await press(table.bob, card, "begin"))
    assert story(table)[2:] == ["Dawn comes up grey."]
