"""Pins, summaries and what was forgotten, out of one chat and into another."""

import asyncio
import shutil

import pytest
import sqlalchemy as sa

from engine.archive import layout
from engine.play import memories, pinning, playing, rewinding, swipes, worlds
from engine.story.tables import turn_calls
from tests.support.evenings import failing, open_evenings
from tests.support.play import with_options
from tests.support.remembering import forget_all, start_listening, told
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

SMALL = {"context_tokens": 4_000}
STORY = "days/day_0001/story.yaml"
PRIVATE = "In another chat, Ada spoke of her sister."


def stones(turn):
    return " ".join(f"The current turns the boat past stone {turn}{n}." for n in range(70))


async def play_long(play):
    await tell(play, "I hide my brass compass.", "Oda looks away.")
    for turn in range(4):
        await tell(play, f"I row, {turn}.", stones(turn))
    for text in ("Oda owes Ada a lantern.", "The tide is slack.", "Oda hums when she is afraid."):
        await play.do(pinning.add, text)
    await tell(
        play,
        "I sit. The password is marzipan.",
        with_options("Oda nods. She whispers marzipan.", "Say marzipan", "Wait"),
        op("set_flag", flag="password", value="marzipan"),
    )
    await tell(play, "I keep a pet otter.", "It is noted.")
    _, slack, hums = await play.do(pinning.pins_here)
    await play.do(pinning.unpin, slack.id)
    await play.do(pinning.reword, hums.id, "Oda hums.")
    await forget_all(play, "marzipan")
    await forget_all(play, "otter")
    await tell(play, "I do keep a pet otter.", "So.", op("set_flag", flag="pet", value="otter"))
    await play.do(pinning.add, "The oar is split.")
    play.server.lead.will_say("Is that so.")
    await play.do(swipes.swipe)


async def test_an_imported_world_remembers_and_forgets_as_the_original_does(tmp_path):
    async with (
        open_evenings(tmp_path / "first", **SMALL) as play,
        open_evenings(tmp_path / "second", card={"name": "Tam"}, **SMALL) as fresh,
    ):
        await play_long(play)
        with failing(play.server.lead):
            await play.turn("I wave. A kingfisher passes.")
        await forget_all(play, "kingfisher")
        # So that no id in the new database is the one that it was.
        await fresh.do(pinning.add, "Another chat's pin.")
        await fresh.turn()

        made = await export_of(play)
        await made.save(tmp_path / "world.zip")
        assert worlds.verify(tmp_path / "world.zip").notes == []
        imported = await bring_in(fresh, tmp_path / "world.zip")
        assert await export_again(fresh, imported) == made.files
        for gone in (b"marzipan", b"slack", b"afraid"):
            assert gone not in made.files[layout.WINDOW]

        await take_up(fresh, imported)
        start_listening(fresh)
        for one in (play, fresh):
            one.server.lead.will_say("The bank draws near.")
            await one.do(playing.retry)
        request = fresh.server.lead.requests[-1]
        assert request == play.server.lead.requests[-1]
        for words in ("Summary of turns 1", "a lantern", "Oda hums.", "oar is split", "I wave."):
            assert words in str(request)
        _, found = await fresh.do(memories.search, "compass")
        assert any("brass compass" in one.memory.text for one in found)

        await fresh.do(rewinding.roll_back, 2)
        assert len(await fresh.do(pinning.pins_here)) == 2
        await fresh.turn("I look about.")
        assert "otter" not in fresh.server.lead.last_prompt
        assert "lead" not in told(fresh, "marzipan") and not told(fresh, "kingfisher")


async def test_a_version_2_world_still_comes_back_byte_for_byte(play):
    frozen = FROZEN.with_name("world_v2.zip")
    assert worlds.verify(frozen).notes == []
    assert await export_again(play, await bring_in(play, frozen, "other")) == unzipped(frozen)


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kept")

    async def export():
        async with open_evenings(folder) as play:
            await play.do(pinning.add, "Oda hums.")
            await tell(play, "I sit. The password is marzipan.", "Oda nods.")
            await forget_all(play, "marzipan")
            sections = [
                {"kind": kind, "key": "7", "text": PRIVATE, "order": 0}
                for kind in ("acquaintance", "recalled")
            ]
            async with play.engine.db.write() as tx:
                assert await tx.run(sa.update(turn_calls).values(appended=sections))
            await (await export_of(play)).save(folder / "world")

    asyncio.run(export())
    return folder / "world"


def test_what_was_told_from_other_chats_or_the_index_stays_behind(exported):
    assert (exported / layout.WINDOW).exists()
    assert not [one for one in exported.rglob("*.*") if PRIVATE in one.read_text("utf-8")]


def summaries(*spans):
    listed = [{"first_turn": a, "last_turn": b, "written_at": 0, "text": "So."} for a, b in spans]
    return layout.SUMMARIES, "summaries: []", f"summaries: {listed}"


@pytest.mark.parametrize(
    ("path", "old", "new", "cause"),
    [
        (layout.FORGOTTEN, "forgotten:", "forgot:", "forgotten is missing"),
        (layout.FORGOTTEN, "retold_in: []", "retold_in: [2]", "not in the story"),
        (layout.FORGOTTEN, "instead: []", f"instead: {[2] * 201}", "instead"),
        (*summaries((0, 2)), "ends at turn 1"),
        (*summaries((0, 1), (1, 1)), "should end after"),
        (STORY, "Oda hums.", "hum " * 200, "A pin can have 500"),
        (STORY, "anchor: true", "anchor: false", "has a pin"),
    ],
    ids=["no list", "retelling", "size", "summary", "order", "long pin", "no anchor"],
)
def test_a_fault_is_named_with_its_file(exported, tmp_path, path, old, new, cause):
    folder = shutil.copytree(exported, tmp_path / "world")
    edit(folder / path, old, new)
    verdict = worlds.verify(folder)
    assert verdict.world is None
    assert verdict.problems[0].path == path and cause in verdict.problems[0].text
