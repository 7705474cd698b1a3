"""Moves that a player asks the model to play for them."""

import json

import pytest

from engine.adventure.assists import MANNERS, asked_by, manner_called
from engine.errors import PlayError
from engine.play import hearing, presets
from engine.play.adventure import assisting, crafting
from engine.play.preset_library import load_preset
from engine.play.preset_settings import change_preset_setting
from tests.support.adventures import start_adventure, start_adventure_in
from tests.support.company import showing
from tests.support.play import GREETING, latest_input, notices, offering, press, story
from tests.support.presets import preset
from tests.support.table import answer, labels, said

MOVE = 'Oda waits.\nAda: "Give me the oar."'
WAYS = ["Seize the oar.", "Ring the bell.", "Dive in."]


def directions(*ways: str) -> str:
    return json.dumps({"directions": ways})


@pytest.mark.parametrize(
    ("words", "manner", "offer", "wish"),
    [
        ("帮回主动1", "bold", False, ""),
        ("/帮回主动2", "strategic", False, ""),
        ("帮回被动1[选项]", "yield to pressure", True, ""),
        ("／帮回被动２ 【选项】", "yield to feeling", True, ""),
        ("帮回黑暗1。", "dark in mind", False, ""),
        ("幫回黑暗2 偷船桨", "dark in deed", False, "偷船桨"),
        ("/帮回推进1 [选项] 来一艘船", "plot turn", True, "来一艘船"),
        ("帮回推进2", "close-up", False, ""),
        ("帮回主动1抢船桨", "bold", False, "抢船桨"),
        ("[选项]帮回主动1", "bold", True, ""),
        ("帮回主动一", "bold", False, ""),
        ("帮回主动二 抢船桨【选项】", "strategic", True, "抢船桨"),
    ],
)
def test_each_trigger_has_its_manner(words, manner, offer, wish):
    asked = asked_by(words)
    assert (asked.manner.name, asked.offer, asked.wish) == (manner, offer, wish)
    assert manner_called(manner.upper()) is asked.manner


@pytest.mark.parametrize(
    "words", ["帮回主动3", "帮回主动12", "帮回主动一点", "请帮回主动1", "帮回分析", "帮回章节规划"]
)
def test_other_words_are_no_trigger(words):
    assert asked_by(words) is None


def test_no_two_manners_ask_for_the_same():
    assert len({one.described("Ada") for one in MANNERS.values()}) == 8


async def test_the_move_is_written_for_whoever_asked_and_for_that_turn_alone(table):
    await table.start()
    await table.bob.send(table.channel, "Hello.")
    table.lead.will_say(f'{MOVE}\nBob: "And me."', MOVE, MOVE)
    await table.ada.slash(table.channel, "play assist", manner="Bold", wish="take the oar")

    assert story(table)[-1] == MOVE and "a bold move: take the oar" in notices(table)[-1]
    assert "Ada seizes the initiative" in latest_input(table)
    await table.ada.slash(table.channel, "swipe")
    assert story(table)[-1] == MOVE and "Ada seizes the initiative" in latest_input(table)
    await table.ada.send(table.channel, "I wait.")
    assert story(table)[-1] == "Oda waits." and "write their own again" in latest_input(table)


@pytest.mark.parametrize("narrator", ["", "Teller"])
async def test_the_cue_that_ends_the_prompt_allows_the_move(table, narrator):
    await start_adventure(table, narrator=narrator)
    await table.ada.send(table.channel, "帮回主动1")

    assert "reply, with the move that Ada asked for, and nothing for any" in table.lead.last_prompt
    assert "nothing for a player" not in latest_input(table)


async def test_a_swipe_follows_the_message_as_it_is_edited_or_deleted(table):
    await start_adventure(table)
    message = await table.ada.send(table.channel, "帮回黑暗2 steal the oar")
    await table.ada.edit(message, "帮回主动1 take the oar")
    await table.ada.slash(table.channel, "swipe")
    assert latest_input(table).endswith("a bold move: take the oar")
    assert "ruthless" not in latest_input(table) and "one quick beat" not in latest_input(table)

    await table.ada.delete(await table.ada.send(table.channel, "帮回黑暗2"))
    table.lead.will_say(MOVE)
    await table.ada.slash(table.channel, "swipe")
    assert story(table)[-1] == "Oda waits." and "one quick beat" not in latest_input(table)


