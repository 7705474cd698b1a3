"""What is deleted or forgotten leaves the plans, reports and directions that were drawn from it."""

import json

import pytest

from engine.adventure.assists import MANNERS
from engine.errors import Stale
from engine.play import forgetting, memories, playing
from engine.play.adventure import assisting, chapter_planning, chapters
from tests.scenarios.test_chapter_ending import CONTRADICTION, DROWNS, ROWS, played
from tests.support.adventures import chapter_cards, chapter_in
from tests.support.evenings import HERE, held
from tests.support.game_master import planning
from tests.support.list_stage import host_at
from tests.support.model_server import prompt_of
from tests.support.remembering import forget_all

BURIED = "The silver bell is buried under the third willow."


async def with_a_willow(game):
    """The planner takes up the willow for as long as it is shown it."""
    game.server.chapters["plan"].default = lambda body: planning(
        "Thieves hunt near the willow." if "willow" in prompt_of(body) else "A storm closes in."
    )
    await played(game, f"{BURIED} The ferry lands at the mill.")


async def offered(game):
    (card,) = await chapter_cards(game, "plan")
    return card.text


async def test_a_plan_on_offer_is_drawn_up_again_without_what_is_forgotten(game):
    await with_a_willow(game)
    await game.do(chapters.end)
    assert "willow" in await offered(game)

    await forget_all(game, "third willow")
    assert await offered(game) == "A storm closes in."
    assert "willow" not in str(await game.rows("chapter_proposals"))


async def test_a_plan_that_forgetting_overtakes_is_not_offered(game):
    await with_a_willow(game)
    async with held(game.server.chapters["plan"], chapters.end(game.engine, host_at(HERE))):
        every, _ = await memories.search(game.engine, host_at(HERE), "third willow")
        await forgetting.forget(game.engine, host_at(HERE), every)
    await game.idle()

    assert await offered(game) == "A storm closes in."


async def test_a_plan_that_a_player_wrote_outlasts_a_deletion(game):
    await played(game)
    message = await game.turn()
    await game.do(chapters.end)
    await game.do(chapter_planning.edit, direction="By the marsh.")
    await playing.rewrite(game.engine, [message], "")
    await game.idle()

    assert await offered(game) == "By the marsh."


async def test_a_report_keeps_only_the_quotes_that_the_story_still_has(game):
    await played(game, DROWNS, ROWS)
    game.server.chapters["check"].will_say(CONTRADICTION)
    await game.do(chapters.end)
    await game.do(chapters.end, anyway=True)
    await forget_all(game, "waves jetty")

    assert (await game.do(chapters.record_of)).report.faults[-1].quotes == (DROWNS,)
    assert "jetty" not in str(await game.rows("chapter_marks"))


async def test_a_check_that_forgetting_overtakes_quotes_nothing_of_it(game):
    await played(game, DROWNS, ROWS)
    game.server.chapters["check"].default = lambda _: CONTRADICTION
    async with held(game.server.chapters["check"], chapters.end(game.engine, host_at(HERE))):
        every, _ = await memories.search(game.engine, host_at(HERE), "drowns weir")
        await forgetting.forget(game.engine, host_at(HERE), every)
    await game.idle()

    assert (await chapter_in(game.engine)).phase == "closed"
    assert "drowns" not in str(await game.rows("chapter_marks"))


async def test_directions_go_with_the_message_that_they_were_drawn_from(game):
    await played(game)
    message = await game.turn("I hide the gold.")
    game.server.side.will_say(json.dumps({"directions": ["Dig up the gold.", "Row away."]}))
    offer = await game.do(assisting.offer_directions, MANNERS["bold"])
    await playing.rewrite(game.engine, [message], "")

    assert not await game.rows("assist_offers")
    with pytest.raises(Stale, match="no longer on offer"):
        await game.do(assisting.take_direction, offer.id, 0)
