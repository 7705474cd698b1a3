"""Each lease has a database handle of its own, as a process would, and the test has their clock."""

import asyncio
import errno
from contextlib import AsyncExitStack

import pytest

from engine.fleet.lease import LEASE_SECONDS, Lease, running_processes
from engine.shards import ALL, Shards
from engine.store.database import Database
from tests.support.databases import database_url
from tests.support.discord_sim import until


class Machines:
    def __init__(self, url: str, stack: AsyncExitStack) -> None:
        self.url, self._stack, self.now = url, stack, 1000.0

    async def start(self, wanted: Shards = ALL, bot: str = "") -> Lease:
        db = await Database.open(self.url)
        self._stack.push_async_callback(db.close)
        lease = Lease(db, self.url, wanted, bot=bot, clock=lambda: self.now)
        self._stack.push_async_callback(lease.close)
        await lease.look()
        return lease

    async def after(self, seconds: float, *looking: Lease) -> None:
        self.now += seconds
        for lease in looking:
            await lease.look()


@pytest.fixture
async def machines(tmp_path):
    async with AsyncExitStack() as stack:
        yield Machines(database_url(tmp_path), stack)


def cut_off(lease: Lease, monkeypatch) -> None:
    def refuse():
        raise ConnectionRefusedError

    monkeypatch.setattr(lease._db, "read", refuse)


async def test_a_newcomer_stands_by_for_as_long_as_the_holder_is_awake(machines):
    old, new = await machines.start(), await machines.start()
    old.note_taken("a message")
    await machines.after(1, old, new)
    assert "a message" in new.taken_elsewhere
    for _ in range(4):
        await machines.after(LEASE_SECONDS / 2, old, new)
    assert (old.state, new.state) == ("acting", "standing by")

    await old.leave()
    await new.look()
    assert (old.state, new.state) == ("leaving", "standing by")
    await old.close()
    await new.look()
    assert new.state == "acting"


async def test_of_two_that_start_together_one_acts(machines):
    await (await machines.start()).close()
    both = await asyncio.gather(machines.start(), machines.start())
    assert sorted(one.state for one in both) == ["acting", "standing by"]


async def test_a_holder_that_has_died_is_replaced_long_before_its_lease_ends(machines):
    old, new = await machines.start(), await machines.start()
    await old._presence.close()
    async with asyncio.timeout(5):
        while new.state != "acting":
            await asyncio.sleep(0.02)
            await machines.after(0.2, new)
    assert machines.now - 1000 < LEASE_SECONDS / 3


async def test_a_frozen_holder_stops_before_it_is_replaced_and_learns_of_it(machines):
    old, new = await machines.start(), await machines.start()
    await machines.after(0, old, new)
    await machines.after(LEASE_SECONDS - 1, new)
    assert (old.state, new.state) == ("in doubt", "standing by")
    await machines.after(2, new, old)
    assert (old.state, new.state) == ("lost", "acting")


async def test_only_a_holder_with_no_rival_rides_out_an_outage(machines, monkeypatch):
    alone = await machines.start(Shards(frozenset({0}), 2))
    watched, _ = [await machines.start(Shards(frozenset({1}), 2)) for _ in range(2)]
    await machines.after(1, alone, watched)
    with monkeypatch.context() as outage:
        cut_off(alone, outage), cut_off(watched, outage)
        await machines.after(3600, alone, watched)
        assert (alone.state, watched.state) == ("acting", "in doubt")
    await machines.after(1, alone, watched)
    assert (alone.state, watched.state) == ("acting", "acting")


async def test_after_resharding_each_shard_waits_only_for_those_that_had_its_servers(machines):
    even, odd = [await machines.start(Shards(frozenset({one}), 2)) for one in (0, 1)]
    new = await machines.start(Shards(frozenset({0, 1, 2}), 4))
    assert str(new.held) == "none of 4"
    await machines.after(1, even)
    await even.close()
    await machines.after(1, odd, new)
    assert (str(new.held), str(odd.held)) == ("0,2 of 4", "1 of 2")


async def test_a_process_that_is_alone_writes_nothing_and_leaves_nothing(machines):
    alone = await machines.start()
    await machines.after(3600, alone, alone)
    async with alone._db.read() as tx:
        assert [one.beats for one in await running_processes(tx)] == [0]
    await alone.close()
    async with alone._db.read() as tx:
        assert await running_processes(tx) == []


async def test_another_bot_on_the_same_database_is_no_rival(machines):
    both = [await machines.start(bot=name) for name in ("ours", "theirs")]
    await machines.after(1, *both)
    assert [(one.state, one.rivals) for one in both] == [("acting", [])] * 2


async def test_on_a_full_disk_a_process_acts_only_if_it_is_alone(machines, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(Database, "write", full)
        alone = await machines.start()
    assert (alone.is_sure, alone.held) == (True, ALL)
    await alone.look()
    monkeypatch.setattr(Database, "write", full)
    assert (alone.state, (await machines.start()).held.ids) == ("acting", set())


async def test_a_lease_is_renewed_while_its_follow_up_is_stuck(machines, monkeypatch):
    monkeypatch.setattr("engine.fleet.lease._LOOK_SECONDS", 0.01)
    lease, begun = await machines.start(), []

    async def stuck() -> None:
        begun.append(1)
        machines.now += LEASE_SECONDS
        await asyncio.Event().wait()

    keeping = asyncio.create_task(lease.keep(stuck))
    await until(lambda: begun and lease.is_sure)
    monkeypatch.undo()
    keeping.cancel()
    await asyncio.wait([keeping])
    assert begun == [1]
