"""Chats that outgrow the context. The side model's summaries list the pebbles that it was shown."""

import itertools
import json
import re

import pytest

from engine.play import days, playing, presets, rewinding, swipes
from engine.play.preset_library import load_preset
from tests.support.chronicler import question, reading
from tests.support.evenings import failing, held, open_evenings
from tests.support.model_server import Script
from tests.support.presets import preset

CONTEXT_TOKENS = 2600


def pebbles(text):
    return list(dict.fromkeys(re.findall(r"pebble\w+", text)))


@pytest.fixture
async def game(tmp_path, logs):
    async with open_evenings(tmp_path, context_tokens=CONTEXT_TOKENS) as game:
        numbers = itertools.count(1)
        game.server.lead.default = lambda _: Script(
            chunks=[" ".join(f"Wave {next(numbers)} lifts the boat." for _ in range(22))],
            usage=None,
        )
        for purpose in ("summary", "merge"):
            game.side[purpose].default = lambda body: reading(" ".join(pebbles(question(body))))
        game.said = {}
        yield game


async def play(game, *numbers, place="channel"):
    for number in numbers:
        game.said[number] = await game.turn(f"I drop pebble{number}.", place=place)


def messages(game):
    return game.server.lead.requests[-1]["messages"]


def summary(game):
    return " ".join(re.findall(r"<earlier>(.*?)</earlier>", game.server.lead.last_prompt, re.S))


def verbatim(game):
    return re.findall(r"^Ada: I drop (\w+)\.$", game.server.lead.last_prompt, re.M)


def compactions(game):
    sent = [body["messages"] for body in game.server.lead.requests]
    return [b for a, b in itertools.pairwise(sent) if b[: len(a)] != a]


async def test_every_turn_is_in_the_prompt_or_its_summary_and_requests_grow_between(game):
    for number in range(1, 21):
        await play(game, number)
        assert {*pebbles(summary(game)), *verbatim(game)} == {f"pebble{n}" for n in game.said}
        assert len(verbatim(game)) >= min(number, 3)
        if number == 8:
            await game.restart()

    assert 2 <= len(compactions(game)) <= 6
    for system, first, *_ in compactions(game):
        assert system == game.server.lead.requests[0]["messages"][0]
        assert first["content"].startswith("<earlier>")
    last_covered = re.findall(r"(\d+): ", summary(game))[-1]
    assert pebbles(summary(game))[-1] == f"pebble{last_covered}"
    assert game.server.lead.last_prompt.count("Ada carries") == 1


async def test_no_turn_waits_for_a_summary_or_fails_with_it(game):
    with failing(game.side["summary"]):
        await play(game, *range(1, 13))
    assert len(await game.shown("reply")) == 13 and "pebble1" not in verbatim(game)
    assert not summary(game)
    assert sum("could not be summarised" in text for text in await game.shown("warning")) == 1

    async with held(game.side["summary"], game.say("I drop pebble13.")):
        await game.say("I drop pebble14.")
        await game.engine.replies.current((await game.rows("branches"))[0].id)
        assert verbatim(game)[-1] == "pebble14"
    await game.idle()
    await play(game, 15)
    assert "pebble1" in pebbles(summary(game))


async def test_a_model_that_writes_nothing_usable_is_replaced_by_quotations(game):
    game.side["summary"].default = lambda _: "No."
    await play(game, *range(1, 12))
    assert "Ada: “I drop pebble1.”" in summary(game)


async def test_summaries_are_merged_and_edited_words_leave_them_all(game, monkeypatch):
    monkeypatch.setattr("engine.memory.summariser.MOST_PIECES", 2)
    await play(game, *range(1, 15))
    assert any(row.story for row in await game.rows("summaries"))
    assert pebbles(summary(game))[:3] == ["pebble1", "pebble2", "pebble3"]

    with failing(game.side["summary"], game.side["merge"]):
        await playing.rewrite(game.engine, [game.said[2]], "I drop pebbleNew.")
        await playing.rewrite(game.engine, [game.said[3]], "")
        await play(game, 15)
    assert not {"pebble2", "pebble3"} & set(pebbles(game.server.lead.last_prompt))
    await play(game, 16, 17)
    assert "pebble1 pebbleNew" in summary(game) and "pebble3" not in pebbles(summary(game))
    assert {*pebbles(summary(game)), *verbatim(game)} >= {f"pebble{n}" for n in range(4, 17)}
    for table in ("summaries", "call_texts", "turn_calls"):
        assert "pebble2" not in pebbles(str(await game.rows(table)))


async def test_a_summary_that_an_edit_overtook_is_not_kept(game):
    with failing(game.side["summary"]):
        await play(game, *range(1, 11))
    async with held(game.side["summary"], game.say("I drop pebble11.")):
        await playing.rewrite(game.engine, [game.said[2]], "I drop pebbleNew.")
    await game.idle()
    for table in ("summaries", "call_texts"):
        kept = pebbles(str(await game.rows(table)))
        assert "pebbleNew" in kept and "pebble2" not in kept


async def test_summaries_rewind_and_a_swipe_repeats_the_compaction(game):
    await play(game, 1, 2, 3)
    await game.thread("thread")
    for number in itertools.takewhile(lambda _: not summary(game), range(4, 15)):
        await play(game, number)
    opened = messages(game)
    await game.do(swipes.swipe)
    assert messages(game) == opened and "pebble4" in pebbles(summary(game))

    await play(game, *range(101, 110), place="thread")
    assert pebbles(summary(game))[:4] == ["pebble1", "pebble2", "pebble3", "pebble101"]
    await game.do(rewinding.roll_back, len(game.said) - 9 - 2)
    await play(game, *range(201, 211))
    assert pebbles(summary(game))[:3] == ["pebble1", "pebble2", "pebble201"]
    assert not {"pebble3", "pebble4", "pebble101"} & set(pebbles(game.server.lead.last_prompt))


async def test_closed_days_are_told_by_their_own_memory(game):
    await play(game, 1, 2, 3)
    await game.do(days.end)
    await play(game, *range(4, 16))
    assert "Day 1: pebble1 pebble2 pebble3" in game.server.lead.last_prompt
    assert summary(game).startswith("\nSummary of turns 4 to")


async def test_a_presets_block_has_the_summary_of_what_no_longer_fits(game):
    file = preset("charDescription chatHistory")
    await game.do(load_preset, json.dumps(file).encode(), "Mine.json")
    await game.do(presets.use_preset, "mine")
    for number in range(1, 17):
        await play(game, number)
        assert set(pebbles(game.server.lead.last_prompt)) == {f"pebble{n}" for n in game.said}
    assert "I drop pebble2." not in [message["content"] for message in messages(game)]
    assert len(game.side["summary"].requests) <= 6
