import io
import json

from PIL import Image

from engine import read_card
from tests.support.files import card_png, lorebook_json

BOOK = {"entries": [{"keys": ["bell"], "content": "It tolls.", "comment": "Bell", "mine": 1}]}


def test_a_card_goes_out_with_its_whole_picture_and_the_lore_as_it_is_now(
    greenroom, with_model, folder
):
    (folder / "in.png").write_bytes(card_png(size=(400, 600), character_book=BOOK, ours=2))
    (folder / "Reeds.json").write_bytes(lorebook_json({"key": ["eel"], "content": "It bites."}))
    moves = [
        '/lore edit book:Oda entry:Bell content:"It is cracked."',
        '/lore add book:Oda title:Oar keys:oar content:"It is ash."',
    ]
    assert greenroom("play", "in.png", "--lorebook", "Reeds.json", answers=moves).code == 0

    assert greenroom("card", "export", "oda", "--to", ".").out == "Exported “Oda” to oda.png.\n"
    assert greenroom("card", "export", "Oda", "--to", "out/Oda.JSON").code == 0
    assert greenroom("lore", "export", "Reeds", "--to", "out/").code == 0

    loaded = read_card((folder / "oda.png").read_bytes(), "oda.png")
    bell, oar = loaded.card.book.entries
    assert (bell.content, bell.raw["mine"], oar.keys) == ("It is cracked.", 1, ("oar",))
    assert loaded.card.raw["data"]["ours"] == 2
    assert Image.open(io.BytesIO(loaded.portrait)).size == (400, 600)
    assert json.loads((folder / "out/Oda.JSON").read_bytes()) == loaded.card.raw
    assert json.loads((folder / "out/reeds.json").read_bytes())["entries"]["0"]["key"] == ["eel"]


def test_an_export_overwrites_nothing_and_reads_no_other_library(greenroom, folder):
    (folder / "mine.png").write_bytes(b"mine")

    taken = greenroom("card", "export", "Hetty", "--to", "mine.png")
    elsewhere = greenroom("card", "export", "Hetty", "--to", "new.png", "--server", "11")

    assert (taken.code, (folder / "mine.png").read_bytes()) == (1, b"mine")
    assert "cannot be written" in taken.err
    assert elsewhere.code == 1 and "no card called" in elsewhere.err
