"""Imports of files that resemble each other, or what the library has."""

import json
from itertools import product
from pathlib import Path

import pytest

from engine.cards import library as card_library
from engine.play.importing import cards, chats
from engine.play.importing.links import Links
from tests.bot.cli.test_import import CAST, LINKS, ask, one
from tests.support.files import card_json, card_png, json_bytes, lorebook_json
from tests.support.tavern_folder import book, chat_file, inner_book, lay, user_folder, zipped


def change(table: str, column: str, edit) -> None:
    """`edit` is given the text of each row's document."""
    text = f"CAST({column} AS TEXT)"
    changes = {old: edit(old) for (old,) in ask(f"SELECT {text} FROM {table}")}
    assert any(old != new for old, new in changes.items())
    for pair in changes.items():
        old, new = (one.replace("'", "''") for one in pair)
        ask(f"UPDATE {table} SET {column} = '{new}' WHERE {text} = '{old}'")


def with_another_scenario(text: str) -> str:
    card = json.loads(text)
    card.setdefault("data", {})["scenario"] = "Changed."
    return json.dumps(card)


def script(name: str, pattern: str, **fields) -> dict:
    return {"id": name, "scriptName": name, "findRegex": pattern, "placement": [2], **fields}


def test_a_zip_that_finder_made_is_read_and_its_litter_counted(greenroom):
    files = {"settings.json": b"{}", "characters/Wren.png": card_png("Wren")}
    litter = {"__MACOSX/mine/settings.json": b"", "__MACOSX/mine/characters/._Wren.png": b""}
    data = zipped({f"mine/{path}": data for path, data in files.items()} | litter)
    done = greenroom("import", one("a.zip", data))
    assert "Loaded 1 card" in done.out and "__MACOSX/mine/characters/._Wren.png" in done.out


def test_names_that_differ_only_in_case_are_told_apart(greenroom):
    files = {"characters/Bo.png": card_png("Bo"), "chats/BO/c.jsonl": chat_file("X", "Hi.")}
    for stem, name, world in (("Alice", "Big", "Marsh"), ("alice", "Small", "marsh")):
        files[f"characters/{stem}.png"] = card_png(name, extensions={"world": world})
        files[f"worlds/{world}.json"] = book(name)
        files[f"chats/{stem}/{name}.jsonl"] = chat_file("X", name)
    files["chats/ALICE/d.jsonl"] = chat_file("X", "Whose?")
    assert "Refused 1 file" in greenroom("import", one("a.zip", zipped(files))).out
    assert ask(CAST) == [("Big", "Big"), ("Small", "Small"), ("c", "Bo")]
    assert ask(LINKS) == [("Big", "Marsh"), ("Small", "marsh (2)")]

    greenroom("import", one("b.zip", zipped({"chats/Alice/e.jsonl": chat_file("X", "Later.")})))
    assert ("e", "Big") in ask(CAST)


def test_only_the_same_chat_with_the_same_card_is_already_here(greenroom):
    said = ("X", "Hello.", "Hi.")
    files = {
        "characters/A.png": card_png("A"),
        "characters/B.png": card_png("B"),
        "chats/A/1.jsonl": chat_file(*said),
        "chats/A/copy.jsonl": chat_file(*said),
        "chats/A/hidden.jsonl": chat_file(*said).replace(b'"mes"', b'"is_system":true,"mes"', 1),
        "chats/A/noted.jsonl": chat_file(*said, note_prompt="Be brief."),
        "chats/A/counted.jsonl": chat_file(*said, variables={"gold": 3}),
        "chats/B/2.jsonl": chat_file(*said),
    }
    done = greenroom("import", lay("data", files))
    assert "and 5 chats" in done.out and "1 chat: “chats/A/copy.jsonl”" in done.out
    assert "Already here: 1 chat" in greenroom("import", "data/chats/B/2.jsonl").out


def test_unchanged_files_leave_what_was_changed_here(greenroom):
    greenroom("import", lay("data", user_folder()))
    change("lore_entries", "entry", lambda text: text.replace("flooded", "frozen"))
    change("card_revisions", "raw", lambda text: text.replace("A different", "An edited"))
    change("presets", "raw", lambda text: text.replace("Write.", "Sing."))

    again = greenroom("import", "data")
    assert "Nothing was changed. Already here: 2 cards, 4 lorebooks, 1 preset" in again.out
    assert again.out.count("changed here") == 3
    assert ask(LINKS) == [("Wren", "Birds"), ("Wren", "Marsh")]

    assert greenroom("import", "data", "--same-name", "replace").out.count("was replaced") == 3


