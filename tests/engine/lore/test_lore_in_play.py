"""The scan in chats without a preset."""

import pytest

from engine.errors import PlayError
from engine.lore.shelf import Shelves
from engine.play import lorebooks, personas, rewinding, starting, swipes
from engine.play.lore_settings import checked_scan_settings, lore_settings
from tests.support.chronicler import reading
from tests.support.evenings import before_each_statement, open_evenings
from tests.support.files import lorebook_json
from tests.support.worlds import bring_in, export_of, take_up


@pytest.fixture
async def play(tmp_path):
    async with open_evenings(tmp_path) as play:
        yield play


async def load(play, *entries, to="chat"):
    await play.do(lorebooks.load_lorebook, lorebook_json(*entries, name="Fen"), "fen.json")
    await play.do(lorebooks.attach, "Fen", to=to)


async def news(play, text, **where):
    """What the turn added to the prompt."""
    await play.turn(text, **where)
    return play.server.lead.requests[-1]["messages"][-1]["content"]


async def test_recursion_fields_and_triggers_act_while_the_prompt_only_grows(play):
    await play.do(personas.set_persona, None, "A cooper.")
    await load(
        play,
        {"constant": True, "content": "Mind the weir."},
        {"key": ["weir"], "content": "Pike wait there.", "position": 4, "depth": 9},
        {"key": ["cooper"], "content": "Barrels float.", "matchPersonaDescription": True},
        {"constant": True, "content": "Try again.", "triggers": ["swipe"]},
    )

    first = await news(play, "Hello.")
    before = play.server.lead.requests[-1]["messages"]
    second = await news(play, "Well?")

    assert "Pike wait there." in first and "Barrels float." in first
    assert "Mind the weir." in before[0]["content"] and "Pike" not in second
    assert play.server.lead.requests[-1]["messages"][: len(before)] == before
    assert "Try again." not in play.server.lead.last_prompt
    await play.do(swipes.swipe)
    assert "Try again." in play.server.lead.last_prompt


async def test_timers_are_carried_past_an_edit_and_a_restart_and_rewind_with_the_turn(play):
    await play.do(lore_settings, None, "depth", "1")
    await load(
        play,
        {"key": ["storm"], "content": "Thunder.", "sticky": 4, "group": "sky"},
        {"key": ["sun"], "content": "Warmth.", "group": "sky", "groupOverride": True},
    )
    await play.turn("A storm?")
    await play.do(lorebooks.add_entry, "Fen", title="Mill", keys="mill", content="Salt.")
    await play.restart()

    assert "Warmth." not in await news(play, "The sun?")
    await play.do(rewinding.roll_back, turns=2)
    assert "Warmth." in await news(play, "The sun?")


async def test_a_scan_reaches_turns_that_have_left_the_prompt(tmp_path):
    async with open_evenings(tmp_path, context_tokens=3000) as play:
        play.side["summary"].default = lambda _: reading("They rowed.")
        await play.turn("A heron!")
        for n in range(7):
            await play.turn(f"Row {n} and row. " * 80)
        await load(play, {"key": ["heron"], "content": "Herons are luck.", "scanDepth": 30})
        assert "A heron!" not in play.server.lead.last_prompt

        assert "Herons are luck." in await news(play, "And?")


@pytest.mark.parametrize(("to", "with_another_card"), [("card", False), ("server", True)])
async def test_a_book_is_attached_to_a_card_or_to_the_server(play, to, with_another_card):
    await load(play, {"key": ["mill"], "content": "Salt."}, to=to)
    chat, _ = await play.do(starting.start_chat, "Oda", place="same")
    await play.do(starting.start_chat, "Hetty", place="other")

    assert "Salt." in await news(play, "The mill.", place="same")
    assert ("Salt." in await news(play, "The mill.", place="other")) is with_another_card

    shelves, statements = Shelves(), []
    async with play.engine.db.read() as tx:
        shelf = await shelves.of_chat(tx, chat.id)
        with before_each_statement(statements.append):
            assert await shelves.of_chat(tx, chat.id) is shelf
    assert len(statements) == 1

    with pytest.raises(PlayError, match=f"attached to the {to}"):
        await play.do(lorebooks.attach, "Fen", on=False)
    await play.do(lorebooks.attach, "Fen", on=False, to=to)
    assert "Salt." not in await news(play, "The mill.")

    await play.do(lorebooks.attach, "Fen", to=to)
    await play.do(lorebooks.remove_lorebook, "Fen", confirmed=True)
    assert "Salt." not in await news(play, "The mill.")


async def test_a_chat_inherits_each_scan_setting_that_it_does_not_override(play):
    await play.do(lore_settings, None, "Scan depth", "９")
    await play.do(lore_settings, "server", "depth", "7")
    await play.do(lore_settings, "server", "recursion", "No")
    await load(play, {"key": ["weir"], "content": "An eel."}, {"key": ["eel"], "content": "Pie."})

    panel = await play.do(lore_settings)
    assert (panel.chosen("depth").value, panel.chosen("recursive").set_here) == ("9", False)
    assert "Pie." not in await news(play, "The weir.")
    await play.do(lore_settings, None, "recursive", "on")
    assert "Pie." in await news(play, "The weir.")
    assert (await play.do(lore_settings, None, "depth", "default")).chosen("depth").value == "7"


async def test_a_world_takes_its_scan_settings_and_the_servers_books_along(play, tmp_path):
    await play.do(lore_settings, "server", "whole words", "off")
    await play.do(lore_settings, None, "depth", "1")
    await load(play, {"key": ["mill"], "content": "Salt."}, to="server")
    await (await export_of(play)).save(tmp_path / "world")
    await play.do(lorebooks.remove_lorebook, "Fen", confirmed=True)
    await play.do(lore_settings, "server", "whole words", "default")

    imported = await bring_in(play, tmp_path / "world")
    await take_up(play, imported)

    assert (await play.do(lore_settings)).chat.settings == {
        "lore_scan": {"whole_words": False, "depth": 1}
    }
    assert "Salt." in await news(play, "The millpond.")


def test_scan_settings_are_read_as_typed_or_refused_with_the_range():
    typed = {"Budget": "30 %", "budget_cap": "2k", "strategy": "Card first", "recursive": False}

    assert checked_scan_settings(typed) == {
        "budget_percent": 30,
        "budget_cap": 2000,
        "strategy": "card_first",
        "recursive": False,
    }
    for wrong in ("-1", "1001", "deep", "2.5"):
        with pytest.raises(PlayError, match="from 0 to 1,000"):
            checked_scan_settings({"depth": wrong})
