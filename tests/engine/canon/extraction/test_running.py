import asyncio
import threading
from dataclasses import replace

import pytest
import sqlalchemy as sa

from engine.canon import library
from engine.canon.extraction.running import CALLS_AT_ONCE, MOST_FAILURES_IN_A_ROW, Run
from engine.errors import NotAllowed, PlayError
from engine.models.tables import model_calls
from engine.outages import NoConnection
from engine.play import recovery
from engine.play.canon import extracting
from engine.play.canon.extractor import ABANDONED_SECONDS
from tests.support.chronicler import question
from tests.support.discord_sim import until
from tests.support.extractions import ADMIN, FERRY, long_play, open_desk, plain_reading
from tests.support.model_server import Script, wait_until

PLAY = long_play(6)


async def held_up(desk, *, after: int):
    """Begin, answer so many calls, and hold the next. Returns the task and what holds them."""
    gate, held = threading.Event(), []
    full = threading.Event()

    def answer(body):
        if len(desk.asked) <= after:
            return plain_reading(body)
        held.append(body)
        if len(held) == CALLS_AT_ONCE:
            full.set()
        return Script(plain_reading(body), gate=gate)

    await desk.load(PLAY)
    desk.server.side.default = answer
    task = await extracting.begin(desk.engine, ADMIN, "")
    await asyncio.wait_for(wait_until(full), 20)
    desk.server.side.default = plain_reading
    return task, gate


async def test_the_estimate_is_of_the_calls_that_are_then_made(desk):
    await desk.load(PLAY)
    before, told = await extracting.estimate(desk.engine, ADMIN, ""), []
    assert (desk.asked, (await desk.progress()).state) == ([], "not begun")

    async def tell(progress):
        told.append(progress)

    await (await extracting.begin(desk.engine, ADMIN, "", tell))

    assert (before.left, before.done, before.calls, len(desk.asked)) == (6, 0, 12, 12)
    assert before.cost == pytest.approx((before.tokens_in * 2 + before.tokens_out * 10) / 1e6)
    assert (told[0].done, told[0].total) == (0, 6)
    assert told[-1] == extracting.Progress("done", 6, 6, 0, 18, 0)
    after = await extracting.estimate(desk.engine, ADMIN, "")
    assert (after.left, after.done, after.calls, after.cost) == (0, 6, 0, 0)
    async with desk.engine.db.read() as tx:
        logged = await tx.rows(sa.select(*model_calls.c["server_id", "purpose", "model"]))
    assert logged == [("server", "canon", "side")] * 12


async def test_a_kill_costs_only_the_calls_that_were_under_way(desk):
    await held_up(desk, after=5)
    await desk.restart()

    assert await desk.progress() == extracting.Progress("done", 6, 6, 0, 18, 0)
    assert len(desk.asked) == 12 + CALLS_AT_ONCE


async def test_only_the_kind_of_process_that_began_it_takes_it_up(desk):
    await held_up(desk, after=0)
    desk.clock.advance(ABANDONED_SECONDS + 1)
    await desk.restart(lambda place_id: place_id == "terminal-1", "terminal")
    assert len(desk.asked) == CALLS_AT_ONCE

    await desk.restart(lambda place_id: False, "server")
    assert (await desk.progress()).state == "done"


async def test_a_run_that_may_be_alive_in_another_window_is_left_to_it(desk):
    await held_up(desk, after=0)
    await desk.restart(lambda place_id: False, "server")
    assert len(desk.asked) == CALLS_AT_ONCE


async def test_a_changed_file_pays_for_the_changed_stretch_and_moves_the_rest(desk):
    await desk.load(PLAY)
    await desk.extract()
    before = {(one.who, one.text): one.first for one in await desk.claims()}
    desk.asked.clear()

    await desk.load(PLAY.replace("Oda: We counted barge0x4 ", "Oda: Look!\nOda: We saw barge0x4 "))
    assert (await desk.progress()).state == "changed"
    await desk.restart()
    assert (desk.asked, (await desk.progress()).kept) == ([], 15)
    estimate = await extracting.estimate(desk.engine, ADMIN, "")
    assert (estimate.left, estimate.done, estimate.calls) == (1, 5, 2)

    assert (await desk.extract()).state == "done"
    assert len(desk.asked) == 2
    moved = {(one.who, one.text): one.first - 1 for one in await desk.claims()}
    assert moved == before


async def test_a_file_that_changes_during_a_run_is_read_as_it_now_is(desk):
    task, gate = await held_up(desk, after=2)
    await desk.load("\n" + PLAY)
    gate.set()
    await task

    lines = ("\n" + PLAY).splitlines()
    made = await desk.claims()
    assert (len(made), len(desk.asked)) == (18, 12)
    assert all(one.text.endswith(lines[one.first - 1].partition(": ")[2]) for one in made)


