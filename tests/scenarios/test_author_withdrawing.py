"""What a host has written, when words are edited, deleted or forgotten in the story."""

import asyncio
import threading

import pytest

from engine.store.schema import metadata
from tests.support.authoring import CHAPTER, editing, open_study, reading, rows, writing
from tests.support.discord_sim import overlapping, purge, until
from tests.support.table import answer, open_table

SECRET = "My sister Zinnia lives in Elm Street."


@pytest.fixture
async def study(table):
    return await open_study(table)


async def tell_the_secret(study):
    message = await study.plays(f"{SECRET} I row.", "She nods.")
    study.lead.will_call(
        editing(SECRET, "She spoke of her family."),
        editing("The water is black.", "The water is green. Zinnia would hate it."),
        writing("notes/cast", "Oda is dour. Ada has a sister, Zinnia.", why="Note Zinnia"),
        writing("notes/Zinnia", "She is tall."),
        writing("card/scenario", "Zinnia waits."),
        writing("lore/Oda/Zinnia", "Keys: tall\nShe is tall."),
    )
    study.lead.will_say("I worked in her sibling.")
    await study.table.host.send(study.thread, "Be brief. Work Zinnia in.")
    return message


async def assert_it_is_gone(study):
    results = await study.calls(
        reading(),
        reading("notes/cast"),
        reading("history/1"),
        reading("card/scenario"),
        ("list", {}),
    )
    assert not any(word in study.lead.last_prompt for word in ("Zinnia", "sibling"))
    assert "is green" in results[0] and "Oda is dour." in results[1]
    assert "Be brief." in study.lead.last_prompt
    stored = await rows(study.table, *(name for name in metadata.tables if "author_" in name))
    assert "Zinnia" not in str(stored)


async def test_a_deleted_message_leaves_chapters_notes_history_and_conversation(table, study):
    await purge(table.env, await tell_the_secret(study))
    await assert_it_is_gone(study)
    book = await study.book()
    assert "Elm" not in book and "I row" not in book
    assert "\n\nShe spoke of her family.\n\nShe nods." in book
    (told,) = (text for text in table.texts(study.thread) if "is struck" in text)
    assert "turn 2" in told and f"1 sentence of {CHAPTER}, 1 sentence of notes/cast" in told


async def test_so_does_what_was_forgotten(table, study):
    await tell_the_secret(study)
    asked = await table.host.slash(table.channel, "chat memory forget", words="Zinnia")
    await table.host.click(answer(asked), label="Forget it all")
    await assert_it_is_gone(study)


async def test_a_turn_starts_again_if_what_it_read_is_deleted_meanwhile(table, study):
    message = await study.plays(SECRET, "She nods.")
    table.lead.will_call(reading())
    slow = table.lead.will_call(writing("notes/cast", "Zinnia."), gate=threading.Event())
    with overlapping(table.env):
        await table.host.send(study.thread, "Note the cast.")
        await until(slow.held.is_set)
        await purge(table.env, message)
        while "Zinnia" in str(await rows(table, "inputs")):  # noqa: ASYNC110
            await asyncio.sleep(0.005)
        slow.gate.set()
    await table.env.settle()
    assert "Zinnia" not in table.lead.last_prompt
    assert "no checkpoints" in await study.runs("history")


async def test_a_small_correction_takes_nothing(table, study):
    message = await study.plays("I see the lantern, but then I wlak away.", "She nods.")
    await study.calls(editing("pockets the coin", "puts it away"), editing("nods", "bows"))
    await study.calls(writing("notes/plan", "Bram runs away."))
    await table.ada.edit(message, "I see the lantern, and then I walk off.")
    assert "I walk off.\n\nShe bows." in await study.book()

    await study.calls(writing(CHAPTER, telling := "Ada saw the lantern, and walked off."))
    await table.ada.edit(message, "I see the lamp, and then I walk on.")
    assert (await study.text()).endswith(f"\n\n{telling}")
    assert (await study.text("notes/plan")).endswith("Bram runs away.")
    await study.runs("restore", checkpoint=1)
    assert "Oda puts it away." in (book := await study.book()) and "I walk on." in book
    assert "struck" not in str(table.texts(study.thread))


async def test_a_rewrite_loses_only_the_sentence_that_told_it(table, study):
    message = await study.plays(SECRET, "She nods.")
    await study.calls(writing(CHAPTER, "They crossed. Her sister lived in Elm Street. Dawn came."))
    await purge(table.env, message)
    assert (await study.text()).endswith("\n\nThey crossed. Dawn came.")


async def test_no_hole_is_left_where_a_struck_sentence_had_replaced_one(table, study):
    message = await study.plays(SECRET, "She nods.")
    await study.calls(editing("Oda pockets the coin.", "Oda thinks of Zinnia."))
    await purge(table.env, message)
    assert "Oda pockets the coin. The water is black." in await study.book()


async def test_a_name_that_the_line_or_the_card_still_has_stays(table, study):
    message = await study.plays("I ask after Zinnia and Oda.", "She nods.")
    await study.plays("I row.", "Zinnia waves from the bank.")
    await study.calls(writing("notes/plot", note := "Zinnia is the killer. Oda knows."))
    await purge(table.env, message)
    assert (await study.text("notes/plot")).endswith(note)


async def test_only_what_descends_from_the_message_is_struck(table, study):
    message = await study.plays(SECRET, "She nods.")
    await study.calls(writing("notes/cast", "Zinnia is her sister."))
    await table.host.slash(table.channel, "rollback", turns=1)
    await study.plays("I row.", "Splash.")
    await study.calls(writing("notes/cast", "A Zinnia sails by.", append=True))
    await purge(table.env, message)
    assert (await study.text("notes/cast")).endswith("of 1.\n\nA Zinnia sails by.")


async def test_all_that_a_chapter_has_can_be_forgotten(table, study):
    await table.host.slash(table.channel, "day end")
    await study.plays("Zinnia is my sister.", "Zinnia, she says.")
    await study.calls(editing("says", "sighs", "chapters/day-2"))
    asked = await table.host.slash(table.channel, "chat memory forget", words="Zinnia")
    await table.host.click(answer(asked), label="Forget it all")
    assert "Zinnia" not in str(await rows(table, "author_contents"))
    await study.plays("Hello.", "Hi.")
    assert "Zinnia" not in table.lead.last_prompt


async def test_a_reply_that_the_table_refused_leaves_the_notes(table, study):
    await study.plays("I row.", reply := "Spiders pour out of the hull.")
    await study.calls(writing("notes/a", f"Keep this. {reply}"))
    await table.bob.slash(table.channel, "play safety")
    assert "1 sentence of notes/a" in table.texts(study.thread)[-1]
    assert (await study.text("notes/a")).endswith("Keep this.")


async def test_what_was_read_from_the_chats_own_lore_goes_too(tmp_path, logs):
    async with open_table(tmp_path, tools="true") as table:
        study = await open_study(table)
        fact = "Ada's sister Zinnia lives in Elm Street."
        table.lead.will_call(("lorebook_write", {"title": "Sister", "content": fact}))
        message = await study.plays(f"Remember this: {SECRET}", "She nods.")
        assert fact in await study.text("remembered/Sister")
        table.lead.will_call(writing("notes/cast", f"Oda is dour. {fact}"))
        table.lead.will_say("I noted Zinnia.")
        await table.host.send(study.thread, "Copy it.")
        await purge(table.env, message)
        assert (await study.text("notes/cast")).endswith("Oda is dour.")
        assert "Zinnia" not in table.lead.last_prompt
