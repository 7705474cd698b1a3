"""SQLite shares the event loop's thread, and must never hold it up or be left half way."""

import asyncio
import sqlite3
import threading
from contextlib import closing, contextmanager

import pytest
import sqlalchemy as sa

from engine.store import sqlite
from engine.store.database import Database
from engine.story.tables import servers

pytestmark = pytest.mark.sqlite


@pytest.fixture
def path(tmp_path):
    return tmp_path / "greenroom.db"


@pytest.fixture
async def db(path):
    database = await Database.open(f"sqlite+aiosqlite:///{path}")
    yield database
    await database.close()


@contextmanager
def another_process_writing(path):
    with closing(sqlite3.connect(path, isolation_level=None, timeout=0)) as other:
        other.execute("BEGIN IMMEDIATE")
        yield


@contextmanager
def at_each_statement(act):
    def listener(*_):
        act()

    sa.event.listen(sa.Engine, "before_cursor_execute", listener)
    try:
        yield
    finally:
        sa.event.remove(sa.Engine, "before_cursor_execute", listener)


async def add(db, name):
    async with db.write() as tx:
        await tx.insert_new(servers, id=name)


async def names(db):
    async with db.read() as tx:
        return await tx.values(sa.select(servers.c.id).order_by(sa.text("rowid")))


async def test_while_another_process_writes_reads_go_on_and_writes_wait_in_order(db, path):
    with another_process_writing(path):
        writes = [asyncio.create_task(add(db, name)) for name in "cabd"]
        await asyncio.sleep(0.05)
        assert await names(db) == []
        assert not any(write.done() for write in writes)
        writes.pop(0).cancel()
    await asyncio.gather(*writes)
    assert await names(db) == ["a", "b", "d"]


async def test_a_write_lock_that_is_never_released_is_given_up_on(db, path, monkeypatch):
    monkeypatch.setattr(sqlite, "BUSY_SECONDS", 0.05)
    with another_process_writing(path), pytest.raises(sa.exc.OperationalError, match="locked"):
        await add(db, "a")
    await add(db, "b")
    assert await names(db) == ["b"]


@pytest.mark.parametrize(("rows", "on_the_loop"), [(10, True), (50_000, False)])
async def test_a_long_query_leaves_the_loop_and_keeps_its_transaction(db, rows, on_the_loop):
    numbers = sa.select(sa.literal(1).label("n")).cte(recursive=True)
    numbers = numbers.union_all(sa.select(numbers.c.n + 1).where(numbers.c.n < rows))
    threads = []
    async with db.write() as tx:
        await tx.insert_new(servers, id="a")
        with at_each_statement(lambda: threads.append(threading.current_thread())):
            assert await tx.values(sa.select(numbers)) == list(range(1, rows + 1))
    assert (threads[-1] is threading.current_thread()) == on_the_loop
    assert await names(db) == ["a"]


async def test_a_run_of_brief_statements_lets_other_tasks_work(db):
    async with db.write() as tx:
        other = asyncio.create_task(asyncio.Event().wait())
        other.cancel()
        for name in map(str, range(sqlite.STATEMENTS_A_RUN)):
            await tx.insert_new(servers, id=name)
        assert other.done()


async def test_small_commits_stay_on_the_loop_and_the_log_is_copied_off_it(path, monkeypatch):
    in_thread, hops = sqlite._in_thread, []

    async def counted(thread, work):
        hops.append(work)
        return await in_thread(thread, work)

    db = await Database.open(f"sqlite:///{path}")
    monkeypatch.setattr(sqlite, "_in_thread", counted)
    log, text, commits = path.with_name(f"{path.name}-wal"), "x" * 50_000, 300
    for number in range(commits):
        size, before = path.stat().st_size, len(hops)
        async with db.write() as tx:
            await tx.insert_new(servers, id=str(number), settings={"rules": text})
        assert path.stat().st_size == size or len(hops) > before
        assert log.stat().st_size < sqlite.LOG_BYTES + 4 * len(text)
    assert path.stat().st_size > 2 * sqlite.LOG_BYTES
    assert len(hops) <= 10
    with closing(sqlite3.connect(path)) as other:
        assert other.execute("SELECT count(*) FROM servers").fetchall() == [(commits,)]
    await db.close()


async def test_each_read_sees_what_another_process_has_committed_since(db, path):
    await add(db, "a")
    await add(db, "b")
    async with db.read() as tx:
        assert await tx.row(servers.select())
    with closing(sqlite3.connect(path, isolation_level=None, timeout=0)) as other:
        other.execute("DELETE FROM servers WHERE id = 'a'")
    assert await names(db) == ["b"]


async def test_a_write_that_is_under_way_at_closing_still_ends_whole(db, path):
    async with db.write() as tx:
        await tx.insert_new(servers, id="a")
        await db.close()
        await tx.insert_new(servers, id="b")
    with another_process_writing(path):
        assert await names(db) == ["a", "b"]


async def test_a_write_that_is_cancelled_in_the_thread_is_undone_before_the_next(db, path):
    began, go_on = threading.Event(), threading.Event()

    async def erase_all():
        async with db.write() as tx:
            with at_each_statement(lambda: (began.set(), go_on.wait(5))):
                await tx.run(servers.delete())

    await add(db, "a")
    erasing = asyncio.create_task(erase_all())
    assert await asyncio.to_thread(began.wait, 5)
    following = asyncio.create_task(add(db, "b"))
    for _ in range(2):
        erasing.cancel()
        await asyncio.sleep(0.01)
    assert not following.done()
    go_on.set()
    await following
    assert erasing.cancelled()
    assert await names(db) == ["a", "b"]
    with another_process_writing(path):
        assert await names(db) == ["a", "b"]


async def test_a_column_that_does_not_exist_is_not_passed_over(db):
    with pytest.raises(sa.exc.CompileError, match="welcome"):
        async with db.write() as tx:
            await tx.put(servers, id="a", welcomed=True)
            await tx.update(servers, "a", welcomed=False, welcome=False)


async def test_what_follows_a_long_query_is_not_interrupted_for_it(db, monkeypatch):
    """SQLite counts a statement's instructions over all its runs, so any can reach a thousand."""
    monkeypatch.setattr(sqlite, "_BRIEF_THOUSANDS", 0)
    numbers = sa.select(sa.literal(1).label("n")).cte(recursive=True)
    numbers = numbers.union_all(sa.select(numbers.c.n + 1).where(numbers.c.n < 200))
    total = sa.select(sa.func.sum(numbers.c.n))
    for _ in range(400):
        async with db.read() as tx:
            assert await tx.value(total) == 20_100
