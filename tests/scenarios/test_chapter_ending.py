"""How a chapter is reviewed, ended, checked and settled."""

import json

import pytest

from engine.errors import PlayError
from engine.play import settings
from engine.play.adventure import chapter_planning, chapters
from tests.support.adventures import (
    begin_adventure,
    card_of,
    cards_of,
    chapter_cards,
    chapter_in,
    start_adventure,
    start_adventure_in,
)
from tests.support.company import do, showing
from tests.support.evenings import HERE, failing, held
from tests.support.game_master import finding
from tests.support.list_stage import host_at
from tests.support.model_server import Script
from tests.support.panels import set_to, words
from tests.support.play import gains, latest_input, notices, offering, story
from tests.support.table import labels, patch, said, text_of

DROWNS, ROWS = "Bram drowns in the weir.", "Bram waves from the jetty."
CONTRADICTION = finding(contradictions=[{"earlier": DROWNS, "later": ROWS}])
THREAD = patch({"op": "open_thread", "thread": "Who cut the rope?"})


async def played(game, *replies):
    await start_adventure_in(game)
    for reply in replies:
        game.server.lead.will_say(reply)
        await game.turn()


async def ended(game, *replies):
    await played(game, *replies)
    await game.do(chapters.end)
    return await chapter_in(game.engine)


async def test_an_ended_chapter_is_checked_and_written_up_and_the_next_is_proposed(table):
    await start_adventure(table)
    assert "Nothing has happened" in said(await table.host.slash(table.channel, "chapter end"))
    table.lead.will_say("Oda hands over a lantern.", "The rope has been cut.")
    table.scribe.will_say(gains("lantern"), THREAD)
    await table.ada.send(table.channel, "I ask for light.")
    await table.ada.send(table.channel, "I look at the rope.")
    assert "whoever played" in said(await table.bob.slash(table.channel, "chapter end"))

    await table.ada.send(table.channel, "本章结束。")
    end = text_of(card_of(table, "End of chapter 1"))
    assert "In sum, Oda hands over a lantern." in end and "At last The rope has been cut." in end
    assert "Ada gained lantern" in end and "New thread: Who cut the rope?" in end
    assert "Agency · Continuity · Style · Repetition · Something changed · Something left" in end
    assert "Confirm" in labels(card_of(table, "Chapter 2")) and len(table.lead.requests) == 2

    assert "has not opened" in said(await table.ada.slash(table.channel, "chapter end"))
    assert "which has ended" in said(await table.ada.slash(table.channel, "swipe"))
    assert said(await table.bob.slash(table.channel, "chapter report")) == end
    assert "go up to 1" in said(await table.bob.slash(table.channel, "chapter report", number=2))


async def faulted(table):
    await start_adventure(table)
    table.lead.will_say(DROWNS, ROWS)
    await table.ada.send(table.channel, "I watch.")
    await table.ada.send(table.channel, "I row on.")
    table.server.chapters["check"].will_say(CONTRADICTION)
    await table.ada.send(table.channel, "落盘")


async def test_a_grave_fault_offers_to_go_back_to_play_or_to_close_anyway(table):
    await faulted(table)
    card = card_of(table, "grave fault")
    assert DROWNS in text_of(card) and ROWS in text_of(card)
    assert not table.server.chapters["record"].requests

    await table.ada.click(card, label="Back to play")
    assert not cards_of(table, "grave fault")
    await table.ada.slash(table.channel, "swipe")
    assert ROWS not in story(table)
    table.lead.will_say(ROWS)
    await table.ada.send(table.channel, "I look back.")

    table.server.chapters["check"].will_say(CONTRADICTION)
    await table.ada.slash(table.channel, "chapter end")
    await table.ada.send(table.channel, "I go ashore.")
    await table.ada.click(card_of(table, "grave fault"), label="Close it anyway")
    assert "⛔ Continuity" in text_of(card_of(table, "End of chapter 1"))
    assert "I go ashore." not in table.server.chapters["record"].last_prompt
    await table.ada.click(card_of(table, "Chapter 2"), label="Confirm")
    assert "Ada: I go ashore." in latest_input(table)


