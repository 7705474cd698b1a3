"""A host's own words in the story."""

import json

from engine.play import presets
from engine.play.preset_library import load_preset
from engine.play.table import casting
from engine.play.table.host_narration import narrate_as_host
from tests.scenarios.test_voices import add_bram
from tests.support.model_server import prompt_of
from tests.support.panels import press as press_label
from tests.support.play import GREETING, pausing, press, shows, story, with_options
from tests.support.presets import preset
from tests.support.table import FERRYWOMAN, card_file, labels, said

STORM = "A storm breaks over the river."


async def test_a_narration_is_a_turn_that_no_model_writes(table):
    await table.start()
    await table.ada.send(table.channel, "Hello.")
    await table.host.slash(table.channel, "play narrate", text=STORM)

    assert (table.last_post().author.name, table.last_post().content) == ("Narrator", STORM)
    assert len(table.lead.requests) == 1 and STORM in table.scribe.last_prompt
    assert "Only a host" in said(await table.ada.slash(table.channel, "swipe"))

    await table.restart_bot()
    await table.ada.send(table.channel, "I bail.")
    assert STORM in table.lead.last_prompt
    assert table.lead.last_prompt.startswith(prompt_of(table.lead.requests[0]))

    await table.host.slash(table.channel, "rollback", turns=2)
    await table.ada.send(table.channel, "Fine weather.")
    assert STORM not in table.lead.last_prompt and STORM not in story(table)


async def test_only_a_host_narrates_and_a_refusal_hands_the_words_back(table):
    await table.start()
    refusal = said(await table.ada.slash(table.channel, "play narrate", text=STORM))
    await table.ada.send(table.channel, f"/narrate {STORM}")

    assert "Only a host" in refusal and STORM in refusal
    assert story(table) == [GREETING]


async def test_a_longer_one_is_written_in_a_form_and_may_offer_options(table):
    await table.start()
    offer = await table.host.slash(table.channel, "play narrate")
    form = await press_label(table.host, offer, "Write")
    await table.host.submit_modal(form, {"text": with_options(STORM, "Bail", "Pray")})

    post = await shows(table, STORM)
    assert labels(post)[:2] == ["Bail", "Pray"]
    await press(table.bob, post, "option", 1)
    assert table.lead.last_prompt.endswith("Bob: Pray")


async def test_it_follows_a_reply_that_is_being_written(table):
    await table.start()
    async with pausing(table, "Oda nods. ", "She rows."):
        await table.ada.send(table.channel, "Hello.")
        await shows(table, "Oda nods.")
        await table.host.send(table.channel, f"/narrate {STORM}")

    assert story(table) == [GREETING, "Oda nods. She rows.", STORM]


async def test_it_waits_for_an_adventures_chapter(table):
    await table.host.slash(table.channel, "card load", file=card_file(FERRYWOMAN))
    await table.host.slash(table.channel, "start", card="Oda", style="adventure")

    assert "not opened" in said(await table.host.slash(table.channel, "play narrate", text=STORM))
    assert STORM not in story(table)


async def test_a_character_who_is_away_does_not_learn_of_it(game):
    await add_bram(game)
    await game.turn("Oda, Bram, is it far?")
    await game.do(casting.set_presence, "Bram", present=False)
    await game.do(narrate_as_host, STORM)
    await game.do(casting.set_presence, "Bram", present=True)

    await game.turn("Bram?")
    assert (
        "Bram's reply" in game.server.lead.last_prompt
        and "storm" not in game.server.lead.last_prompt
    )
    asked = len(game.server.lead.requests)
    await game.turn("Oda?")
    assert STORM in prompt_of(game.server.lead.requests[asked])


async def test_a_preset_is_sent_it_too(game):
    await game.do(load_preset, json.dumps(preset("chatHistory")).encode(), "Mine.json")
    await game.do(presets.use_preset, "Mine")
    await game.turn("Hello.")
    await game.do(narrate_as_host, STORM)
    await game.turn("I bail.")

    assert STORM in game.server.lead.last_prompt
