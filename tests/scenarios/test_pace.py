"""The length and the emotional temperature of an adventure's replies."""

import json
import re
from itertools import pairwise

import pytest

from engine.adventure.plans import Plan
from engine.errors import PlayError
from engine.play import presets, rewinding, settings, swipes
from engine.play.adventure import crafting
from engine.play.preset_library import load_preset
from engine.play.state import show_state
from tests.scenarios.test_voices import BOTH, add_bram
from tests.support.adventures import PLAN, open_chapter, start_adventure, start_adventure_in
from tests.support.chronicler import question
from tests.support.evenings import HERE, open_evenings
from tests.support.panels import press, set_to
from tests.support.presets import preset
from tests.support.table import patch, said

DENSE, NORMAL, SPARSE = "60-120 words", "180-360 words", "480-720 words"


def pressure(level) -> dict:
    return {"op": "set_pressure", "pressure": level}


def place(name: str) -> dict:
    return {"op": "set_place", "place": name}


def length(lead) -> str:
    return re.search(r"This reply: (.*?),", question(lead.requests[-1]))[1]


def temperature(lead) -> str:
    return re.findall(r"Emotional temperature: (\w+)", lead.last_prompt)[-1]


async def turn(game, *ops: dict, text: str = "I row.") -> str:
    """Returns the length that was asked of its reply. Its scribe then records `ops`."""
    game.server.side.will_say(patch(*ops))
    await game.turn(text)
    return length(game.server.lead)


@pytest.fixture
async def quest(game):
    await start_adventure_in(game)
    return game


async def test_length_follows_the_pressure_that_the_scribe_keeps(quest):
    asked = [await turn(quest, pressure(level)) for level in (8, 7, 4, 3, 99, -2, 0)]

    assert asked == [NORMAL, DENSE, NORMAL, NORMAL, SPARSE, DENSE, SPARSE]
    lead = quest.server.lead.requests
    assert all("Stop at a decision" in question(body) for body in lead)
    assert all(b["messages"][: len(a["messages"])] == a["messages"] for a, b in pairwise(lead))


async def test_a_chinese_story_is_measured_in_characters_and_has_room_for_them(quest):
    await quest.do(settings.change, "language", "中文")
    asked = [await turn(quest, pressure(level)) for level in (9, 1, 1)]

    assert asked == [f"{span} Chinese characters" for span in ("300-600", "100-200", "800-1200")]
    assert quest.server.lead.requests[-1]["max_tokens"] > 1200 * 1.5


async def test_the_language_is_told_from_the_story(quest):
    quest.server.lead.will_say("奥达解开缆绳，小船漂进了雾里，四下只剩水声。")
    await turn(quest, text="我上了船，把铜钱递给她。")

    assert await turn(quest, text="我问她对岸还有多远。") == "300-600 Chinese characters"


async def test_a_small_context_is_asked_for_no_more_than_its_reply_can_hold(tmp_path, logs):
    async with open_evenings(tmp_path, context_tokens=3000) as game:
        await start_adventure_in(game)
        await turn(game, pressure(0))

        assert await turn(game) == "360-530 words"
        assert game.server.lead.requests[-1]["max_tokens"] == 1000


async def test_a_preset_is_told_the_length_and_given_room_for_it(quest):
    file = preset("chatHistory", openai_max_tokens=300, openai_max_context=8192)
    await quest.do(load_preset, json.dumps(file).encode(), "Mine.json")
    await quest.do(presets.use_preset, "mine")
    await turn(quest, pressure(2))

    assert await turn(quest) == SPARSE
    assert quest.server.lead.requests[-1]["max_tokens"] > 720 * 1.5
    assert temperature(quest.server.lead) == "cold"


async def test_a_cast_and_its_narrator_share_the_length_of_one_reply(quest):
    await add_bram(quest)
    await quest.turn(BOTH)

    oda, bram, narrator = map(question, quest.server.lead.requests)
    assert all("at most 60 words" in one and "Stop at" not in one for one in (oda, bram))
    assert "60-240 words" in narrator and "Stop at a decision" in narrator


async def test_pressure_rewinds_and_survives_a_restart(quest):
    await turn(quest, pressure(1))
    await turn(quest, pressure(9))
    await quest.restart()
    await quest.do(swipes.swipe)

    assert length(quest.server.lead) == SPARSE
    assert await turn(quest, pressure(9)) == SPARSE
    await quest.restart()
    assert await turn(quest) == DENSE
    await quest.do(rewinding.roll_back, 2)
    assert await turn(quest) == SPARSE


