"""A chat's own lore, author mode's documents, and the turns of the writers' room, out and in."""

import pytest

from engine.archive import layout
from engine.play import chat_export, editing, rewinding, swipes, worlds
from engine.play.room import author_history, chat_lore
from engine.play.room.editing import edit_reply, editable
from engine.play.table import casting
from engine.story import tables
from tests.engine.archive.test_adventure import play_on
from tests.scenarios.test_chat_lore import (
    ASKING,
    BELL,
    FACT,
    calling,
    entry,
    search,
    shelve,
    titles,
    told,
    write,
)
from tests.scenarios.test_status_panels import BLOCK, REPLY
from tests.scenarios.test_voices import add_bram
from tests.support import authoring, tavern_chats
from tests.support.evenings import HERE, open_evenings
from tests.support.list_stage import host_at
from tests.support.model_server import prompt_of
from tests.support.remembering import forget_all, use_a_preset
from tests.support.worlds import (
    FROZEN,
    NASTY,
    bring_in,
    edit,
    export_again,
    export_of,
    take_up,
    unzipped,
)
from tests.support.written_worlds import NOTE, book_of, coauthor, write_up

STORY, HISTORY = "days/day_0001/story.yaml", layout.AUTHOR_HISTORY
V6 = FROZEN.with_name("world_v6.zip")


@pytest.fixture
async def play(tmp_path):
    async with open_evenings(tmp_path / "first", tools="true") as play:
        yield play


@pytest.fixture
async def far(tmp_path):
    """Its ids are not the first's."""
    async with open_evenings(tmp_path / "far", card={"name": "Zed"}, tools="true") as play:
        await calling(play, "Remember this: eels bite.", write("Eels", "They bite."))
        yield play


@pytest.fixture
def world(tmp_path):
    for path, data in unzipped(V6).items():
        (tmp_path / "v6" / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "v6" / path).write_bytes(data)
    return tmp_path / "v6"


async def moved(play, far, tmp_path):
    """Exports the chat, takes it up in `far`, and checks that nothing changed on the way."""
    made = await export_of(play)
    await made.save(tmp_path / "world")
    imported = await bring_in(far, tmp_path / "world")
    assert await export_again(far, imported) == made.files
    assert await book_of(far, imported.chat.name) == await book_of(play, made.world.name)
    await take_up(far, imported)
    return imported


async def reword(play, old, new):
    """As an edit in the channel would, were an imported message tied to one."""
    async with play.engine.db.write() as tx:
        await tx.run(tables.inputs.update().filter_by(text=old).values(source_id=old))
    await editing.rewrite(play.engine, [old], new)
    await play.idle()


async def test_lore_and_documents_move_and_rewind(play, far, tmp_path):
    await write_up(play)
    imported = await moved(play, far, tmp_path)
    assert "1 proposal waiting" in imported.notes[-1]
    assert "The water is green." in await book_of(far, imported.chat.name)

    await far.do(chat_lore.approve)
    assert await titles(far) == ["Wren", "老王"]
    prompt = await told(far, "Wren rings the bell.")
    assert prompt.count(FACT) == 1 and BELL not in prompt

    await far.do(author_history.restore, 1)
    assert "The water is grey." in await book_of(far, imported.chat.name)
    await far.do(rewinding.roll_back, 5)
    assert "The water" not in await book_of(far, imported.chat.name)
    assert await titles(far) == ["Wren"] and BELL in await told(far, "I ring the bell.")
    await far.do(rewinding.roll_back, 2)
    assert await titles(far) == []


async def test_the_next_request_is_the_one_that_the_original_would_send(play, far, tmp_path):
    await calling(play, ASKING, write())
    await calling(play, "How is Wren?", search("Wren"))
    await play.turn("I row.")
    await moved(play, far, tmp_path)
    assert b"key: chat " in (tmp_path / "world" / layout.WINDOW).read_bytes()
    assert await told(far) == await told(play)


async def test_only_those_who_witnessed_a_change_know_of_it(play, far, tmp_path):
    await add_bram(play)
    await play.do(casting.set_presence, "Bram", present=False)
    await calling(play, ASKING, write())
    await play.do(casting.set_presence, "Bram", present=True)
    await moved(play, far, tmp_path)
    assert FACT in await told(far, "Oda, how is Wren?")
    far.server.lead.requests.clear()
    await far.turn("Bram, how is Wren?")
    asked = prompt_of(far.server.lead.requests[0])
    assert "Bram's reply" in asked and FACT not in asked


