import random
from dataclasses import replace

import pytest
import sqlalchemy as sa

from engine.search import candidates, filing, index, pages, vectors
from engine.search.index import Passage
from engine.search.tables import passages, term_pages
from engine.search.vectors import Vector
from engine.story import chats
from tests.support.shelves import Said, Shelf

FILLER = [[Said("Oda", f"The river runs past stake {n}.")] for n in range(40)]


@pytest.fixture
def small_pages(monkeypatch):
    monkeypatch.setattr(pages, "PAGE_ENTRIES", 4)
    monkeypatch.setattr(filing, "BATCH", 3)
    monkeypatch.setattr(candidates, "MOST_FOR_A_TERM", 6)


async def stored_terms(shelf):
    async with shelf.db.read() as tx:
        keys = (key.rpartition(" ") for key in await tx.values(sa.select(term_pages.c.key)))
        return {term for name, _, term in keys if name == shelf.name}


async def test_every_line_is_searched_as_if_no_other_had_been_played(db, shelf, small_pages):
    dice, words = random.Random(5), ["bell", "rope", "eel", "lamp", "mist", "toll", "weir", "hat"]
    lines = {shelf.head: []}
    for _ in range(70):
        shelf.head = dice.choice(list(lines)[-dice.choice([1, 1, 1, 1, 2, 3, 12]) :])
        turn = [Said(who, " ".join(dice.choices(words, k=3))) for who in ("Ada", "Oda")]
        line = [*lines[shelf.head], turn]
        await shelf.play([turn])
        lines[shelf.head] = line

    for head in dice.sample(list(lines)[1:], 10):
        alone = await Shelf.begin(db)
        await alone.play(lines[head])
        query = " ".join(dice.sample(words, 3))
        among, apart = [
            [(hit.passage.text, hit.score) for hit in await one.search(query, head=at, top=20)]
            for one, at in ((shelf, head), (alone, alone.head))
        ]
        assert among == apart != []


async def test_a_rare_old_word_is_found_among_common_ones(shelf, small_pages):
    await shelf.play([[Said("Oda", "The astrolabe fell in the river.")], *FILLER])

    assert "astrolabe" in (await shelf.texts("river stake astrolabe"))[0]


async def test_a_removed_passage_takes_its_words_with_it(db, shelf, small_pages):
    secrets = await shelf.play([[Said("Ada", "My password is marzipan.")]] * 9)
    await shelf.play(FILLER)
    (hit, *_) = await shelf.search("marzipan")
    assert "marzipan" in await stored_terms(shelf)

    async with db.write() as tx:
        await index.remove(tx, shelf.name, node_ids=[node.id for node in secrets])
        assert await index.present(tx, [hit.passage.id]) == set()

    assert await shelf.search("marzipan") == []
    assert "marzipan" not in await stored_terms(shelf)
    assert await shelf.search("river")


async def test_deleting_a_chat_empties_its_shelf_and_no_other(db, shelf):
    other = await Shelf.begin(db)
    await other.play(FILLER)
    before = await other.search("stake 7")
    await shelf.play(FILLER)

    async with db.write() as tx:
        await chats.erase_chat(tx, shelf.head.chat_id)
        assert not await tx.rows(passages.select().filter_by(shelf=shelf.name))

    assert await stored_terms(shelf) == set()
    assert await other.search("stake 7") == before != []


async def test_a_search_sees_only_the_kinds_depths_and_audience_asked_for(shelf):
    whisper = Said("Ada", "The bell is cracked.", audience=["ada", "oda"])
    await shelf.play([[whisper], [Said("", "Ada has a bell.", kind="fact")], *FILLER])

    assert whisper.text in await shelf.texts("bell", viewpoint="oda")
    assert whisper.text not in await shelf.texts("bell", viewpoint=["oda", "wren"])
    assert await shelf.texts("bell", kinds=["fact"]) == ["Ada has a bell."]
    assert await shelf.texts("bell", before_depth=2) == [whisper.text]


async def test_a_shelf_needs_no_chat(db, shelf):
    line = Passage(shelf=shelf.name, kind="fact", source_id=1, order=0, at=0, text="Ada fears eels")
    others = [replace(line, source_id=2, order=10 * n, text=f"Fact {n}") for n in range(1, 40)]
    async with db.write() as tx:
        await index.add(tx, [line, *others])
    assert await shelf.texts("eel", head=None) == [line.text]

    async with db.write() as tx:
        await index.remove(tx, shelf.name, kind="fact", source_ids=[1])
    assert await shelf.texts("eel", head=None) == []


async def test_vectors_find_what_shares_no_word_and_are_never_needed(db, shelf):
    await shelf.play([*FILLER, [Said("Ada", "I keep a spaniel.")], *FILLER])
    dice = random.Random(1)
    for embedder in ("old", "new"):
        async with db.write() as tx:
            made = {
                one.id: [9 * ("spaniel" in one.text), *(dice.gauss() for _ in range(30))]
                for one in await vectors.lacking(tx, shelf.name, embedder, most=100)
            }
            await vectors.store(tx, shelf.name, embedder, made)
    await shelf.play([[Said("Ada", "I lost my astrolabe.")]])
    dog = [1, *[0] * 30]

    assert (await shelf.texts("dog", vector=Vector("new", dog)))[0] == "I keep a spaniel."
    assert await shelf.texts("dog", vector=Vector("old", dog)) == []
    assert "I lost my astrolabe." in await shelf.texts("astrolabe", vector=Vector("new", dog))
    assert await shelf.texts("spaniel", vector=Vector("new", [1, 0]), top=1) == [
        "I keep a spaniel."
    ]


async def test_any_text_can_be_asked(shelf):
    await shelf.play([[Said("Oda", "A bell.", at=1e18)], [Said("", "…", at=-5)], *FILLER])

    for query in ("", '" OR *', "%_\\", "~ # *", "\0", "\ud800", "x" * 9000, "in 1999"):
        assert await shelf.search(query) == []
    assert await shelf.texts("bell' on 31 June; --", top=1) == ["A bell."]