async def test_closing_is_suggested_once_and_a_new_length_waits_for_the_next_chapter(table):
    await start_adventure(table, chapter_length=300)
    await table.host.slash(table.channel, "settings", setting="chapter_length", value="3000")

    async def turn(count):
        number = len(table.lead.requests)
        table.lead.will_say(" ".join(f"w{number}x{n}" for n in range(count)))
        await table.ada.send(table.channel, "I row.")
        return sum("reached its length" in text for text in notices(table))

    assert [await turn(180), await turn(1), await turn(200)] == [0, 1, 1]
    await table.ada.click(offering(table, "chapter-end")[0], label="End the chapter")
    await table.ada.click(card_of(table, "Chapter 2"), label="Confirm")
    assert await turn(200) == 1
    stale = await table.ada.click(offering(table, "chapter-end")[0], label="End the chapter")
    assert "moved on" in said(stale)


async def test_a_review_reports_health_and_risks_and_advances_nothing(table):
    await start_adventure(table)
    hidden = {"op": "add_secret", "name": "Oda", "secret": "She sank the barge."}
    table.scribe.will_say(patch({"op": "open_thread", "thread": "Who cut the rope?"}, hidden))
    await table.ada.send(table.channel, "I look at the rope.")
    before = story(table)

    await table.ada.send(table.channel, "/帮回分析")
    review = text_of(card_of(table, "Review of chapter 1"))
    assert all(one in review for one in ("drags", "No rival.", "Who cut the rope?", "1 turn"))
    assert story(table) == before and offering(table, "new")
    assert "barge" in await table.state() + words(await table.host.slash(table.channel, "inspect"))
    assert "barge" not in table.server.chapters["review"].last_prompt

    with failing(table.server.chapters["review"], script=Script("No.")):
        await table.ada.slash(table.channel, "chapter review")
    assert "gave no opinion" in text_of(cards_of(table, "Review")[-1])


async def test_a_chapter_in_which_nothing_changed_and_nothing_is_open_is_told_so(game):
    chapter = await ended(game, "The river is calm.")

    assert [fault.check for fault in chapter.report.faults] == ["change", "open_end"]
    assert chapter.phase == "closed"


@pytest.mark.parametrize(
    ("claims", "phase", "unchecked"),
    [
        ([(DROWNS, ROWS)], "faulted", ()),
        ([(DROWNS, ROWS), ("Oda has one eye.", ROWS)], "closed", ()),
        ([(ROWS, DROWNS)], "closed", ("continuity",)),
        ([(DROWNS, DROWNS)], "closed", ("continuity",)),
        ([(DROWNS, "The eels are restless.")], "closed", ("continuity",)),
    ],
)
async def test_the_model_is_believed_only_where_it_quotes(game, claims, phase, unchecked):
    pairs = [{"earlier": earlier, "later": later} for earlier, later in claims]
    game.server.chapters["check"].will_say(finding(contradictions=pairs))
    chapter = await ended(game, DROWNS, f"{ROWS} The eels are restless.")

    assert (chapter.phase, chapter.report.unchecked) == (phase, unchecked)


@pytest.mark.parametrize(
    "junk", ["Sure! Here", json.dumps({"summary": "Dragons burn Paris.", "anchor": "anchor"})]
)
async def test_junk_from_the_side_model_leaves_a_record_in_the_storys_own_words(game, junk):
    side = game.server.chapters
    with failing(side["check"], side["record"], script=Script(junk)):
        await ended(game, "Oda ties up at the mill. Its door stands open.")

    record = await game.do(chapters.record_of)
    assert "Oda ties up at the mill." in record.summary and "door stands open" in record.anchor
    assert record.report.unchecked == ("continuity",) and "no usable" in record.shortfalls[0]


async def test_a_line_copied_from_early_in_the_chapter_is_no_anchor(game):
    first = "Oda unties the boat."
    game.server.chapters["record"].will_say(json.dumps({"summary": first, "anchor": first}))
    await ended(game, first, "The ferry lands at the mill.")

    assert (await game.do(chapters.record_of)).anchor == "The ferry lands at the mill."


async def test_an_anchor_has_at_most_150_characters(game):
    long = " ".join(f"Oda counts lantern number {n}." for n in range(12))
    game.server.chapters["record"].will_say(json.dumps({"summary": long, "anchor": long}))
    await ended(game, long)

    anchor = (await game.do(chapters.record_of)).anchor
    assert 100 < len(anchor) <= 150 and anchor.endswith(".")


async def test_a_model_that_is_down_delays_the_record_and_not_the_next_chapter(game):
    with failing(*game.server.chapters.values()):
        assert (await ended(game, "The ferry lands.")).phase == "settling"
        assert "could not be written up yet" in (await game.shown("warning"))[-1]
        await game.do(chapter_planning.confirm)
        with pytest.raises(PlayError, match="yet to be written up"):
            await game.do(chapters.record_of)
    await game.later(minutes=30)
    await game.turn()

    assert len(await chapter_cards(game, "end")) == len(await game.rows("settlements")) == 1
    assert "At last The ferry lands." in game.server.lead.last_prompt
    assert not await game.rows("chapters_owed")


