import io
import json
import struct
import zlib
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from engine.cards.card import parse_card
from engine.cards.reader import read_card
from engine.errors import BadFile
from engine.files import MAX_FILE_BYTES, MAX_UNPACKED_BYTES
from tests.support.corpus import corpus_cards, needs_corpus
from tests.support.files import (
    card_dict,
    card_json,
    card_png,
    chunk,
    json_bytes,
    lorebook_json,
    picture_file,
    png,
    text_chunk,
    zip_of,
)

FULL = card_dict(
    "Oda of the Reeds",
    version=3,
    nickname="Oda",
    description="Keeps the ferry.\nNever swims. 渡",
    personality="Dry.",
    scenario="Dusk.",
    alternate_greetings=["", "Late again."],
    mes_example="<START>\n{{char}}: Sit.",
    system_prompt="{{original}} Be brief.",
    post_history_instructions="Stay wry.",
    creator="Ada",
    creator_notes="Best at night. {{unheard_of}}",
    tags=["river", "folk"],
    extensions={"depth_prompt": {"prompt": "She is tired.", "depth": 4}, "mine": {"x": 1}},
    character_book={"entries": [{"keys": ["bell"], "content": "It tolls.", "enabled": True}]},
)


def notes_of(**fields):
    return " ".join(read_card(card_json(**fields), "oda.json").notes)


def test_every_field_of_a_card_is_read():
    loaded = read_card(json_bytes(FULL), "oda.json")

    card = loaded.card
    assert (card.name, card.speaker) == ("Oda of the Reeds", "Oda")
    assert card.description == "Keeps the ferry.\nNever swims. 渡"
    assert (card.personality, card.scenario) == ("Dry.", "Dusk.")
    assert card.greetings == ("Crossing?", "Late again.")
    assert card.example_dialogue == "<START>\n{{char}}: Sit."
    assert card.system_prompt == "{{original}} Be brief."
    assert (card.post_history_instructions, card.depth_prompt) == ("Stay wry.", "She is tired.")
    assert (card.creator, card.tags) == ("Ada", ("river", "folk"))
    assert card.creator_notes.startswith("Best at night.")
    assert (card.book.name, card.book.entries[0].keys) == ("Oda of the Reeds", ("bell",))
    assert card.extensions["mine"] == {"x": 1}
    assert card.raw == FULL
    assert (loaded.picture, loaded.notes) == (None, ())


@pytest.mark.parametrize("version", [1, 2, 3])
def test_the_kind_is_told_from_the_content_not_the_name(version):
    assert read_card(card_json(version=version), "oda.png").card.greetings == ("Crossing?",)
    assert read_card(card_png(version=version), "oda.json").card.greetings == ("Crossing?",)


@pytest.mark.parametrize(
    ("note", "depth", "role"),
    [
        ("Hum.", 4, "system"),
        ({"prompt": "Hum.", "depth": "", "role": None}, 4, "system"),
        ({"prompt": "Hum.", "depth": 0, "role": "Assistant"}, 0, "assistant"),
        ({"prompt": "Hum.", "depth": "2", "role": 1}, 2, "user"),
    ],
)
def test_a_preset_is_given_the_notes_place_the_version_and_the_scripts(note, depth, role):
    extensions = {"depth_prompt": note, "regex_scripts": [{"findRegex": "a"}]}

    loaded = read_card(card_json(character_version=2.1, extensions=extensions), "oda.json")

    card = loaded.card
    assert (card.depth_prompt, card.depth_prompt_depth) == ("Hum.", depth)
    assert (card.depth_prompt_role, card.character_version) == (role, "2.1")
    assert (card.regex_scripts, loaded.notes) == ([{"findRegex": "a"}], ())


def test_data_wins_over_the_fields_repeated_at_the_top():
    raw = {**card_dict(description=""), "name": "Old", "description": "Old", "scenario": "Dusk."}

    card = read_card(json_bytes(raw), "oda.json").card

    assert (card.name, card.description, card.scenario) == ("Oda", "", "Dusk.")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_a_card_saved_on_windows_is_the_same_card(encoding):
    text = json.dumps(FULL, indent=2, ensure_ascii=False).replace("\n", "\r\n")
    data = text.replace("\\n", "\\r\\n").encode(encoding)

    card = read_card(data, "oda.json").card

    assert replace(card, raw=FULL) == parse_card(FULL, fallback_name="")


