"""What the check of an ended chapter finds, and what it lets pass."""

import json

import pytest

from engine.play import chapters, playing, presets, settings
from engine.play.preset_library import load_preset
from tests.scenarios.test_chapter_ending import ended, played
from tests.support.adventures import chapter_in, start_adventure_in
from tests.support.game_master import finding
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