async def test_what_rests_on_a_message_still_goes_with_it(play, far, tmp_path):
    await play.turn(secret := "Wren tends nine hives at Harrow.")
    await calling(play, "Note that down.", write())
    await calling(play, asking := "Remember this: it rains.", write("Weather", "Wet."))
    await coauthor(play, authoring.writing("notes/a", "Keep this. Harrow is her home."))
    imported = await moved(play, far, tmp_path)

    await reword(far, secret, "Hello.")
    assert await titles(far) == ["Weather"]
    await reword(far, asking, "It rains.")
    assert await titles(far) == []
    files = await export_again(far, imported)
    assert [path for path, data in files.items() if b"Harrow" in data] == []
    assert b"Keep this." in files["author/notes/a.md"]


async def test_forgotten_lore_stays_forgotten(play, far, tmp_path):
    play.server.lead.will_say(FACT)
    await play.turn("Who is Wren?")
    await calling(play, "Note that down.", write(content=f"{FACT} Her dog is Pib."))
    await forget_all(play, "nine hives Harrow")
    await moved(play, far, tmp_path)
    prompt = await told(far)
    assert "Pib" in prompt and "Harrow" not in prompt


async def test_what_was_declined_or_rolled_back_stays_behind(play):
    await calling(play, "I row.", write())
    await play.do(chat_lore.decline)
    await calling(play, ASKING, write())
    await coauthor(play, authoring.editing("Remember this", FACT))
    await play.do(rewinding.roll_back, 1)
    files = (await export_of(play)).files
    assert not any(FACT.encode() in data for data in files.values())
    assert b"format_version: 1" in files[layout.MANIFEST]


async def test_a_rewrite_outlasts_a_small_revision_of_its_last_reply(play, far, tmp_path):
    await play.turn("I wait.")
    play.server.lead.will_say("Oda pockets the coin, and unties the old boat.")
    await play.turn("I pay.")
    await coauthor(play, authoring.writing(authoring.CHAPTER, "A new telling."))
    box = (form := await play.do(editable)).forms[0][0]
    await play.do(edit_reply, form.at, {box.key: box.text.replace("boat", "punt")})
    imported = await moved(play, far, tmp_path)
    assert "A new telling." in await book_of(far, imported.chat.name)


async def test_an_edit_of_another_take_still_gives_way(play, far, tmp_path):
    play.server.lead.will_say("Oda frowns at the coin.")
    await play.turn("I pay.")
    await coauthor(play, authoring.editing("I pay", "I haggle"))
    await play.do(swipes.swipe)
    await coauthor(play, authoring.editing("I haggle", "I tip"))
    await play.do(swipes.turn_to, -1)
    imported = await moved(play, far, tmp_path)
    assert "I haggle" in await book_of(far, imported.chat.name)


async def test_what_was_made_on_a_turn_that_is_rolled_back_moves_too(play, far, tmp_path):
    await play.turn("I pay.")
    await play.turn("I row.")
    await coauthor(play, authoring.editing("I pay", "I tip"), authoring.writing("notes/a", "One."))
    await play.do(rewinding.roll_back, 1)
    imported = await moved(play, far, tmp_path)
    assert "I tip" in await book_of(far, imported.chat.name)
    assert b"One." in (tmp_path / "world/author/notes/a.md").read_bytes()


async def test_an_adventures_edited_chapter_is_in_its_book(play, far, tmp_path):
    await play_on(play)
    await coauthor(play, authoring.editing("Oars knock", "Oars creak", "chapters/chapter-1"))
    imported = await moved(play, far, tmp_path)
    assert "Oars creak" in await book_of(far, imported.chat.name)


async def test_awkward_texts_make_the_same_book(play, far, tmp_path):
    text = f"A{'x'.join(NASTY)}z"
    play.server.lead.will_say(f"{text}\n\nThe water is black.")
    await play.turn(text)
    await calling(play, "Remember this: 1984", write("no", text), write("1984", "007"))
    await coauthor(play, authoring.editing("black", text), authoring.writing("notes/con", text))
    await play.turn(text)
    await moved(play, far, tmp_path)
    assert await titles(far) == ["no", "1984"]


