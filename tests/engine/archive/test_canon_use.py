"""A chat's canons, position and Sources: out and in again, and wherever else a chat goes."""

import pytest
import sqlalchemy as sa

from engine.archive import layout
from engine.canon.tables import canon_recalls, card_canons, chat_canons
from engine.errors import PlayError
from engine.play import cards, chats, rewinding, starting, worlds
from engine.play.canon import attaching, keeping, loading, sources
from engine.play.importing.parcel import Sent
from engine.play.table import casting
from tests.engine.archive.test_cast import add
from tests.support.canon_admin import PLAY, talk
from tests.support.evenings import HERE, open_evenings
from tests.support.table import FERRYWOMAN, card_file
from tests.support.worlds import FROZEN, bring_in, edit, export_again, export_of, take_up, unzipped

STORY = "days/day_0001/story.yaml"
BELL, SAUCEPAN = "Oda, what happened to the silver bell?", "we shall ring a saucepan"
FIRE, SPOILER = "Oda, why have you burned the windmill?", "I would do it again"


async def load(play, text=PLAY, name="Mill", filename="mill.txt"):
    await play.do(loading.load, Sent(filename, text.encode()), name)


async def begin(play):
    await load(play)
    await play.do(attaching.attach_card, "Mill", "Oda")
    await play.do(attaching.stand_at, "act 1")
    await play.turn(BELL)


async def with_a_cast(play):
    await begin(play)
    await add(play, "Boy")
    await play.do(attaching.attach_card, "Mill", "Boy", "Wick")
    await load(play, talk("Ann", "老王"), "潮")
    await play.do(attaching.attach_chat, "潮")
    await play.turn("Boy, what happened to the silver bell?")


async def given(play, place=HERE):
    last = await play.do(sources.reply_before, 1, place=place)
    return await play.do(sources.sources_at, last, place=place)


async def prompt_after(play, words, place=HERE):
    before = len(play.server.lead.requests)
    await play.turn(words, place=place)
    assert len(play.server.lead.requests) > before
    return play.server.lead.last_prompt


async def rows(play, *tables):
    async with play.engine.db.read() as tx:
        return [await tx.value(sa.select(sa.func.count()).select_from(one)) for one in tables]


@pytest.fixture
async def world(play, tmp_path):
    await begin(play)
    await (await export_of(play)).save(tmp_path / "world")
    return tmp_path / "world"


@pytest.fixture
async def far(tmp_path):
    async with open_evenings(tmp_path / "far") as play:
        yield play


async def test_a_cast_with_two_canons_comes_back_the_same(play, far, tmp_path):
    await with_a_cast(play)
    made = await export_of(play)
    await made.save(tmp_path / "world")
    await load(far, talk("Ann", "老王"), "潮")
    await load(far)

    imported = await bring_in(far, tmp_path / "world")
    await take_up(far, imported)

    assert b"format_version: 5" in made.files[layout.MANIFEST]
    assert not any(SPOILER.encode() in data for data in made.files.values())
    assert "It uses the canon “Mill” here." in imported.notes
    again = await export_again(far, imported)
    assert [again[at] for at in (layout.CANONS, STORY)] == [
        made.files[layout.CANONS],
        made.files[STORY],
    ]
    assert await given(far) == await given(play) != []
    assert {one.speaker for one in await given(far)} == {"Boy"}
    mill = attaching.chosen(await far.do(attaching.used_here), "Mill")
    assert [one.person.name.lower() for one in mill.cast.values()] == ["oda", "wick"]
    assert SPOILER not in await prompt_after(far, FIRE)


async def test_a_missing_canon_is_reported_and_all_holds_once_it_is_loaded(play, world, far):
    imported = await bring_in(far, world)
    await take_up(far, imported)

    assert "“Mill” is not loaded here" in imported.notes[-1]
    assert "`/admin canon load`" in imported.notes[-1]
    assert await given(far) == await given(play) != []
    without = await prompt_after(far, BELL)
    assert SAUCEPAN not in without
    assert "“Mill”" not in without
    assert (await far.do(keeping.look_at, "Mill")).cards == ["Oda (2)"]
    with pytest.raises(PlayError, match="has no source yet"):
        await far.do(attaching.attach_chat, "Mill")

    await load(far)

    assert SAUCEPAN in await prompt_after(far, BELL)
    assert SPOILER not in await prompt_after(far, FIRE)
    await far.do(attaching.stand_at, "end")
    assert SPOILER in await prompt_after(far, FIRE)


async def test_what_was_told_is_not_taken_for_the_canon_that_has_its_id_here(world, far):
    await load(far, talk("Oda", "Ann"), "Tides")
    await take_up(far, await bring_in(far, world))
    await far.do(attaching.attach_chat, "Tides")

    prompt = await prompt_after(far, "Oda, what is your thought about the tide?")

    assert "my first thought" in prompt
    assert SAUCEPAN not in prompt


