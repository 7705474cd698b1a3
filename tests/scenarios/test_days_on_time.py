"""A day closes once, when its time comes and no reply is being written."""

import asyncio

import pytest

from engine.errors import PlayError
from engine.play import chats, days, playing, rewinding, starting, swipes, timekeeper
from engine.play.moves import Busy
from tests.support.clock import at
from tests.support.evenings import DOWN, HERE, failing, held
from tests.support.list_stage import host_at

ONE_SET = {"summary": 1, "diary": 1, "seeds": 1, "memory": 1}


async def eventually(condition) -> None:
    async with asyncio.timeout(60):
        while not await condition():  # noqa: ASYNC110
            await asyncio.sleep(0.02)


async def test_a_day_ends_at_four_utc_and_only_if_it_was_played(game):
    await game.until("2031-01-07 04:01")
    await game.turn()
    await game.until("2031-01-08 03:59")
    await game.restart()
    assert await game.closed() == []

    await game.until("2031-01-08 04:00")
    await game.restart()
    await game.until("2031-01-09 04:01")
    assert (await game.closed(), await game.cards(), game.calls) == (["whole"], [1], ONE_SET)
    assert len(game.server.lead.requests) == 1


async def test_the_alarm_closes_a_day_by_itself(game):
    await game.turn()
    await game.restart(at="2031-01-07 03:59:59")
    await eventually(game.cards)
    await game.idle()
    assert await game.closed() == ["whole"]


async def test_the_look_round_notices_a_clock_that_jumped(game, monkeypatch):
    monkeypatch.setattr(timekeeper, "LOOK_ROUND_SECONDS", 0.2)
    await game.turn()
    await asyncio.sleep(0.5)
    game.clock.set("2031-01-07 09:00")
    await eventually(game.cards)
    assert await game.closed() == ["whole"]


async def test_a_chat_follows_the_server_until_it_has_a_schedule_of_its_own(game):
    async def next_at(*typed, **options):
        return (await game.do(days.schedule, *typed, **options)).next_at

    await game.turn()
    await next_at("9", "pm new york", scope="server")
    assert await next_at() == at("2031-01-06 21:00-05:00")
    assert await next_at('"23.00"') == at("2031-01-06 23:00-05:00")
    with pytest.raises(PlayError, match="no time zone"):
        await next_at("22:00", "Atlantis")
    await game.until("2031-01-06 22:30-05:00")
    assert await next_at("off") is None
    await game.until("2031-01-09 12:00")
    assert await game.closed() == []

    assert await next_at("default") == at("2031-01-09 21:00-05:00")
    await game.until("2031-01-09 20:59-05:00")
    assert await game.closed() == []
    await game.until("2031-01-09 21:00-05:00")
    assert await game.closed() == ["whole"]


async def test_a_new_schedule_counts_from_now(game):
    await game.turn()
    await game.until("2031-01-06 22:00")
    await game.do(days.schedule, "9pm", scope="server")
    await game.until("2031-01-07 20:59")
    assert await game.closed() == []
    await game.until("2031-01-07 21:00")
    assert await game.closed() == ["whole"]


@pytest.mark.parametrize(
    ("time", "due", "an_hour_on", "next_due"),
    [
        ("01:30", "2031-11-02 01:30-04:00", "2031-11-02 01:31-05:00", "2031-11-03 01:30-05:00"),
        ("02:30", "2031-03-09 03:30-04:00", "2031-03-09 04:31-04:00", "2031-03-10 02:30-04:00"),
    ],
    ids=["clocks go back", "clocks go forward"],
)
async def test_a_day_settles_once_when_the_clocks_change(game, time, due, an_hour_on, next_due):
    await game.do(days.schedule, time, "America/New_York")
    game.clock.set(due)
    await game.later(hours=-6)
    await game.turn()
    for number, moment in enumerate((due, next_due)):
        game.clock.set(moment)
        await game.later(minutes=-1)
        assert len(await game.closed()) == number
        await game.until(moment)
        await game.turn()
        await game.restart(at=an_hour_on)
        assert await game.closed() == ["whole"] * (number + 1)
    assert await game.cards() == [1, 2]


async def test_days_of_downtime_close_one_day(game):
    await game.turn()
    await game.restart(at="2031-01-12 15:00")
    await game.turn()
    await game.until("2031-01-13 03:59")
    assert (await game.closed(), await game.cards(), game.calls) == (["whole"], [1], ONE_SET)


