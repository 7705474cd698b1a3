"""An adventure and its table, out of one chat and into another."""

import json
import re
from dataclasses import replace

import pytest

from engine.adventure.assists import MANNERS
from engine.archive import layout
from engine.play import days, playing, rewinding, settings, starting, swipes, worlds
from engine.play.access import table_of
from engine.play.adventure import assisting, chapter_planning, chapters, crafting, intensifying
from engine.play.table import host_narration, rolling, seating
from engine.table.roster import roster_of
from tests.scenarios.test_chapter_ending import CONTRADICTION, DROWNS, ROWS
from tests.support.adventures import chapter_cards, chapter_in, start_adventure_in
from tests.support.evenings import HERE, failing, open_evenings
from tests.support.list_stage import host_at
from tests.support.play import with_options
from tests.support.worlds import (
    FROZEN,
    bring_in,
    edit,
    export_again,
    export_of,
    op,
    take_up,
    tell,
    unzipped,
)

STORY = "days/day_0001/story.yaml"
BOB = host_at(HERE, name="Bob")
RISKY = "[tactic] Cut the rope (risk: the ferry drifts) (check: Stealth 12)"


async def begin(play):
    await play.do(starting.start_chat, "Oda", style="adventure")
    await play.do(settings.change_several, {"style_rules": "Short words.", "ceiling": "red"})
    await play.do(chapter_planning.set_up, {"premise": "The river has no far bank."})


async def play_on(play):
    """Into the second chapter, on the second day."""
    await begin(play)
    await play.do(chapter_planning.confirm)
    await play.do(rolling.write_sheet, "Stealth +2, 力量 -1")
    await tell(
        play, "I listen.", with_options("Oars knock.", RISKY), op("set_pressure", pressure=6)
    )
    async with play.engine.db.read() as tx:
        head = (await table_of(tx, host_at(HERE))).head
    await play.do(playing.choose, head.id, 0)
    await play.do(chapter_planning.edit, direction="Follow the heron.")
    await play.do(chapter_planning.confirm)
    play.server.lead.will_say("The heron waits on the silver weir.")
    await play.do(swipes.swipe)
    await play.do(days.end)
    await play.do(host_narration.narrate_as_host, "Fog comes down on the silver weir.")
    await play.do(chapters.end)
    await play.do(chapter_planning.confirm)
    await play.do(intensifying.raise_intensity, "yellow")
    await play.do(rolling.roll, "4d6kh3 + 1")
    await play.do(assisting.assist, next(one for one in MANNERS.values() if one.dense))


async def faulted(play):
    await begin(play)
    await play.do(chapter_planning.confirm)
    await tell(play, "I watch.", DROWNS)
    await tell(play, "I row on.", ROWS)
    play.server.chapters["check"].will_say(CONTRADICTION)
    await play.do(chapters.end)


async def reopened(play):
    await faulted(play)
    await play.do(chapters.reopen)


async def closed(play):
    await faulted(play)
    await play.do(chapters.end, anyway=True)
    await play.do(chapter_planning.edit, goal="Find the miller.")


async def unsettled(play):
    await faulted(play)
    with failing(play.server.chapters["record"], play.server.chapters["plan"]):
        await play.do(chapters.end, anyway=True)


async def carried_over(play, second, folder):
    made = await export_of(play)
    await made.save(folder)
    assert worlds.verify(folder).notes == [] and b"version: 4" in made.files[layout.MANIFEST]
    imported = await bring_in(second, folder)
    renamed = {layout.MANIFEST: b""}
    assert await export_again(second, imported) | renamed == made.files | renamed
    await take_up(second, imported)
    return made.files


@pytest.fixture
async def second(tmp_path):
    async with open_evenings(tmp_path / "second") as second:
        yield second


async def test_an_imported_adventure_goes_on_as_the_original_would(play, second, tmp_path):
    await play_on(play)
    files = await carried_over(play, second, tmp_path / "world")
    page = files["chapters/chapter_001.md"].decode()
    assert "Follow the heron." in page and "## Anchor\n\nAt last" in page

    for game in (play, second):
        await game.turn("And then?")
    ours, theirs = (game.server.lead.last_prompt for game in (play, second))
    rolls = re.findall(r"Ada rolled .*", ours)
    assert len(rolls) == 2 and all(roll in theirs for roll in rolls)
    total = re.search(r"got (\d+)", rolls[1])[1]
    assert f"rolls 4d6kh3+1 [🎲 {total}]".encode() in b"".join(files.values())
    for told in ("At last Fog", "Short words", "no far bank", "yellow"):
        assert told in ours and told in theirs
    pitches = [await game.do(crafting.show_pitch) for game in (play, second)]
    assert pitches[0] == pitches[1] and (pitches[1].density, pitches[1].pressure) == ("dense", 6)
    assert await second.do(rolling.own_sheet) == {"Stealth": 2, "力量": -1}
    assert await second.do(chapters.record_of, 1) == await second.do(chapters.record_of)

    await second.do(rewinding.roll_back, 6)
    chapter = await chapter_in(second.engine)
    assert (chapter.number, chapter.phase) == (1, "playing")