async def test_a_world_never_reaches_another_servers_canon(play, world):
    imported = await bring_in(play, world, "other")

    assert "“Mill” is not loaded here" in imported.notes[-1]
    homes = {row.id: row.server_id for row in await play.rows("canons")}
    for name in ("card_canons", "chat_canons", "canon_recalls"):
        assert sorted(homes[row.canon_id] for row in await play.rows(name)) == ["other", "server"]


async def test_the_librarys_card_is_used_only_if_it_has_the_canon_already(play, world):
    await bring_in(play, world)
    assert (await play.do(keeping.look_at, "Mill")).cards == ["Oda"]

    await play.do(attaching.detach_card, "Mill", "Oda")
    await bring_in(play, world)

    assert (await play.do(keeping.look_at, "Mill")).cards == ["Oda (2)"]


@pytest.mark.parametrize(
    ("text", "filename", "note"),
    [
        (PLAY, "other.txt", "no file “mill.txt”, so the chat knows none"),
        ("\n" * 9 + PLAY, "mill.txt", "is not the text that the chat stood in"),
    ],
    ids=["another file", "another edition"],
)
async def test_a_position_that_does_not_fit_is_reported(world, far, text, filename, note):
    await load(far, text, filename=filename)

    said = (await bring_in(far, world)).notes[-1]

    assert note in said
    assert "Set its position again" in said


@pytest.mark.parametrize(
    ("person", "note"), [("Zed", "is no one"), ("Oda #1", "numbers may differ")]
)
async def test_a_person_who_is_in_doubt_is_reported(play, world, person, note):
    edit(world / layout.CANONS, "- {}", f"- person: '{person}'")

    assert note in (await bring_in(play, world)).notes[-1]


BREAKS = [
    (layout.CANONS, "- name: Mill", "- name: MILL\n- name: Mill", "has “Mill” twice"),
    (layout.CANONS, "name: Mill", "name: ' '", "gives a canon no name"),
    (layout.CANONS, "name: Mill", "name: Mill\n  canon_id: 1", "is not a field"),
    (layout.CANONS, "- {}", "- {}\n  - {}", "has a card twice"),
    (layout.CANONS, "- {}", "- cast_id: bram", "names “bram”"),
    (layout.CANONS, "line: ", "line: -", "greater than or equal to 0"),
    (STORY, "canon: Mill", "canon: Moor", "sources from “Moor”"),
    (
        STORY,
        "- mark: start",
        "- mark: start\n  sources: [{canon: Mill, speaker: Oda}]",
        "only a turn",
    ),
    (layout.WINDOW, "told:\n", "told:\n- {turn: 1, kind: canon, key: who 1, text: x}\n", "kind"),
]


async def test_a_broken_use_of_canon_is_named(play, world):
    made = await export_of(play)
    for path, old, new, problem in BREAKS:
        await made.save(world)
        edit(world / path, old, new)

        assert problem in "\n".join(map(str, worlds.verify(world).problems))


async def test_a_version_5_world_still_comes_back_byte_for_byte(play):
    """It is what `with_a_cast` played, and is never written again."""
    frozen = FROZEN.with_name("world_v5.zip")
    assert worlds.verify(frozen).notes == []
    assert await export_again(play, await bring_in(play, frozen, "other")) == unzipped(frozen)


async def test_a_branch_shares_the_position_and_exports_only_its_own_sources(play):
    await begin(play)
    await play.thread("side")
    assert await given(play, "side") == await given(play) != []
    assert SPOILER not in await prompt_after(play, FIRE, "side")

    await play.do(rewinding.roll_back, 1)

    assert b"sources:" not in (await export_of(play)).files[STORY]
    assert b"sources:" in (await export_of(play, "side")).files[STORY]


async def test_a_card_keeps_its_canon_until_it_and_its_chats_are_gone(play):
    await begin(play)
    filename, data = card_file(FERRYWOMAN | {"description": "She has a new oar."})
    await play.do(cards.load_card, data, filename)
    await play.do(cards.remove_card, "Oda")
    assert [list(one.cast) for one in await play.do(attaching.used_here)] == [["Oda"]]

    await play.do(chats.delete, confirmed=True)

    assert await rows(play, chat_canons, canon_recalls) == [0, 0]
    assert (await play.do(keeping.look_at, "Mill")).cards == []


async def test_a_new_chat_has_the_cards_canon_and_no_position(play):
    await begin(play)
    await play.do(starting.start_chat, "Oda", place="elsewhere")

    assert SPOILER in await prompt_after(play, FIRE, "elsewhere")


async def test_one_who_left_the_cast_is_exported_with_its_canon(play):
    await with_a_cast(play)
    await play.do(casting.remove_from_cast, "Boy")

    assert list(attaching.chosen(await play.do(attaching.used_here), "Mill").cast) == ["Oda"]
    assert b"cast_id: boy" in (await export_of(play)).files[layout.CANONS]


async def test_a_removed_canon_leaves_nothing_in_a_world(play):
    await begin(play)
    await play.do(keeping.remove, "Mill", confirmed=True)

    files = (await export_of(play)).files

    assert await rows(play, card_canons, chat_canons, canon_recalls) == [0, 0, 0]
    assert layout.CANONS not in files
    assert not any(SAUCEPAN.encode() in data for data in files.values())
