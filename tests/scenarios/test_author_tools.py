"""The co-author's tools, and the verdicts on them."""

import pytest

from engine.models.tokens import estimate_tokens
from tests.support.authoring import CHAPTER, editing, open_study, reading, writing
from tests.support.model_server import prompt_of
from tests.support.panels import buttons, press_id
from tests.support.table import FERRYWOMAN, card_file, labels, said, text_of

BELL = "lore/Oda/The bell"


@pytest.fixture
async def study(table):
    return await open_study(table)


async def test_it_lists_reads_and_searches_the_chat_its_card_and_its_lore(study):
    listed, chapter, card, entry, found = await study.calls(
        ("list", {}),
        reading(),
        reading("card/description"),
        reading("/Lore/oda/the bell.md"),
        ("search", {"query": "eel"}),
    )
    assert all(path in listed for path in (CHAPTER, "card/first_mes", BELL))
    assert "Verdict: allow" in chapter and "I pay." in chapter and "pockets the coin" in chapter
    assert "{{char}} rows the night ferry" in card
    assert "Keys: bell, 铃铛\n\nSilver wakes the eels." in entry
    assert f"{BELL}, page 1: Silver wakes the eels." in found
    assert "no checkpoints" in await study.runs("history")


async def test_it_edits_and_writes_the_chats_own_documents_at_once(study):
    done = await study.calls(
        editing("is black", "is green"),
        writing("notes/人物", "阿渡怕水。"),
        writing("notes/人物", "她不会游泳。", append=True),
    )
    assert all("Verdict: allow" in one for one in done)
    assert "The water is green." in await study.book()
    assert "阿渡怕水。\n\n她不会游泳。" in await study.text("notes/人物")
    assert (
        "notes/人物, page 1: 她不会游泳。" in (await study.calls(("search", {"query": "游泳"})))[0]
    )
    await study.calls(writing("notes/人物", ""))
    assert "no such document" in await study.text("notes/人物")


async def test_a_bad_call_is_told_what_to_do_and_changes_nothing(study):
    results = await study.calls(
        editing("The water is blue.", "x"),
        reading("chapters/day1"),
        reading(page=9),
        writing(CHAPTER, ""),
        writing("chapters/day-7", "Later."),
        ("shell", {"command": "ls"}),
    )
    hints = ("The water is black.", CHAPTER, "1 page", "cannot be empty", "no such", "no tool")
    assert all(hint in one for hint, one in zip(hints, results, strict=True))

    study.lead.will_call(("write", f'{{"path": "{CHAPTER}", "text": "Once up'), finish="length")
    await study.table.host.send(study.thread, "Rewrite it all.")
    assert "cut off" in study.lead.last_results[0]
    assert "no checkpoints" in await study.runs("history")


async def test_other_chats_the_history_and_the_machine_are_denied(table, study):
    elsewhere = table.guild.create_text_channel("mill")
    await table.start({"name": "Bram", "first_mes": "Flour everywhere."}, channel=elsewhere)
    await study.calls(writing("notes/a", "One."))
    *denied, found, other = await study.calls(
        reading("chats/Bram/chapters/day-1"),
        ("list", {"folder": "servers"}),
        writing("history/1", "Nothing happened."),
        editing("I pay.", "I steal.", path="turns/1"),
        reading("/srv/story.txt"),
        writing("notes/../../story.txt", "x"),
        ("search", {"query": "x", "folder": "https://example.invalid/story"}),
        ("search", {"query": "flour"}),
        reading("cast/Bram/first_mes"),
    )
    assert all("Verdict: deny" in one for one in denied)
    assert "Nothing was found" in found and "no such document" in other
    assert "+ One." in await study.text("history/1")


async def test_a_change_to_the_card_waits_for_an_admin(table, study):
    hosts = table.guild.create_role("Hosts")
    await table.host.slash(table.channel, "settings", setting="host_role", value=str(hosts.id))
    gus = table.member("Gus", roles=[hosts])
    first, *_ = await study.calls(
        editing("night", "dawn", "card/description"), writing("card/scenario", "Thick fog.")
    )
    assert "Verdict: ask" in first
    description, scenario = study.proposals()
    assert "+ {{char}} rows the ⟦dawn⟧ ferry" in text_of(description)
    for who in (gus, table.ada):
        refused = await press_id(who, table.channel, "gr:author-decide:1:1")
        assert "Manage Server" in said(refused)
    await study.plays("I wait.", "She waits.")
    assert "night ferry" in table.lead.last_prompt

    await table.restart_bot()
    await table.host.click(description, label="Approve 1")
    await table.host.click(scenario, label="Approve 2")
    assert [labels(post) for post in study.proposals()] == [[], []]
    assert "Approved by Hana" in text_of(study.proposals()[0])
    await study.plays("I wait on.", "So does she.")
    assert "dawn ferry" in table.lead.last_prompt and "Thick fog." in table.lead.last_prompt
    again = await press_id(table.host, study.thread, "gr:author-decide:1:1")
    assert "no longer waiting" in said(again)


