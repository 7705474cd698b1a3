from bot.commands import library_exports
from engine import read_card, read_lorebook
from tests.support.files import card_dict, zip_of
from tests.support.table import FERRYWOMAN, answer, said


async def test_a_charx_is_loaded_and_taken_away_again(table, monkeypatch):
    host, channel = table.host, table.channel
    charx = zip_of({"card.json": card_dict(version=3, **FERRYWOMAN), "module.risum": b""})
    assert "RisuAI module" in said(await host.slash(channel, "card load", file=("a.zip", charx)))

    [picture] = answer(await host.slash(channel, "card export", name="oda")).attachments
    [book] = answer(await host.slash(channel, "lore export", book="Oda")).attachments

    assert (picture.filename, book.filename) == ("oda.png", "oda.json")
    assert len(read_card(await picture.read(), "x").card.greetings) == 3
    assert read_lorebook(await book.read(), "x").book.entries[1].keys == ("bell", "铃铛")

    monkeypatch.setattr(library_exports, "MAX_ATTACHMENT_BYTES", 100)
    too_big = await host.slash(channel, "card export", name="Oda", format="json")
    assert "greenroom card export Oda --to oda.json --server" in said(too_big)
