from pathlib import Path

import pytest

from bot.cli import imports
from engine.play.importing import parcel
from engine.play.importing.layout import Layout
from tests.support.databases import contents, database_url, sql
from tests.support.files import card_dict, card_json, card_png, json_bytes
from tests.support.tavern_folder import KEY, book, chat_file, inner_book, lay, user_folder, zipped

CAST = """SELECT chats.name, cards.name FROM chats JOIN chat_cards ON chat_id = chats.id
    JOIN cards ON cards.id = card_id"""
LINKS = """SELECT cards.name, lorebooks.name FROM card_lorebooks JOIN cards ON cards.id = card_id
    JOIN lorebooks ON lorebooks.id = card_lorebooks.lorebook_id"""


def ask(query: str) -> list[tuple]:
    return sorted(sql(database_url(Path.cwd()), query))


def dump() -> str:
    return str(contents(database_url(Path.cwd())))


def one(name: str, data: bytes) -> str:
    Path(name).write_bytes(data)
    return name


def test_a_data_folder_comes_in_whole_and_only_once(greenroom):
    lay("Tavern/data/default-user", user_folder())
    lay("Tavern", {"server.js": b"", "public/a.json": card_json("Sample"), "data/bo/chats/a": b""})
    lay("Tavern/data/bo", {"settings.json": b"{}", "characters/Theirs.png": card_png("Theirs")})

    done = greenroom("import", "Tavern")

    assert done.code == 0
    assert "2 cards, 4 lorebooks, 1 preset, 1 regex script, 3 personas and 2 chats" in done.out
    assert "40 files in data/default-user/thumbnails/avatar/" in done.out
    assert "Passed over 47 files" in done.out and "Refused" not in done.out
    assert ask(CAST) == [("first", "Wren"), ("second", "Wren (2)")]
    assert '"depth":7' in ask("SELECT settings FROM servers")[0][0]
    assert KEY not in (before := dump()) + done.text

    again = greenroom("import", one("backup.zip", zipped(user_folder())))
    assert "Nothing was changed. Already here: 2 cards, 4 lorebooks" in again.out
    assert dump() == before


def test_an_imported_chat_is_played_with_its_books_and_its_persona(greenroom, with_model, models):
    lay("data", user_folder())
    lines = ["/import data", "/chat resume first", "Go on.", "/persona ada, at sea", "And then?"]
    done = greenroom("play", answers=lines)
    first, second = (str(request["messages"]) for request in models.lead.requests)
    for text in ("is flooded", "Herons", "always rains", "key is lost", "tall cartographer"):
        assert first.count(text) == 1, (text, done.text)
    assert "is dry" not in first and "retired pirate" in second


def test_a_bad_file_stops_no_other_and_its_chats_go_to_no_namesake(greenroom):
    files = user_folder() | {"characters/Wren1.png": card_png("Wren")[:40], "worlds/x.json": b"{,"}
    lay("data", files | {"chats/Gone/third.jsonl": chat_file("Gone", "Boo.")})
    Path("data/characters/link.json").symlink_to(Path(one("out.json", card_json("Out"))).resolve())

    done = greenroom("import", "data")

    assert "Refused 4 files" in done.out and "“worlds/x.json” is not valid JSON" in done.out
    assert "belongs to “characters/Wren1.png”" in done.out and "has no card here" in done.out
    assert "“characters/link.json”: It is a link" in done.out
    assert ask(CAST) == [("first", "Wren")] and not ask("SELECT 1 FROM cards WHERE name = 'Out'")


@pytest.mark.parametrize(
    ("answer", "card", "revision"), [("replace", "Wren", 2), ("both", "Wren (2)", 1)]
)
def test_a_taken_name_waits_with_its_chats_until_it_is_settled(
    greenroom, monkeypatch, answer, card, revision
):
    greenroom("import", one("old.json", card_json("Wren", description="The old one.")))
    lay("new", {"Wren.json": card_json("Wren"), "a.jsonl": chat_file("Wren", "Hello.")})

    left = greenroom("import", "new")
    assert left.code == 1 and "--same-name" in left.out and "1 chat of the new one" in left.out
    assert ask(CAST) == [] and not ask("SELECT 1 FROM waiting_files")

    if answer == "both":
        monkeypatch.setattr(imports, "_ask", lambda report: answer)
    assert greenroom("import", "new", *["--same-name", "Replace"] * (answer != "both")).code == 0
    assert ask(CAST) == [("a", card)]
    assert ask("SELECT revision FROM cards WHERE name = 'Wren'") == [(revision,)]


