import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.errors import BadFile
from engine.lore.book import Logic, Lorebook
from engine.lore.reader import MAX_ENTRIES, read_lorebook
from engine.lore.scan import Scanner
from tests.support.corpus import corpus_lorebooks, needs_corpus
from tests.support.files import card_json, card_png, json_bytes, lorebook_json

WORLD_INFO = {"comment": "Bell", "key": ["bell", "toll"], "content": "It rings.", "order": 7}
IN_CARD = {"name": "Bell", "keys": ["bell", "toll"], "content": "It rings.", "insertion_order": 7}
NOVELAI = {
    "displayName": "Bell",
    "keys": ["bell", "toll"],
    "text": "It rings.",
    "contextConfig": {"budgetPriority": 7},
}
RISU = {"comment": "Bell", "key": "bell, toll", "content": "It rings.", "insertorder": 7}
AGNAI = {"name": "Bell", "keywords": ["bell", "toll"], "entry": "It rings.", "weight": 7}
FORMATS = {
    "World Info": {"entries": {"1": WORLD_INFO}},
    "character_book": {"entries": [IN_CARD]},
    "lorebook_v3": {"spec": "lorebook_v3", "data": {"entries": [IN_CARD]}},
    "bare list": [IN_CARD],
    "NovelAI": {"lorebookVersion": 5, "entries": [NOVELAI]},
    "RisuAI": {"type": "risu", "ver": 1, "data": [RISU]},
    "Agnai": {"kind": "memory", "entries": [AGNAI]},
}


def entry_from(base=WORLD_INFO, **fields):
    return read_lorebook(lorebook_json(base | fields), "reeds.json").book.entries[0]


def stored(book):
    text = json.dumps(book.model_dump(mode="json"), allow_nan=False, ensure_ascii=False)
    return Lorebook.model_validate(json.loads(text.encode()))


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_gives_the_same_entry(name):
    loaded = read_lorebook(json_bytes(FORMATS[name]), "reeds.json")

    (entry,) = loaded.book.entries
    assert (entry.title, entry.keys, entry.content) == ("Bell", ("bell", "toll"), "It rings.")
    assert (entry.order, entry.enabled, entry.constant) == (7, True, False)
    assert (loaded.book.name, loaded.notes) == ("reeds", ())


def test_numbered_entries_come_in_the_order_of_their_numbers():
    entries = {name: {"content": name} for name in ("b", "10", "a", "2")}

    book = read_lorebook(json_bytes({"entries": entries}), "x.json").book

    assert [entry.content for entry in book.entries] == ["2", "10", "b", "a"]


def test_unknown_fields_are_kept():
    data = {"name": "Reeds", "mine": 1, "entries": [IN_CARD | {"colour": "blue"}]}

    book = read_lorebook(json_bytes({"spec": "lorebook_v3", "data": data}), "x.json").book

    assert book.name == "Reeds"
    assert book.raw == {"spec": "lorebook_v3", "data": {"name": "Reeds", "mine": 1}}
    assert book.entries[0].raw == data["entries"][0]


def test_values_are_read_however_they_are_typed():
    entry = entry_from(
        {"Key": ["bell", 476.0, None, " "], "KeySecondary": "silver，old", "CONTENT": "A\r\nB"},
        order=" 12.0 ",
        constant="False",
        disable="0",
        selectiveLogic="3",
        caseSensitive="true",
        matchWholeWords=None,
        position="",
    )

    assert (entry.keys, entry.secondary_keys) == (("bell", "476"), ("silver", "old"))
    assert (entry.content, entry.order, entry.logic) == ("A\nB", 12, Logic.AND_ALL)
    assert (entry.constant, entry.enabled) == (False, True)
    assert (entry.case_sensitive, entry.whole_words) == (True, None)


def test_secondary_keys_count_only_in_a_selective_entry():
    assert entry_from(keysecondary=["old"], selective=False).secondary_keys == ()
    assert entry_from(IN_CARD, secondary_keys=["old"]).secondary_keys == ()
    assert entry_from(IN_CARD, secondary_keys=["old"], selective=True).secondary_keys == ("old",)


def test_extensions_hold_the_settings_of_a_card_entry_but_not_of_world_info():
    extensions = {"selectiveLogic": 2, "match_whole_words": False}

    in_card = entry_from(IN_CARD, extensions=extensions)
    world_info = entry_from(extensions=extensions)

    assert (in_card.logic, in_card.whole_words) == (Logic.NOT_ANY, False)
    assert (world_info.logic, world_info.whole_words) == (Logic.AND_ANY, None)