async def test_lore_is_added_changed_and_removed_only_on_approval(table, study):
    await study.calls(
        writing("lore/Oda/Heron", "Keys: heron\nThe heron is a spy."),
        editing("eels", "pike", BELL),
        writing("lore/Oda/The river", ""),
    )
    heron, bell, river = study.proposals()
    await table.host.click(heron, label="Approve 1")
    await table.host.click(bell, label="Decline 2")
    await table.host.click(river, label="Approve 3")
    await study.plays("I ring the bell at the heron.", "It flies.")
    prompt = table.lead.last_prompt
    assert "is a spy" in prompt and "wakes the eels" in prompt and "Aske" not in prompt
    await study.text()
    assert "The bell was declined" in table.lead.last_prompt


async def test_a_proposal_is_stale_once_its_card_or_entry_has_changed(table, study):
    await study.calls(writing("card/scenario", "Fog."), editing("eels", "pike", BELL))
    book = {"entries": [{"name": "The bell", "keys": ["bell"], "content": "It is cracked."}]}
    newer = FERRYWOMAN | {"scenario": "Hail.", "character_book": book}
    await table.host.slash(table.channel, "card load", file=card_file(newer))
    for number, post in enumerate(study.proposals(), 1):
        assert "changed since" in said(await table.host.click(post, label=f"Approve {number}"))
    assert "cracked" in await study.text(BELL) and "Fog" not in await study.text("card/scenario")


async def test_it_reaches_the_rest_of_the_cast_but_no_whisper(table, study):
    bram = {"name": "Bram", "first_mes": "Hm.", "alternate_greetings": ["Well?", "Flour."]}
    await table.host.slash(table.channel, "card load", file=card_file(bram))
    await table.host.slash(table.channel, "chat cast add", card="Bram")
    await table.ada.slash(table.channel, "play whisper", to="Oda", text="Gold under the jetty.")
    assert "jetty" in table.lead.last_prompt

    greetings = "cast/Bram/alternate_greetings/2"
    found, _ = await study.calls(("search", {"query": "jetty"}), editing("Flour", "Rye", greetings))
    assert "Nothing was found" in found
    await table.host.click(study.proposals()[0], label="Approve 1")
    assert (await study.text(greetings)).endswith("1 of 1.\n\nRye.")


async def test_it_reads_the_chats_own_lore_and_cannot_change_it(table, study):
    await table.restart_bot(tools="true")
    table.lead.will_call(("lorebook_write", {"title": "Wren", "content": "Wren keeps bees."}))
    await study.plays("Remember this: Wren keeps bees.", "Oda nods.")
    read, written = await study.calls(reading("remembered/wren"), writing("remembered/Wren", "No."))
    assert "Wren keeps bees." in read and "Verdict: deny" in written


async def test_a_second_edit_builds_on_a_proposal_and_takes_its_place(table, study):
    await study.calls(editing("night", "dawn", "card/description"))
    await study.calls(editing("unpaid", "sober", "card/description"))
    old, new = study.proposals()
    assert not labels(old) and "dawn" in text_of(new) and "sober" in text_of(new)
    history = await table.host.slash(table.channel, "chat author history")
    assert list(buttons(history)) == ["Review card/description"]


async def test_a_long_chapter_is_read_in_pages_within_the_context(table, study):
    for turn in range(12):
        await study.plays("On.", " ".join(f"Wave {turn}-{n} slaps the hull." for n in range(60)))
    await table.restart_bot(context_tokens=4096)
    before = len(table.lead.requests)
    for page in range(1, 11):
        table.lead.will_call(reading(page=page))
    refused, _ = await study.calls(writing(CHAPTER, "Short."), writing(CHAPTER, "Calm.", page=2))
    assert "Give the page" in refused
    for request in table.lead.requests[before:]:
        assert estimate_tokens(prompt_of(request)) + request["max_tokens"] < 4096
    book = await study.book()
    assert "Calm." in book and "I pay." in book and "Wave 11-59" in book