async def test_a_clock_that_is_set_back_does_not_bring_the_same_evening_round(game):
    await game.turn()
    await game.until("2031-01-07 04:01")
    await game.until("2031-01-07 02:00")
    await game.turn()
    await game.until("2031-01-07 04:01")
    assert await game.closed() == ["whole"]
    await game.until("2031-01-08 04:01")
    assert await game.cards() == [1, 2]


async def test_a_clock_that_was_years_fast_does_not_stop_the_days(game):
    await game.until("2040-01-06 12:00")
    await game.turn()
    with failing(game.side["summary"]):
        await game.until("2040-01-07 04:01")
        await game.turn()
    await game.until("2031-01-07 12:00")
    assert await game.closed() == ["whole"]
    await game.until("2031-01-08 04:01")
    assert await game.cards() == [1, 2]


async def test_a_message_that_comes_before_the_alarm_belongs_to_the_new_day(game):
    await game.turn()
    game.clock.set("2031-01-07 04:01")
    await game.turn("Good morning.")
    assert [day.last.turn_number for day in await game.days()] == [1, 2]
    assert await game.cards() == [1]


async def test_two_engines_settle_each_day_once(game):
    await game.second_engine()
    for day in (7, 8, 9):
        await game.turn()
        await game.until(f"2031-01-{day:02} 04:01")
    assert [len(await game.rows(name)) for name in ("boundaries", "settlements")] == [3, 3]
    assert (await game.cards(), game.calls) == ([1, 2, 3], dict.fromkeys(ONE_SET, 3))


async def test_two_engines_that_both_write_a_day_up_commit_it_once(game):
    await game.turn()
    async with held(game.side["memory"], game.ring("2031-01-07 04:01")):
        newcomer = await game.stage.twin().start_engine(game.config, game.clock)
        game.engines.append(newcomer)
        await newcomer.idle()
    await game.idle()
    assert game.calls["summary"] == 2
    assert (len(await game.rows("settlements")), await game.cards()) == (1, [1])


async def test_an_engine_takes_over_from_one_that_died_while_settling(game):
    await game.turn()
    other = await game.second_engine()
    game.clock.set("2031-01-07 04:01")
    async with held(game.side["seeds"], game.engine.timekeeper.wake()):
        await game.engines.pop(0).close()
    game.engine = other
    await game.later(minutes=2)
    assert (await game.closed(), game.calls["summary"]) == (["pending"], 1)
    await game.later(minutes=10)
    assert (await game.closed(), await game.cards()) == (["whole"], [1])


@pytest.mark.parametrize("writing", ["turn", "swipe"])
async def test_a_day_waits_for_a_reply_that_either_engine_is_writing(game, writing, monkeypatch):
    monkeypatch.setattr(timekeeper, "OVERDUE_SECONDS", 0.2)
    await game.turn()
    other = await game.second_engine()
    game.clock.set("2031-01-07 03:59")
    begin = game.say() if writing == "turn" else swipes.swipe(game.engine, host_at(HERE))
    async with held(game.server.lead, begin):
        await game.ring("2031-01-07 04:01")
        await other.idle()
        with pytest.raises(Busy):
            await days.end(other, host_at(HERE))
        assert await game.closed() == []
    await eventually(game.cards)
    await game.idle()
    first, _ = await game.days()
    assert "reply number 2" in first.record.summary
    assert (await game.cards(), len(game.server.lead.requests)) == ([1], 2)


async def test_a_turn_that_a_restart_cut_off_is_finished_before_its_day_closes(game):
    await game.turn()
    game.clock.set("2031-01-07 03:59")
    async with held(game.server.lead, game.say()):
        await game.kill()
    await game.restart(at="2031-01-07 04:01")
    assert [day.last.turn_number for day in await game.days()] == [2, 2]


async def test_a_swipe_that_died_does_not_hold_the_day_open(game):
    async def die_while_swiping():
        await game.turn()
        swiping = asyncio.create_task(swipes.swipe(game.engine, host_at(HERE)))
        async with held(game.server.lead, asyncio.wait([swiping])):
            swiping.cancel()
        await game.restart()

    await die_while_swiping()
    assert await game.do(days.end) == 1
    game.clock.set("2031-01-07 03:59")
    await die_while_swiping()
    await game.until("2031-01-07 04:15")
    assert await game.cards() == [1, 2]


