"""What the lead can look up, roll, save and revise."""

import re

import pytest

from engine.play import swipes
from engine.play.table import casting
from tests.scenarios.test_canon_play import HOOK, POWDER, canon, sources
from tests.scenarios.test_voices import BOTH, add_bram
from tests.support.canon_admin import PLAY
from tests.support.evenings import open_evenings
from tests.support.panels import menu, rows
from tests.support.remembering import forget_all
from tests.support.table import labels, patch

GREEN = "Oda wears a green cloak."
TO_RED = ("previous_draft_edit", {"old": "green", "new": "red"})


async def result_of(table, name, /, said="Go on.", who=None, **arguments):
    table.lead.will_call((name, arguments))
    await (who or table.ada).send(table.channel, said)
    return table.lead.last_results[-1]


async def found(game, name, said="Go on.", **arguments):
    game.server.lead.will_call((name, arguments))
    await game.turn(said)
    return game.server.lead.last_results[-1]


@pytest.fixture
async def game(tmp_path, logs):
    async with open_evenings(tmp_path, tools="true") as game:
        yield game


async def test_state_is_told_whole_or_about_one_name(tooled):
    flag = {"op": "set_flag", "flag": "toll", "value": "unpaid"}
    tooled.scribe.will_say(patch({"op": "set_place", "place": "Eel Weir"}, flag))
    await tooled.ada.send(tooled.channel, "Onward.")

    whole = await result_of(tooled, "world_state_get")
    assert "Eel Weir" in whole and "toll = unpaid" in whole
    assert await result_of(tooled, "world_state_get", about="the toll") == "Flags: toll = unpaid"
    assert "Nothing is recorded" in await result_of(tooled, "world_state_get", about="dragons")


@pytest.mark.parametrize(
    ("said", "query", "fact"),
    [
        ("My sister Wren keeps bees in Tolly.", "Wren", "bees in Tolly"),
        ("我把铜钥匙藏在了磨坊的井里。", "铜钥匙", "磨坊"),
    ],
)
async def test_memory_is_searched_on_this_line_only(game, said, query, fact):
    await game.thread("before")
    await game.turn(said)
    await game.turn("I row.")
    assert fact in await found(game, "memory_search", query=query)

    game.server.lead.will_call(("memory_search", {"query": query}))
    await game.turn("Go on.", place="before")
    assert game.server.lead.last_results[-1].startswith("Nothing")


async def test_no_tool_tells_what_was_forgotten(game):
    game.server.side.will_say(patch({"op": "set_flag", "flag": "password", "value": "swordfish"}))
    await game.turn("I step aboard. My password is swordfish.")
    assert "swordfish" in await found(game, "memory_search", query="password")
    await forget_all(game, "swordfish")

    assert "swordfish" not in await found(game, "memory_search", query="password")
    assert "swordfish" not in await found(game, "world_state_get", about="password")
    assert "swordfish" not in str(await game.rows("call_texts"))


async def test_no_tool_tells_a_character_what_it_missed(game):
    await add_bram(game)
    await game.do(casting.set_presence, "Bram", present=False)
    game.server.side.will_say(patch({"op": "set_flag", "flag": "gold", "value": "jetty"}))
    game.server.lead.will_say("Oda eyes the jetty.")
    await game.turn("Oda, the gold is under the jetty.")
    await game.do(casting.set_presence, "Bram", present=True)

    assert "no last reply" in await found(game, "previous_draft_read", "Bram, well?")
    for name in ("memory_search", "world_state_get"):
        assert "jetty" not in await found(game, name, "Bram, well?", query="gold")
        assert "jetty" in await found(game, name, "Oda, well?", query="gold")


async def test_canon_gives_what_was_witnessed_and_shows_in_sources(tooled):
    assert "no canon" in await result_of(tooled, "canon_search", query="silver bell")
    await canon(tooled, "load", file=("Mill.txt", PLAY.encode()))
    await canon(tooled, "attach")

    told = await result_of(tooled, "canon_search", query="silver bell")
    assert HOOK in told and POWDER not in told
    assert HOOK in await sources(tooled)


async def test_the_table_sees_a_roll_and_no_swipe_changes_it(tooled):
    dice = {"dice": "3d1000", "reason": "the @everyone current", "difficulty": 3}
    result = await result_of(tooled, "roll", **dice)
    total = re.search(r"= (\d+)", result)[1]
    assert "Success" in result and f"= {total} " in tooled.texts()[-1]
    assert not tooled.last_post().mention_everyone

    tooled.lead.will_call(("roll", dice), ("roll", dice))
    await tooled.ada.slash(tooled.channel, "swipe")
    same, second = tooled.lead.last_results
    assert same == result != second
    assert sum("🎲" in text for text in tooled.texts()) == 2

    await tooled.ada.slash(tooled.channel, "rollback")
    assert not any("🎲" in text for text in tooled.texts())