@pytest.mark.parametrize("step", [(Links, "make"), (chats.Index, "add")], ids=["late", "early"])
def test_an_import_that_was_killed_is_finished_by_the_next(greenroom, monkeypatch, step):
    real = getattr(*step)

    def killed(self, *things):
        if not things or getattr(things[0], "name", "") == "first":
            raise SystemExit(9)
        return real(self, *things)

    with monkeypatch.context() as patch:
        patch.setattr(*step, killed)
        assert greenroom("import", lay("data", user_folder())).code == 9
    assert "The chat “first” uses the lorebook “Diary”" in greenroom("import", "data").out
    assert ask(CAST) == [("first", "Wren"), ("second", "Wren (2)")]


@pytest.mark.parametrize("inside", [{"character_book": inner_book("Dry.")}, {}])
def test_an_exported_card_holds_the_lorebook_that_it_names(greenroom, inside):
    files = {
        "Wren.json": card_json("Wren", extensions={"world": "Marsh"}, **inside),
        "Marsh.json": lorebook_json({"key": ["reed"], "content": "Wet."}, name="The bog"),
    }
    greenroom("import", lay("data", files))
    done = greenroom("card", "export", "Wren", "--to", "out.json")
    [entry] = json.loads(Path("out.json").read_bytes())["data"]["character_book"]["entries"]
    assert (entry["keys"], entry["content"]) == (["reed"], "Wet.")
    assert "not inside it" not in done.text


def test_an_edited_script_takes_the_place_of_the_one_with_its_id(greenroom):
    panel = script("Panel", "b", replaceString="<div>")
    first = greenroom("import", one("a.json", json_bytes([script("Trim", "old"), panel])))
    assert "buttons: “Panel”." in first.out

    files = {
        "settings.json": json_bytes(
            {"power_user": {}, "extension_settings": {"regex": [script("Trim", "new")]}}
        ),
        "export.json": json_bytes(script("Trim", "older")),
    }
    assert "The regex script “Trim” was updated" in greenroom("import", lay("data", files)).out
    in_order = ask("SELECT id, raw ->> 'findRegex' FROM regex_scripts")
    assert [pattern for _, pattern in in_order] == ["new", "b"]
    assert "Nothing was changed" in greenroom("import", "data").out


def test_no_card_is_read_again_for_each_namesake_or_chat(greenroom, monkeypatch):
    calls = []
    for module, name in ((cards, "_essence"), (card_library, "parse_card")):
        real = getattr(module, name)
        monkeypatch.setattr(module, name, lambda *a, f=real, **k: calls.append(f) or f(*a, **k))
    files = {f"{n}.json": card_json("Wren", description=str(n)) for n in range(30)}
    files |= {f"0/{n}.jsonl": chat_file("Wren", str(n)) for n in range(5)}
    assert "Loaded 30 cards and 5 chats" in greenroom("import", lay("data", files)).out
    assert len(calls) < 30 * 12 and calls.count(real) == 1


def test_a_chats_card_replaces_no_card_of_a_server_unasked(greenroom):
    def bring(description, *options):
        card = one("card.json", card_json("Wren", description=description))
        chat = one("a.jsonl", chat_file("Wren", "Hello."))
        words = ("chat", "import", chat, "--no-model", "--name", description, "--card", card)
        return greenroom(*words, *options)

    assert bring("Old", "--server", "7").code == 0
    refused = bring("New", "--server", "7")
    assert refused.code == 1 and "--same-name" in refused.text
    assert bring("New", "--server", "7", "--same-name", "both").code == 0
    assert ask(CAST) == [("New", "Wren (2)"), ("Old", "Wren")]
    assert ask("SELECT max(revision) FROM cards") == [(1,)]

    assert "was updated" not in bring("Mine").out and "was updated" in bring("Newer").out


def test_a_cards_own_export_is_already_here_until_the_card_changes(greenroom):
    files = user_folder() | {"Bare.json": card_json("Bare")}
    assert "/admin preset default" in greenroom("import", lay("data", files)).out
    Path("out").mkdir()
    for name, format in product(["Wren", "Wren (2)", "Bare"], ["png", "json"]):
        greenroom("card", "export", name, "--to", "out", "--format", format)
    assert "Nothing was changed. Already here: 6 cards." in greenroom("import", "out").out

    change("card_revisions", "raw", with_another_scenario)
    asked = greenroom("import", "out/bare.json").out
    assert "a different card" in asked and "Those files were left out" in asked


def test_one_entry_is_not_called_entries(greenroom, with_model):
    greenroom("import", one("Marsh.json", book("Wet.")))
    asked = greenroom("play", one("a.json", card_json("Wren")), answers=["/lore remove Marsh"])
    assert "and its 1 entry from" in asked.text
