"""Presets, scripts, notes, variables and timers, out of one chat and into another."""

import asyncio
import json
import shutil

import pytest

from engine.archive import layout
from engine.archive.tavern import Handed
from engine.play import days, lorebooks, playing, preset_library, presets, rewinding, worlds
from engine.play.access import table_of
from engine.play.preset_settings import change_note, change_preset_setting
from engine.story.carried import carried_at
from engine.tavern import library
from tests.support.evenings import HERE, open_evenings
from tests.support.list_stage import host_at
from tests.support.presets import preset, prompt, script
from tests.support.table import FERRYWOMAN
from tests.support.worlds import (
    NASTY,
    bring_in,
    edit,
    export_again,
    export_of,
    op,
    take_up,
    tell,
)

NOTE = "".join(NASTY).replace("{{user}}", "").strip()
COLOURS = "::".join(f"colour {n}" for n in range(500))
CARD = FERRYWOMAN | {"description": "Her coat is {{pick::" + COLOURS + "}}."}
PRESET = preset(
    "main -mood worldInfoBefore charDescription worldInfoAfter chatHistory",
    prompt("main", "Crossing {{incvar::crossings}}, toll {{getvar::toll}}, {{roll:d100000}}."),
    prompt("mood", "Be brief. {{incglobalvar::asked}}"),
    temperature=0.7,
)
SCRIPTS = [
    script("/pence/g", "coppers", [1]),
    script("/<aside>.*?</aside>/g", "", [2], markdownOnly=True),
    script("/rope/g", "line", promptOnly=True),
]


async def load_book(play, name, to, *entries):
    listed = {str(n): entry for n, entry in enumerate(entries)}
    await play.do(lorebooks.load_lorebook, json.dumps({"entries": listed}).encode(), f"{name}.json")
    await play.do(lorebooks.attach, name, to=to)


async def load_preset(play, raw):
    await play.do(preset_library.load_preset, json.dumps(raw).encode(), "River.json")


async def add_scripts(play, *raws):
    async with play.engine.db.write() as tx:
        await library.put_scripts(tx, "server", raws)


async def play_with_all(play, *, with_preset):
    bell = {"key": ["bell"], "content": "The bell is cracked.", "sticky": 6}
    # They tie, and the library has them in another order than their names.
    await load_book(play, "Weir", "chat", bell, {"constant": True, "content": "The weir roars."})
    await load_book(play, "Bank", "chat", {"constant": True, "content": "The bank is steep."})
    await load_book(play, "Kin", "card", {"constant": True, "content": "She has an uncle."})
    await add_scripts(play, *SCRIPTS)
    await play.do(change_note, {"content": NOTE, "depth": 1})
    if with_preset:
        await load_preset(play, PRESET)
        await play.do(presets.use_preset, "River")
        await play.do(presets.toggle, "mood")
        await play.do(change_preset_setting, "context", "30k")
    await tell(play, "I pay two pence.{{setvar::toll::007}}", "She coils a rope.<aside>Hm</aside>")
    await play.do(days.end)
    await tell(play, "I ring the bell.", "It clanks.", op("set_place", place="The landing"))
    await tell(play, "I wait.", "A heron lands.")


async def next_request(play):
    await tell(play, "I row on.", "The bank draws near.")
    return play.server.lead.requests[-1]


async def carried(play):
    async with play.engine.db.read() as tx:
        return await carried_at(tx, (await table_of(tx, host_at(HERE))).head)