async def test_a_reply_has_at_most_six_rolls(tooled):
    tooled.lead.will_call(*[("roll", {})] * 7)
    await tooled.ada.send(tooled.channel, "Jump.")
    assert ["Error" in one for one in tooled.lead.last_results] == [False] * 6 + [True]


async def test_a_continued_reply_keeps_its_roll(tooled):
    await result_of(tooled, "roll")
    await tooled.ada.slash(tooled.channel, "continue")
    assert sum("🎲" in text for text in tooled.texts()) == 1


async def test_the_lead_lists_and_adds_saves_but_moves_none(tooled):
    assert await result_of(tooled, "save_list") == "There are no saves."
    await tooled.bob.slash(tooled.channel, "save", name="Jetty")
    assert "already saved" in await result_of(tooled, "save_create", name="Again")
    assert "Jetty (2)" in await result_of(tooled, "save_create", "Save here.", name="Jetty")
    assert "saved as “Jetty (2)”" in tooled.texts()[-1]

    assert await result_of(tooled, "save_list") == "Jetty (2) (turn 2)\nJetty (turn 1)"
    assert len(menu(await tooled.ada.slash(tooled.channel, "saves"))) == 2
    names = {tool["function"]["name"] for tool in tooled.lead.requests[-1]["tools"]}
    assert not any(re.search("load|rewind|rollback|swipe", name) for name in names)


async def test_a_player_has_the_last_reply_revised(tooled):
    lead = tooled.lead
    lead.will_say(GREEN)
    await tooled.ada.send(tooled.channel, "Hello.")
    lead.will_call(("previous_draft_read", {}))
    lead.will_call(TO_RED, ("previous_draft_edit", {"old": "cloak", "new": "hood"}))
    await tooled.ada.send(tooled.channel, "Her cloak should be a red hood.")

    assert lead.last_results == [GREEN] and len(lead.requests) == 3
    reply, note = tooled.texts()[1:]
    assert reply == "Oda wears a red hood." and "as Ada asked" in note
    assert "red hood" in tooled.scribe.last_prompt and "2/2 ▶" in labels(tooled.posts()[1])

    await tooled.ada.click(tooled.posts()[1], label="◀")
    assert tooled.texts()[1] == GREEN
    await tooled.ada.click(tooled.posts()[1], label="◀")
    await tooled.ada.send(tooled.channel, "Row on.")
    assert "red hood." in lead.last_prompt and "should be" not in lead.last_prompt


@pytest.mark.parametrize(
    ("who", "said", "new", "told"),
    [
        ("ada", "I change my boots and row on.", "red", "No player asked"),
        ("bob", "Change her cloak to red.", "red", "another player"),
        ("ada", "Change her cloak.", 'red cloak.\nAda: "I will pay for that', "for a player"),
    ],
)
async def test_the_last_reply_is_not_revised_otherwise(tooled, who, said, new, told):
    tooled.lead.will_say(GREEN)
    await tooled.ada.send(tooled.channel, "Hello.")
    who = getattr(tooled, who)
    assert told in await result_of(tooled, "previous_draft_edit", said, who, old="green", new=new)
    assert tooled.texts()[1] == GREEN and len(rows(tooled)["turns"]) == 5


async def test_a_swipe_revises_nothing_behind_it(game):
    game.server.lead.will_say(GREEN)
    await game.turn("Hello.")
    await game.turn("Change her cloak to red.")
    game.server.lead.will_call(TO_RED)
    await game.do(swipes.swipe)
    assert "cannot be changed now" in game.server.lead.last_results[-1]
    assert GREEN in await game.shown("reply")


async def test_a_move_that_comes_with_a_request_is_played_after_the_revision(tooled):
    lead = tooled.lead
    lead.will_say(GREEN)
    await tooled.ada.send(tooled.channel, "Hello.")
    lead.will_call(TO_RED)
    lead.will_call(("previous_draft_edit", {"old": "red", "new": "blue"}))
    lead.will_say("Oda takes the key.")
    await tooled.ada.send(tooled.channel, "(Her cloak should be red.) I hand her the key.")
    assert "already made" in lead.last_results[-1] and "hand her the key" in lead.last_prompt
    assert tooled.texts()[1::2] == ["Oda wears a red cloak.", "Oda takes the key."]


async def test_a_model_that_saves_unasked_does_so_seldom(tooled):
    told = [await result_of(tooled, "save_create", "I row.", name="Auto") for _ in range(3)]
    assert [one.startswith("Saved") for one in told] == [True, False, False]


async def test_no_one_else_of_a_cast_speaks_after_a_question(game):
    await add_bram(game)
    game.server.lead.will_call(("ask", {"question": "Paying?", "options": ["Yes", "No"]}))
    await game.turn(BOTH)
    assert len(game.server.lead.requests) == 1
    await game.turn(BOTH)
    assert len(game.server.lead.requests) == 3
