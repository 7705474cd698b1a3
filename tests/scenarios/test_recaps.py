"""`/play recap`."""

from engine.memory.across.missed import PLAYER_PAUSE_SECONDS
from engine.play import days, playing, recaps, rewinding
from tests.support.evenings import HERE, failing
from tests.support.list_stage import host_at
from tests.support.recapper import recapping

LONG = "The ferry creaks across the black water. " * 12


async def bob_says(game, *texts: str) -> None:
    for text in texts:
        game.server.lead.will_say(f"{text.upper()} {LONG}")
        await playing.say(game.engine, host_at(HERE, name="Bob", event_id=text), text)
        await game.idle()


async def test_a_player_is_told_only_what_came_after_their_last_turn(game):
    model = recapping(game.server)
    await game.turn("I pay the toll.")
    await game.do(days.end)
    nothing = await game.do(recaps.catch_up)
    assert (nothing.since_turn, nothing.turns, nothing.latest, nothing.stretches) == (1, 0, [], [])

    await bob_says(game, "I drop the oar.")
    await game.do(days.end)
    await bob_says(game, "I light a lamp.", "I find a coin.")
    found = await game.do(recaps.catch_up)
    assert (found.turns, found.abridged) == (3, False)
    assert [day.title for day in found.stretches] == ["Day 2"]
    assert found.latest == ["I light a lamp. I find a coin."]
    assert await game.do(recaps.catch_up) == found

    newcomer = await recaps.catch_up(game.engine, host_at(HERE, name="Cy"))
    assert newcomer.since_turn is None
    assert [day.title for day in newcomer.stretches] == ["Day 1", "Day 2"]
    assert newcomer.latest == found.latest
    assert len(model.requests) == 1

    await game.do(rewinding.roll_back)
    assert "coin" not in repr(await game.do(recaps.catch_up)).lower()


async def test_a_failure_or_a_flood_of_requests_gets_the_turns_as_played(game):
    model = recapping(game.server)
    await bob_says(game, "I light a lamp.", "I find a coin.")
    with failing(model):
        answers = [await game.do(recaps.catch_up) for _ in range(3)]
    assert len(model.requests) == 1
    assert all(one.shortfall and "Bob: I find a coin." in one.latest for one in answers)

    game.clock.advance(PLAYER_PAUSE_SECONDS)
    assert "coin" in (await game.do(recaps.catch_up)).latest[0]
    await playing.rewrite(game.engine, ["I find a coin."], "I find a key.")
    game.clock.advance(PLAYER_PAUSE_SECONDS)
    assert (await game.do(recaps.catch_up)).latest == ["I light a lamp. I find a key."]
