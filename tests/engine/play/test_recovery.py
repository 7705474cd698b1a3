import asyncio

import pytest
import sqlalchemy as sa
from structlog.testing import capture_logs

from engine.outages import NoConnection, outage_of
from engine.play import hearing, playing, recovery
from engine.play.background import Background
from engine.play.engine import Engine
from engine.store.baton import Baton
from engine.store.connections import lane
from tests.support.discord_sim import until
from tests.support.list_stage import ListStage, host_at
from tests.support.long_chat import start_long_chat
from tests.support.model_server import ModelServer
from tests.support.table import make_config

SEAT = host_at("channel", event_id="message")


@pytest.fixture
async def playing_at(tmp_path):
    with ModelServer() as server:
        engine = await (stage := ListStage()).start_engine(make_config(tmp_path, server))
        await start_long_chat(engine, SEAT, 1)
        await engine.idle()
        yield engine, stage, server
        await engine.close()


async def limit_pages(engine: Engine, pages: int) -> None:
    """SQLite takes a limit below the file's size for that size."""
    async with engine.db.read() as tx:
        await tx.value(sa.text(f"PRAGMA max_page_count = {pages}"))


@pytest.mark.sqlite
async def test_a_turn_is_not_paid_for_again_until_there_is_room(playing_at, monkeypatch):
    engine, stage, server = playing_at
    monkeypatch.setattr(recovery, "FIRST_WAIT_SECONDS", 0.01)
    await playing.say(engine, SEAT, "I row. " * 600, answer=False)
    await limit_pages(engine, 1)
    await playing.answer_waiting(engine, "channel")
    await until(lambda: engine.recovery.waiting)
    calls = len(server.lead.requests)
    await asyncio.sleep(0.15)
    assert engine.recovery.waiting and len(server.lead.requests) == calls

    await limit_pages(engine, 2**30)
    await until(lambda: not engine.recovery.waiting and len(server.lead.requests) > calls)
    await engine.idle()
    shown = [message.text for message in await stage.messages("channel")]
    assert sum("This is reply" in text for text in shown) == 1


async def test_a_fault_before_the_turn_begins_offers_retry(playing_at, monkeypatch):
    engine, stage, _ = playing_at
    with monkeypatch.context() as patch:
        patch.setattr(Engine, "_is_due", lambda *_: 1 / 0)
        await playing.say(engine, SEAT, "I row.")
        await engine.idle()
    assert (await stage.messages("channel"))[-1].button == "failure"

    await playing.retry(engine, SEAT)
    await engine.idle()
    assert "This is reply" in (await stage.messages("channel"))[-1].text


async def test_our_own_faults_are_no_outage(playing_at):
    engine, *_ = playing_at
    with pytest.raises(sa.exc.DBAPIError) as caught:
        async with engine.db.read() as tx:
            await tx.value(sa.text("SELECT nothing_here FROM nowhere"))
    assert outage_of(caught.value) is None
    assert outage_of(ConnectionRefusedError()) is None


async def test_a_wait_for_sqlite_that_runs_out_is_an_outage():
    (baton := Baton(stint=1, patience_seconds=0)).take_at_once()
    with pytest.raises(TimeoutError) as caught:
        await baton.take()
    assert outage_of(caught.value) == "away"


async def test_background_work_leaves_its_commands_lane_and_its_failure_is_logged(playing_at):
    engine, lanes = playing_at[0], []

    async def fail(*_) -> None:
        lanes.append(lane.get())
        raise ZeroDivisionError

    async def command() -> None:
        lane.set("server")
        woken = Background(fail, engine.recovery).wake(1)
        await asyncio.wait([engine.meanwhile.start(fail()), woken])

    with capture_logs() as logs:
        await asyncio.create_task(command())
    assert lanes == [None, None]
    assert [line["event"] for line in logs] == ["background work failed"] * 2


async def test_a_phrase_that_an_outage_failed_is_owned_up_to_afterwards(playing_at, monkeypatch):
    engine, stage, _ = playing_at
    monkeypatch.setattr(recovery, "FIRST_WAIT_SECONDS", 0.01)
    before = len(await stage.messages("channel"))

    async def away(*_) -> None:
        raise NoConnection

    with monkeypatch.context() as patch:
        patch.setattr(playing, "warn", away)
        await hearing._done(engine, SEAT, away)
    await until(lambda: not (engine.recovery.waiting or engine.recovery._running))
    assert len(await stage.messages("channel")) == before + 1
