"""Checkpoints, and what play, rewinding and deleting do to an edited chapter."""

import asyncio
import threading

import pytest
import sqlalchemy as sa

from engine.store.schema import metadata
from tests.support.authoring import CHAPTER, editing, open_study, reading, writing
from tests.support.discord_sim import overlapping, purge, until
from tests.support.panels import choose, press_id
from tests.support.table import answer, labels, said

SECRET = "My sister Zinnia lives in Elm Street."


@pytest.fixture
async def study(table):
    return await open_study(table)


async def rows(table, *names: str) -> list:
    async with table.env.bot.engine.db.read() as tx:
        return [row for name in names for row in await tx.rows(sa.select(metadata.tables[name]))]


async def test_each_round_that_changes_something_is_one_checkpoint(table, study):
    table.lead.will_call(editing("black", "green", why="Greener"), writing("notes/a", "One."))
    table.lead.will_call(reading())
    await study.calls(writing("notes/b", "One."), asking="Tidy up.")

    history = await table.host.slash(table.channel, "chat author history")
    assert f"1 · Co-author, for Hana · turn 1\n{CHAPTER}, notes/a\nGreener" in said(history)
    assert "2 · Co-author, for Hana · turn 1\nnotes/b\nTidy up." in said(history)
    diff = said(await choose(table.host, history, "Checkpoint 1"))
    assert "− The water is ⟦black⟧.\n+ The water is ⟦green⟧." in diff and "pockets" not in diff
    assert [row.text for row in await rows(table, "author_contents")].count("One.") == 1
    assert "Only a host" in said(await press_id(table.ada, table.channel, "gr:author-diff:1:1:0"))
    assert "no longer here" in said(
        await press_id(table.host, table.channel, "gr:author-diff:2:1:0")
    )


async def test_a_long_history_has_pages(table, study):
    for number in range(11):
        table.lead.will_call(writing("notes/count", f"Count {number}."))
    await table.host.send(study.thread, "Count.")
    history = await table.host.slash(study.thread, "chat author history")
    assert "\n11 · " in said(history) and "\n1 · " not in said(history)
    assert "\n1 · " in said(await table.host.click(answer(history), label="Next"))


async def test_restoring_makes_a_checkpoint_and_never_touches_the_played_turns(table, study):
    played = await rows(table, "nodes", "turns", "inputs", "reply_parts", "turn_calls")
    await study.calls(editing("black", "green"))
    await study.calls(writing(CHAPTER, "All new."), writing("notes/a", "One."))

    assert "as checkpoint 3" in await study.runs("restore", checkpoint=1)
    assert "is green" in await study.book() and "no such" in await study.text("notes/a")
    await study.runs("restore", checkpoint=0)
    assert "is black" in await study.book()
    await study.runs("restore", checkpoint=2, document="notes/a")
    assert "is black" in await study.book() and "One." in await study.text("notes/a")
    await study.runs("restore", checkpoint=2)
    assert "All new." in await study.book()
    assert "nothing to restore" in await study.runs("restore", checkpoint=2)
    assert "no checkpoint 99" in await study.runs("restore", checkpoint=99)

    assert await rows(table, "nodes", "turns", "inputs", "reply_parts", "turn_calls") == played
    await study.plays("I row.", "Splash.")
    assert "is black" in table.lead.last_prompt and "All new" not in table.lead.last_prompt


async def test_restoring_the_card_asks_an_admin(table, study):
    await study.calls(editing("night", "dawn", "card/description"))
    await table.host.click(study.proposals()[0], label="Approve 1")
    assert "approved by Hana" in await study.runs("history")
    assert "An admin must approve" in await study.runs("restore", checkpoint=0)
    await study.plays("I wait.", "She waits.")
    assert "dawn ferry" in table.lead.last_prompt
    await table.host.click(study.proposals()[1], label="Approve 2")
    await study.plays("I wait on.", "So does she.")
    assert "night ferry" in table.lead.last_prompt


async def test_play_adds_to_an_edited_chapter_and_a_rollback_rewinds_its_edits(table, study):
    await study.calls(editing("black", "green"))
    await study.plays("I row.", "A heron lifts.")
    await study.calls(editing("heron", "crane"), editing("coin", "button"))
    await table.host.slash(table.channel, "save", name="crane")
    book = await study.book()
    assert "green" in book and "crane" in book and "button" in book

    await table.host.slash(table.channel, "rollback", turns=1)
    book = await study.book()
    assert "green" in book and "crane" not in book and "button" not in book
    assert "another line" in await study.runs("restore", checkpoint=2)
    await table.host.slash(table.channel, "load", name="crane")
    assert "crane" in await study.book()


async def test_a_swipe_takes_only_the_edits_of_its_own_reply(table, study):
    await study.calls(editing("Crossing", "Going over"), editing("black", "green"))
    table.lead.will_say("Oda refuses.")
    await table.ada.slash(table.channel, "swipe")
    book = await study.book()
    assert "Going over" in book and "Oda refuses." in book and "green" not in book
    await table.host.click(table.last_post(), label=labels(table.last_post())[0])
    assert "is green" in await study.book()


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
    assert "family" not in book and "Elm" not in book and "She nods." in book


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