def test_fields_are_read_however_they_are_spelled_and_typed():
    data = {
        "Name": 2046,
        "FirstMes": " Hello\0 \ud83d",
        "Description": ["One.", "Two."],
        "personality": None,
        "alternate_greetings": "Yes, you.",
        "TAGS": "river, folk",
        "extensions": {"talkativeness": float("nan")},
    }

    card = read_card(json_bytes({"Spec": "chara_card_v2", "Data": data}), "x.json").card

    assert (card.name, card.description, card.personality) == ("2046", "One.\nTwo.", "")
    assert card.greetings == ("Hello \ufffd", "Yes, you.")
    assert (card.tags, card.extensions) == (("river", "folk"), {"talkativeness": None})


def test_a_blank_name_falls_back_to_the_file():
    data = b'{"spec":"chara_card_v2","data":{"name":"","first_mes":"Hi"}}'

    loaded = read_card(data, "Ferry woman.json")

    assert loaded.card.name == "Ferry woman"
    assert "no name" in loaded.notes[0]


@pytest.mark.parametrize(
    "fields",
    [
        {"character_book": None},
        {"character_book": {"entries": []}},
        {"extensions": []},
        {"alternative": {"extensions_alt": {"depth_prompt_alt": {"depth_alt": ""}}}},
    ],
)
def test_empty_and_private_fields_do_not_trouble_a_card(fields):
    loaded = read_card(card_json(**fields), "oda.json")

    assert (loaded.card.book, loaded.notes) == (None, ())


@pytest.mark.parametrize(
    ("fields", "note"),
    [
        ({"extensions": {"regex_scripts": "many"}}, "“regex_scripts”"),
        ({"extensions": {"risuai": {"backgroundHTML": "<div></div>"}}}, "RisuAI background"),
        ({"extensions": {"depth_prompt": {"prompt": "Hum.", "role": "bard"}}}, "“role”"),
        ({"assets": [{"type": "icon", "uri": "https://example.com/a.png"}]}, "never fetched"),
        ({"extensions": {"tavern_helper": {"scripts": [{}]}}}, "helper scripts"),
        ({"extensions": {"world": "Reeds"}}, "“Reeds”"),
        ({"scenario": "{{weather::now}}"}, "“weather”"),
        ({"scenario": "<% print(1) %>"}, "templates"),
        ({"scenario": {"when": "dusk"}}, "“scenario”"),
        ({"first_mes": "<div>Hi</div>"}, "HTML"),
        ({"first_mes": ""}, "no greeting"),
        ({"group_only_greetings": ["All aboard"]}, "groups"),
        ({"assets": [{"uri": "embeded://sad.png"}]}, "assets"),
        ({"character_book": {"entries": [{"content": "Lost"}]}}, "“Lost”"),
    ],
)
def test_nothing_is_dropped_in_silence(fields, note):
    assert note in notes_of(**fields)


@pytest.mark.parametrize("after_pixels", [False, True])
@pytest.mark.parametrize("form", ["tEXt", "zTXt", "iTXt", "iTXt-packed"])
def test_a_card_is_found_in_any_text_chunk(form, after_pixels):
    loaded = read_card(png(text_chunk("chara", FULL, form=form), after_pixels=after_pixels), "x")

    assert loaded.card.raw == FULL
    assert loaded.picture


def test_a_large_compressed_card_keeps_its_picture():
    raw = card_dict(description="ferry " * 500_000)

    loaded = read_card(png(text_chunk("chara", raw, form="zTXt")), "oda.png")

    assert loaded.card.raw == raw
    assert loaded.picture


def test_ccv3_wins_and_then_the_first_copy():
    old, older = text_chunk("chara", card_dict("Old")), text_chunk("Chara", card_dict("Older"))

    assert read_card(png(old, text_chunk("ccv3", card_dict("New"))), "x").card.name == "New"
    assert read_card(png(old, old), "x").notes == ()
    twice = read_card(png(old, older), "x")
    assert twice.card.name == "Old"
    assert "several versions" in twice.notes[0]


def test_a_damaged_copy_gives_way_to_a_sound_one():
    loaded = read_card(png(chunk(b"tEXt", b"ccv3\0%%%"), text_chunk("chara", FULL)), "x")

    assert loaded.card.raw == FULL
    assert "damaged" in loaded.notes[0]


def test_the_avatar_is_a_small_square_from_near_the_top_without_metadata():
    portrait = Image.new("RGB", (400, 1200), "blue")
    portrait.paste("red", (0, 0, 400, 500))
    data = png(text_chunk("chara", FULL), chunk(b"tEXt", b"Author\0Ada"), image=portrait)

    with Image.open(io.BytesIO(read_card(data, "x").picture)) as avatar:
        assert (avatar.format, avatar.size) == ("PNG", (256, 256))
        assert avatar.getcolors() == [(256 * 256, (255, 0, 0))]
        assert avatar.info == avatar.text == {}


