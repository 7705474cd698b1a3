"""The state and the summary of an imported chat."""

import asyncio
import threading

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.days import imported
from engine.days.events import Played
from engine.models.tokens import estimate_tokens
from engine.play import chats, playing, rewinding, state, swipes, worlds
from engine.story.tree import Node
from engine.story.turns import Part, Reply, Turn
from engine.world import past
from tests.support.list_stage import ListStage, host_at
from tests.support.model_server import ModelServer, Script, prompt_of, wait_until
from tests.support.table import make_config, patch
from tests.support.tavern_chats import bring_in, long_talk, taken_out

SEAT = host_at("channel")
TURNS = 60
BELL = patch({"op": "open_thread", "thread": "The lost bell"})


@pytest.fixture
def server():
    with ModelServer() as server:
        yield server


@pytest.fixture
async def stage(tmp_path, server):
    stage = ListStage()
    await stage.start_engine(make_config(tmp_path, server, context_tokens=4096))
    lines = long_talk(TURNS)
    lines[2]["name"] = "Bram"
    await bring_in(stage.engine, SEAT, *lines)
    yield stage
    await stage.engine.close()


async def restart(stage):
    await stage.engine.close()
    return await stage.start_engine(stage.engine.config)


async def threads(engine):
    await engine.idle()
    return (await state.show_state(engine, SEAT)).state.threads


async def test_play_goes_on_at_once_and_the_rebuild_outlives_a_restart(stage, server):
    engine = await restart(stage)
    await engine.idle()
    assert not server.side.requests

    server.side.will_say(patch(), BELL)
    held = server.side.will(Script(patch(), gate=threading.Event()))
    await chats.resume(engine, SEAT, "Old")
    await wait_until(held.held)
    await swipes.swipe(engine, SEAT)
    await playing.say(engine, SEAT, "I look back.")
    await asyncio.wait(engine.replies.tasks)
    assert len(server.lead.requests) == 2 and len(server.side.requests) == 3

    engine = await restart(stage)
    assert await threads(engine) == ["The lost bell"]
    assert (
        sum("Bram: Oda counts crossing 1." in prompt_of(body) for body in server.side.requests) == 1
    )
    assert len(server.side.requests) < TURNS / 4
    assert not (server.days["diary"].requests or server.days["seeds"].requests)
    assert [one.kind for one in await stage.messages("channel")] == ["notice", "reply", "reply"]
    await playing.say(engine, SEAT, "And now?")
    await engine.idle()
    assert "The lost bell" in server.lead.last_prompt and "Day 1: " in server.lead.last_prompt

    await rewinding.roll_back(engine, SEAT, TURNS)
    assert await threads(engine) == []
    await playing.say(engine, SEAT, "I stay ashore.")
    await engine.idle()
    assert "crossing 2." in server.lead.last_prompt and "<memory>" not in server.lead.last_prompt
    assert len(await taken_out(engine)) == 1 + 5 + 2


async def test_no_day_is_summarised_while_the_model_is_down_and_then_all_are(stage, server):
    engine = stage.engine
    server.side.will(*[Script(status=503, error="Down")] * 2)
    await chats.resume(engine, SEAT, "Old")
    await engine.idle()
    assert len(server.side.requests) == 1 and not server.days["summary"].requests
    assert "tried again" in (await stage.messages("channel"))[-1].text
    for words in ("Anyone there?", "Hello?"):
        await playing.say(engine, SEAT, words)
        await engine.idle()
    assert (await state.show_state(engine, SEAT)).turns_behind == 0
    assert server.days["summary"].requests


async def test_an_imported_chat_is_exported_as_a_world_and_comes_back(stage, server, tmp_path):
    engine = stage.engine
    made = await worlds.export_named(engine.db, "Old", server_id=None, home="server")
    await made.save(tmp_path / "old.zip")
    verdict = worlds.verify(tmp_path / "old.zip")
    assert verdict.problems == [] and verdict.world.last_turn == TURNS
    await worlds.import_world(engine.db, engine.config, verdict.world, "server", name="Again")
    server.side.will_say(BELL)
    await chats.resume(engine, SEAT, "Again")
    assert await threads(engine) == ["The lost bell"]
    assert "Bram: Oda counts crossing 1." in prompt_of(server.side.requests[0])
    assert server.days["summary"].requests and not server.days["diary"].requests


def test_a_day_too_long_to_read_is_read_in_excerpts_from_its_first_turn_to_its_last():
    reply = Reply(parts=(Part("Oda", 1, "The rope creaks. " * 40),), origin="reply")
    turns = [Turn(Node(n, 1, n - 1, "turn", n, n, 1, None), (), reply) for n in range(1, 901)]
    (played,) = imported.sample([Played(None, turns, [], [])], context_tokens=4096)
    numbers = {turn.node.turn_number for turn in played.turns}
    assert {1, 300, 600, 900} <= numbers
    assert 4096 < len(numbers) * estimate_tokens(reply.text) < 2 * 4096


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.lists(st.sampled_from([12, 300, 9000]), min_size=1, max_size=40), st.integers(1, 60))
def test_the_cost_is_bounded_however_long_the_past(pattern, repeats):
    tokens = pattern * repeats
    ends = imported.day_ends(tokens, context_tokens=4096)
    assert len(ends) <= imported.MAX_DAYS and ends == sorted(set(ends))
    assert all(0 < end < len(tokens) - 1 for end in ends)

    by_depth, closing = [0], set()
    for turn, cost in enumerate(tokens[:-1]):
        by_depth += [cost, 0] if turn in ends else [cost]
        closing |= {len(by_depth) - 1} if turn in ends else set()
    found = past.stretches(by_depth, closing, context_tokens=4096)
    depths = [at for last, first in sorted(found.items()) for at in range(first, last + 1)]
    assert depths == list(range(len(by_depth) - len(depths), len(by_depth)))
    assert len(found) == past.MAX_STRETCHES or len(depths) in (0, len(by_depth) - 1)
    assert closing & set(depths) <= found.keys() and not closing & set(found.values())
