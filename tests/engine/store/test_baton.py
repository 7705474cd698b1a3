import asyncio

import pytest

from engine.store.baton import Baton


async def work(baton, name, times, order):
    for _ in range(times):
        if not baton.take_at_once():
            await baton.take()
        order.append(name)
        baton.work += 1
        baton.release()


async def test_each_task_works_a_stint_and_then_goes_to_the_back():
    baton, order = Baton(stint=3, patience_seconds=5), []

    await asyncio.gather(*(work(baton, name, 6, order) for name in "abc"))

    assert "".join(order) == "aaaaaabbbcccbbbccc"


@pytest.mark.parametrize("passes", range(4))
async def test_a_waiter_that_is_cancelled_at_any_moment_holds_no_one_up(passes):
    baton, order = Baton(stint=1, patience_seconds=5), []
    assert baton.take_at_once()
    first, second = (asyncio.create_task(work(baton, name, 1, order)) for name in "ab")
    await asyncio.sleep(0)

    baton.release()
    for _ in range(passes):
        await asyncio.sleep(0)
    first.cancel()
    await second

    assert order[-1] == "b"
    assert not baton.is_held


async def test_patience_runs_out_while_it_is_held():
    baton = Baton(stint=1, patience_seconds=0.01)
    assert baton.take_at_once()

    with pytest.raises(TimeoutError):
        await baton.take()

    assert baton.is_held
