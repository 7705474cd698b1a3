"""PostgreSQL's connections are kept, and a lost one costs no more than it must."""

import asyncio
import socket
from contextlib import suppress

import pytest
import sqlalchemy as sa

from engine.errors import PlayError
from engine.outages import outage_of
from engine.store import postgres
from engine.store.connections import lane
from engine.store.database import Database
from engine.story import chats
from engine.story.tables import chats as table
from tests.support.databases import postgres_url, sql

pytestmark = pytest.mark.postgres

NAMES = sa.select(table.c.name).order_by(table.c.id)
OURS = "FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'greenroom'"


@pytest.fixture
def url(tmp_path):
    return postgres_url(tmp_path)


@pytest.fixture
async def db(url):
    database = await Database.open(url)
    yield database
    await database.close()


def with_options(url: str, **options: str) -> str:
    return sa.make_url(url).update_query_dict(options).render_as_string(hide_password=False)


async def add(tx, name: str) -> None:
    await chats.add_chat(tx, "server", name, started_by="ada", home_id="here", direct=False)


async def store(db, name: str) -> None:
    async with db.write() as tx:
        await add(tx, name)


async def names(db) -> list[str]:
    async with db.read() as tx:
        return await tx.values(NAMES)


async def test_a_connection_that_died_while_idle_is_replaced_unnoticed(db, url):
    for name in ("one", "two", "three", "four"):
        sql(url, f"SELECT pg_terminate_backend(pid, 5000) {OURS}")
        await store(db, name)
        sql(url, f"SELECT pg_terminate_backend(pid, 5000) {OURS}")
        assert (await names(db))[-1] == name


async def test_a_write_that_loses_its_connection_fails_whole(db, url):
    with pytest.raises(sa.exc.DBAPIError):
        async with db.write() as tx:
            await add(tx, "one")
            sql(url, f"SELECT pg_terminate_backend(pid, 5000) {OURS}")
            await add(tx, "two")
    await store(db, "three")
    assert await names(db) == ["three"]


async def test_a_write_that_hides_a_failed_statement_does_not_seem_to_commit(db):
    with pytest.raises(sa.exc.InvalidRequestError, match="undone"):
        async with db.write() as tx:
            await add(tx, "one")
            with suppress(sa.exc.DBAPIError):
                await tx.value(sa.text("SELECT 1 / 0"))
    assert await names(db) == []


async def test_a_server_that_is_restarting_is_waited_for_but_not_for_ever(db, url, monkeypatch):
    connect, refusals = type(db._pool._engine).connect, [ConnectionRefusedError()] * 3

    def refusing(engine):
        if refusals:
            raise refusals.pop()
        return connect(engine)

    monkeypatch.setattr(type(db._pool._engine), "connect", refusing)
    monkeypatch.setattr(postgres, "_RETRY_SECONDS", 0.001)
    sql(url, f"SELECT pg_terminate_backend(pid, 5000) {OURS}")
    await store(db, "one")
    assert not refusals

    refusals += [ConnectionRefusedError()] * 1000
    monkeypatch.setattr(postgres, "RESTART_SECONDS", 0.01)
    sql(url, f"SELECT pg_terminate_backend(pid, 5000) {OURS}")
    with pytest.raises(ConnectionRefusedError):
        await names(db)
    refusals.clear()
    assert await names(db) == ["one"]


async def test_a_queue_waits_out_one_outage_together(url, monkeypatch):
    db, tries = await Database.open(with_options(url, pool_size="1")), []

    async def refusing(_):
        tries.append(1)
        await asyncio.sleep(0.01)
        raise ConnectionRefusedError

    monkeypatch.setattr(postgres, "RESTART_SECONDS", 0)
    with monkeypatch.context() as patch:
        patch.setattr(type(db._pool._engine), "connect", refusing)
        postgres._drop(db._pool._idle.pop()[0])
        _, *faults = await asyncio.gather(*(names(db) for _ in range(50)), return_exceptions=True)
    assert len(tries) == 1 and set(map(outage_of, faults)) == {"away"}
    assert await names(db) == []
    await db.close()