async def test_two_processes_settle_a_chapter_once(game):
    await played(game, "The ferry lands.")
    async with held(game.server.chapters["record"], chapters.end(game.engine, host_at(HERE))):
        other = await game.stage.twin().start_engine(game.config, game.clock)
        game.engines.append(other)
        await other.idle()
    await game.idle()

    assert len(game.server.chapters["record"].requests) == 2
    assert len(await chapter_cards(game, "end")) == len(await game.rows("settlements")) == 1
    assert len(await chapter_cards(game, "plan")) == 1


async def test_a_chapter_too_long_for_the_side_model_is_read_from_end_to_end(game):
    await game.do(settings.change, "length", "short")
    filler = [" ".join(f"Reed {turn}x{n} bends." for n in range(900)) for turn in range(5)]
    await ended(game, f"The flood begins. {filler[0]}", *filler[1:], "The flood is over.")

    asked = game.server.chapters["record"].last_prompt
    assert "The flood begins." in asked and "The flood is over." in asked
    assert "too long" in (await game.do(chapters.record_of)).shortfalls[0]


async def test_the_cards_buttons_work_after_a_restart(table):
    await begin_adventure(table)
    await table.restart_bot()
    table.lead.will_say(DROWNS, ROWS)
    await table.ada.click(card_of(table, "Chapter 1"), label="Confirm")
    await table.ada.send(table.channel, "I row on.")
    table.server.chapters["check"].will_say(CONTRADICTION)
    await table.ada.send(table.channel, "／落盤！")
    await table.restart_bot()
    await table.ada.click(card_of(table, "grave fault"), label="Close it anyway")
    await table.restart_bot()

    assert card_of(table, "End of chapter 1") and "Confirm" in labels(card_of(table, "Chapter 2"))


async def test_a_round_that_was_gathering_when_the_chapter_ended_opens_the_next(table):
    await start_adventure(table)
    await table.ada.send(table.channel, "I row.")
    await table.bob.send(table.channel, "I bail.")
    await set_to(table, "turns", "in rounds")
    for player in (table.ada, table.bob):
        await do(table, player, "join")
    await table.ada.send(table.channel, "I go ashore.")
    await table.ada.slash(table.channel, "chapter end")
    await table.bob.send(table.channel, "I tie up.")
    assert len(table.lead.requests) == 2

    await table.ada.click(card_of(table, "Chapter 2"), label="Confirm")
    assert "Ada: I go ashore.\nBob: I tie up." in latest_input(table)
    assert len(table.lead.requests) == 3

    await table.ada.slash(table.channel, "chapter end")
    await table.bob.send(table.channel, "I knock.")
    await table.ada.click(card_of(table, "Chapter 3"), label="Confirm")
    assert showing(table, "Waiting for Ada") and len(table.lead.requests) == 3
    await table.ada.send(table.channel, "I listen.")
    assert "Bob: I knock.\nAda: I listen." in latest_input(table)


async def test_the_fullest_cards_fit_a_message(table):
    await start_adventure(table)

    def long(name, count):
        return " ".join(f"{name}_{n}_*|" for n in range(count))

    threads = [{"op": "open_thread", "thread": long(f"rope{n}", 14)} for n in "abcdefghi"]
    table.scribe.will_say(patch(*threads))
    sentences = " ".join(f"{long(f'reed{n}', 12)} bends." for n in range(6))
    table.lead.will_say(sentences, f"As an AI, {long('eel', 20)}. {sentences}")
    await table.ada.send(table.channel, "I row.")
    await table.ada.send(table.channel, "I row on.")
    await table.ada.slash(table.channel, "chapter review")
    await table.ada.slash(table.channel, "chapter end")
    await table.ada.click(card_of(table, "grave fault"), label="Close it anyway")
    await table.ada.slash(table.channel, "chapter plan", direction="*" * 400, goal="_" * 400)

    assert "Still open (7 of 9)" in text_of(card_of(table, "Review"))
    assert "✅ Passed" in text_of(card_of(table, "End of chapter 1"))
    assert "Temperature" in text_of(card_of(table, "Chapter 2"))
    refusal = await table.ada.slash(table.channel, "chapter plan", direction="x" * 401)
    assert "400" in said(refusal)