async def test_a_density_holds_until_the_scene_changes(table):
    await start_adventure(table)
    table.scribe.will_say(patch(place("The jetty"), pressure(2)))
    await table.ada.send(table.channel, "I wait.")
    chosen = await table.ada.slash(table.channel, "chapter density", to="Dense!")
    assert "Replies are dense" in said(chosen) and "until the scene changes" in said(chosen)

    await table.restart_bot()
    asked = []
    for op in (pressure(1), place("The old jetty"), place("Midstream"), pressure(1)):
        table.scribe.will_say(patch(op))
        await table.ada.send(table.channel, "I row.")
        asked.append(length(table.lead))

    assert asked == [DENSE, DENSE, DENSE, SPARSE]
    assert "Pressure 1/10" in await table.state()


async def test_buttons_choose_a_density_and_give_it_back_to_the_scene(table):
    await start_adventure(table)
    panel = await table.ada.slash(table.channel, "chapter density")
    assert "Replies are normal" in said(panel) and "Pressure 5/10" in said(panel)

    panel = await press(table.ada, panel, "Sparse")
    await table.ada.send(table.channel, "I row.")
    assert length(table.lead) == SPARSE
    await press(table.ada, panel, "Auto")
    await table.ada.send(table.channel, "I row.")
    assert length(table.lead) == NORMAL


async def test_a_spectator_cannot_choose_and_a_host_can_correct_the_pressure(table):
    await start_adventure(table)
    await set_to(table, "table", "closed")
    await table.bob.slash(table.channel, "chapter density", to="sparse")
    await table.host.slash(table.channel, "state", correct="pressure", to="9/10")
    await table.host.send(table.channel, "I row.")

    assert length(table.lead) == DENSE


async def test_a_density_reaches_a_swipe_and_rewinds(quest):
    await turn(quest)
    await turn(quest)
    await quest.do(crafting.ask_density, "密")
    await quest.do(swipes.swipe)
    assert length(quest.server.lead) == DENSE
    assert await turn(quest) == DENSE

    await quest.do(rewinding.roll_back, 2)
    assert await turn(quest) == NORMAL


async def test_the_end_of_an_event_is_a_change_of_scene(quest):
    await quest.do(crafting.ask_density, "sparse")

    assert await turn(quest, {"op": "end_event", "title": "The toll"}) == SPARSE
    assert await turn(quest) == NORMAL


@pytest.mark.parametrize(
    ("ask", "typed", "problem"),
    [
        (crafting.ask_density, "loud", "not a density"),
        (crafting.ask_temperature, "tepid", "not a temperature"),
        (crafting.ask_temperature, "cold or hot", "not a temperature"),
    ],
)
async def test_a_word_that_is_no_choice_is_refused(quest, ask, typed, problem):
    with pytest.raises(PlayError, match=problem):
        await quest.do(ask, typed)


async def test_an_ordinary_chat_has_none_of_it(game):
    game.server.side.will_say(patch(pressure(9)))
    await game.turn()

    assert "<manner>" not in game.server.lead.last_prompt
    assert "pressure" not in json.dumps(game.server.side.requests)
    assert (await game.do(show_state)).state.pressure == 5
    with pytest.raises(PlayError, match="not an adventure"):
        await game.do(crafting.ask_density, "dense")


async def test_temperature_follows_the_curve_over_the_chapters_length(game):
    plan = Plan(direction="On.", goal="Land.", curve=("hot", "cold", "warm"))
    await start_adventure_in(game, plan=plan, chapter_length=300)
    felt = []
    for number in range(8):
        game.server.lead.will_say(" ".join(f"wave{number}x{n}" for n in range(30)) + ".")
        await game.turn()
        felt.append(temperature(game.server.lead))

    assert felt == ["hot", "hot", "cold", "cold", "warm", "warm", "warm", "warm"]
    await open_chapter(game.engine, HERE)
    await game.turn()
    assert temperature(game.server.lead) == PLAN.curve[0]


async def test_a_temperature_is_chosen_for_one_turn_and_its_swipes(table):
    await start_adventure(table)
    chosen = await table.ada.slash(table.channel, "chapter temperature", to="热")
    assert "The next reply is hot" in said(chosen)
    await table.restart_bot()
    await table.ada.send(table.channel, "I row.")
    assert temperature(table.lead) == "hot"
    await table.ada.slash(table.channel, "swipe")
    assert temperature(table.lead) == "hot"

    await table.ada.send(table.channel, "I row on.")
    assert temperature(table.lead) == "cold"


async def test_the_scribe_logs_each_departure_once_and_for_its_own_chapter(quest):
    left = {"op": "log_departure", "departure": "Hana walked off to the hills."}
    await turn(quest, left)
    assert PLAN.goal in quest.server.side.last_prompt
    await turn(quest, left)
    assert (await quest.do(show_state)).state.departures == [left["departure"]]

    await open_chapter(quest.engine, HERE)
    await turn(quest)
    assert (await quest.do(show_state)).state.departures == []
    await quest.do(rewinding.roll_back, 2)
    assert (await quest.do(show_state)).state.departures == [left["departure"]]
