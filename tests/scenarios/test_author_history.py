"""Checkpoints, and what play and rewinding do to an edited chapter."""

import pytest

from engine.archive import layout
from engine.writing.author import checkpoints
from tests.support.authoring import CHAPTER, editing, open_study, reading, rows, writing
from tests.support.discord_sim import delete_channel, deny_bot
from tests.support.panels import choose, press_id
from tests.support.table import answer, labels, said


@pytest.fixture
async def study(table):
    return await open_study(table)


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


async def test_a_rollback_takes_only_the_edits_of_its_own_turns(table, study):
    await study.plays("I row.", "A heron lifts.")
    await study.calls(
        editing("heron", "crane"), editing("coin", "button"), writing("notes/plan", "Sink it.")
    )
    await table.host.slash(table.channel, "save", name="crane")

    await table.ada.slash(table.channel, "rollback", turns=1)
    await study.plays("I wait.", "A heron stands.")
    await study.calls(editing("black", "green"))
    book = await study.book()
    assert "the button. The water is green." in book and "A heron stands." in book
    assert "Sink it." in await study.text("notes/plan")

    await table.host.slash(table.channel, "load", name="crane")
    book = await study.book()
    assert "the button. The water is green." in book and "A crane lifts." in book


async def test_restore_brings_a_rewrite_over_from_another_line(table, study):
    await study.calls(editing("black", "green"))
    await study.plays("I row.", "A heron lifts.")
    await study.calls(writing(CHAPTER, "A new telling of it all."))
    await table.host.slash(table.channel, "save", name="told")
    await table.ada.slash(table.channel, "rollback", turns=1)
    await study.plays("I wait.", "Rain falls.")
    assert "is green" in await study.book()
    assert "turn 2 · on another line" in await study.runs("history")

    # An edit that is made without the rewrite in view does not undo it.
    await study.calls(editing("coin", "button"))
    await table.host.slash(table.channel, "save", name="rain")
    await table.host.slash(table.channel, "load", name="told")
    assert (await study.text()).endswith("\n\nA new telling of it all.")

    await table.host.slash(table.channel, "load", name="rain")
    assert "as checkpoint 4" in await study.runs("restore", checkpoint=2)
    text = (await study.text()).partition("\n\n")[2]
    assert text == "A new telling of it all.\n\n> **Ada**\n>\n> I wait.\n\nRain falls."


async def test_restore_says_when_the_text_or_the_document_is_not_there(table, study):
    await study.plays("I row.", "A heron lifts.")
    await study.calls(editing("heron", "crane"))
    assert "no document of that name" in await study.runs("restore", checkpoint=0, document="zzz")
    assert f"Restored {CHAPTER}" in await study.runs("restore", checkpoint=0, document="day-1")
    await table.ada.slash(table.channel, "rollback", turns=1)
    assert "this line of the story does not have" in await study.runs("restore", checkpoint=1)


async def test_a_note_is_one_document_however_its_name_is_cased(table, study):
    for path, text in (("notes/plan", "One."), ("notes/plan", ""), ("notes/Plan", "Two.")):
        await study.calls(writing(path, text))
    assert "Restored notes/Plan, as" in await study.runs("restore", checkpoint=1)
    assert (await study.text("notes/plan")).endswith("One.")


async def test_only_the_changed_turn_is_stored(table, study):
    await study.plays("I row.", "A heron lifts.")
    await study.calls(reading(), editing("heron", "crane"))
    stored = {row.text for row in await rows(table, "author_contents")}
    assert stored == {f"> **Ada**\n>\n> I row.\n\nA {bird} lifts." for bird in ("heron", "crane")}


async def test_the_history_stops_at_what_a_world_can_hold(table, study, monkeypatch):
    assert checkpoints.MAX_CHANGES == layout.MAX_AUTHORED_CHANGES
    monkeypatch.setattr(checkpoints, "MAX_CHANGES", 1)
    await study.calls(writing("notes/a", "One."))
    await study.calls(writing("notes/b", "Two."))
    assert "holds 1 changes at most" in table.texts(study.thread)[-1]
    assert len(await rows(table, "author_changes")) == 1


async def test_what_was_made_among_hosts_is_closed_where_players_read(table, study):
    await study.calls(
        writing("notes/secret", "Oda is a ghost."), asking="Note that she is a ghost."
    )
    await delete_channel(study.thread)
    deny_bot(table.channel, "create_private_threads")
    await table.host.slash(table.channel, "chat author open")
    study.thread = table.channel.threads[-1]
    await study.calls(writing("notes/open", "Oda rows."))
    await study.runs("restore", checkpoint=0, document="notes/secret")
    await study.runs("restore", checkpoint=1, document="notes/secret")
    assert "notes/secret" not in str(table.texts(study.thread))

    found, listed, overwritten = await study.calls(
        ("search", {"query": "Oda", "folder": "notes"}),
        ("list", {"folder": "history"}),
        writing("notes/secret", "Nothing."),
    )
    assert "Oda rows." in found and "history/2" in listed and "closed here" in overwritten
    assert "ghost" not in table.lead.last_prompt


async def test_each_chat_numbers_its_own_proposals(table, study):
    await study.calls(editing("night", "dawn", "card/description"))
    await table.host.slash(table.channel, "start", card="Oda")
    await table.host.slash(table.channel, "chat author open")
    study.thread = table.channel.threads[-1]
    await study.calls(
        editing("night", "noon", "card/description"), writing("card/scenario", "Fog.")
    )
    assert [labels(one)[0] for one in study.proposals()] == ["Approve 1", "Approve 2"]
    done = said(await table.host.slash(study.thread, "play approve"))
    assert done == "card/description is changed.\ncard/scenario is changed."


async def test_arguments_are_guessed_at_or_refused_but_never_dropped(table, study):
    refused, _, listed, sought, page, hint = await study.calls(
        writing(CHAPTER, "Lost.", position="end"),
        ("write", {"file_path": CHAPTER, "content": "An epilogue.", "mode": "append"}),
        ("list", {"path": "chapters/*"}),
        ("search", {"pattern": "coin", "path": "card"}),
        reading("day-1", page=0),
        writing("lore/Heron", "A spy."),
    )
    assert (
        refused == "Error: There is no argument 'position'. It takes path, text, page, append, why."
    )
    assert CHAPTER in listed and "card/" not in listed and "Nothing was found" in sought
    assert page.endswith("The water is black.\n\nAn epilogue.")
    assert hint == "Error: A new entry's path is lore/Oda/TITLE."


async def test_a_swipe_takes_only_the_edits_of_its_own_reply(table, study):
    await study.calls(editing("Crossing", "Going over"), editing("black", "green"))
    table.lead.will_say("Oda refuses.")
    await table.ada.slash(table.channel, "swipe")
    book = await study.book()
    assert "Going over" in book and "Oda refuses." in book and "green" not in book
    await table.host.click(table.last_post(), label=labels(table.last_post())[0])
    assert "is green" in await study.book()
