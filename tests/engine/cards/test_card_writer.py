import base64
import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from engine.cards.reader import read_card
from engine.cards.writer import as_v3, card_json, card_png, export_notes
from tests.support.corpus import corpus_cards, needs_corpus
from tests.support.files import card_dict, json_bytes, picture_file, zip_of
from tests.support.round_trips import CARD_ENTRIES, TEXTS, UNKNOWN, as_played, lost, objects

DATA = objects(
    {"name": TEXTS.map("Oda{}".format), "first_mes": TEXTS},
    {
        **dict.fromkeys(("description", "mes_example", "nickname", "creator_notes"), TEXTS),
        **dict.fromkeys(("alternate_greetings", "tags"), st.lists(TEXTS, max_size=2)),
        "extensions": objects({}, {"depth_prompt": objects({"prompt": TEXTS}, {})}),
        "character_book": objects({"entries": st.lists(CARD_ENTRIES, max_size=2)}, {}),
    },
)
TINY = picture_file("PNG")


@settings(derandomize=True, deadline=None, max_examples=60)
@given(DATA, UNKNOWN, st.sampled_from([2, 3]))
def test_a_card_comes_back_whole_from_json_and_png(data, beside, version):
    raw = beside | {"spec": f"chara_card_v{version}", "data": data}
    card = read_card(json_bytes(raw), "x").card

    for file in (card_json(card, card.book), card_png(card, card.book, TINY)):
        again = read_card(file, "y").card
        assert as_played(again) == as_played(card)
        assert lost(raw | {"spec": "chara_card_v3"}, again.raw) == []
        assert as_v3(again, again.book) == again.raw


@needs_corpus
@pytest.mark.parametrize("path", corpus_cards(), ids=lambda path: path.name)
def test_a_published_card_comes_back_whole(path):
    card = read_card(path.read_bytes(), path.name).card

    again = read_card(card_png(card, card.book, TINY), "x").card

    assert as_played(again) == as_played(card)
    assert json.loads(card_json(card, card.book)) == again.raw
    before = card.raw.get("data", card.raw)
    changed = {".charx": ["/assets/uri"], ".byaf": ["/character_book/entries/keys"]}
    assert lost(before, again.raw | again.raw["data"]) == changed.get(path.suffix, [])


def test_a_flat_card_gains_every_field_that_v3_requires():
    raw = {"Name": 2046, "firstMes": "Hi", "tags": "a, b", "creatorcomment": "Mine", "chat": "old"}

    written = as_v3(read_card(json_bytes(raw), "x").card, None)

    blank = ("description", "personality", "scenario", "mes_example", "system_prompt", "creator")
    assert (written["spec"], written["spec_version"]) == ("chara_card_v3", "3.0")
    assert written["chat"] == "old"
    assert written["data"] == {
        **dict.fromkeys((*blank, "post_history_instructions", "character_version"), ""),
        "name": "2046",
        "first_mes": "Hi",
        "tags": ["a", "b"],
        "creator_notes": "Mine",
        "alternate_greetings": [],
        "group_only_greetings": [],
        "extensions": {},
    }


@pytest.mark.parametrize(
    ("image", "size"), [(picture_file("JPEG", size=(300, 500)), (300, 500)), (None, (400, 600))]
)
def test_another_reader_finds_the_picture_and_both_chunks(image, size):
    card = read_card(json_bytes(card_dict("渡し守")), "x").card

    with Image.open(io.BytesIO(card_png(card, None, image))) as picture:
        chunks = {name: json.loads(base64.b64decode(text)) for name, text in picture.text.items()}
        assert (picture.format, picture.size) == ("PNG", size)

    assert {name: one["spec"][-2:] for name, one in chunks.items()} == {"chara": "v2", "ccv3": "v3"}
    assert chunks["chara"]["name"] == chunks["ccv3"]["data"]["name"] == "渡し守"


def test_a_charxs_icon_becomes_the_picture_and_its_other_assets_are_owned_up_to():
    assets = [{"type": kind, "uri": f"embeded://{kind}"} for kind in ("icon", "emotion")]
    card = read_card(zip_of({"card.json": card_dict(assets=assets), "icon": TINY}), "x").card

    uris = [asset["uri"] for asset in as_v3(card, None)["data"]["assets"]]

    assert uris == ["ccdefault:", "embeded://emotion"]
    assert "does not hold them" in export_notes(card)[0]