async def test_a_wait_for_a_connection_that_runs_out_is_an_outage(url, monkeypatch):
    db = await Database.open(with_options(url, pool_size="1"))
    monkeypatch.setattr(postgres, "_QUEUE_SECONDS", 0.01)
    async with db.read():
        with pytest.raises(TimeoutError) as caught:
            await names(db)
    assert outage_of(caught.value) == "away"
    await db.close()


async def test_a_write_that_stands_still_gives_up_its_locks(db, url, monkeypatch):
    monkeypatch.setattr(postgres, "_BEGIN", postgres._BEGIN.replace("20s", "200ms"))
    await store(db, "one")
    with pytest.raises(sa.exc.DBAPIError) as caught:
        async with db.write() as tx:
            await tx.run(table.update().values(name="frozen"))
            sql(url, "UPDATE chats SET name = 'successor'")
    assert outage_of(caught.value) == "away"
    assert await names(db) == ["successor"]


async def test_a_server_that_vanishes_would_be_noticed(db):
    ours = db._pool._idle[-1][1]._transport.get_extra_info("socket")
    assert ours.getsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE)


async def test_a_cancelled_write_is_undone_and_frees_its_place(url):
    db, began = await Database.open(with_options(url, pool_size="1")), asyncio.Event()

    async def stall() -> None:
        async with db.write() as tx:
            await add(tx, "one")
            began.set()
            await tx.value(sa.text("SELECT pg_sleep(0.2)"))

    stalled = asyncio.create_task(stall())
    await began.wait()
    stalled.cancel()
    await store(db, "two")
    assert await names(db) == ["two"]
    await db.close()


@pytest.mark.parametrize("pgbouncer", ["false", "true"])
async def test_two_hundred_at_once_share_a_few_connections(url, pgbouncer):
    sql(url, f"SELECT pg_terminate_backend(pid, 5000) {OURS}")  # Those that other tests left.
    db = await Database.open(with_options(url, pool_size="3", pgbouncer=pgbouncer))
    await asyncio.gather(*(store(db, str(number)) for number in range(200)))
    assert len(await names(db)) == 200
    assert sql(url, f"SELECT count(*) {OURS}") == [(3,)]
    async with db.read() as tx:
        kept = await tx.value(sa.text("SELECT count(*) FROM pg_prepared_statements"))
    assert bool(kept) == (pgbouncer == "false")
    await db.close()


async def test_writes_in_one_lane_take_turns_across_processes_and_hold_up_no_other(db, url):
    other = await Database.open(url)

    async def add_if_none(database, name: str) -> None:
        lane.set("server")
        async with database.write() as tx:
            if not await tx.values(NAMES.where(table.c.name == name)):
                await asyncio.wait_for(asyncio.create_task(store_elsewhere()), 20)
                await add(tx, name)

    async def store_elsewhere() -> None:
        lane.set("another server")
        await store(db, "elsewhere")

    await asyncio.gather(*(add_if_none(one, "only") for one in [db, other] * 15))
    assert await names(db) == ["elsewhere", "only"]
    await other.close()


async def test_a_nul_in_a_text_fails_nothing(db):
    for number in range(5):
        await store(db, f"Fer\0ry {number}")
    assert await names(db) == [f"Ferry {number}" for number in range(5)]


@pytest.mark.parametrize("option", [{"pool_size": "0"}, {"pool_size": "ten"}, {"pgbouncer": "si"}])
async def test_an_option_that_cannot_be_read_is_refused(url, option):
    with pytest.raises(PlayError, match="pool_size is a whole number"):
        await Database.open(with_options(url, **option))


async def test_an_address_may_have_the_sslmode_that_hosts_hand_out(url):
    db = await Database.open(with_options(url, sslmode="prefer"))
    assert await names(db) == []
    await db.close()
