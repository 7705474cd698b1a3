import asyncio
import threading

from engine.fairness import FairSlots, FairThreads, in_turns, thread_share


def test_servers_take_turns():
    assert in_turns(["a1", "a2", "a3", "b1"], lambda one: one[0]) == ["a1", "b1", "a2", "a3"]


async def test_a_cancelled_waiter_loses_no_slot():
    slots = FairSlots(1)
    await slots.take("a")
    early, late, last = (asyncio.create_task(slots.take(who)) for who in "bcd")
    await asyncio.sleep(0)
    early.cancel()
    slots.give_back("a")
    late.cancel()
    await asyncio.wait_for(last, 5)
    assert early.cancelled()
    assert late.cancelled()


def test_a_flood_of_imports_leaves_threads_for_another_server():
    gate = threading.Event()
    with FairThreads(threads=3, each=2) as threads:
        token = thread_share.set("busy")
        flood = [threads.submit(gate.wait, 20) for _ in range(20)]
        thread_share.set("quiet")
        try:
            assert threads.submit(sum, [1, 2]).result(10) == 3
            assert not any(one.done() for one in flood)
        finally:
            gate.set()
            thread_share.reset(token)
        assert all(one.result() for one in flood)