@pytest.mark.parametrize("with_preset", [True, False])
async def test_the_next_request_is_that_of_the_original(tmp_path, with_preset):
    async with (
        open_evenings(tmp_path / "first", card=CARD) as play,
        open_evenings(tmp_path / "second", card={"name": "Tam"}) as fresh,
    ):
        await play_with_all(play, with_preset=with_preset)
        made = await export_of(play)
        await made.save(tmp_path / "world.zip")
        assert worlds.verify(tmp_path / "world.zip").notes == []
        imported = await bring_in(fresh, tmp_path / "world.zip")
        assert await export_again(fresh, imported) == made.files
        await take_up(fresh, imported)

        request = await next_request(play)
        assert await next_request(fresh) == request
        sent = json.dumps(request)
        for words in ("two coppers", "a line.<aside>", "is cracked", "an uncle", "coat is colour"):
            assert words in sent
        assert ("Crossing 4, toll 7" in sent) == with_preset

        line = []
        for back in (1, 2, 3):
            for one in (play, fresh):
                await one.do(rewinding.roll_back, back)
            line.append(await carried(fresh))
            assert line[-1] == await carried(play)
            for one in (play, fresh):
                await one.do(rewinding.undo)
        assert ["lore" in values for values in line] == [True, True, False]
        if with_preset:
            assert [values["variables"]["crossings"] for values in line] == [3, 2, 1]


async def test_a_chat_that_uses_none_of_it_is_still_version_1(tmp_path):
    card = FERRYWOMAN | {"first_mes": "Well?\n\n<options>\nBoard\nWait\n</options>"}
    async with open_evenings(tmp_path, card=card) as play:
        await load_book(play, "Weir", "chat", {"key": ["weir"], "content": "It roars."})
        await load_book(play, "Bank", "chat", {"key": ["bank"], "content": "It is steep."})
        await play.turn("I row to the weir.")
        files = (await export_of(play)).files
    assert b"format_version: 1" in files[layout.MANIFEST]
    assert not any(path.startswith(layout.TAVERN) for path in files)
    assert b"stored" not in files["days/day_0001/story.yaml"]
    assert b"order" not in files["config.yaml"]


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    """Its preset has been set aside for our own prompt, so that it has every file."""
    folder = tmp_path_factory.mktemp("tavern")

    async def make():
        async with open_evenings(folder / "first") as play:
            await play_with_all(play, with_preset=True)
            await play.do(presets.change_options, lambda _: {"adapted": True})
            await tell(play, "I hum.", "She hums too.")
            await (await export_of(play)).save(folder / "world")

    asyncio.run(make())
    return folder / "world"


@pytest.fixture
def folder(exported, tmp_path):
    return shutil.copytree(exported, tmp_path / "world")


async def test_an_import_changes_no_other_chat(play, folder):
    theirs = preset("main chatHistory", prompt("main", "Their own."))
    await load_preset(play, theirs)
    await add_scripts(play, script("/row/g", "scull", [1]), SCRIPTS[0])
    imported = await bring_in(play, folder)
    assert imported.notes[1:] == [
        "Its card is “Oda (2)” in the library, and no other card there was changed.",
        "Its preset is “River (2)” in the library, and no other preset there was changed.",
        "Its regex scripts belong to this chat alone, and run in no other:"
        " “/pence/g”, “/<aside>.*?</aside>/g”, “/rope/g”."
        " `/chat preset set scripts` switches a chat's scripts on and off.",
        "This server's regex scripts will run in it too: “/row/g”.",
    ]
    await bring_in(play, folder)
    assert [(row.name, row.raw) for row in await play.rows("presets")] == [
        ("River", theirs),
        ("River (2)", PRESET),
    ]
    assert len(await play.rows("card_lorebooks")) == 1

    await play.turn("I row, and pull the rope.")
    assert "I scull, and pull the rope." in play.server.lead.last_prompt
    assert "an uncle" not in play.server.lead.last_prompt
    await take_up(play, imported)
    await play.turn("I row, and pull the rope.")
    assert "I scull, and pull the line." in play.server.lead.last_prompt


async def test_scripts_that_the_server_has_stay_the_servers(play, folder):
    await add_scripts(play, *SCRIPTS)
    imported = await bring_in(play, folder)
    assert not any("regex" in note for note in imported.notes)
    await take_up(play, imported)
    await play.do(preset_library.remove_script, "3")
    await play.turn("I pull the rope.")
    assert "I pull the rope." in play.server.lead.last_prompt


