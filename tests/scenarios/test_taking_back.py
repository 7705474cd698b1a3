"""What outlasts a turn that is retracted or played again."""

from dataclasses import replace

import pytest

from engine.errors import PlayError
from engine.play import days, pinning, playing, rewinding
from engine.play.adventure import chapter_planning, interrupting, replaying, safety
from engine.play.table import casting
from engine.play.table.whispering import whisper
from engine.story.tables import inputs
from tests.scenarios.test_voices import add_bram
from tests.support.adventures import chapter_cards, chapter_in, start_adventure, start_adventure_in
from tests.support.company import OPTIONS, do, seated, showing
from tests.support.evenings import failing
from tests.support.list_stage import host_at
from tests.support.model_server import prompt_of
from tests.support.play import (
    GREETING,
    latest_input,
    offering,
    pausing,
    press,
    shows,
    story,
)
from tests.support.table import said

either_way = pytest.mark.parametrize("take_back", [safety.press_safety, replaying.replay])


@either_way
async def test_pins_whispers_and_plans_outlast_the_turn(game, take_back):
    await game.turn()
    await game.do(days.plan, "Mend the boat.")
    await game.do(pinning.add, "The bell is cracked.")
    await game.do(whisper, "The gold is under the jetty.")
    await game.do(take_back)
    await game.idle()
    await game.turn()

    for kept in ("Mend the boat.", "The bell is cracked.", "under the jetty"):
        assert kept in game.server.lead.last_prompt


@either_way
async def test_the_last_of_the_plans_confirmed_around_it_is_followed(game, take_back):
    await start_adventure_in(game)
    await game.turn()
    for direction in ("To the mill.", "To the weir."):
        await game.do(chapter_planning.edit, direction=direction)
        await game.do(chapter_planning.confirm)
        await game.do(take_back)
        await game.idle()
        assert (await chapter_in(game.engine)).plan.direction == direction
        await game.turn()
        assert direction in game.server.lead.last_prompt


@either_way
async def test_a_plan_can_be_confirmed_after_the_last_was_carried_back(game, take_back):
    await start_adventure_in(game)
    await game.turn()
    await game.turn()
    for direction in ("To the mill.", "To the weir.", "To the sea."):
        await game.do(chapter_planning.edit, direction=direction)
        await game.do(chapter_planning.confirm, (await chapter_cards(game, "plan"))[-1].id)
        await game.do(take_back)
        await game.idle()
        assert (await chapter_in(game.engine)).plan.direction == direction


@either_way
async def test_a_character_sent_away_stays_away(game, take_back):
    await add_bram(game)
    await game.turn("Oda, hello.")
    await game.do(casting.set_presence, "Bram", present=False)
    await game.do(take_back)
    await game.idle()
    await game.turn("Oda, the gold is under the jetty.")
    await game.do(casting.set_presence, "Bram", present=True)
    await game.turn("Bram, hello.")

    assert "Bram's reply" in game.server.lead.last_prompt
    assert "jetty" not in game.server.lead.last_prompt


@either_way
@pytest.mark.parametrize("imported", [False, True])
async def test_one_who_came_back_knows_neither_the_turn_nor_its_pin(game, take_back, imported):
    await add_bram(game)
    await game.do(casting.set_presence, "Bram", present=False)
    await game.turn("Oda, hello.")
    await game.turn("Oda, the gold is under the jetty.")
    if imported:
        async with game.engine.db.write() as tx:
            await tx.run(inputs.update().values(said_at=None))
    await game.do(pinning.add, "The key is in the well.")
    await game.do(casting.set_presence, "Bram", present=True)
    await game.do(take_back)
    await game.idle()
    for _ in range(3):
        await game.turn("Bram, hello.")

    prompts = map(prompt_of, game.server.lead.requests)
    to_bram = [one for one in prompts if "Bram's reply" in one[-80:]]
    assert to_bram and not any("jetty" in one or "in the well" in one for one in to_bram)


async def test_a_pin_that_was_carried_back_still_rewinds(game):
    await game.turn()
    await game.turn()
    await game.do(pinning.add, "The bell is cracked.")
    await game.do(replaying.replay)
    await game.idle()
    await game.do(rewinding.roll_back, 2)

    assert await game.do(pinning.pins_here) == []


