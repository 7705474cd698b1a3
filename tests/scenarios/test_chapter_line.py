"""What one chapter hands to the next, and how chapters rewind, restart and share a chat."""

import pytest

from engine.errors import PlayError
from engine.play import days, playing, rewinding, starting, swipes
from engine.play.adventure import chapter_planning, chapters, crafting
from engine.play.table import casting
from tests.scenarios.test_chapter_ending import CONTRADICTION, DROWNS, ROWS, played
from tests.scenarios.test_voices import add_bram, extends
from tests.support.adventures import (
    chapter_cards,
    chapter_in,
    open_chapter,
    play_chapter,
    start_adventure_in,
)
from tests.support.evenings import HERE, held, open_evenings
from tests.support.list_stage import host_at
from tests.support.model_server import prompt_of
from tests.support.remembering import forget_all

PLACES = ("weir", "mill", "abbey", "tollhouse", "estuary")


async def standing(game, place=HERE):
    chapter = await chapter_in(game.engine, place)
    return chapter and (chapter.number, chapter.phase)


async def showing(game, place=HERE):
    """The numbers on the cards that end a chapter, and on those that wait to be confirmed."""
    ends, plans = [await chapter_cards(game, card, place) for card in ("end", "plan")]
    waiting = [one for one in plans if one.details["open"]]
    return [[one.details["number"] for one in cards] for cards in (ends, waiting)]


def latest(game):
    return game.server.lead.requests[-1]["messages"][-1]["content"]


async def test_a_chapter_gets_three_anchors_and_from_the_fourth_the_summaries(game):
    await start_adventure_in(game)
    told = []
    for place in PLACES:
        await play_chapter(game, f"They reach the {place}.")
        told.append(latest(game))

    def numbers(text, what):
        return [n for n in range(1, 6) if f"{what} of chapter {n}" in text]

    assert [numbers(text, "Anchor") for text in told] == [[], [1], [1, 2], [1, 2, 3], [2, 3, 4]]
    assert [numbers(text, "Summary") for text in told] == [[], [], [], [1, 2, 3], [4]]
    assert told[3].rindex("Summary of") < told[3].index("true whatever a summary says")
    requests = game.server.lead.requests
    assert all(map(extends, requests[1:], requests))


async def test_the_end_of_the_last_chapter_is_told_once_it_has_left_the_context(tmp_path, logs):
    async with open_evenings(tmp_path, context_tokens=4000) as game:
        await start_adventure_in(game)
        await play_chapter(game, "The bell tolls under the water.")
        await game.turn()
        assert "The last words" not in game.server.lead.last_prompt
        for turn in range(8):
            game.server.lead.will_say(" ".join(f"Reed {turn}x{n} bends." for n in range(60)))
            await game.turn()

        assert "The last words of chapter 1: The bell tolls under" in game.server.lead.last_prompt


async def test_a_rollback_across_the_edge_opens_the_chapter_again_and_undo_closes_it(game):
    await played(game, "They reach the weir.", "They reach the mill.")
    await game.do(chapters.end)
    await game.do(rewinding.roll_back)
    assert (await standing(game), await showing(game)) == ((1, "playing"), [[], []])

    await game.do(rewinding.undo)
    assert await standing(game) == (1, "closed") and await showing(game) == [[1], [2]]
    await game.do(chapter_planning.confirm)
    await game.do(rewinding.roll_back, 2)
    assert not await chapter_cards(game, "plan")

    await play_chapter(game, "They reach the abbey.")
    await game.turn()
    assert "At last They reach the abbey." in latest(game)
    assert "mill" not in game.server.lead.last_prompt


async def test_a_reply_from_before_the_edge_has_no_other_takes(game):
    await start_adventure_in(game)
    await play_chapter(game, "They reach the weir.")

    for use_case in (swipes.swipe, swipes.continue_reply):
        with pytest.raises(PlayError, match="Chapter 2 has opened since"):
            await game.do(use_case)
    await game.turn()
    await game.do(swipes.swipe)
    assert await standing(game) == (2, "playing")


