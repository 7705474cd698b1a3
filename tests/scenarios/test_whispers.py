"""Whispers, which one player and one character alone know of."""

import json

import pytest

from engine.errors import PlayError
from engine.play import days, impersonating, presets, rewinding, swipes
from engine.play.preset_library import load_preset
from engine.play.preset_settings import change_preset_setting
from engine.play.table import casting
from engine.play.table.whispering import own_whispers, whisper
from engine.store.schema import metadata
from tests.scenarios.test_voices import BOTH, add_bram
from tests.support.model_server import Script, prompt_of
from tests.support.presets import preset
from tests.support.table import answer, labels, said, text_of

SECRET, ANSWER = "The gold is under the jetty.", "I will keep it from the reeve."


def tells(text):
    return "jetty" in text or "reeve" in text


async def test_a_whisper_and_its_answer_are_for_one_player(table):
    await table.start()
    table.lead.will_say("Well?\n<options>\nPay\nSwim\n</options>", ANSWER)
    await table.ada.send(table.channel, "Hello.")
    result = await table.ada.slash(table.channel, "play whisper", to="oda", text=SECRET)

    assert ANSWER in said(result) and answer(result).ephemeral
    assert "Pay" in labels(table.last_post())
    await table.bob.click(table.last_post(), label="Pay")
    assert SECRET in table.lead.last_prompt and ANSWER in table.lead.last_prompt
    assert not any(tells(text_of(post)) for post in table.posts() if not post.flags.ephemeral)
    assert SECRET in said(await table.ada.slash(table.channel, "play whisper"))
    assert not tells(said(await table.bob.slash(table.channel, "play whisper")))
    (stored,) = await _rows(table, "last_prompts")
    assert "[private]" in json.dumps(stored.prompt) and not tells(json.dumps(stored.prompt))
    more = answer(await table.host.click(table.last_post(), label="More"))
    assert "whispered to Oda" in said(await table.host.click(more, label="Reasoning"))


async def test_reasoning_stays_withheld_after_the_whisper_is_rolled_back(table):
    await table.start()
    await table.ada.send(table.channel, "Hello.")
    await table.ada.slash(table.channel, "play whisper", text=SECRET)
    await table.ada.send(table.channel, "Well?")
    more = answer(await table.host.click(table.last_post(), label="More"))
    await table.host.slash(table.channel, "rollback", turns=2)

    assert not tells(said(await table.ada.slash(table.channel, "play whisper")))
    assert "whispered to Oda" in said(await table.host.click(more, label="Reasoning"))


async def test_a_whisper_is_forgotten_by_its_player_and_found_by_no_other(table):
    await table.start()
    table.lead.will_say("Well?", ANSWER)
    await table.bob.send(table.channel, "Hello.")
    await table.ada.slash(table.channel, "play whisper", text=SECRET)
    await table.ada.send(table.channel, "Row on.")
    assert tells(table.lead.last_prompt)

    tried = await table.host.slash(table.channel, "chat memory forget", words="jetty")
    assert "Nothing that is remembered" in said(tried)
    asked = await table.ada.slash(table.channel, "chat memory forget", words="jetty")
    assert answer(asked).ephemeral and "Your whisper to Oda" in said(asked)
    await table.ada.click(answer(asked), label="Forget it all")
    await table.ada.send(table.channel, "And now?")

    assert not tells(table.lead.last_prompt)
    assert not any(tells(text_of(post)) for post in table.posts() if not post.flags.ephemeral)
    assert not tells(str([await _rows(table, name) for name in ("whispers", "call_texts")]))


async def _rows(table, name):
    async with table.env.bot.engine.db.read() as tx:
        return await tx.rows(metadata.tables[name].select())


async def test_the_listener_may_be_named_in_the_text(game):
    await add_bram(game)
    with pytest.raises(PlayError, match="Say who"):
        await game.do(whisper, SECRET)

    assert (await game.do(whisper, f"bram, {SECRET}")).speaker == "Bram"


async def test_a_whisper_that_fails_is_handed_back(table):
    await table.start()
    table.lead.will(Script(status=400))

    assert SECRET in said(await table.ada.slash(table.channel, "play whisper", text=SECRET))


@pytest.mark.parametrize("extras", [None, "yes", "no"])
async def test_only_its_listener_is_ever_told(game, extras):
    await add_bram(game)
    if extras:
        await game.do(load_preset, json.dumps(preset("chatHistory")).encode(), "Mine.json")
        await game.do(presets.use_preset, "mine")
        await game.do(change_preset_setting, "extras", extras)
    lead = game.server.lead
    lead.will_say(ANSWER)
    await game.do(whisper, SECRET, to="Oda")
    await game.turn(BOTH)
    await game.do(days.end)
    await game.turn(BOTH)
    await game.do(impersonating.impersonate)

    assert [tells(prompt_of(one)) for one in lead.requests] == [
        True,
        True,
        False,
        True,
        False,
        False,
    ]
    side = [*game.server.side.requests, *(r for m in game.side.values() for r in m.requests)]
    assert side and not any(tells(prompt_of(request)) for request in side)


async def test_a_newcomer_who_knows_the_story_does_not_know_its_whispers(game):
    game.server.lead.will_say(ANSWER)
    await game.do(whisper, SECRET)
    await game.turn("The moon is up.")
    await add_bram(game, knows_story=True)
    await game.turn("Bram, hello.")

    assert "moon" in game.server.lead.last_prompt and not tells(game.server.lead.last_prompt)


async def test_a_whisper_outlasts_a_swipe_and_a_restart_but_not_a_rollback(game):
    await game.turn()
    await game.do(whisper, SECRET)
    await game.restart()
    await game.do(swipes.swipe)
    await game.turn()
    assert game.server.lead.last_prompt.count(SECRET) == 1

    await game.do(rewinding.roll_back, 2)
    await game.turn()
    assert SECRET not in game.server.lead.last_prompt and not await game.do(own_whispers)


async def test_the_listener_must_be_named_and_present(game):
    await add_bram(game)
    with pytest.raises(PlayError, match="who the whisper is for"):
        await game.do(whisper, SECRET)
    await game.do(casting.set_presence, "Bram", present=False)
    with pytest.raises(PlayError, match="Bram is not here"):
        await game.do(whisper, SECRET, to="bram")

    assert (await game.do(whisper, SECRET)).speaker == "Oda"
