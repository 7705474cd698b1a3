"""How a chapter opens: its plan is proposed, edited and confirmed."""

from tests.support.adventures import begin_adventure, card_of, chapter_in
from tests.support.play import GREETING, story
from tests.support.table import labels, text_of


async def test_players_confirm_the_plan_and_the_chapter_opens_with_a_scene(table):
    await begin_adventure(table)
    card = card_of(table, "Chapter 1")
    assert "A stranger wants passage by night." in text_of(card)
    assert "Reach the far bank." in text_of(card) and "cold → 🔥 hot" in text_of(card)
    assert not table.lead.requests

    table.lead.will_say("A lantern swings on the jetty.")
    await table.ada.click(card, label="Confirm")

    assert story(table) == [GREETING, "A lantern swings on the jetty."]
    assert "Its direction: A stranger wants passage by night." in table.lead.last_prompt
    assert "must hook the players" in table.lead.last_prompt
    card = card_of(table, "Chapter 1")
    assert not labels(card) and "Confirmed by Ada" in text_of(card)
    assert (await chapter_in(table.env.bot.engine, table.channel.id)).style
    await table.ada.send(table.channel, "Who is there?")
    await table.ada.slash(table.channel, "chapter end")
    assert "Anchor" in text_of(card_of(table, "End of chapter 1"))