async def test_each_branch_has_its_own_chapters(game):
    await played(game, "They reach the weir.")
    await game.thread("early")
    game.server.lead.will_say("They reach the mill.")
    await game.turn()
    await game.do(chapters.end)
    await game.thread("late")
    await game.do(chapter_planning.edit, direction="By the marsh.", place="late")
    await game.do(chapter_planning.confirm, place="late")

    assert "By the marsh." in latest(game) and "At last They reach the mill." in latest(game)
    assert [await standing(game, place) for place in ("early", HERE, "late")] == [
        (1, "playing"),
        (1, "closed"),
        (2, "playing"),
    ]
    await play_chapter(game, "They reach the abbey.", place="early")
    await game.turn(place="early")
    assert "At last They reach the abbey." in latest(game) and "mill" not in latest(game)
    assert len(await game.rows("settlements")) == 2


async def test_a_grave_fault_is_closed_for_one_branch_alone(game):
    await played(game, DROWNS, ROWS)
    game.server.chapters["check"].will_say(CONTRADICTION)
    await game.do(chapters.end)
    await game.do(rewinding.save, "fault")
    await game.thread("side")
    await game.do(chapters.end, anyway=True, place="side")

    assert [await standing(game, one) for one in (HERE, "side")] == [(1, "faulted"), (1, "closed")]
    assert (await game.do(chapters.record_of, place="side")).report.is_grave
    assert (await showing(game), await showing(game, "side")) == ([[], []], [[1], [2]])
    await game.do(chapters.reopen)
    await game.do(rewinding.load, "fault")
    assert await standing(game) == (1, "faulted") and await chapter_cards(game, "faults")
    await game.do(chapters.end, anyway=True)
    assert await showing(game) == [[1], [2]] and len(game.server.chapters["check"].requests) == 1


async def test_a_day_may_end_within_a_chapter_and_a_chapter_within_a_day(game):
    await played(game, "They reach the weir.")
    await game.until("2031-01-07 04:01")
    assert (await game.cards(), await standing(game)) == ([1], (1, "playing"))

    game.server.lead.will_say("They reach the mill.")
    await game.turn()
    await game.do(chapters.end)
    assert "weir" in (await game.do(chapters.record_of)).summary
    await game.do(days.end)
    assert (await game.closed(), await showing(game)) == (["whole", "whole"], [[1], [2]])

    await game.do(chapter_planning.confirm)
    assert "This is day 3" in latest(game) and "This is chapter 2" in latest(game)


async def test_an_edit_has_its_chapter_written_again_and_leaves_no_trace(game):
    def quoting(body):
        asked = "the gold" if "I bury the gold" in prompt_of(body) else "the oar"
        return (
            f'{{"summary": "Ada did bury {asked} deep.", "anchor": "Ada did bury {asked} deep."}}'
        )

    game.server.chapters["record"].default = quoting
    await start_adventure_in(game)
    message = await game.turn("I bury the gold deep.")
    await play_chapter(game)
    await play_chapter(game, "They reach the mill.")
    assert "bury the gold" in latest(game)

    await playing.rewrite(game.engine, [message], "I bury the oar deep.")
    await game.idle()
    await game.turn()
    assert "gold" not in game.server.lead.last_prompt and "bury the oar" in latest(game)
    assert not any("gold" in str(row) for row in await game.rows("call_texts"))
    assert (await showing(game))[0] == [1, 2]