def test_a_card_that_was_only_used_or_saved_otherwise_is_the_same_card(greenroom):
    greenroom("import", one("a.json", card_json("Wren")))
    used = json_bytes(card_dict("Wren") | {"chat": "Wren - today", "fav": True})
    assert "Already here: 1 card" in greenroom("import", one("b.txt", b"\xef\xbb\xbf" + used)).out
    assert "now has its picture" in greenroom("import", one("c.png", card_png("Wren"))).out


def test_lorebooks_are_linked_whenever_they_come_and_never_overwritten(greenroom):
    files = user_folder()
    lay("first", {path: data for path, data in files.items() if not path.startswith("worlds/")})
    assert "“Birds” is named but not here" in greenroom("import", "first").out

    lay("worlds", {path[7:]: data for path, data in files.items() if path.startswith("worlds/")})
    done = greenroom("import", "worlds")
    assert ask(LINKS) == [("Wren", "Birds"), ("Wren", "Marsh")]
    assert "Every chat of this server uses the lorebook “Weather”" in done.out
    assert "The chat “first” uses the lorebook “Diary”" in done.out

    changed = {
        "worlds/Marsh.json": book("It froze."),
        "OpenAI Settings/Plain.json": b'{"prompts":[]}',
    }
    greenroom("import", lay("later", files | changed))
    assert ask(LINKS) == [("Wren", "Birds"), ("Wren", "Marsh (2)")]
    assert ask("SELECT name FROM presets") == [("Plain",), ("Plain (2)",)]
    flooded = "CAST(entry AS TEXT) LIKE '%flooded%'"
    assert ask("SELECT removed_in FROM lore_entries WHERE " + flooded) == [(None,)]


def test_a_card_keeps_its_own_lore_over_an_older_book_of_the_name_that_it_gives(greenroom):
    greenroom("import", one("World.json", book("Another story's.")))
    card = card_json("Wren", extensions={"world": "World"}, character_book=inner_book("Mine."))
    greenroom("import", one("a.json", card))
    greenroom("import", one("b.json", card_json("Bare", extensions={"world": "world"})))
    assert ask(LINKS) == [("Bare", "World")]


def test_loading_a_card_again_brings_back_the_lore_inside_it_alone(greenroom, with_model):
    greenroom("import", lay("data", user_folder()))
    done = greenroom("play", "data/characters/Wren.png")
    assert "in place of “Marsh”" in done.out and ask(LINKS) == [("Wren", "Birds")]


def test_a_lone_chat_says_which_card_it_needs(greenroom):
    chat = one("log", chat_file("Nobody", "Hello."))
    asked = greenroom("import", chat, "--server", "12")
    assert asked.code == 1 and "“Nobody”" in asked.out and "--card" in asked.out
    assert greenroom("import", chat, "--server", "12", "--card", "hetty").code == 0
    assert ask(CAST) == [("log", "Hetty")] and ask("SELECT server_id FROM chats") == [("12",)]


@pytest.mark.parametrize(
    ("name", "data", "words"),
    [
        ("secrets.json", json_bytes({"api_key_openai": KEY}), "never opened"),
        ("theme.json", b'{"blur_strength": 1}', "a SillyTavern theme"),
        ("cut.zip", zipped({"a.json": b"{}"})[:-9], "damaged or cut short"),
        ("empty.zip", zipped({}), "no files"),
        ("w.zip", zipped({"manifest.yaml": b"", "canon/card.json": card_json()}), "world import"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_imported_is_named(greenroom, name, data, words):
    done = greenroom("import", one(name, data))
    assert done.code == 1 and words in done.text and KEY not in done.text


def test_a_folder_past_the_limit_is_refused_before_anything_is_loaded(greenroom, monkeypatch):
    monkeypatch.setattr(parcel, "MAX_MEMBERS", 20)
    assert "over 20 files" in greenroom("import", lay("data", user_folder())).err
    assert ask("SELECT 1 FROM cards") == []


@pytest.mark.parametrize(
    ("beside", "path", "reason"),
    [
        (["a.json"], "backups/card.json", ""),
        (["Settings.json", "Chats/a/b.jsonl"], "Backups/card.json", "backups"),
        (["a/settings.json", "a/chats/x", "b/settings.json"], "b/chats/y", "several users"),
        (["server.js", "public/settings.json"], "public/characters/a.png", ""),
        (["default-user/settings.json", "default-user/chats/x"], "_storage/ab", "itself"),
        ([], "__MACOSX/characters/._a.png", "file manager"),
    ],
)
def test_only_sillytaverns_own_folders_are_passed_over_by_name(beside, path, reason):
    found = Layout([*beside, path]).unopened(path, lone=False)
    assert reason in found if reason else not found
