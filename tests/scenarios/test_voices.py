"""Replies in which several of the cast speak, each by a call of its own."""

import json
import threading
from itertools import pairwise

import pytest

from engine.play import cards, playing, presets, rewinding, swipes
from engine.play.access import table_of
from engine.play.preset_library import load_preset
from engine.play.table import casting
from engine.story import tree, turns
from tests.support.evenings import HERE, open_evenings
from tests.support.list_stage import host_at
from tests.support.model_server import Script, prompt_of, wait_until
from tests.support.presets import lines, preset
from tests.support.table import card_file

BRAM = {"name": "Bram", "description": "{{char}} mends nets, and fears deep water."}
BOTH = "Oda, Bram, is it far?"


async def add_bram(game, **how):
    filename, data = card_file(BRAM)
    await game.do(cards.load_card, data, filename)
    await game.do(casting.add_to_cast, "Bram", **how)


@pytest.fixture
async def duo(game):
    await add_bram(game)
    return game


async def last_turn(game):
    async with game.engine.db.read() as tx:
        head = (await table_of(tx, host_at(HERE))).head
        return await turns.read_turn(tx, await tree.last_turn(tx, head))


async def parts(game):
    return [(part.speaker, part.text) for part in (await last_turn(game)).reply.parts]


def extends(later, earlier):
    return later["messages"][: len(earlier["messages"])] == earlier["messages"]


async def test_those_who_know_the_same_extend_one_prompt_and_are_described_once(duo):
    lead = duo.server.lead
    for words in (BOTH, "Bram, can you swim?", "Oda, row on.", BOTH):
        await duo.turn(words)

    assert len(lead.requests) == 6
    assert all(extends(later, earlier) for earlier, later in pairwise(lead.requests))
    assert lead.last_prompt.count("Bram mends nets") == lead.last_prompt.count("Oda rows") == 1
    roles = [message["role"] for message in lead.requests[-1]["messages"]]
    assert roles == ["system", *["user", "assistant"] * 6, "user"]


async def test_a_character_who_was_away_has_a_growing_prompt_of_its_own(duo):
    lead = duo.server.lead
    await duo.turn("Bram, hello.")
    await duo.do(casting.set_presence, "Bram", present=False)
    await duo.turn("Oda, the gold is under the jetty.")
    await duo.do(casting.set_presence, "Bram", present=True)
    await duo.turn(BOTH)
    await duo.turn(BOTH)

    first, secret, oda, bram, oda_again, bram_again = lead.requests
    assert all(extends(*pair) for pair in pairwise((oda_again, oda, secret, first)))
    assert all(extends(*pair) for pair in pairwise((bram_again, bram, first)))
    assert "jetty" in prompt_of(oda_again) and "jetty" not in prompt_of(bram_again)
    assert "reply number 2." not in prompt_of(bram_again)


async def test_a_swipe_and_a_rollback_take_every_part(duo):
    duo.server.lead.will_say("One mile.", "Too far.", "Two miles.", "Much too far.")
    await duo.turn(BOTH)
    await duo.do(swipes.swipe)

    assert await parts(duo) == [("Oda", "Two miles."), ("Bram", "Much too far.")]
    assert "One mile" not in duo.server.lead.last_prompt
    await duo.do(rewinding.roll_back, 1)
    assert (await last_turn(duo)).node.turn_number == 0


async def test_continue_lengthens_the_last_part_alone(duo):
    duo.server.lead.will_say("One mile.", "Too far.", "And it is dark.")
    await duo.turn(BOTH)
    await duo.do(swipes.continue_reply)
    await duo.turn("Oda, go.")

    assert "Too far.\n\nAnd it is dark." in duo.server.lead.last_prompt
    assert duo.server.lead.last_prompt.count("One mile.") == 1


async def test_no_one_speaks_for_another_of_the_cast(duo):
    duo.server.lead.will_say("One mile.\nBram: Two, I say. And a half.", "Three.")
    await duo.turn(BOTH)

    assert await parts(duo) == [("Oda", "One mile."), ("Bram", "Three.")]


async def test_what_the_first_said_is_kept_when_the_second_fails(duo):
    duo.server.lead.will(Script("One mile."), Script(status=400))
    await duo.turn(BOTH)

    assert await parts(duo) == [("Oda", "One mile.")]
    assert any("Bram could not answer" in text for text in await duo.shown("warning"))


async def test_stop_ends_the_whole_reply(duo):
    gate = threading.Event()
    script = duo.server.lead.will(Script("One mile. Or two.", gate=gate, gate_after=3))
    await duo.say(BOTH)
    await wait_until(script.held)
    (draft,) = duo.engine.drafts.values()
    while not draft.text:
        await draft.changed.wait()
        draft.changed.clear()
    await playing.stop(duo.engine, host_at(HERE))
    await duo.idle()
    gate.set()

    assert [speaker for speaker, _ in await parts(duo)] == ["Oda"]
    assert len(duo.server.lead.requests) == 1


async def test_every_request_fits_and_holds_its_speakers_card_through_compactions(tmp_path, logs):
    async with open_evenings(tmp_path, context_tokens=3_000) as game:
        await add_bram(game)
        lead = game.server.lead
        lead.default = lambda _: f"Bend {len(lead.requests)}. " + "The reeds sway by. " * 30
        for _ in range(10):
            await game.turn(BOTH)

    for number, request in enumerate(lead.requests):
        assert ("Oda rows", "Bram mends nets")[number % 2] in prompt_of(request)
        assert BOTH in prompt_of(request) and len(prompt_of(request)) < 4 * 2_200
    fresh = sum(not extends(later, earlier) for earlier, later in pairwise(lead.requests))
    assert len(lead.requests) == 20 and 1 <= fresh <= 5


async def test_with_a_preset_each_speaker_has_its_own_card_and_what_it_witnessed(duo):
    file = preset("charDescription chatHistory")
    await duo.do(load_preset, json.dumps(file).encode(), "Mine.json")
    await duo.do(presets.use_preset, "mine")
    await duo.do(casting.set_presence, "Bram", present=False)
    await duo.turn("Oda, the gold is under the jetty.")
    await duo.do(casting.set_presence, "Bram", present=True)
    duo.server.lead.will_say("One mile.", "Too far.")
    await duo.turn(BOTH)

    oda, bram = map(prompt_of, duo.server.lead.requests[-2:])
    assert "jetty" in oda and "Oda rows" in oda
    assert "jetty" not in bram and "Bram mends nets" in bram and "Oda rows" not in bram
    assert "a Oda: One mile." in lines(duo.server.lead.requests[-1])
    assert "Write the next reply as Bram" in bram
