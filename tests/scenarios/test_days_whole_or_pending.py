"""Whatever fails, a closed day is pending with nothing of it showing, or whole."""

import asyncio
import itertools
from contextlib import contextmanager

import pytest

from engine.play import days, playing, state
from engine.play.courtesy import unhurried
from engine.play.timekeeper import Timekeeper
from engine.world import settler
from tests.support.evenings import HERE, before_each_statement, failing, held
from tests.support.list_stage import host_at
from tests.support.model_server import Script, prompt_of
from tests.support.play import gains
from tests.support.table import patch

STEPS = ("summary", "diary", "seeds", "memory")
WRITES = ("INSERT", "UPDATE", "DELETE")


class Broken(Exception):
    pass


def breaking(*_):
    raise Broken


async def check(game) -> list[str]:
    """Each closed day has all of its parts or none. Returns which."""
    closed = await game.closed()
    whole = closed.count("whole")
    evenings = [row for row in await game.rows("outbox") if row.kind == "evening"]
    parts = [await game.rows("settlements"), await game.rows("day_memories"), evenings]
    assert [len(rows) for rows in parts] == [whole] * 3
    assert sum(day.record is not None for day in await game.days()) == whole
    assert len(await game.rows("boundaries")) == len(closed)
    assert len(await game.cards()) <= whole
    return closed


@contextmanager
def at_statement(number: int, act, *, kinds=("",)):
    """Acts before one of the statements that the clock's work runs. Yields a list of that one."""
    count, reached = itertools.count(1), []

    def listen(statement):
        if unhurried.get() and statement.startswith(kinds) and next(count) == number:
            reached.append(statement)
            act()

    with before_each_statement(listen), pytest.MonkeyPatch.context() as without:
        # The clock's tidying runs beside the day's work, in no fixed order.
        without.setattr(Timekeeper, "_tidy", lambda _: asyncio.sleep(0))
        yield reached


def forgive(logs) -> None:
    assert any(entry["log_level"] == "error" for entry in logs)
    logs.clear()


@pytest.mark.parametrize(
    ("step", "retry"),
    [
        ("scribe", "turn"),
        ("scribe", "alarm"),
        ("summary", "turn"),
        ("diary", "alarm"),
        ("seeds", "restart"),
        ("memory", "command"),
    ],
)
async def test_a_call_that_fails_leaves_the_day_pending_until_a_retry(game, step, retry):
    game.server.side.default = lambda body: (
        gains("oar") if "given an oar" in prompt_of(body) else patch()
    )
    game.server.lead.will_say("Ada is given an oar.")
    with failing(game.side.get(step, game.server.side)):
        await game.turn()
        await game.until("2031-01-07 04:01")
        assert await check(game) == ["pending"]
    retries = {
        "turn": game.turn,
        "alarm": lambda: game.later(minutes=2),
        "restart": game.restart,
        "command": lambda: game.do(days.end),
    }
    await retries[retry]()
    assert (await check(game), await game.cards()) == (["whole"], [1])
    sheet = await game.do(state.show_state)
    assert sheet.state.players["ada"].inventory == {"oar": 1}


async def test_a_settlement_changes_no_state(game):
    game.server.side.will_say(gains("oar"))
    await game.turn("I take an oar.")
    with failing(game.side["summary"]):
        await game.do(days.end)
    before = await game.rows("world_states")
    await game.do(days.end)
    await game.do(days.rebuild, 1)
    assert (await game.days())[0].record.changes
    assert await game.rows("world_states") == before


async def test_any_statement_may_fail_while_a_day_closes_and_settles(game, logs):
    await game.turn()
    broken = []

    async def break_each_while(closed, kinds):
        for number in itertools.count(1):
            with at_statement(number, breaking, kinds=kinds) as reached:
                await game.later(hours=25)
            broken.extend(reached)
            if await check(game) != closed:
                return
            assert reached

    with failing(game.side["summary"]):
        await break_each_while([], ("",))
    await break_each_while(["pending"], WRITES)
    await game.restart()
    assert (await check(game), await game.cards()) == (["whole"], [1])
    for name in ("nodes", "boundaries", "owed", "settlements", "day_memories", "outbox"):
        assert any(statement.startswith(f"INSERT INTO {name} ") for statement in broken), name
    forgive(logs)


async def test_the_bot_may_be_killed_at_any_write_of_a_settlement(game):
    def kill():
        for worker in (game.engine.timekeeper, game.engine.chores, game.engine.slow_chores):
            for task in worker.tasks:
                task.cancel()

    await game.turn()
    with failing(game.side["summary"]):
        await game.until("2031-01-07 04:01")
    killed = []
    while await check(game) == ["pending"]:
        with at_statement(len(killed) + 1, kill, kinds=WRITES) as reached:
            await game.restart()
        killed += reached
        assert reached or await check(game) == ["whole"]
    await game.restart()
    assert (await check(game), await game.cards()) == (["whole"], [1])
    assert any(statement.startswith("INSERT INTO outbox") for statement in killed)


