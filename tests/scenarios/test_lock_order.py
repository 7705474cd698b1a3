"""On PostgreSQL, what players do at the same moment never deadlocks."""

import asyncio
from dataclasses import replace

import pytest

from engine.play.adventure import safety
from engine.play.table import proxying, seating
from engine.story import turns
from tests.support.evenings import HERE, open_evenings
from tests.support.list_stage import host_at

ACTS = {
    "chooser": lambda engine, said: seating.name_chooser(engine, host_at(HERE), "ada"),
    "safety": lambda engine, said: safety.press_safety(engine, host_at(HERE)),
    "proxy": lambda engine, said: proxying.take_place_of(
        engine,
        replace(host_at(HERE, event_id=f"copy of {said}"), name="Vex"),
        said,
        "hi",
        asks=False,
    ),
}


@pytest.mark.postgres
async def test_on_postgres_the_table_does_not_deadlock(tmp_path, monkeypatch):
    add_turn, committing = turns.add_turn, asyncio.Event()

    async def add_slowly(*arguments, **options):
        node = await add_turn(*arguments, **options)
        committing.set()
        await asyncio.sleep(0.3)
        return node

    async with open_evenings(tmp_path) as game:
        await game.thread("side")
        for name in ("Ada", "Bob", "Cy"):
            seats = (host_at(HERE, name=name), host_at("side", name=f"{name}'s friend"))
            await asyncio.gather(*(seating.join(game.engine, seat) for seat in seats))
        monkeypatch.setattr(turns, "add_turn", add_slowly)
        for act in ACTS.values():
            committing.clear()
            said = await game.say("k: hi")
            await committing.wait()
            await act(game.engine, said)
            await game.idle()

        assert len(await game.rows("roster")) == 6 and not await game.shown("failure")
        assert "Vex" in [row.name for row in await game.rows("inputs")]
