"""What the check of an ended chapter finds, and what it lets pass."""

import json
from dataclasses import replace

import pytest

from engine.play import playing, presets, settings
from engine.play.adventure import chapters
from engine.play.preset_library import load_preset
from tests.scenarios.test_chapter_ending import ended, played
from tests.support.adventures import card_of, chapter_in, start_adventure, start_adventure_in
from tests.support.company import do, the
from tests.support.evenings import HERE
from tests.support.game_master import finding
from tests.support.list_stage import host_at
from tests.support.panels import set_to
from tests.support.play import story
from tests.support.presets import preset

LOOP = (
    "The grey water slides past the hull. The lantern gutters in the wind."
    " Eels turn in the dark below the keel."
)
CHINESE_LOOP = "灰色的河水从船边缓缓流过。灯笼在夜风里忽明忽暗地摇。鳗鱼在深水底下来回地游动。"
DECIDES = "You decide to sell the bell."


def found(chapter):
    """Without those of the records, in which these chapters have nothing."""
    faults = [one for one in chapter.report.faults if one.check not in ("change", "open_end")]
    return [(one.check, one.grave) for one in faults]


@pytest.mark.parametrize(
    ("replies", "faults"),
    [
        ([LOOP, "The mill comes into sight at last."], []),
        ([LOOP, LOOP], [("repetition", True)]),
        ([CHINESE_LOOP, CHINESE_LOOP], [("repetition", True)]),
        (["The grey water slides past the hull."] * 2, [("repetition", False)]),
        (
            [f"Oda looks up at the {one} and frowns." for one in ("mill", "weir", "abbey")],
            [("repetition", False)],
        ),
        (["As an AI, I keep to the river."], [("style", False)]),
        ([LOOP, "灰色的河水从船边缓缓流过。"], [("style", False)]),
    ],
)
async def test_code_finds_repetition_and_breaks_of_style(game, replies, faults):
    chapter = await ended(game, *replies)

    assert found(chapter) == faults
    assert chapter.phase == ("faulted" if any(grave for _, grave in faults) else "closed")


@pytest.mark.parametrize(("rules", "faults"), [("No similes.", [("style", False)]), ("", [])])
async def test_the_model_judges_the_hosts_rules_of_style(game, rules, faults):
    await start_adventure_in(game, style_rules=rules)
    game.server.lead.will_say(simile := "The moon hangs like a coin.")
    await game.turn()
    game.server.chapters["check"].will_say(finding(style_breaks=[simile, "The sun is an egg."]))
    await game.do(chapters.end)

    chapter = await chapter_in(game.engine)
    assert found(chapter) == faults
    assert [quote for one in chapter.report.faults for quote in one.quotes] == [simile] * len(
        faults
    )


async def test_a_decision_that_no_player_made_is_a_grave_fault(game):
    await start_adventure_in(game)
    game.server.lead.will_say(f"{DECIDES} Oda nods.")
    message = await game.turn("I decide to sell the bell.")
    await playing.rewrite(game.engine, [message], "I watch the river.")
    await game.do(chapters.end)

    chapter = await chapter_in(game.engine)
    assert found(chapter) == [("agency", True)] and DECIDES in chapter.report.faults[0].quotes[0]


@pytest.mark.parametrize(("agency", "faults"), [("off", []), ("on", [("agency", True)])])
async def test_a_preset_may_write_for_players_unless_the_host_has_said_not(game, agency, faults):
    await start_adventure_in(game)
    await game.do(load_preset, json.dumps(preset("chatHistory")).encode(), "Mine.json")
    await game.do(presets.use_preset, "Mine")
    game.server.lead.will_say(f"Oda waits. {DECIDES}")
    await game.turn()
    assert "Its direction: Someone follows the ferry." in game.server.lead.last_prompt
    await game.do(settings.change, "agency", agency)
    await game.do(chapters.end)

    assert found(await chapter_in(game.engine)) == faults


@pytest.mark.parametrize(
    ("quote", "believed"),
    [
        ("Ada forgives an old enemy.", True),
        ("Ada forgives an old enemy.|The wheel turns slowly.", False),
        ("Ada burns the mill.", False),
        ("The wheel turns slowly.", False),
        ("You owe me three coins.", False),
        ("You row across the river.", False),
    ],
)
async def test_the_model_may_quote_a_move_that_code_let_pass(game, quote, believed):
    await played(game)
    game.server.lead.will_say(
        'You row across the river. The wheel turns slowly. "You owe me three coins," says Oda.'
        " Ada forgives an old enemy."
    )
    await game.turn("I row across the river.")
    game.server.chapters["check"].will_say(finding(played_for_players=quote.split("|")))
    await game.do(chapters.end)

    assert found(await chapter_in(game.engine)) == [("agency", False)] * believed


@pytest.mark.parametrize("played_before", [False, True])
async def test_a_name_is_a_players_only_from_when_they_take_it(game, played_before):
    await start_adventure_in(game)

    async def says(name):
        await playing.say(game.engine, replace(host_at(HERE), player_id="late", name=name), "Hi.")
        await game.idle()

    if played_before:
        await says("Cy")
    game.server.lead.will_say(told := "Bram decides to sell the bell.")
    await game.turn()
    await says("Bram")
    game.server.chapters["check"].will_say(finding(played_for_players=[told]))
    await game.do(chapters.end)

    assert told in await game.shown("reply") and found(await chapter_in(game.engine)) == []


async def test_all_who_voted_for_an_option_have_made_its_move(table):
    await start_adventure(table)
    await set_to(table, "options_go", "vote")
    table.lead.will_say("Mist rises.", "Oda waits.\n<options>\nSell the bell\nSwim\n</options>")
    for player in (table.ada, table.bob):
        await do(table, player, "join")
        await player.send(table.channel, "I wave.")
    table.lead.will_say(told := "Bob decides to sell the bell.")
    for player in (table.ada, table.bob):
        await player.click(the(table, "Oda waits."), label="Sell the bell")
    await table.ada.slash(table.channel, "chapter end")

    assert told in story(table) and card_of(table, "End of chapter 1")