@pytest.mark.parametrize(
    ("mode", "colour", "pixel"),
    [
        ("1", 1, (255, 255, 255)),
        ("P", (1, 2, 3), (1, 2, 3)),
        ("LA", (255, 9), (255, 255, 255, 9)),
        ("I;16", 0x8000, (128, 128, 128)),
    ],
)
def test_pictures_of_every_depth_keep_their_colours(mode, colour, pixel):
    data = png(text_chunk("chara", FULL), image=Image.new(mode, (30, 20), colour))

    with Image.open(io.BytesIO(read_card(data, "x").picture)) as avatar:
        assert (avatar.size, avatar.getpixel((5, 5))) == ((20, 20), pixel)


def test_a_card_whose_pixels_are_cut_off_still_loads():
    loaded = read_card(card_png()[:-30], "oda.png")

    assert (loaded.card.name, loaded.picture) == ("Oda", None)
    assert "no avatar" in loaded.notes[0]


def test_files_beyond_the_limits_are_refused():
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", 60_000, 60_000, 8, 2, 0, 0, 0))
    bomb = chunk(b"zTXt", b"ccv3\0\0" + zlib.compress(b"A" * (MAX_UNPACKED_BYTES + 1), 1))

    with pytest.raises(BadFile, match="too many pixels: 60,000 × 60,000"):
        read_card(card_png()[:8] + header + card_png()[33:], "x.png")
    with pytest.raises(BadFile, match="unpacks to more than"):
        read_card(png(bomb, text_chunk("chara", FULL)), "x.png")
    with pytest.raises(BadFile, match="too big"):
        read_card(zip_of({"card.json": FULL}).ljust(MAX_FILE_BYTES + 1), "x.charx")


WRONG_FILES = {
    "a lorebook.*/lore load": lorebook_json(
        {"key": ["a"], "content": "x"}, name="N", description="D"
    ),
    "a preset": json_bytes({"name": "P", "prompts": [], "prompt_order": []}),
    "a regex script": json_bytes([{"findRegex": "a"}]),
    "a chat log": b'{"user_name": "Ada"}\r\n{"name": "Oda", "mes": "Hi"}',
    "JPEG.*original": picture_file("JPEG"),
    "WebP.*original": picture_file("WEBP"),
    "no character data": png(),
    "cut short": card_png()[:60],
    "damaged": png(chunk(b"zTXt", b"chara\0\0nonsense")),
    "an archive.*/admin import": zip_of({"oda.png": card_png()}),
    "zip that is damaged": zip_of({"card.json": FULL})[:-30],
    "YAML, but not a character": b"name: Build\njobs: []\n",
    "not valid YAML at line 2": b"name: Oda\ngreeting: {{char}} nods.\n",
    "web page": b"<!DOCTYPE html><html>",
    "empty": b" \n",
    "other kind of JSON": b"[1, 2]",
    "no character in": b'{"spec": "chara_card_v2", "data": null}',
    "line 1, column 16": b'{"name": "Oda" "age": 60}',
}


@pytest.mark.parametrize("cause", WRONG_FILES)
def test_the_wrong_file_is_refused_with_the_cause_and_a_fix(cause):
    with pytest.raises(BadFile, match=cause) as refusal:
        read_card(WRONG_FILES[cause], "upload")
    assert "upload" in refusal.value.problem
    assert refusal.value.remedy


@needs_corpus
@pytest.mark.parametrize("path", corpus_cards(), ids=lambda path: path.name)
def test_a_published_card_is_the_same_after_storage(path):
    loaded = read_card(path.read_bytes(), path.name)

    stored = json.dumps(loaded.card.raw, allow_nan=False, ensure_ascii=False).encode()
    assert parse_card(json.loads(stored), fallback_name="") == loaded.card
    assert loaded.picture or path.suffix != ".png"


NAMES = st.sampled_from(
    [*FULL["data"], "data", "assets", "entries", "keys", "content", "depth_prompt", "regex_scripts"]
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(NAMES, inner, max_size=3),
    max_leaves=6,
)


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.dictionaries(NAMES, VALUES, max_size=5))
def test_a_card_loads_whatever_its_fields_hold(fields):
    data = json_bytes({**FULL, "data": FULL["data"] | fields})

    card = read_card(data, "oda.json").card

    assert card.name
    assert parse_card(json.loads(json.dumps(card.raw)), fallback_name="oda") == card


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.integers(0, 400), st.binary(max_size=4), st.integers(0, 4))
def test_a_damaged_png_loads_or_is_refused(at, inserted, removed):
    data = card_png()
    try:
        assert read_card(data[:at] + inserted + data[at + removed :], "oda.png").card.name
    except BadFile as refusal:
        assert refusal.remedy
