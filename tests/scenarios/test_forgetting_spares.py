"""Forgetting takes no more than it says, and keeps no copy of what it took."""

from dataclasses import replace

import pytest

from engine.errors import PlayError
from engine.play import forgetting, forgetting_plan, memories, pinning, playing
from tests.support.evenings import HERE
from tests.support.list_stage import host_at
from tests.support.recapper import recapping
from tests.support.remembering import forget_all
from tests.support.table import said
from tests.support.worlds import export_of, op, tell

BOB = replace(host_at(HERE, name="Bob"), manages_server=False)
STATE = ("Place: the old mill", "Ada carries: brass key", "Find the missing miller")


@pytest.fixture
async def mill(game):
    await game.turn()
    await tell(
        game,
        "I step aboard.",
        "Oda hands something over.",
        op("gain_item", player="Ada", item="brass key"),
        op("set_place", place="the old mill"),
        op("open_thread", thread="Find the missing miller"),
    )
    await game.turn()
    return game


async def state_is_told(game):
    await game.turn()
    return all(line in game.server.lead.last_prompt for line in STATE)


async def test_a_members_pin_takes_no_state_and_no_other_call_with_it(mill):
    logged = await mill.rows("call_texts")
    await mill.later(minutes=1)
    await pinning.add(mill.engine, BOB, "A brass key, the old mill")
    await mill.turn()
    which = await memories.named_pin(mill.engine, BOB, "1")
    loss = await forgetting.forget(mill.engine, BOB, which)

    assert STATE[0] in loss.still_in_state and not await mill.rows("tombstones")
    texts = await mill.rows("call_texts")
    assert texts[: len(logged)] == logged and "noted by" not in str(texts)
    assert await state_is_told(mill)


async def test_a_members_words_take_no_state_and_no_earlier_call_with_them(mill):
    first = (await mill.rows("call_texts"))[0]
    await mill.later(minutes=1)
    await mill.turn()
    await playing.say(mill.engine, BOB, "Hello. I covet a brass key.")
    await mill.idle()
    every, _ = await memories.search(mill.engine, BOB, "covet")
    loss = await forgetting.forget(mill.engine, BOB, every)

    assert loss.shared and not loss.in_state
    texts = await mill.rows("call_texts")
    assert first in texts and "covet" not in str(texts)
    assert await state_is_told(mill) and "covet" not in mill.server.lead.last_prompt


async def test_state_goes_only_after_a_question_and_leaves_no_stale_line(mill):
    await mill.do(pinning.add, "The brass key is cursed")
    await tell(mill, "I look.", "The brass key is cursed.")
    which = await mill.do(memories.named_pin, "1")
    loss = await mill.do(forgetting.forget, which)
    assert loss.in_state == [STATE[1]] and not replace(loss, said=()).is_one_pin
    await mill.turn()
    assert "Ada carries" not in mill.server.lead.last_prompt


async def test_an_echo_needs_a_new_word_and_is_not_watched(mill):
    steers, echo = "She steers toward the mill.", "Drowned, by the brass key!"
    await tell(mill, "My sister drowned near a mill.", f"{steers} {echo}")
    _, found = await mill.do(memories.search, "sister")
    loss = await mill.do(forgetting.forget, found[0].which)
    assert [text for _, text in loss.said] == ["My sister drowned near a mill.", echo]
    assert await state_is_told(mill) and steers in mill.server.lead.last_prompt


@pytest.mark.parametrize(("place", "edited"), [(HERE, ""), (HERE, "I sit."), ("aside", None)])
async def test_no_export_has_text_that_was_removed_or_said_elsewhere(game, place, edited):
    await game.turn()
    await game.thread("aside")
    message = await game.turn("I sit. My address is 14 Larkspur Lane.", place=place)
    every, _ = await game.do(memories.search, "Larkspur Lane", place=place)
    await game.do(forgetting.forget, every, place=place)
    if edited is not None:
        await playing.rewrite(game.engine, [message], edited)
        await game.idle()
        assert "larkspur" not in str(await game.rows("inputs")).lower()
    (kept,) = await game.rows("tombstones")
    assert "larkspur" not in f"{kept}{(await export_of(game)).files}".lower()


async def test_a_chat_that_has_forgotten_its_fill_refuses_more(game, monkeypatch):
    monkeypatch.setattr(forgetting_plan, "MAX_TOMBSTONES", 1)
    await game.turn("I keep an otter. I keep a heron.")
    await forget_all(game, "otter")
    with pytest.raises(PlayError, match="every turn is checked"):
        await forget_all(game, "heron")
    await game.turn()
    assert "I keep a heron." in game.server.lead.last_prompt


async def test_what_another_chat_told_is_pointed_to(table):
    recapping(table.server)
    ada, other = table.ada, table.guild.create_text_channel("other")
    await table.start()
    await ada.slash(table.channel, "chat memory carry", choice="on")
    await ada.send(table.channel, "I keep a three-legged dog called Biscuit.")
    await table.host.slash(other, "start", card="Oda")
    await ada.send(other, "Hello.")
    assert "Biscuit" in table.lead.last_prompt

    for command in ("chat memory search", "chat memory forget"):
        assert "carry erase" in said(await ada.slash(other, command, words="Biscuit"))
    assert "carry" not in said(await table.bob.slash(other, "chat memory search", words="Biscuit"))