@pytest.mark.parametrize(
    ("until", "phase", "card"),
    [
        (begin, None, "plan"),
        (faulted, "faulted", "faults"),
        (reopened, "playing", None),
        (unsettled, "closed", "plan"),
        (closed, "closed", "plan"),
    ],
)
async def test_each_phase_is_taken_up(play, second, tmp_path, until, phase, card):
    await until(play)
    offered = await play.do(chapter_planning.on_offer) if until in (begin, closed) else None
    await carried_over(play, second, tmp_path / "world")

    chapter = await chapter_in(second.engine)
    assert (chapter and chapter.phase) == phase
    assert [one for one in ("plan", "faults") if await chapter_cards(second, one)] == [card] * bool(
        card
    )
    if offered:
        again = await second.do(chapter_planning.on_offer)
        assert (again.plan, again.setup) == (offered.plan, offered.setup)


async def test_a_table_keeps_its_seats_and_a_round_its_words_but_no_ping(play, second, tmp_path):
    await seating.join(play.engine, BOB)
    await play.do(seating.join)
    await play.do(seating.set_ping, True)
    await play.do(settings.change_several, {"turns": "rounds", "round_seconds": "2 hours"})
    await play.do(seating.name_chooser, BOB.player_id)
    await play.turn("I wait for Bob.")
    files = await carried_over(play, second, tmp_path / "world")

    assert b"I wait for Bob." in files["current.yaml"]
    async with second.engine.db.read() as tx:
        table = await table_of(tx, host_at(HERE))
        seats = await roster_of(tx, table.chat.id)
    assert [(one.name, one.status, one.ping) for one in seats] == [
        ("Bob", "here", False),
        ("Ada", "here", False),
    ]
    assert (table.settings.round_seconds, table.settings.chooser) == (7200, BOB.player_id)


async def test_what_a_player_voted_for_is_no_fault_after_an_import(play, second, tmp_path):
    await start_adventure_in(play)
    await play.do(settings.change_several, {"options_go": "vote"})
    seats = (host_at(HERE), BOB)
    play.server.lead.will_say("Mist rises.", with_options("Oda waits.", "Sell the bell", "Swim"))
    for seat in seats:
        await seating.join(play.engine, seat)
        await playing.say(play.engine, seat, "I wave.")
        await play.idle()
    play.server.lead.will_say("Bob decides to sell the bell.")
    offered_at = (await play.rows("turns"))[-1].node_id
    for seat in seats:
        await playing.choose(play.engine, seat, offered_at, 0)
        await play.idle()
    await carried_over(play, second, tmp_path / "world")
    await second.do(chapters.end)

    assert (await chapter_in(second.engine)).phase == "closed"


async def test_a_player_keeps_their_earlier_names(play, second, tmp_path):
    await playing.say(play.engine, replace(host_at(HERE), name="Vex"), "Hello.")
    await play.idle()
    await play.turn("It is Ada now.")
    await carried_over(play, second, tmp_path / "world")

    *_, player = await second.rows("players")
    assert (player.name, player.other_names[-1]) == ("Ada", "Vex")


async def test_an_edited_anchor_is_what_the_lead_is_told(play, tmp_path):
    await play_on(play)
    await (await export_of(play)).save(tmp_path / "world")
    edit(tmp_path / "world/days/day_0002/story.yaml", "anchor: At last", "anchor: By moonlight")
    await take_up(play, await bring_in(play, tmp_path / "world"))
    await play.turn()

    assert "By moonlight" in play.server.lead.last_prompt


async def test_a_version_4_world_still_comes_back_byte_for_byte(play):
    """It has two chapters, a cast, a whisper, a sheet and a roll, and is never written again."""
    frozen = FROZEN.with_name("world_v4.zip")
    assert worlds.verify(frozen).notes == []
    assert await export_again(play, await bring_in(play, frozen, "other")) == unzipped(frozen)


BREAKS = [
    (STORY, "does: open", "does: reopen", "has `does: reopen` out of place"),
    (STORY, "does: plan", "does: end", "has `plan`, which does not go with `does: end`"),
    (STORY, "style_rules: Short words.", "chapter_length: 3", "“Chapter length” is from 200"),
    (STORY, "1d20+2", f"1d20{'+1' * 30}", "dice: String should have at most 40"),
    (STORY, "- pressure\n    to: 6", "- pressure\n    to: 11", "out of range"),
    ("days/day_0002/story.yaml", "number: 1", "number: 7", "the record of chapter 7"),
    (layout.CONFIG, "style: adventure", "style: chat", "lacks `style: adventure`"),
    (layout.TABLE, "Stealth: 2", "Stealth: 200", "should be less than or equal to 20"),
    ("current.yaml", "unanswered:", f"offered: {json.dumps({})}\nunanswered:", "a plan on offer"),
]


async def test_a_broken_adventure_is_named(play, tmp_path):
    await play_on(play)
    made = await export_of(play)
    for path, old, new, problem in BREAKS:
        await made.save(tmp_path / "world")
        edit(tmp_path / "world" / path, old, new)

        assert problem in "\n".join(map(str, worlds.verify(tmp_path / "world").problems))