@pytest.mark.parametrize("preset", [False, True])
async def test_revised_tooled_and_panelled_replies_survive(play, far, tmp_path, preset):
    if preset:
        await use_a_preset(play)
    play.server.lead.will_call(search("eels"))
    play.server.lead.will_call(("draft_write", {"text": "Oda hums."}), ("draft_seal", {}))
    await play.turn("I listen.")
    play.server.lead.will_call(write())
    play.server.lead.will_say(REPLY)
    await play.turn(ASKING)
    form = await play.do(editable)
    box = form.forms[0][0]
    await play.do(edit_reply, form.at, {box.key: box.text.replace("boat", "punt")})
    replies = ["Oda hums.", REPLY.replace("boat", "punt")]

    imported = await moved(play, far, tmp_path)
    assert [
        step.reply[0].text for step in (await export_of(far)).world.steps if step.turn
    ] == replies
    assert await titles(far) == ["Wren"]
    prompt = await told(far)
    assert "the punt" in prompt and "Oda hums." in prompt and prompt == await told(play)

    await play.do(rewinding.roll_back, 1)
    out = await chat_export.export_named(
        play.engine.db, imported.chat.name, server_id=None, home=""
    )
    lines = tavern_chats.lines_of(out.data)
    assert [line["mes"] for line in lines[2:] if not line["is_user"]] == replies
    assert lines[-1]["swipes"] == [REPLY, replies[1]] and b"lorebook_" not in out.data
    await tavern_chats.bring_in(far.engine, host_at(HERE), *lines[1:])
    again = await tavern_chats.taken_out(far.engine)
    assert [line.get("mes") for line in again] == [line.get("mes") for line in lines]
    assert BLOCK in again[-1]["mes"]


async def test_the_frozen_world_opens_whole(far):
    assert worlds.verify(V6).notes == []
    assert b"format_version: 6" in unzipped(V6)[layout.MANIFEST]
    imported = await bring_in(far, V6)
    assert await export_again(far, imported) == unzipped(V6)
    assert NOTE.encode() in unzipped(V6)["author/notes/plans.md"]
    await take_up(far, imported)
    assert FACT in await told(far)
    assert "The water is green." in await book_of(far, imported.chat.name)


async def test_edits_to_the_files_are_imported(far, world):
    edit(world / "author/chapters/day_1_turn_3.md", "green", "violet")
    edit(world / STORY, FACT, "She keeps goats.")
    edit(world / STORY, "  lore:\n", "  lore:\n  - {title: Pib, content: A dog.}\n")
    imported = await bring_in(far, world)
    await take_up(far, imported)
    assert "The water is violet." in await book_of(far, imported.chat.name)
    prompt = await told(far, "Wren calls Pib.")
    assert "goats" in prompt and "Pib: A dog." in prompt and FACT not in prompt


@pytest.mark.parametrize(
    ("path", "old", "new", "fault"),
    [
        (STORY, f"    content: {FACT}\n", "", "either content or `deleted: true`"),
        (STORY, FACT, "x" * 1_001, "at most 1000 characters"),
        (STORY, "title: Wren", f"title: {'W' * 81}", "title of over 80"),
        (STORY, "    - wren\n", "    - /(a+)+b/\n", "can be regexes"),
        (STORY, "input: 1", "input: 2", "cites input 2 of turn 1"),
        (STORY, "mark: start\n", "mark: start\n  lore: [{title: A, content: B}]\n", "only a turn"),
        pytest.param(
            *(STORY, "  lore:\n"),
            "  lore:\n" + "".join(f"  - {{title: T{n}, content: A}}\n" for n in range(200)),
            "over 200 entries",
            id="full",
        ),
        (HISTORY, "number: 2", "number: 1", "higher number than 1"),
        (HISTORY, "  turn: 3", "  turn: 9", "the story ends at turn 5"),
        (HISTORY, "last_turn: 3", "last_turn: 4", "end by turn 3"),
        (HISTORY, "chapters/day-1", "card/description", "should be like"),
        (HISTORY, "notes/Plans", "chapters/day-2", "needs `played`"),
        (HISTORY, "notes/plans.md", "notes/other.md", "is missing, and author/history.yaml"),
        (HISTORY, "notes/plans.md", "../manifest.yaml", "should match pattern"),
    ],
)
def test_a_fault_is_named(world, path, old, new, fault):
    edit(world / path, old, new)
    (problem,) = worlds.verify(world).problems
    assert fault in str(problem)


def test_a_title_pasted_with_no_break_spaces_is_still_a_title(world):
    edit(world / "author/notes/plans.md", "# notes", "#\xa0notes")
    assert worlds.verify(world).world.authored.texts["notes/plans.md"] == NOTE


async def test_an_amended_entry_is_still_only_for_its_character(play, far, tmp_path):
    await add_bram(play)
    await shelve(play, entry("Chime", BELL, "bell", characterFilter={"names": ["Bram"]}))
    for more in ("It rings.", "It cracked."):
        await calling(play, "Bram, remember this bell.", write("Chime", f"{BELL} {more}"))
    await moved(play, far, tmp_path)
    last = (await far.rows("lore_changes"))[-1]
    assert last.only_for == ["bram"] and last.grounds["amends"]