async def test_what_is_forgotten_leaves_the_record_and_the_plan_that_models_are_shown(game):
    buried = "The silver bell is buried under the third willow."
    await start_adventure_in(game)
    game.server.lead.will_say(f"Oda lowers her voice. {buried} The ferry lands at the mill.")
    await game.turn()
    await game.do(chapters.end)
    await game.do(chapter_planning.edit, direction=f"Dig by night. {buried}")
    await game.do(chapter_planning.confirm)
    assert "willow" in game.server.lead.last_prompt

    await forget_all(game, "third willow")
    await game.turn()
    await game.do(chapters.review)
    await game.do(chapter_planning.propose)
    for model in (game.server.lead, *map(game.server.chapters.get, ("review", "plan"))):
        assert "Dig by night." in model.last_prompt and "willow" not in model.last_prompt
    scribe = game.server.side.last_prompt
    assert "Dig by night." in scribe and "willow" not in scribe
    assert "willow" not in (await game.do(chapters.record_of)).summary


async def test_one_who_missed_a_chapter_is_told_neither_its_anchor_nor_the_next_plan(game):
    await start_adventure_in(game)
    await add_bram(game)
    await game.do(casting.set_presence, "Bram", present=False)
    game.server.lead.default = lambda body: "The gold lies under the jetty."
    await game.turn("Oda, where is it?")
    await game.do(chapters.end)
    await game.do(chapter_planning.edit, direction="Dig for the gold.")
    game.server.lead.default = lambda body: "Evening comes."
    await game.do(chapter_planning.confirm)
    await game.do(casting.set_presence, "Bram", present=True)
    await game.turn("Oda, Bram, what now?")

    def last_for(name):
        cue = f"[Now write {name}'s reply"
        bodies = game.server.lead.requests
        return prompt_of([one for one in bodies if cue in one["messages"][-1]["content"]][-1])

    assert "Anchor of chapter 1" in last_for("Oda") and "Dig for the gold" in last_for("Oda")
    assert "gold" not in last_for("Bram") and "This is chapter 2." in last_for("Bram")


async def test_a_restart_in_every_phase_goes_on_from_there(game):
    lead, side = game.server.lead, game.server.chapters

    async def killed_during(model, use_case, *arguments, **options):
        """Returns how the chapter stood when the process died."""
        async with held(model, use_case(game.engine, host_at(HERE), *arguments, **options)):
            then = await standing(game)
            await game.kill()
        await game.restart()
        return then

    assert not await killed_during(side["plan"], starting.start_chat, "Oda", style="adventure")
    await game.restart()
    assert await showing(game) == [[], [1]]

    await game.do(crafting.give_sample, "The river ran on, and no one spoke of it. " * 20)
    assert await killed_during(game.server.side, chapter_planning.confirm) == (1, "opening")
    # The greeting of the chat that was put aside, this one's, and the first scene.
    assert len(await game.shown("reply")) == 3 and (await chapter_in(game.engine)).style

    lead.will_say(DROWNS, ROWS)
    await game.turn()
    await game.restart()
    await game.turn()
    usual, side["check"].default = side["check"].default, lambda body: CONTRADICTION
    assert await killed_during(side["check"], chapters.end) == (1, "checking")
    await game.restart()
    assert await standing(game) == (1, "faulted") and len(await chapter_cards(game, "faults")) == 1

    side["check"].default = usual
    assert await killed_during(side["record"], chapters.end, anyway=True) == (1, "settling")
    assert await killed_during(side["plan"], chapter_planning.propose) == (1, "closed")
    assert await showing(game) == [[1], [2]] and len(await game.rows("settlements")) == 1

    await game.do(crafting.give_sample, "")
    assert await killed_during(lead, chapter_planning.confirm) == (2, "playing")
    await game.restart()
    assert len(await game.shown("reply")) == 6 and not await game.shown("draft")
    assert not await game.rows("chapters_owed")


async def test_a_load_from_before_the_first_chapter_offers_a_plan_again(game):
    await game.do(starting.start_chat, "Oda", style="adventure")
    await game.do(rewinding.save, "start")
    await game.do(chapter_planning.confirm)
    await game.do(rewinding.load, "start")

    assert await standing(game) is None and len(await chapter_cards(game, "plan")) == 1
    await open_chapter(game.engine, HERE)
    assert await showing(game) == [[], []]
