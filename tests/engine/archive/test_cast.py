"""A cast, what each of it witnessed, and whispers, out of one chat and into another."""

import json

import pytest

from engine.archive import layout
from engine.play import cards, days, lorebooks, playing, presets, rewinding, swipes, worlds
from engine.play.adventure import safety
from engine.play.preset_library import load_preset
from engine.play.table import casting
from engine.play.table.whispering import own_whispers, whisper
from tests.scenarios.test_knowing import (
    LONG,
    SECRET,
    SEEN,
    block,
    drift,
    players_words,
    turn,
    while_away,
)
from tests.support.chronicler import question, reading
from tests.support.evenings import HERE, failing, open_evenings
from tests.support.list_stage import host_at
from tests.support.model_server import prompt_of
from tests.support.presets import preset
from tests.support.presets import prompt as preset_prompt
from tests.support.recalling import CONTEXT_TOKENS
from tests.support.table import card_file
from tests.support.worlds import bring_in, edit, export_again, export_of, take_up

STORY = "days/day_0001/story.yaml"
NETS = {"entries": [{"keys": ["net"], "content": "{{char}} knots nets of nettle."}]}
ALL = "Oda, Bram, Wren, how is the net?"


async def add(play, name, *, knows_story=False, **fields):
    filename, data = card_file({"name": name, "description": "{{char}} waits.", **fields})
    await play.do(cards.load_card, data, filename)
    await play.do(casting.add_to_cast, name, knows_story=knows_story)


async def play_together(play):
    await play.turn("My grandmother was a smuggler.")
    await add(play, "Bram", character_book=NETS)
    await add(play, "Wren", knows_story=True)
    await add(play, "老王")
    book = {"name": "Tides", "entries": [{"keys": ["tide"], "content": "It turns at six."}]}
    await play.do(lorebooks.load_lorebook, json.dumps(book).encode(), "tides.json")
    await play.do(lorebooks.attach, "Tides")
    await play.turn("老王, the kettle is dented.")
    await play.do(casting.remove_from_cast, "老王")
    await play.do(casting.set_presence, "Bram", present=False)
    await play.turn("Oda, the gold is under the jetty.")
    await play.do(casting.set_presence, "Bram", present=True)
    await play.do(whisper, "I cut the hawser.", to="Bram")
    await whisper(play.engine, host_at(HERE, name="Bob"), "I am the reeve.", to="Wren")
    play.server.lead.will_say("Sound.", "Torn.", "Wet.")
    await play.turn(ALL)


async def whole_export(play):
    name = (await export_of(play)).world.name
    return await worlds.export_named(play.engine.db, name, server_id="server", home="")


async def knowledge(play):
    """For each of the three, which of the story's secrets its next prompt holds."""
    await play.turn(ALL)
    secrets = ("smuggler", "kettle", "jetty", "hawser", "reeve")
    prompts = map(prompt_of, play.server.lead.requests[-3:])
    return [{word for word in secrets if word in prompt} for prompt in prompts]


async def test_each_of_an_imported_cast_knows_what_it_knew(play, tmp_path):
    await play_together(play)
    made = await whole_export(play)
    await made.save(tmp_path / "world")
    assert b"format_version: 4" in made.files[layout.MANIFEST]

    async with open_evenings(tmp_path / "second") as second:
        imported = await bring_in(second, tmp_path / "world")
        renamed = {layout.MANIFEST: b""}
        assert await export_again(second, imported) | renamed == made.files | renamed
        await take_up(second, imported)
        company = (await second.do(casting.list_cast)).company
        assert [one.name for one in company.characters] == ["Oda", "Bram", "Wren"]

        assert await knowledge(play) == (known := await knowledge(second))
        assert known == [
            {"smuggler", "kettle", "jetty"},
            {"kettle", "hawser"},
            {"smuggler", "kettle", "jetty", "reeve"},
        ]
        assert "knots nets of nettle" in prompt_of(second.server.lead.requests[-2])
        await second.do(rewinding.roll_back, 3)
        await second.do(casting.set_presence, "Bram", present=True)
        assert await knowledge(second) == [
            {"smuggler", "kettle"},
            {"kettle"},
            {"smuggler", "kettle"},
        ]


@pytest.mark.parametrize("back_before_export", [False, True])
async def test_an_unanswered_secret_stays_with_those_who_heard_it(
    play, tmp_path, back_before_export
):
    await add(play, "Bram")
    await play.do(casting.set_presence, "Bram", present=False)
    with failing(play.server.lead):
        await play.turn(SECRET)
    if back_before_export:
        await play.do(casting.set_presence, "Bram", present=True)
    made = await export_of(play)
    await made.save(tmp_path / "world")
    imported = await bring_in(play, tmp_path / "world")
    assert (await export_again(play, imported))["current.yaml"] == made.files["current.yaml"]
    await take_up(play, imported)
    if not back_before_export:
        await play.do(casting.set_presence, "Bram", present=True)

    assert "jetty" in await turn(play, "Oda, well?")
    assert "jetty" not in await turn(play, "Bram, well?")
    edit(tmp_path / "world/current.yaml", "- oda", "- ida")
    assert "names “ida”" in str(*worlds.verify(tmp_path / "world").problems)