async def test_a_cut_that_is_refused_leaves_the_reply_to_finish(table, monkeypatch):
    async def refuse(*_):
        raise PlayError("Not now.")

    await start_adventure(table)
    async with pausing(table, "Oda casts off. ", "The bank nears."):
        await table.ada.send(table.channel, "I pay.")
        await shows(table, "casts off")
        monkeypatch.setattr(playing, "store_input", refuse)
        seat = replace(host_at(str(table.channel.id)), servers=(str(table.guild.id),))
        with pytest.raises(PlayError, match="Not now"):
            await interrupting.redirect(table.env.bot.engine, seat, "Turn round.")

    assert story(table) == [GREETING, "Oda casts off. The bank nears."]


async def test_only_a_host_brings_back_a_retracted_narration(table):
    await table.start()
    await table.host.slash(table.channel, "play narrate", text="The river rises.")
    await table.bob.slash(table.channel, "play safety")
    assert story(table) == [GREETING]

    (notice,) = offering(table, "undo")
    assert "Only a host can" in said(await press(table.bob, notice, "undo"))
    await press(table.host, notice, "undo")
    assert story(table) == [GREETING, "The river rises."]


@pytest.mark.parametrize("command", ["play safety", "play redo"])
async def test_in_order_words_sent_ahead_wait_for_their_players_go(table, command):
    ada, bob, cy = await seated(table, "Ada", "Bob", "Cy", turns="in order")
    await ada.send(table.channel, "I pay.")
    await cy.send(table.channel, "I sing.")
    await ada.send(table.channel, "I wave.")
    await ada.slash(table.channel, command)
    if command == "play safety":
        assert len(table.lead.requests) == 1
        await press(bob, offering(table, "rewrite")[0], "rewrite")

    assert latest_input(table).endswith("Ada: I pay.") and showing(table, "It is Bob's turn")
    await bob.send(table.channel, "I row.")
    played = [prompt_of(one).rpartition("\n")[2] for one in table.lead.requests[2:]]
    assert played == ["Bob: I row.", "Cy: I sing.", "Ada: I wave."]


async def test_in_rounds_a_redo_keeps_what_is_ready_for_the_next(table):
    ada, bob = await seated(table, "Ada", "Bob", turns="in rounds")
    await ada.send(table.channel, "I pay.")
    await bob.send(table.channel, "I row.")
    await bob.send(table.channel, "I sing.")
    await ada.slash(table.channel, "play redo")
    assert "I sing." not in table.lead.last_prompt

    await ada.send(table.channel, "I wave.")
    assert latest_input(table).endswith("Bob: I sing.\nAda: I wave.")


@pytest.mark.parametrize("pause", ["safety", "interrupt", "failure"])
async def test_in_order_anyones_message_ends_a_pause_and_no_one_loses_a_go(table, pause):
    await start_adventure(table, turns="in order")
    ada, bob, cy = table.ada, table.bob, table.member("Cy")
    for player in (ada, bob, cy):
        await do(table, player, "join")
    if pause == "safety":
        await ada.send(table.channel, "I pay.")
        await bob.slash(table.channel, "play safety")
    elif pause == "interrupt":
        async with pausing(table, "Oda casts off. ", "The bank nears."):
            await ada.send(table.channel, "I pay.")
            await shows(table, "casts off")
            await ada.send(table.channel, "wait")
            await shows(table, "cut in")
    else:
        with failing(table.lead):
            await ada.send(table.channel, "I pay.")
            await cy.send(table.channel, "I hum.")
    assert story(table) == [GREETING]

    await cy.send(table.channel, "I sing.")
    assert len(story(table)) == 2 and latest_input(table).endswith("Ada: I pay.")
    assert showing(table, "It is Bob's turn. It passes on")
    await bob.send(table.channel, "I row.")
    assert latest_input(table).endswith("Cy: I sing.")


@pytest.mark.parametrize("command", ["play safety", "play redo", "rollback"])
async def test_the_table_is_told_that_a_vote_on_the_reply_is_off(table, command):
    ada, _ = await seated(table, "Ada", "Bob", options_go="vote")
    table.lead.will_say(OPTIONS)
    await ada.send(table.channel, "I wave.")
    await press(ada, offering(table, "option")[0], "option")
    await table.host.slash(table.channel, command)

    assert len(showing(table, "The vote is off, as the story went back.")) == 1
    assert not showing(table, "Haggle")