async def test_words_after_a_chapters_trigger_are_not_story(table):
    await start_adventure(table)
    await table.ada.send(table.channel, "帮回章节规划 去磨坊")
    await table.ada.send(table.channel, "帮回分析一下")

    assert showing(table, "去磨坊") and not table.lead.requests


async def test_a_preset_with_no_extras_says_that_it_has_no_pace(game):
    await start_adventure_in(game)
    await game.do(load_preset, json.dumps(preset("chatHistory")).encode(), "Mine.json")
    await game.do(presets.use_preset, "Mine")
    await game.do(change_preset_setting, "extras", "no")
    for use_case, *typed in [(crafting.ask_density, "dense"), (crafting.show_pitch,)]:
        with pytest.raises(PlayError, match="extras off"):
            await game.do(use_case, *typed)

    await game.do(change_preset_setting, "extras", "yes")
    assert not (await game.do(crafting.show_pitch)).density_asked


async def test_a_dark_move_makes_the_pace_dense(table):
    await start_adventure(table)
    await table.ada.send(table.channel, "帮回主动2")
    assert "are dense" not in said(await table.ada.slash(table.channel, "chapter density"))

    await table.ada.send(table.channel, "/帮回黑暗2")
    assert "one quick beat" in latest_input(table) and "ruthless" in latest_input(table)
    assert "are dense" in said(await table.ada.slash(table.channel, "chapter density"))


async def test_directions_are_offered_in_private_and_outlive_a_restart(table):
    await start_adventure(table, keep_out="spiders")
    table.scribe.will_say(directions(*WAYS, "A fourth."))
    offer = answer(await table.ada.slash(table.channel, "play assist", manner="twist", offer=True))

    assert offer.ephemeral and len(labels(offer.message)) == 3 and not table.lead.requests
    for told in ("spiders", "Intensity is green", "turns the plot", "leans on her oar"):
        assert told in table.scribe.last_prompt
    await table.restart_bot()
    await press(table.ada, offer, "direction", 1)
    assert latest_input(table).endswith("a turn of the plot: Ring the bell.")
    assert "Dive in" not in table.lead.last_prompt


async def test_those_asked_for_by_message_are_posted_and_are_that_players_to_take_once(table):
    await start_adventure(table)
    table.scribe.will_say(directions(*WAYS[:2]))
    await table.ada.send(table.channel, "帮回被动1 [选项]")
    (card,) = offering(table, "direction")

    assert "another player's" in said(await press(table.bob, card, "direction"))
    await press(table.ada, card, "direction")
    assert "no longer on offer" in said(await press(table.ada, card, "direction", 1))
    assert len(table.lead.requests) == 1 and WAYS[0] in latest_input(table)


async def test_directions_go_stale_and_useless_ones_are_refused(table):
    await start_adventure(table)
    table.scribe.will_say(directions(*WAYS), directions("Row.", "row."), "{}")
    offer = answer(await table.ada.slash(table.channel, "play assist", manner="bold", offer=True))
    failed = await table.bob.slash(table.channel, "play assist", manner="bold", wish="选项")
    assert "no usable" in said(failed) and story(table) == [GREETING]

    await table.bob.send(table.channel, "I row.")
    assert "moved on" in said(await press(table.ada, offer, "direction"))


async def test_with_no_manner_there_is_a_menu_and_a_wrong_one_plays_nothing(table):
    await table.start()
    for given, refusal in [
        ({"manner": "reckless"}, "The manners are"),
        ({"wish": "Jump"}, "Not played: Jump"),
        ({"manner": "bold", "wish": "a" * 501}, "500"),
    ]:
        assert refusal in said(await table.ada.slash(table.channel, "play assist", **given))
    assert not table.lead.requests

    menu = answer(await table.ada.slash(table.channel, "play assist"))
    await table.ada.select(menu, ["close-up"])
    assert "Time slows" in latest_input(table)


async def test_a_preset_keeps_the_triggers_for_itself(game):
    await game.do(load_preset, json.dumps(preset("chatHistory")).encode(), "Mine.json")
    await game.do(presets.use_preset, "Mine")

    assert await game.do(hearing.hear, "帮回主动1")
    assert "帮回主动1" in game.server.lead.last_prompt

    await game.do(assisting.assist, MANNERS["bold"])
    assert game.server.lead.last_prompt.endswith("asked for, and nothing for any other player.")
