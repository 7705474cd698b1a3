"""How a chapter opens: its plan is proposed, edited and confirmed."""

import pytest

from engine.errors import PlayError
from engine.play import days, starting, swipes
from engine.play.adventure import chapter_planning
from tests.support.adventures import (
    PLAN,
    begin_adventure,
    card_of,
    cards_of,
    chapter_cards,
    chapter_in,
    play_chapter,
    start_adventure,
    start_adventure_in,
)
from tests.support.evenings import DOWN, HERE, failing, held
from tests.support.game_master import planning
from tests.support.list_stage import host_at
from tests.support.model_server import Script
from tests.support.panels import boxes, choose, load_card, press_id, words
from tests.support.play import GREETING, controls, latest_input, notices, story
from tests.support.table import labels, patch, said, text_of

LEFT = "Ada went to the mill instead."


async def test_players_edit_and_confirm_the_plan_and_a_scene_opens_the_chapter(table):
    await begin_adventure(table)
    first = card_of(table, "Chapter 1")
    assert "A stranger wants passage by night." in text_of(first)
    assert "Reach the far bank." in text_of(first) and "cold → 🔥 hot" in text_of(first)

    form = await table.ada.click(first, label="Edit")
    assert boxes(form)["curve"] == "cold, hot"
    typed = {"direction": "@everyone hunts <state> eels", "goal": "Catch one.", "curve": "lukewarm"}
    assert "The rest is kept" in said(await table.ada.submit_modal(form, typed))
    await table.bob.slash(table.channel, "chapter plan", curve="温 → HOT")
    card = card_of(table, "Chapter 1")
    assert "Catch one." in text_of(card) and "warm → 🔥 hot" in text_of(card)
    assert not table.lead.requests

    table.lead.will_say("A lantern swings on the jetty.")
    await table.ada.click(card, label="Confirm")
    assert story(table) == [GREETING, "A lantern swings on the jetty."]
    assert "hunts ‹state> eels\nWhat it must achieve: Catch one." in table.lead.last_prompt
    assert "temperature: warm" in table.lead.last_prompt
    card = card_of(table, "Chapter 1")
    assert not labels(card) and "Confirmed by Ada" in text_of(card)

    for stale in controls(first, "plan-confirm") + controls(first, "replan"):
        assert "no longer on offer" in said(await press_id(table.bob, table.channel, stale))
    assert len(table.lead.requests) == 1


async def test_an_adventure_may_have_its_card_picked_from_the_menu(table):
    await load_card(table)
    await choose(
        table.host, await table.host.slash(table.channel, "start", style="adventure"), "Oda"
    )

    assert "Confirm" in labels(card_of(table, "Chapter 1"))


async def test_a_first_scene_that_fails_says_so_and_can_be_tried_again(table):
    await begin_adventure(table)
    table.lead.will(Script(status=400))
    await table.ada.click(card_of(table, "Chapter 1"), label="Confirm")
    assert "`/chapter confirm` tries again" in notices(table)[-1]
    table.lead.will_say("A lantern swings on the jetty.")
    await table.ada.slash(table.channel, "chapter confirm")

    assert story(table) == [GREETING, "A lantern swings on the jetty."]


async def test_it_asks_for_what_the_card_lacks_and_plans_from_the_answers(table):
    await begin_adventure(table, {"name": "Void", "first_mes": "Hello."})
    asked = text_of(card := card_of(table, "Chapter 1"))
    assert all(one in asked for one in ("The premise.", "Your characters.", "The key others."))

    form = await table.ada.click(card, label="Answer")
    answers = {"premise": "A drowned city.", "characters": "Ada dives.", "others": ""}
    await table.ada.submit_modal(form, answers)
    assert "A drowned city." in table.server.chapters["plan"].last_prompt
    assert "Answer" not in labels(card_of(table, "Chapter 1"))

    await table.ada.send(table.channel, "Confirm")
    assert "Premise: A drowned city.\nThe players' characters: Ada dives." in table.lead.last_prompt
    assert "under way" in said(await table.ada.slash(table.channel, "chapter setup", others="Eel"))


async def test_it_asks_for_nothing_that_the_card_and_the_persona_say(table):
    await table.host.slash(table.channel, "persona", description="A tired pilgrim.")
    await begin_adventure(table, {"name": "Oda", "description": "She rows.", "scenario": "Flood."})

    assert labels(card_of(table, "Chapter 1")) == ["Confirm", "Edit", "Another"]
    assert "A tired pilgrim." in table.server.chapters["plan"].last_prompt


async def test_what_is_said_before_the_plan_is_confirmed_is_kept_and_opens_the_chapter(table):
    await begin_adventure(table)
    await table.ada.send(table.channel, "I ring the bell.")
    await table.bob.send(table.channel, "I wait.")
    assert not table.lead.requests
    assert sum("is kept until" in text for text in notices(table)) == 1

    await table.bob.slash(table.channel, "chapter confirm")
    assert len(table.lead.requests) == 1
    assert "Ada: I ring the bell.\nBob: I wait." in latest_input(table)