def test_use_regex_leaves_plain_keys_and_constants_working():
    entry = entry_from(IN_CARD, use_regex=True, keys=["St. Oda (ferry)", "wyrm|dragon"])

    assert Scanner([entry]).scan(["I pray to st. oda (ferry)."])
    assert Scanner([entry]).scan(["A Dragon!"])
    assert entry_from(IN_CARD, use_regex=True, constant=True).constant


def test_decorators_switch_an_entry_on_or_off():
    assert entry_from(content="@@activate\nIt rings.").constant
    assert not entry_from(content="@@dont_activate\nIt rings.").enabled
    assert not entry_from(content="@@activate\nIt rings.", disable=True).enabled


def test_a_novelai_category_switches_its_entries_off():
    entries = [NOVELAI | {"category": "a"}, NOVELAI | {"category": ""}]
    data = json_bytes({"entries": entries, "categories": [{"id": "a", "enabled": False}]})

    assert [entry.enabled for entry in read_lorebook(data, "x").book.entries] == [False, True]


@pytest.mark.parametrize(
    ("fields", "note"),
    [
        ({"disable": True}, "Switched off"),
        ({"content": " "}, "Empty"),
        ({"key": []}, "Neither keyed nor constant"),
        ({"key": ["/oops(/"]}, "Invalid or overlong"),
        ({"key": ["/" + "a|" * 1000 + "/"]}, "Invalid or overlong"),
        ({"key": ["{{era}}"]}, "in lore keys"),
        ({"key": ["long " * 50]}, "longer than"),
        ({"order": "first"}, "“order”"),
        ({"position": 4}, "position (1)"),
        ({"vectorized": "true"}, "vector matching (1)"),
        ({"characterFilter": {"tags": ["7"]}}, "by tag (1)"),
        ({"triggers": ["swipe", "quiet"]}, "Quiet triggers (1)"),
        ({"content": "@@depth 0\nIt rings."}, "“@@depth”"),
        ({"content": "{{sim_tracker::era}}"}, "“sim_tracker”"),
    ],
)
def test_nothing_is_dropped_in_silence(fields, note):
    (only_note,) = read_lorebook(lorebook_json(WORLD_INFO | fields), "x").notes

    assert note in only_note


WRONG_FILES = {
    "a character card.*/card load": card_json(),
    "a PNG picture.*/card load": card_png(),
    "broken lorebook": b'{"entries": "none"}',
    "20,001 entries": json_bytes({"entries": [{}] * (MAX_ENTRIES + 1)}),
    "line 1, column 13": b'{"entries": ',
}


@pytest.mark.parametrize("cause", WRONG_FILES)
def test_the_wrong_file_is_refused_with_the_cause(cause):
    with pytest.raises(BadFile, match=cause):
        read_lorebook(WRONG_FILES[cause], "upload")


@needs_corpus
@pytest.mark.parametrize("path", corpus_lorebooks(), ids=lambda path: path.name)
def test_a_published_lorebook_is_stored_whole_and_answers_to_its_keys(path):
    book = read_lorebook(path.read_bytes(), path.name).book

    assert stored(book) == book
    scanner = Scanner(book.entries)
    for index, entry in enumerate(book.entries):
        assert entry.content
        if entry.keys and entry.enabled and not entry.constant:
            hits = scanner.scan([f"Tell me of {entry.keys[0]}.", *entry.secondary_keys])
            assert index in [hit.index for hit in hits]


NAMES = st.sampled_from(
    [*WORLD_INFO, *NOVELAI, "keysecondary", "selectiveLogic", "extensions", "use_regex", "sticky"]
)
SCALARS = st.none() | st.booleans() | st.floats() | st.text("a /@,\n\0\r", max_size=6)
VALUES = SCALARS | st.lists(SCALARS, max_size=2) | st.dictionaries(NAMES, SCALARS, max_size=2)


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.lists(st.dictionaries(NAMES, VALUES, max_size=6), max_size=3))
def test_any_entries_load_and_survive_storage(entries):
    book = read_lorebook(lorebook_json(*entries), "x").book

    assert len(book.entries) == len(entries)
    assert stored(book) == book
    Scanner(book.entries).scan(["a /a/"])
