import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.lore.book import LoreEntry
from engine.lore.reader import read_lorebook
from engine.lore.writer import as_character_book, as_world_info
from tests.support.corpus import corpus_lorebooks, needs_corpus
from tests.support.files import json_bytes
from tests.support.round_trips import CARD_ENTRIES, behaviour, lost

BOOKS = {
    "world info": {"entries": {"1": {"key": ["a"], "content": "x", "depth": "2", "mine": 1}}},
    "v3": {
        "spec": "lorebook_v3",
        "data": {"entries": [{"keys": ["a"], "content": "x", "mine": 1}]},
    },
    "novelai": {"lorebookVersion": 5, "entries": [{"keys": ["a"], "text": "x", "mine": 1}]},
    "risu": {"type": "risu", "data": [{"key": "a", "content": "x", "insertorder": 9, "mine": 1}]},
    "agnai": {"kind": "memory", "entries": [{"keywords": ["a"], "entry": "x", "mine": 1}]},
}


def read(document):
    return read_lorebook(json_bytes(document), "Reeds.json").book


@pytest.mark.parametrize("source", BOOKS)
def test_any_format_becomes_world_info(source):
    book = read(BOOKS[source] | {"ours": 2})

    written = as_world_info(book)

    [(uid, entry)] = written["entries"].items()
    assert (entry["uid"], entry["key"], entry["content"]) == (int(uid), ["a"], "x")
    assert (entry["mine"], written["ours"], written["name"]) == (1, 2, "Reeds")
    assert isinstance(entry["depth"], int)
    assert written.keys().isdisjoint({"spec", "lorebookVersion", "type", "kind", "data"})
    assert behaviour(read(written)) == behaviour(book)


EDITS = st.fixed_dictionaries(
    {},
    optional={
        "title": st.just("New"),
        "content": st.just("Mended."),
        "keys": st.sampled_from([(), ("oar",)]),
        "secondary_keys": st.sampled_from([(), ("night",)]),
        "order": st.just(3),
        **dict.fromkeys(("enabled", "constant"), st.booleans()),
    },
)


@settings(derandomize=True, deadline=None, max_examples=80)
@given(st.lists(st.tuples(CARD_ENTRIES, EDITS), max_size=3))
def test_what_was_edited_and_added_here_is_in_both_forms(pairs):
    book = read({"entries": [raw for raw, _ in pairs]})
    edited = [
        one.model_copy(update=edit) for one, (_, edit) in zip(book.entries, pairs, strict=True)
    ]
    added = LoreEntry(title="Added", keys=("eel",), content="It bites.")
    book = book.model_copy(update={"entries": (*edited, added)})

    world_info = read(as_world_info(book))

    assert behaviour(world_info) == behaviour(read(as_character_book(book))) == behaviour(book)
    assert behaviour(read(as_character_book(world_info))) == behaviour(book)


def test_the_second_copy_is_left_out_once_it_is_stale():
    book = read(BOOKS["world info"] | {"originalData": {"entries": [{"content": "x"}]}})
    edited = book.entries[0].model_copy(update={"content": "y"})

    assert "originalData" in as_world_info(book)
    assert "originalData" not in as_world_info(book.model_copy(update={"entries": (edited,)}))


@needs_corpus
@pytest.mark.parametrize("path", corpus_lorebooks(), ids=lambda path: path.name)
def test_a_published_lorebook_comes_back_whole(path):
    book = read_lorebook(path.read_bytes(), path.name).book

    again = read(as_world_info(book))

    assert behaviour(again) == behaviour(book)
    assert lost(book.raw, again.raw | again.raw.get("convertedFrom", {})) == []
    if "uid" in book.entries[0].raw:
        before, after = ([one.raw | {"uid": 0} for one in b.entries] for b in (book, again))
        assert lost(before, after) == []