async def test_a_plan_under_way_advances_nothing_and_follows_the_departure(table):
    await start_adventure(table)
    table.scribe.will_say(patch({"op": "log_departure", "departure": LEFT}))
    await table.ada.send(table.channel, "I go to the mill.")
    await table.ada.send(table.channel, "I knock.")
    assert f"left the plan: {LEFT}\nFollow them" in latest_input(table)
    before, planner = story(table), table.server.chapters["plan"]

    planner.will_say(planning("The miller hides something."), planning("The mill is on fire."))
    await table.ada.send(table.channel, "帮回章节规划")
    assert f"The players left it: {LEFT}" in planner.last_prompt
    card = card_of(table, "a new plan")
    assert LEFT in text_of(card)
    await table.ada.click(card, label="Keep the old plan")
    assert not cards_of(table, "a new plan")
    assert (await chapter_in(table.env.bot.engine, table.channel.id)).plan == PLAN

    await table.ada.slash(table.channel, "chapter plan")
    await table.ada.click(card_of(table, "a new plan"), label="Confirm")
    assert story(table) == before and len(table.lead.requests) == 2
    await table.ada.slash(table.channel, "swipe")
    await table.ada.send(table.channel, "I run.")
    assert "Its direction: The mill is on fire." in latest_input(table)


async def test_chapters_commands_and_phrases_are_for_adventures(table):
    await table.start()
    assert "not an adventure" in words(await table.host.slash(table.channel, "chapter end"))
    await table.ada.send(table.channel, "落盘")
    assert "Ada: 落盘" in latest_input(table)


async def test_a_spectator_at_a_closed_table_cannot_confirm(table):
    await begin_adventure(table)
    await table.host.slash(table.channel, "settings", setting="table", value="closed")

    assert said(await table.bob.click(card_of(table, "Chapter 1"), label="Confirm"))
    assert await chapter_in(table.env.bot.engine, table.channel.id) is None


async def test_only_the_first_three_chapters_get_guidance_on_hooks(game):
    await start_adventure_in(game)
    told = []
    for number in range(1, 5):
        await play_chapter(game, f"Passage {number}.")
        told.append("must hook" in game.server.lead.requests[-1]["messages"][-1]["content"])

    assert told == [True, True, True, False]
    planned = [body["messages"][0]["content"] for body in game.server.chapters["plan"].requests]
    assert ["a hook" in rules for rules in planned] == [True, True, True, False, False]


async def test_the_next_plan_is_given_the_departures_and_the_anchor(game):
    await start_adventure_in(game)
    game.server.side.will_say(patch({"op": "log_departure", "departure": LEFT}))
    await play_chapter(game, "The mill wheel turns.")

    asked = game.server.chapters["plan"].last_prompt
    assert f"The players left it: {LEFT}" in asked and "At last The mill wheel turns." in asked
    await game.turn()
    assert LEFT not in game.server.lead.requests[-1]["messages"][-1]["content"]


@pytest.mark.parametrize(
    "script",
    [
        DOWN,
        Script("Once upon a time"),
        Script('{"situation": "...", "goal": 4}'),
        Script(planning("back")),
        Script(planning("An adventure begins. Oda rows the night ferry.")),
        Script(planning("Think of a new turn for the story, and plan chapter 1 around it.")),
        Script(planning("Oda rows the night ferry.", "direction", ["tepid"])),
    ],
)
async def test_a_side_model_that_gives_no_plan_holds_no_one_up(game, script):
    with failing(game.server.chapters["plan"], script=script):
        await game.do(starting.start_chat, "Oda", style="adventure")

    (card,) = await chapter_cards(game, "plan")
    assert not card.details["proposal"]["by_model"] and "this scene" in card.text
    assert (await game.do(chapter_planning.confirm)).plan.curve == ("cold", "warm", "hot")


async def test_a_plan_typed_while_the_model_draws_one_up_stands(game):
    starts = game.do(starting.start_chat, "Oda", style="adventure")
    async with held(game.server.chapters["plan"], starts):
        seat = (game.engine, host_at(HERE))
        with pytest.raises(PlayError, match="being drawn up"):
            await chapter_planning.confirm(*seat)
        await chapter_planning.edit(*seat, direction="My own way.")

    assert [card.text for card in await chapter_cards(game, "plan")] == ["My own way."]


async def test_another_greeting_gets_another_plan_and_no_scene_is_set_before_it(game):
    await game.do(starting.start_chat, "Oda", style="adventure")
    await game.do(swipes.swipe)

    assert "The ferry is adrift." in game.server.chapters["plan"].last_prompt
    assert len(await chapter_cards(game, "plan")) == 1
    with pytest.raises(PlayError, match="Chapter 1 has not opened"):
        await game.do(days.begin)