async def test_a_message_with_no_reply_keeps_its_retry_overnight(game):
    await game.turn()
    game.server.lead.will(DOWN)
    await game.turn("I ring the bell.")
    await game.until("2031-01-07 04:01")
    assert [m.button for m in await game.stage.messages(HERE) if m.button] == ["failure"]
    await game.do(playing.retry)
    assert "I ring the bell." in game.server.lead.last_prompt
    assert [day.last.turn_number for day in await game.days()] == [1, 2]


async def test_only_the_branches_that_were_played_close(game):
    await game.do(starting.start_chat, "Oda", place="idle channel")
    await game.turn()
    await game.thread("idle thread")
    await game.thread("busy thread")
    await game.turn(place="busy thread")
    idle = ("idle channel", "idle thread")
    before = [await game.stage.messages(place) for place in idle]

    await game.until("2031-01-07 04:01")
    await game.restart(at="2031-01-09 04:01")
    assert [await game.stage.messages(place) for place in idle] == before
    assert [await game.cards(place) for place in (HERE, "busy thread")] == [[1], [1]]
    assert game.calls == dict.fromkeys(ONE_SET, 2)


async def test_a_thread_opened_on_a_pending_day_shares_its_settlement(game):
    await game.turn()
    with failing(game.side["summary"]):
        await game.until("2031-01-07 04:01")
        await game.thread("thread")
    await game.turn(place="thread")
    assert (await game.cards(), await game.cards("thread")) == ([1], [])
    await game.later(hours=2)
    assert await game.closed() == await game.closed("thread") == ["whole"]
    assert (len(await game.rows("settlements")), game.calls["seeds"]) == (1, 1)
    assert await game.rows("owed") == []


async def test_a_paused_chat_settles_when_it_is_resumed(game):
    await game.turn()
    await game.do(chats.pause)
    await game.until("2031-01-07 04:01")
    await game.restart(at="2031-01-09 12:00")
    assert (await game.closed(), game.calls) == ([], {})
    await game.do(chats.resume)
    assert (await game.closed(), await game.cards()) == (["whole"], [1])


@pytest.mark.parametrize("during", [None, "summary", "memory"])
async def test_a_deleted_chat_leaves_nothing_to_settle(game, during):
    await game.turn()
    deleting = chats.delete(game.engine, host_at(HERE), confirmed=True)
    if during:
        async with held(game.side[during], game.ring("2031-01-07 04:01")):
            await deleting
    else:
        await deleting
    await game.until("2031-01-08 04:01")
    for name in ("boundaries", "settlements", "day_memories", "owed", "outbox", "call_texts"):
        assert await game.rows(name) == []
    assert (await game.cards(), game.calls.get("summary", 0)) == ([], bool(during))


async def test_a_rollback_opens_a_day_again_until_its_next_evening(game):
    await game.turn()
    await game.turn()
    await game.until("2031-01-07 04:01")
    await game.turn()
    await game.do(rewinding.roll_back)
    assert (await game.closed(), await game.cards()) == (["whole"], [1])

    await game.do(rewinding.undo)
    await game.do(rewinding.roll_back, 2)
    await game.restart(at="2031-01-08 03:59")
    assert (await game.closed(), await game.cards(), game.calls) == ([], [], ONE_SET)
    await game.until("2031-01-08 04:01")
    assert (await game.closed(), await game.cards()) == (["whole"], [1])
    assert len(await game.rows("settlements")) == 2


@pytest.mark.parametrize("back", [(rewinding.undo,), (rewinding.load, "dusk")])
async def test_a_pending_day_settles_when_play_comes_back_to_it(game, back):
    await game.turn()
    with failing(game.side["summary"]):
        await game.until("2031-01-07 04:01")
    await game.do(rewinding.save, "dusk")
    await game.do(rewinding.roll_back)
    await game.later(hours=2)
    assert (game.calls, await game.rows("owed")) == ({"summary": 1}, [])
    await game.do(*back)
    assert (await game.closed(), await game.cards()) == (["whole"], [1])


async def test_a_day_that_is_rolled_back_while_it_settles_posts_no_card(game):
    await game.turn()
    async with held(game.side["memory"], game.ring("2031-01-07 04:01")):
        await rewinding.roll_back(game.engine, host_at(HERE))
    await game.idle()
    assert (await game.closed(), await game.cards()) == ([], [])
