import json
from collections.abc import AsyncIterator
from pathlib import Path

import pytest

from engine.cards import library
from engine.cards.card import parse_card
from engine.cards.library import CardCache
from engine.cards.revising import fields_of, revise_card, revised
from engine.cards.writer import card_json
from engine.errors import PlayError, Stale
from engine.lore import library as lore
from engine.store.database import Database
from engine.story.ids import ServerId
from tests.support.databases import database_url

SERVER = ServerId("1")
ODA = {
    "spec": "chara_card_v2",
    "description": "A ferrywoman.",
    "creatorcomment": "Old notes",
    "data": {
        "name": "Oda",
        "description": "A ferrywoman.",
        "firstMes": "Get in.",
        "mystery": [1],
        "extensions": {"depth_prompt": {"prompt": "Be curt.", "depth": 2}, "other": 3},
        "character_book": {"entries": [{"keys": ["bell"], "content": "It is silver."}]},
    },
}


@pytest.fixture
async def db(tmp_path: Path) -> AsyncIterator[Database]:
    opened = await Database.open(database_url(tmp_path))
    yield opened
    await opened.close()


@pytest.mark.parametrize("raw", [ODA, ODA["data"]])
def test_a_changed_or_emptied_field_reads_back_and_the_rest_is_kept(raw):
    card = parse_card(raw, fallback_name="")
    changes = {
        "description": "",
        "first_mes": "上船。",
        "creator_notes": "",
        "depth_prompt": "Hum.",
    }

    written = json.loads(card_json(revised(card, changes), card.book))

    back = parse_card(written, fallback_name="")
    assert fields_of(back) == fields_of(card) | changes
    assert ((written | written["data"])["mystery"], back.extensions["other"]) == ([1], 3)
    assert back.depth_prompt_depth == 2


async def test_a_revision_keeps_the_picture_and_the_lore_as_it_was_edited(db):
    async with db.write() as tx:
        old = await library.put_card(tx, SERVER, parse_card(ODA, fallback_name=""), b"face")
        [entry] = await lore.entries_of(tx, old.lorebook_id)
        edited = entry.entry.model_copy(update={"content": "It is tin."})
        await lore.replace_entry(tx, old.lorebook_id, entry, edited)

        new = await revise_card(tx, old.id, {"scenario": "Dusk."}, since=old.revision)

        assert (await CardCache().card(tx, new)).scenario == "Dusk."
        assert new.picture_digest == old.picture_digest
        assert (await lore.whole_book(tx, new.lorebook_id)).entries == (edited,)
        assert await revise_card(tx, old.id, {"scenario": "Dusk."}, since=new.revision) == new
        with pytest.raises(Stale):
            await revise_card(tx, old.id, {"scenario": "Dawn."}, since=old.revision)


async def test_a_card_cannot_take_the_name_of_another(db):
    async with db.write() as tx:
        oda = await library.put_card(tx, SERVER, parse_card(ODA, fallback_name=""), None)
        await library.put_card(tx, SERVER, parse_card({"name": "Bram"}, fallback_name=""), None)
        with pytest.raises(PlayError, match="Another card is called “Bram”"):
            await revise_card(tx, oda.id, {"name": "bram"}, since=oda.revision)