async def test_what_was_edited_is_not_told_in_its_old_words(play, folder):
    assert "is cracked" in (folder / layout.WINDOW).read_text("utf-8")
    (folder / "days/day_0001/summary.md").write_text("Ada slept in the mill.\n", "utf-8")
    edit(folder / "canon/lorebooks/weir.json", "is cracked", "is whole")
    assert "as those were edited" in worlds.verify(folder).notes[0].text
    await take_up(play, await bring_in(play, folder))
    assert "lore" in await carried(play)
    await play.turn()
    told = play.server.lead.last_prompt
    assert "Ada slept in the mill." in told and told.count("<memory>") == 1
    assert "The bell is" not in told
    assert "lore" not in await carried(play)


async def test_a_deleted_message_leaves_no_stored_form(play):
    await add_scripts(play, *SCRIPTS)
    message_id = await play.turn("Hildegard pays two pence.")
    assert b"stored: Hildegard" in (await export_of(play)).files["days/day_0001/story.yaml"]
    await playing.rewrite(play.engine, [message_id], "")
    await play.idle()
    assert not any(b"Hildegard" in data for data in (await export_of(play)).files.values())


@pytest.mark.parametrize(
    ("path", "old", "new", "fault"),
    [
        (layout.OPTIONS, "extras: true", "extras: maybe", "extras should be a valid boolean"),
        (layout.OPTIONS, "extras:", "preset_id: 1\nextras:", "preset_id is not a field"),
        (layout.OPTIONS, "depth: 1", "deep: 1", "note > deep is not a field"),
        (layout.OPTIONS, "reply_tokens: 0", "reply_tokens: -1", "reply_tokens should be up to"),
        (layout.PRESET, '"prompts":', '"prompts"', "not valid JSON at line 2"),
        (layout.SCRIPTS, "[", "[,", "not valid JSON at line 1"),
        (layout.HANDED, '"turn": 2', '"turn": 1', "turn 1 comes after turn 1"),
        (layout.HANDED, '"turn": 1', '"turn": 9', "ends at turn 4"),
        (layout.HANDED, '"variables"', '"varibles"', "line 1 > varibles is not a field"),
        (layout.HANDED, '{"turn": 2', "{turn: 2", "line 2 is not valid JSON"),
        (layout.WINDOW, "history_from_turn: 0", "history_from_turn: 5", "ends at turn 4"),
        (layout.WINDOW, "kind: lore", "kind: system", "kind"),
        ("config.yaml", "preset: River\n", "", "should both name a `preset`"),
        ("config.yaml", "linked_lorebooks:\n- kin", "linked_lorebooks:\n- kith", "has kith"),
        ("days/day_0001/story.yaml", "- turn: 1\n", "- turn: 1\n  unread_from: 9\n", "unread_from"),
    ],
)
def test_a_fault_is_named_with_its_file(folder, path, old, new, fault):
    edit(folder / path, old, new)
    (problem,) = worlds.verify(folder).problems
    assert problem.path == path and fault in problem.text


def test_a_listed_file_cannot_go_missing_unnoticed(folder):
    shutil.rmtree(folder / layout.TAVERN)
    paths = [layout.OPTIONS, layout.PRESET, layout.SCRIPTS, layout.HANDED, layout.WINDOW]
    assert list(map(str, worlds.verify(folder).problems)) == [f"{p}: is missing." for p in paths]


def test_emptied_variables_are_not_taken_for_none(folder):
    (folder / layout.HANDED).write_bytes(b"")
    (problem,) = worlds.verify(folder).problems
    assert str(problem).startswith(f"{layout.HANDED}: is empty.")


def test_files_saved_on_windows_read_the_same(folder):
    before = worlds.verify(folder).world.tavern
    for path in (folder / layout.TAVERN).iterdir():
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n") + b"\r\n")
    assert worlds.verify(folder).world.tavern == before


def test_variables_keep_their_types_and_can_be_dropped():
    before = {"variables": {"a": 1, "b": "x"}, "lore": {"f": 2}}
    after = {"variables": {"a": True, "c": None, "d": [0.5, {"e": "007"}]}}
    line = Handed.between(3, before, after).model_dump_json(exclude_defaults=True)
    assert json.dumps(Handed.model_validate_json(line).applied(before)) == json.dumps(after)
    assert Handed.between(4, after, after) is None