async def test_an_imported_turn_is_played_again_to_those_who_heard_it(play, tmp_path):
    await add(play, "Bram")
    await play.do(casting.set_presence, "Bram", present=False)
    with failing(play.server.lead):
        await play.turn(SECRET)
    await play.do(casting.set_presence, "Bram", present=True)
    await play.do(playing.retry)
    await (await export_of(play)).save(tmp_path / "world")
    await take_up(play, await bring_in(play, tmp_path / "world"))
    for _ in range(2):
        await play.do(safety.press_safety)
        assert "jetty" in await turn(play, "Oda, well?")

    assert "jetty" not in await turn(play, "Bram, well?")


async def test_an_imported_reply_of_three_voices_can_be_continued(play, tmp_path):
    await play_together(play)
    await (await whole_export(play)).save(tmp_path / "world")
    await take_up(play, await bring_in(play, tmp_path / "world"))
    play.server.lead.will_say("And cold.")
    await play.do(swipes.continue_reply)

    *_, last = (await export_of(play)).world.steps
    assert [(one.speaker, one.text) for one in last.reply] == [
        ("Oda", "Sound."),
        ("Bram", "Torn."),
        ("Wren", "Wet.\n\nAnd cold."),
    ]


async def test_a_host_gets_no_other_players_whispers(play, tmp_path):
    await play_together(play)
    made = await export_of(play)
    everything = b"".join(made.files.values())

    assert b"hawser" in everything and b"reeve" not in everything
    assert made.whispers_withheld == 1
    await made.save(tmp_path / "world")
    await take_up(play, await bring_in(play, tmp_path / "world"))
    assert [one.text for one in await play.do(own_whispers)] == ["I cut the hawser."]


@pytest.mark.parametrize(
    ("path", "old", "new", "problem"),
    [
        (STORY, "cast_id: bram", "cast_id: bran", "names “bran”, who is not in cast/index.yaml"),
        (layout.CAST, "id: wren", "id: bram", "has an id twice"),
        (layout.CAST, "id: wren", "id: robin", "cast/robin/card.json: is missing"),
        ("cast/wren/card.json", '"Wren"', '"BRAM"', "two characters who speak under one name"),
        (layout.CONFIG, "cast: true\n", "", "has witnesses, which only a turn of a chat with"),
    ],
)
async def test_a_broken_cast_is_named(play, tmp_path, path, old, new, problem):
    await play_together(play)
    await (await whole_export(play)).save(tmp_path / "world")
    edit(tmp_path / "world" / path, old, new)

    assert problem in "\n".join(map(str, worlds.verify(tmp_path / "world").problems))


async def test_old_days_and_summaries_stay_with_those_who_witnessed_them(tmp_path):
    small = {"context_tokens": CONTEXT_TOKENS + 500}
    async with open_evenings(tmp_path / "first", **small) as duo:
        await add(duo, "Bram")
        duo.side["summary"].default = players_words
        duo.side["merge"].default = lambda body: reading(question(body)[:300])
        await duo.turn(SEEN)
        await while_away(duo, SECRET, reply=LONG)
        for _ in range(5):
            await turn(duo, "Bram, the heron is lame.", reply=LONG)
            await duo.do(days.end)
        await turn(duo, "Bram, the otter is blind.", reply=LONG)
        await while_away(duo, "Oda, the flask is in the well.", reply=LONG)
        await drift(duo)
        made = await export_of(duo)
    await made.save(tmp_path / "world")
    assert b"flask" in made.files[layout.SUMMARIES]

    async with open_evenings(tmp_path / "second", **small) as second:
        imported = await bring_in(second, tmp_path / "world")
        renamed = {layout.MANIFEST: b""}
        assert await export_again(second, imported) | renamed == made.files | renamed
        await take_up(second, imported)
        bram, oda = await turn(second, "Bram, well?"), await turn(second, "Oda, well?")
    assert "copper lantern" in block(bram, "memory") and "otter" in block(bram, "earlier")
    assert "jetty" not in bram and "flask" not in bram and "jetty" in oda and "flask" in oda


async def test_each_keeps_the_variables_that_it_saw_set(play, tmp_path):
    await add(play, "Bram")
    shown = preset_prompt("mine", "<vars>\n{{getvar::boat}}/{{getvar::gold}}</vars>")
    await play.do(load_preset, json.dumps(preset("mine chatHistory", shown)).encode(), "Mine.json")
    await play.do(presets.use_preset, "mine")
    await turn(play, "Oda, row.{{setvar::boat::Heron}}{{setvar::gold::none}}")
    await while_away(play, "Oda, hush.{{setvar::gold::jetty}}")
    await while_away(play, "Oda, row on.")
    made = await export_of(play)
    await made.save(tmp_path / "world")
    imported = await bring_in(play, tmp_path / "world")
    assert (await export_again(play, imported))[layout.HANDED] == made.files[layout.HANDED]
    await take_up(play, imported)

    assert block(await turn(play, "Bram, well?"), "vars") == "Heron/none"
    assert block(await turn(play, "Oda, well?"), "vars") == "Heron/jetty"