async def test_the_bot_may_be_killed_during_any_call(game):
    await game.turn()
    await game.kill()
    game.clock.set("2031-01-07 04:01")
    for step in STEPS:
        async with held(game.side[step], game.start()):
            assert await check(game) == ["pending"]
            await game.kill()
    await game.restart()
    assert (await check(game), await game.cards()) == (["whole"], [1])


async def test_a_day_that_cannot_be_closed_does_not_stop_play(game, logs):
    await game.turn()
    game.clock.set("2031-01-07 04:01")
    with before_each_statement(lambda sql: "INTO boundaries" in sql and breaking()):
        await game.turn()
    assert (await check(game), len(await game.shown("reply"))) == ([], 3)
    await game.later(minutes=1)
    assert await game.cards() == [1]
    forgive(logs)


@pytest.mark.parametrize("retry", ["turn", "restart"])
async def test_a_card_that_could_not_be_posted_is_posted_once(game, retry, logs, monkeypatch):
    await game.turn()
    with monkeypatch.context() as patched:
        patched.setattr(game.stage, "show", lambda _: asyncio.to_thread(breaking))
        await game.until("2031-01-07 04:01")
    assert (await check(game), await game.cards()) == (["whole"], [])
    await getattr(game, retry)()
    await game.restart()
    assert (await game.cards(), game.calls["summary"]) == ([1], 1)
    forgive(logs)


async def test_days_that_pile_up_in_an_outage_settle_in_order(game):
    with failing(game.server.side, *game.side.values()):
        for day in (7, 8, 9):
            await game.turn()
            await game.until(f"2031-01-{day:02} 04:01")
        assert (await check(game), len(await game.shown("reply"))) == (["pending"] * 3, 4)
    await game.later(hours=1)
    assert (await check(game), await game.cards()) == (["whole"] * 3, [1, 2, 3])
    assert game.calls == {"summary": 3, "diary": 3, "seeds": 3, "memory": 3}


async def test_what_fails_for_good_is_tried_less_and_less_and_told_once(game):
    await game.turn()
    with failing(game.side["summary"]):
        await game.until("2031-01-07 04:01")
        await game.until("2031-01-07 04:01:30")
        await game.do(state.show_state)
        assert game.calls == {"summary": 1}
        for _ in range(24):
            await game.later(hours=1)
        first_day = game.calls["summary"]
        for _ in range(12):
            await game.later(hours=4)
    assert first_day < 20
    assert game.calls["summary"] - first_day == 2
    assert len(await game.shown("warning")) == 1
    await game.turn()
    assert await game.cards() == [1]


async def test_a_busy_chat_does_not_pay_for_a_failure_on_every_turn(game, monkeypatch):
    monkeypatch.setattr(settler, "EAGER_ATTEMPTS", 3)
    await game.turn()
    with failing(game.side["memory"]):
        await game.do(days.end)
        attempts = []
        for _ in range(4):
            await game.turn()
            attempts.append(game.calls["summary"])
    assert attempts == [2, 3, 3, 3]


async def test_a_fault_of_ours_after_a_paid_call_backs_off_too(game, logs):
    with before_each_statement(lambda sql: "INTO day_outlines" in sql and breaking()):
        await game.do(days.plan, "Mend the gate.")
        for _ in range(12):
            await game.later(minutes=5)
    assert 1 < game.calls["outline"] < 8
    await game.later(hours=1)
    assert len(await game.shown("outline")) == 1
    forgive(logs)


async def test_a_model_that_only_babbles_does_not_leave_the_day_pending(game):
    with failing(game.server.side, *game.side.values(), script=Script("Hm.")):
        await game.turn()
        await game.until("2031-01-07 04:01")
        for _ in range(5):
            await game.later(hours=1)
    assert (await check(game), await game.cards()) == (["whole"], [1])
    assert sum(game.calls.values()) <= 12


async def stored_texts(game) -> str:
    records = [day.record for day in await game.days()]
    return repr([records, await game.rows("day_memories"), await game.rows("call_texts")])


@pytest.mark.parametrize("new_text", ["I sing.", ""])
async def test_a_changed_message_leaves_its_settled_day(game, new_text):
    message_id = await game.turn("I hide the amethyst.")
    await game.do(days.end)
    await game.turn()
    await game.do(days.end)
    assert "amethyst" in await stored_texts(game)

    with failing(game.side["summary"], game.side["memory"]):
        await playing.rewrite(game.engine, [message_id], new_text)
        await game.idle()
        await game.turn()
        assert "amethyst" not in await stored_texts(game) + game.server.lead.last_prompt
    await game.later(hours=1)
    assert (await game.closed(), await game.cards()) == (["whole"] * 2, [1, 2])
    assert "amethyst" not in await stored_texts(game)
    assert new_text in await stored_texts(game)


@pytest.mark.parametrize(("step", "new_text"), [("summary", "I sing."), ("memory", "")])
async def test_a_message_that_changes_while_its_day_settles_is_left_out(game, step, new_text):
    await game.turn()
    message_id = await game.turn("I hide the amethyst.")
    async with held(game.side[step], days.end(game.engine, host_at(HERE))):
        await playing.rewrite(game.engine, [message_id], new_text)
    await game.idle()
    assert (await check(game), await game.cards()) == (["whole"], [1])
    assert "amethyst" not in await stored_texts(game)
