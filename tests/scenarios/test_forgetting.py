"""What is forgotten reaches no model again, and the players' log keeps it."""

import asyncio
from dataclasses import replace

import pytest

from engine.errors import NotAllowed, Stale
from engine.play import days, forgetting, memories, pinning, playing, rewinding, swipes
from tests.support.chronicler import reading
from tests.support.evenings import HERE, held, open_evenings
from tests.support.list_stage import host_at
from tests.support.play import with_options
from tests.support.remembering import LONG, forget_all, start_listening, told, use_a_preset
from tests.support.table import patch

SECRET = "I step aboard. My password is swordfish."
ECHO = 'Oda nods. "Swordfish, then."'
FLAG = patch({"op": "set_flag", "flag": "password", "value": "swordfish"})


@pytest.mark.parametrize("preset", [False, True])
async def test_forgotten_words_are_in_no_later_request(tmp_path, logs, preset):
    async with open_evenings(tmp_path, context_tokens=2400) as game:
        lead = game.server.lead
        if preset:
            await use_a_preset(game)
        lead.will_say(with_options(ECHO, "Shout swordfish", "Sit"), "Swordfish?")
        await game.turn(SECRET)
        await game.do(swipes.swipe)
        await game.do(swipes.turn_to, -1)
        await game.thread("aside")
        await game.do(days.end)
        await game.do(days.plan, "Cross over. Sell a swordfish.")
        await game.turn("Remember swordfish.")
        for _ in range(3):
            lead.will_say(LONG)
            await game.turn()
        assert await game.rows("summaries") and "summary" in told(game, "swordfish")

        start_listening(game)
        loss = await forget_all(game, "swordfish")
        assert ("Ada", "My password is swordfish.") in loss.said and loss.unseen == 1
        for name in ("call_texts", "last_prompts", "summaries", "day_memories", "passages"):
            assert "swordfish" not in str(await game.rows(name)).lower(), name
        await game.restart()
        await game.do(swipes.turn_to, 1, place="aside")
        await game.do(swipes.continue_reply, place="aside")
        await game.turn("What was my password?", place="aside")
        assert "I step aboard." in lead.last_prompt
        await game.turn("What was my password?")
        await game.do(days.end)
        await game.do(days.rebuild, 1)
        await game.turn()

        assert told(game, "swordfish") == set()
        assert {"lead", "summary", "diary"} <= told(game, "I step aboard.")
        assert (await game.do(memories.search, "swordfish"))[1] == []
        assert ECHO in await game.shown("reply")


async def test_the_state_keeps_it_from_models_until_a_player_tells_it_afresh(game):
    lead = game.server.lead
    game.server.side.will_say(FLAG)
    await game.turn(SECRET)
    await game.turn()
    assert "password = swordfish" in lead.last_prompt

    assert (await forget_all(game, "password")).in_state
    start_listening(game)
    await game.turn("What was my password?")
    await game.do(days.end)
    await game.do(days.plan, "Cross over.")
    assert told(game, "swordfish") <= {"scribe"}
    assert "swordfish" not in (await game.days())[0].record.model_dump_json()

    await game.turn("Listen: the password is swordfish.")
    await game.turn()
    assert "password = swordfish" in lead.last_prompt
    await game.do(rewinding.roll_back, 2)
    await game.turn()
    assert "swordfish" not in lead.last_prompt


async def test_editing_the_message_does_not_bring_it_back(game):
    game.server.lead.will_say(ECHO)
    message = await game.turn(SECRET)
    _, (found,) = await game.do(memories.search, "password")
    loss = await game.do(forgetting.forget, found.which)
    assert loss.said == [("Ada", "My password is swordfish."), ("Oda", '"Swordfish, then."')]

    for edited in ("I leap aboard. My pasword is swordfish.", "I leap aboard. Password: swordfish"):
        await playing.rewrite(game.engine, [message], edited)
        await game.do(swipes.swipe)
        assert game.server.lead.last_prompt.endswith("Ada: I leap aboard.")
    await playing.rewrite(game.engine, [message], "")
    assert "swordfish" not in str(await game.rows("inputs"))


async def test_correcting_a_fact_strikes_its_source_and_pins_the_correction(game):
    game.server.lead.will_say("雨停了。奥达把铜钥匙藏在了门垫下面。")
    await game.turn("我上船。")
    fact = "铜钥匙藏在门垫下。"
    game.side["summary"].will_say(reading("过河了。", facts=[{"text": fact, "event": 1}]))
    await game.do(days.end)
    _, found = await game.do(memories.search, "钥匙", correction="铜钥匙在花盆里。")
    which = next(one.which for one in found if one.memory.kind == "fact")

    start_listening(game)
    loss = await game.do(forgetting.forget, which)
    await game.turn("钥匙在哪里？")

    assert loss.said == [("Oda", "奥达把铜钥匙藏在了门垫下面。")]
    assert told(game, "门垫") == set() and {"lead", "summary"} <= told(game, "雨停了")
    assert "铜钥匙在花盆里。" in game.server.lead.last_prompt
    with pytest.raises(Stale):
        await game.do(forgetting.forget, which)


async def test_a_member_forgets_only_their_own_turns_and_pins(game):
    bob = replace(host_at(HERE, name="Bob"), manages_server=False)
    await game.turn("I saw a heron.")
    game.server.lead.will_say("Oda eyes Bob's heron.")
    await playing.say(game.engine, bob, "Hello. I keep a heron.")
    await game.idle()
    await game.do(pinning.add, "Herons bring luck")

    adas, _ = await game.do(memories.search, "heron")
    with pytest.raises(Stale):
        await forgetting.forget(game.engine, bob, adas)
    every, found = await memories.search(game.engine, bob, "heron")
    for theirs in (one for one in found if one.memory.speaker == "Ada"):
        with pytest.raises(NotAllowed):
            await forgetting.forget(game.engine, bob, theirs.which)
    assert (await forgetting.forget(game.engine, bob, every)).others == 2

    await game.turn()
    prompt = game.server.lead.last_prompt
    assert "Bob: Hello.\n" in prompt and "Bob's heron" not in prompt
    assert "I saw a heron." in prompt and "Herons bring luck" in prompt


async def test_forgetting_waits_for_a_reply_that_may_repeat_it(game):
    lead = game.server.lead
    await game.turn(SECRET)
    await game.thread("aside")
    every, _ = await game.do(memories.search, "swordfish")
    lead.default = lambda _: ECHO
    async with held(lead, game.say(place="aside")):
        waiting = asyncio.create_task(forgetting.forget(game.engine, host_at(HERE), every))
        assert not (await asyncio.wait([waiting], timeout=0.1))[0]
    await waiting

    await game.turn(place="aside")
    assert "Oda nods." in lead.last_prompt and "swordfish" not in lead.last_prompt.lower()


async def test_words_take_the_replys_echo_and_the_rest_of_the_message_is_shown(game):
    game.server.lead.will_say('"Isolde, then," she says. The oars creak.')
    await game.turn("My real name is Isolde Varga. The deeds are under the chapel.")
    loss = await forget_all(game, "real name")
    assert loss.rest == ["The deeds are under the chapel."]
    await game.turn()
    sent = game.server.lead.last_prompt
    assert "Isolde" not in sent and "The oars creak." in sent
