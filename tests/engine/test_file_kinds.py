import json

import pytest

from engine.errors import BadFile
from engine.file_kinds import Kind, identify
from engine.files import MAX_UNPACKED_BYTES
from tests.support.files import card_dict, card_png, json_bytes, picture_file, zip_of

DOCUMENTS = {
    Kind.PRESET: {"temperature": 1, "prompts": [], "personality_format": ""},
    Kind.TEXT_PRESET: {"temp": 1, "rep_pen": 1.1},
    Kind.INSTRUCT: {"name": "Mine", "input_sequence": "[INST]"},
    Kind.CONTEXT: {"name": "Mine", "story_string": "{{description}}"},
    Kind.SYSTEM_PROMPT: {"name": "Mine", "content": "Write."},
    Kind.REASONING: {"name": "Mine", "prefix": "<think>", "suffix": "</think>"},
    Kind.FORMATTING: {"instruct": {"input_sequence": ""}, "context": {"story_string": ""}},
    Kind.THEME: {"name": "Dark", "main_text_color": "white"},
    Kind.LAYOUT: {"name": "Wide", "movingUIState": {}},
    Kind.QUICK_REPLIES: {"version": 2, "name": "Mine", "qrList": []},
    Kind.SETTINGS: {"user_name": "Ada", "power_user": {"personas": {}}},
    Kind.PERSONAS: {"personas": {"a.png": "Ada"}, "persona_descriptions": {}},
    Kind.TAGS: {"tags": [], "tag_map": {}},
    Kind.GROUP: {"name": "Us", "members": [], "activation_strategy": 0, "chat_metadata": {}},
    Kind.HELPER_SCRIPT: {"name": "Dice", "content": "roll()", "buttons": []},
    Kind.RISU_MODULE: {"type": "risuModule", "name": "Dice", "description": "Rolls."},
    Kind.REGEX: [{"in": "a", "out": "b", "type": "editoutput"}],
    Kind.PYGMALION: {"char_name": "Oda", "char_persona": "Dry.", "user_name": "You"},
    Kind.TEXTGEN: {"name": "Oda", "context": "Dry."},
    Kind.AGNAI: {"name": "Oda", "greeting": "Hi", "persona": {"kind": "text"}},
    Kind.LOREBOOK: {"kind": "memory", "name": "Reeds", "description": "", "entries": []},
    Kind.OTHER_JSON: {"name": "greenroom", "version": "1"},
}


@pytest.mark.parametrize("kind", DOCUMENTS)
def test_each_kind_of_json_is_told_from_the_others(kind):
    for indent in (None, 2):
        assert identify(json.dumps(DOCUMENTS[kind], indent=indent).encode(), "x").kind is kind


HEADER, MESSAGE = '{"user_name": "Ada"}', '{"name": "Oda", "mes": "渡"}'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        f"{HEADER}\r\n{MESSAGE}\r\n",
        f"\n\n{HEADER}\n\n{MESSAGE}",
        f"{MESSAGE}\n{MESSAGE}",
        f"{MESSAGE}\n",
        f'{{"user_name": "A\n{MESSAGE}',
    ],
)
def test_a_chat_is_known_however_it_was_saved(text, encoding):
    assert identify(text.encode(encoding), "x").kind is Kind.CHAT


def test_a_chat_may_be_bigger_than_one_document_may():
    line = json_bytes({"mes": "Row. " * 1000}) + b"\n"

    assert identify(line * (MAX_UNPACKED_BYTES // len(line) + 1), "x").kind is Kind.CHAT
    with pytest.raises(BadFile, match="the limit is 32 MB"):
        identify(json_bytes(card_dict()).ljust(MAX_UNPACKED_BYTES + 1), "x")


@pytest.mark.parametrize(
    ("kind", "files"),
    [
        (Kind.CHARX, {"card.json": card_dict(), "assets/a.png": b"", "app.json": {"zoom": 2}}),
        (Kind.BYAF, {"manifest.json": {"characters": ["c.json"]}}),
        (Kind.ARCHIVE, {"settings.json": {}, "characters/card.json": card_dict()}),
        (Kind.ARCHIVE, {"card.json": card_dict(), "worlds/Reeds.json": {"entries": {}}}),
        (Kind.ARCHIVE, {"card.json": card_dict(), "preset.json": {"prompts": []}}),
        (Kind.ARCHIVE, {"characters/Oda.png": card_png(), "extensions/x/manifest.json": {}}),
        (Kind.ARCHIVE, {"cards/oda.charx": zip_of({"card.json": card_dict()})}),
    ],
)
def test_a_zip_of_a_library_is_not_taken_for_one_card(kind, files):
    assert identify(zip_of(files), "x.charx").kind is kind


def test_a_jpeg_is_a_card_only_with_a_charx_behind_it():
    cover = picture_file("JPEG")

    assert identify(cover, "x").kind is Kind.JPEG
    assert identify(cover + zip_of({"card.json": card_dict()}), "x").kind is Kind.CHARX
