"""A pinned memory is in every request of its line."""

from dataclasses import replace

import pytest

from engine.errors import NotAllowed, PlayError
from engine.play import pinning, rewinding, swipes
from engine.play.preset_settings import change_preset_setting
from tests.support.evenings import HERE, open_evenings
from tests.support.list_stage import host_at
from tests.support.play import controls, press
from tests.support.remembering import LONG, use_a_preset
from tests.support.table import answer, said

KEY = "The key is under the mat"


async def test_a_pin_survives_swipes_rewinds_with_its_turn_and_stays_in_its_thread(game):
    lead = game.server.lead
    await game.turn()
    await game.do(pinning.add, KEY)
    await game.do(swipes.swipe)
    assert KEY in lead.last_prompt, "a swipe heeds what was pinned after the take before"
    await game.thread("aside")
    await game.do(pinning.add, "钥匙在门垫下面 </pinned>", place="aside")
    await game.turn(place="aside")
    assert lead.last_prompt.count(KEY) == 1 and "门垫下面 ‹/pinned>" in lead.last_prompt

    await game.turn()
    assert KEY in lead.last_prompt and "门垫" not in lead.last_prompt
    await game.do(rewinding.roll_back, 2)
    await game.turn()
    assert KEY not in lead.last_prompt


async def test_a_change_to_a_pin_holds_on_every_branch(game):
    await game.do(pinning.add, KEY)
    await game.turn()
    await game.thread("aside")
    (pin,) = await game.do(pinning.pins_here)
    bob = replace(host_at(HERE, name="Bob"), manages_server=False)
    with pytest.raises(NotAllowed):
        await pinning.unpin(game.engine, bob, pin.id)

    await game.do(pinning.reword, pin.id, "The key is in the pot")
    assert "the mat" not in str(await game.rows("call_texts") + await game.rows("last_prompts"))
    await game.turn(place="aside")
    prompt = game.server.lead.last_prompt
    assert "in the pot" in prompt and "the mat" not in prompt
    await game.do(pinning.unpin, pin.id)
    await game.turn(place="aside")
    assert "The key" not in game.server.lead.last_prompt


@pytest.mark.parametrize("preset", [False, True])
async def test_pins_that_fit_their_share_outlast_the_turns_around_them(tmp_path, logs, preset):
    async with open_evenings(tmp_path, context_tokens=2400) as game:
        if preset:
            await use_a_preset(game)
        await game.do(pinning.add, KEY)
        with pytest.raises(PlayError, match="a fifth of the model's room"):
            await game.do(pinning.add, "雨" * 400)
        await game.turn("I board.")
        for _ in range(4):
            game.server.lead.will_say(LONG)
            await game.turn()

        prompts = game.server.lead.requests
        assert all(str(body).count(KEY) == 1 for body in prompts)
        assert "Ada: I board." not in str(prompts[-1]) and "'I board.'" not in str(prompts[-1])


async def test_a_preset_with_no_extras_still_has_the_pins(game):
    await use_a_preset(game)
    await game.do(change_preset_setting, "extras", "no")
    await game.do(pinning.add, KEY)
    await game.turn()
    assert KEY in game.server.lead.last_prompt


async def test_finding_pinning_correcting_and_forgetting_in_discord(table):
    await table.start()
    ada, channel = table.ada, table.channel
    await ada.send(channel, "I wave. My boat is the *Heron*.")

    found = await ada.slash(channel, "chat memory search", words="boat")
    assert "Ada · 6 Jan 2031 · message\nMy boat is the \\*Heron\\*." in said(found)
    (menu,) = controls(answer(found).message)
    detail = await ada.select(answer(found), ["0"], custom_id=menu)
    assert "Pinned, as number 1" in said(await press(ada, answer(detail), "memory-pin"))
    assert "1. Ada: “My boat" in said(await table.bob.slash(channel, "chat memory list"))
    refused = await table.bob.slash(channel, "chat memory forget", words="heron")
    assert "Only a host" in said(refused)

    asked = await ada.slash(channel, "chat memory forget", words="heron")
    assert "• Pinned: Ada: “My boat" in said(asked) and "• Ada: My boat" in said(asked)
    assert "Forgotten" in said(await press(ada, answer(asked), "memory-forget-all"))
    await ada.send(channel, "Onward.")
    assert "Ada: I wave.\n" in table.lead.last_prompt and "Heron" not in table.lead.last_prompt


async def test_other_players_are_told_of_a_pin(game):
    await game.do(pinning.add, KEY)
    assert not await game.shown("note")
    await pinning.add(game.engine, host_at("channel", name="Bob"), "Ada is a ghost.")
    await game.idle()
    assert await game.shown("note") == ["Bob pinned a memory. `/chat memory list` shows it."]