async def test_an_unusable_answer_is_recorded_skipped_and_retried_when_asked(desk):
    def answer(body):
        is_bad = "barge2x0" in question(body) and "remember" in question(body)
        return "I cannot help with that." if is_bad else plain_reading(body)

    await desk.load(PLAY)
    desk.server.side.default = answer
    assert await desk.extract() == extracting.Progress("done", 5, 6, 1, 16, 0)
    [failed] = (await extracting.audit(desk.engine, ADMIN, "")).failed_stretches
    assert (failed.first, failed.last) == (146, 216)

    desk.asked.clear()
    desk.server.side.default = plain_reading
    await desk.restart()
    assert desk.asked == []
    assert await desk.extract() == extracting.Progress("done", 6, 6, 0, 18, 0)
    assert len(desk.asked) == 1


async def test_a_model_that_always_fails_is_not_paid_to_the_end(desk):
    await desk.load(long_play(16))
    desk.server.side.default = lambda body: "No."
    progress = await desk.extract()

    assert progress.state == "stopped" and "in a row failed" in progress.problem
    assert progress.failed < MOST_FAILURES_IN_A_ROW + CALLS_AT_ONCE


async def test_an_outage_halts_it_and_loses_nothing(desk):
    await desk.load(PLAY)
    down = Script(status=402, error="Insufficient credits")
    desk.server.side.default = lambda body: plain_reading(body) if len(desk.asked) < 8 else down
    progress = await desk.extract()
    assert (progress.state, progress.failed) == ("halted", 0)
    assert "out of credit" in progress.problem

    desk.asked.clear()
    desk.server.side.default = plain_reading
    await desk.restart()
    assert await desk.progress() == extracting.Progress("done", 6, 6, 0, 18, 0)
    assert len(desk.asked) == 12 - 7


async def test_a_stop_holds_through_a_restart(desk):
    task, _ = await held_up(desk, after=4)
    assert (await extracting.stop(desk.engine, ADMIN, "")).state == "stopped"
    await task
    await desk.restart()

    assert len(desk.asked) == 4 + CALLS_AT_ONCE
    assert (await desk.extract()).done == 6


async def test_removing_the_canon_stops_it(desk):
    task, gate = await held_up(desk, after=0)
    async with desk.engine.db.write() as tx:
        await library.remove(tx, desk.canon)
    gate.set()
    await task

    assert (len(desk.asked), await desk.claims()) == (CALLS_AT_ONCE, [])


async def test_asking_twice_pays_once_and_play_does_not_wait(desk):
    task, gate = await held_up(desk, after=1)
    assert await extracting.begin(desk.engine, ADMIN, "") is task
    await asyncio.wait_for(desk.engine.idle(), 10)
    gate.set()
    await task

    assert (len(desk.asked), (await desk.progress()).state) == (12, "done")


async def test_progress_that_cannot_be_shown_does_not_stop_it(desk):
    async def tell(progress):
        raise ConnectionError

    await desk.load(FERRY)
    await (await extracting.begin(desk.engine, ADMIN, "", tell))
    assert (await desk.progress()).state == "done"


@pytest.mark.parametrize("name", ["estimate", "begin", "stop", "audit"])
async def test_it_is_for_admins(desk, name):
    await desk.load(FERRY)
    with pytest.raises(NotAllowed):
        await getattr(extracting, name)(desk.engine, replace(ADMIN, manages_server=False), "")


async def test_a_small_context_has_whole_prompts_and_a_tiny_one_is_refused(tmp_path):
    async with open_desk(tmp_path, context_tokens=2048) as desk:
        await desk.load(long_play(1))
        assert (await desk.extract()).done > 1
        assert all(question(body).startswith(("Scene:", "Present:")) for body in desk.asked)
    async with open_desk(tmp_path, context_tokens=1024) as desk:
        with pytest.raises(PlayError, match="context is too small"):
            await extracting.begin(desk.engine, ADMIN, "")


async def test_it_goes_on_by_itself_when_the_database_is_back(desk, monkeypatch):
    async def away(_):
        raise NoConnection

    await desk.load(PLAY)
    monkeypatch.setattr(recovery, "FIRST_WAIT_SECONDS", 0.01)
    with monkeypatch.context() as patch:
        patch.setattr(Run, "read", away)
        await (await extracting.begin(desk.engine, ADMIN, ""))
    await until(lambda: len(desk.asked) == 12 and not desk.engine.extractor.tasks)
    assert (await desk.progress()).state == "done"
