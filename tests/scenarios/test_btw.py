"""`/play btw`: questions from outside the story."""

from engine.play.room.btw import ask_aside
from tests.support import panels
from tests.support.model_server import Script
from tests.support.panels import rows, words
from tests.support.play import answered, pausing, shows
from tests.support.table import FERRYWOMAN, answer, patch
from tests.support.worlds import op

QUESTION, ANSWER = "What does a zither cost?", "Nine marks, @everyone."


async def test_it_is_answered_privately_and_only_its_cost_is_kept(table):
    await table.start()
    await table.ada.send(table.channel, "I hold up my flute.")
    table.lead.will_say(ANSWER)

    result = await table.bob.slash(table.channel, "play btw", question=QUESTION)

    assert "Nine marks" in words(result) and answer(result).ephemeral
    assert "I hold up my flute." in table.lead.last_prompt
    assert not any(word in str(rows(table)) for word in ("zither", "Nine marks"))
    cost = words(await table.host.slash(table.channel, "chat cost"))
    assert "Questions out of story, 1 call" in cost

    form = await panels.press(table.bob, result, "Ask another")
    table.lead.will(Script(status=401))
    assert "And a drum?" in words(await table.bob.submit_modal(form, {"question": "And a drum?"}))


async def test_it_is_told_nothing_that_a_player_may_not_read(table):
    card = {"description": "Oda is the drowned queen.", "creator_notes": "A gentle crossing."}
    await table.start(FERRYWOMAN | card)
    await table.ada.send(table.channel, "I ring the bell.")
    await table.ada.slash(table.channel, "play whisper", text="The gold is under the jetty.")
    secret = op("describe_character", character="Oda", aspect="secret", text="She sank the barge")
    table.scribe.will_say(patch(secret))
    await table.ada.send(table.channel, "Well, Oda?")
    assert "sank the barge" in await panels.prompt_after(table, "Go on.")

    await table.bob.slash(table.channel, "play btw", question="What of the gold, and the queen?")

    prompt = table.lead.last_prompt
    assert "A gentle crossing." in prompt and "I ring the bell." in prompt
    assert not [one for one in ("drowned", "jetty", "barge", "eels") if one in prompt]


async def test_it_does_not_wait_for_a_reply(table):
    await table.start()
    async with pausing(table, "Oda casts off. ", "The bank nears."):
        await table.ada.send(table.channel, "I pay.")
        await shows(table, "Oda casts off.")
        table.lead.will_say(ANSWER)
        result = await table.bob.slash(table.channel, "play btw", question=QUESTION)
        assert "Nine marks" in await answered(result)


async def test_a_closed_tables_spectator_cannot_ask(table):
    await table.start()
    await panels.set_to(table, "table", "closed")

    assert "no seat" in words(await table.bob.slash(table.channel, "play btw", question=QUESTION))


async def test_it_recalls_what_is_far_back(game):
    await game.turn("My sister Perpetua keeps bees in Harrowgate.")
    for number in range(45):
        await game.turn(f"I row on, stroke {number}.")

    await game.do(ask_aside, "Where does Perpetua keep bees?")

    assert "Harrowgate" in game.server.lead.last_prompt.partition("Older lines")[2]


async def test_the_models_markdown_is_not_shown_as_marks(table):
    await table.start()
    table.lead.will_say("## Fare\n* It is **two**, *not* three.\n* 是**两个**。")

    result = await table.bob.slash(table.channel, "play btw", question="The fare?")

    assert "Fare\n• It is two, not three.\n• 是两个。" in words(result)
