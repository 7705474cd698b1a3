"""The pacer on an event loop whose clock jumps, so that no test depends on real time."""

import asyncio
import selectors
from itertools import pairwise

import pytest

from bot.discord.gate import Gate, Rank, rate_for
from bot.discord.pacer import Pacer
from engine.config import Config
from engine.shards import Shards


class _JumpingLoop(asyncio.SelectorEventLoop):
    def __init__(self) -> None:
        self.now = 0.0
        loop = self

        class Selector(selectors.DefaultSelector):
            def select(self, timeout=None):
                assert timeout is not None, "every task is waiting for another"
                loop.now += timeout + 1e-9
                return super().select(0)

        super().__init__(Selector())

    def time(self) -> float:
        return self.now


def run(scenario):
    with asyncio.Runner(loop_factory=_JumpingLoop) as runner:
        return runner.run(scenario())


def make_pacer(rate=50, **how):
    return Pacer(Gate(rate, **how), edit_interval_seconds=1.0)


async def request(pacer, lane, *, seconds=0.0, answer=()):
    """Return the time at which the request left."""

    async def call():
        slot = await pacer._gate.enter(lane)
        left = asyncio.get_running_loop().time()
        await asyncio.sleep(seconds)
        pacer._gate.leave(slot, *answer)
        return left

    return await pacer.request(lane, call, repeatable=True)


async def stream(pacer, lane, log, *, name=None, edits=3):
    for _ in range(edits):
        await pacer.spare_turn(lane, lane)
        log.append((name, await request(pacer, lane)))


def test_streams_on_one_webhook_take_turns_an_interval_apart():
    async def scenario():
        pacer, log = make_pacer(), []
        await asyncio.gather(*(stream(pacer, 1, log, name=name) for name in "abc"))
        return log

    log = run(scenario)
    assert "".join(name for name, _ in log) == "abcabcabc"
    assert [b - a for (_, a), (_, b) in pairwise(log)] == pytest.approx([1.0] * 8, abs=0.01)


def test_final_text_goes_at_once_while_two_hundred_streams_wait():
    async def scenario():
        pacer, log = make_pacer(), []
        streams = asyncio.gather(*(stream(pacer, lane, log) for lane in range(200)))
        await asyncio.sleep(3)
        finals = await asyncio.gather(*(request(pacer, lane) for lane in range(10)))
        await streams
        return finals

    assert run(scenario) == pytest.approx([3.0] * 10, abs=0.01)


def test_a_burst_stays_in_budget_and_goes_ahead_of_every_spare_turn():
    async def scenario():
        pacer, log = make_pacer(), []
        sends = asyncio.gather(*(request(pacer, lane) for lane in range(200)))
        await asyncio.gather(*(stream(pacer, lane, log) for lane in range(200, 300)))
        return await sends, [time for _, time in log]

    sends, edits = run(scenario)
    assert min(edits) >= max(sends) - 0.01
    times = sorted(sends + edits)
    assert all(later - earlier >= 0.999 for earlier, later in zip(times, times[50:], strict=False))


def test_no_spare_turn_is_given_while_a_request_on_that_webhook_is_stalled():
    async def scenario():
        pacer, log = make_pacer(), []
        await asyncio.gather(request(pacer, 1, seconds=5), stream(pacer, 1, log, edits=1))
        return log[0][1]

    assert run(scenario) == pytest.approx(6.0, abs=0.01)


def test_a_cancelled_wait_gives_its_turn_to_the_next():
    async def scenario():
        pacer, log = make_pacer(), []
        await request(pacer, 1)
        first = asyncio.create_task(pacer.spare_turn(1, 1))
        asyncio.get_running_loop().call_later(0.5, first.cancel)
        await asyncio.sleep(0.1)
        await stream(pacer, 1, log, edits=1)
        return log[0][1]

    assert run(scenario) == pytest.approx(1.0, abs=0.01)


def test_quiet_channels_are_forgotten():
    async def scenario():
        pacer = make_pacer()
        for lane in range(500):
            await request(pacer, lane, seconds=0.5)
        return len(pacer._lanes)

    assert run(scenario) <= 3


def test_a_broken_connection_is_retried_only_when_repeating_is_safe():
    async def scenario():
        pacer, failures = make_pacer(), [ConnectionResetError()] * 3

        async def call():
            if failures:
                raise failures.pop()
            return "done"

        with pytest.raises(ConnectionResetError):
            await pacer.request(1, call, repeatable=False)
        return await pacer.request(1, call, repeatable=True)

    assert run(scenario) == "done"


def test_a_quiet_server_does_not_wait_behind_a_busy_one():
    async def scenario():
        pacer = make_pacer(server_of=lambda channel: channel // 1000)
        busy = asyncio.gather(*(request(pacer, lane) for lane in range(500)))
        await asyncio.sleep(0.5)
        return await request(pacer, 1000), max(await busy)

    assert run(scenario) == pytest.approx((1.02, 10.2), abs=0.05)


def test_a_slow_request_counts_from_its_answer():
    async def scenario():
        pacer = make_pacer(1)
        return await asyncio.gather(request(pacer, 1, seconds=0.4), request(pacer, 2))

    assert run(scenario) == pytest.approx([0, 1.42], abs=0.01)


@pytest.mark.parametrize(
    ("answer", "seconds"),
    [
        ((200, {}), 0),
        ((200, {"X-RateLimit-Limit": "10000"}), 0),
        ((200, {"X-RateLimit-Limit": "5"}), 2),
        ((429, {"X-RateLimit-Global": "true", "Retry-After": "7"}), 8),
    ],
)
def test_another_address_is_paced_from_the_first_sign_of_a_limit(answer, seconds):
    async def scenario():
        pacer = make_pacer(unproven=True)
        await request(pacer, 0, answer=answer)
        return max(await asyncio.gather(*(request(pacer, lane) for lane in range(100))))

    assert run(scenario) == pytest.approx(seconds, abs=0.05)


def test_a_turn_that_is_not_used_is_given_back():
    async def scenario():
        gate = Gate(1)
        await gate.reserve(1, Rank.TEXT)
        await gate.enter(2)
        return asyncio.get_running_loop().time()

    assert run(scenario) == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize(
    ("settings", "rate"),
    [
        ({}, (12.5, False)),
        ({"discord_rate": "Auto", "discord_api": "http://127.0.0.1:1"}, (12.5, True)),
        ({"discord_rate": "40/s", "discord_api": "http://127.0.0.1:1"}, (40, False)),
        ({"discord_rate": "off"}, (0, False)),
    ],
)
def test_a_process_takes_its_shards_share_unless_told_otherwise(settings, rate):
    shards = Shards(ids=frozenset(range(4)), count=16)
    assert rate_for(Config(_env_file=None, **settings), shards) == rate
