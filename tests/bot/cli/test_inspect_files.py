import json

import pytest
import typer
from typer.testing import CliRunner

from bot.cli.inspect_files import inspect_files
from tests.support.corpus import CORPUS, manifest, needs_corpus
from tests.support.files import card_json, card_png, json_bytes, lorebook_json


def inspect(*arguments):
    app = typer.Typer()
    app.command()(inspect_files)
    return CliRunner().invoke(app, [str(argument) for argument in arguments])


def test_each_file_gets_a_line_and_a_refusal_fails_the_run(tmp_path):
    (tmp_path / "oda.png").write_bytes(card_png(first_mes="", alternate_greetings=["A", "B"]))
    (tmp_path / "broken.json").write_bytes(b"{")
    (tmp_path / "reeds.json").write_bytes(lorebook_json({"key": ["a"], "content": "x"}))
    names = ["oda.png", "broken.json", "missing.json", "reeds.json"]

    result = inspect(*(tmp_path / name for name in names), "--json")

    card, broken, missing, book = map(json.loads, result.stdout.splitlines())
    assert (card["kind"], card["name"], card["alternate_greetings"]) == ("card", "Oda", 2)
    assert "line 1, column 2" in broken["error"]
    assert "no file" in missing["error"]
    assert (book["kind"], book["entries"]) == ("lorebook", 1)
    assert result.exit_code == 1


def test_without_json_the_report_is_for_people(tmp_path):
    script = {"scriptName": "Broken", "findRegex": "/(/", "placement": [2]}
    extensions = {"regex_scripts": [script]}
    (tmp_path / "oda.json").write_bytes(card_json("Oda\x1b", extensions=extensions))

    result = inspect(tmp_path / "oda.json")

    assert "card “Oda” (alternate greetings: 0, lore entries: 0, regex scripts: 1)" in result.stdout
    assert "“Broken”" in result.stdout.partition("\n  - ")[2]
    assert result.exit_code == 0


@pytest.mark.parametrize(
    ("data", "facts"),
    [
        (json_bytes({"prompts": [{"identifier": "main"}]}), {"kind": "preset", "prompts": 1}),
        (json_bytes([{"findRegex": "a"}] * 2), {"kind": "regex", "regex_scripts": 2}),
        (b'{"user_name":"A"}\n{"mes":"A","swipes":["A","B"]}', {"kind": "chat", "swipes": 2}),
    ],
)
def test_presets_scripts_and_chats_are_counted(tmp_path, data, facts):
    (tmp_path / "file").write_bytes(data)

    assert json.loads(inspect(tmp_path / "file", "--json").stdout).items() >= facts.items()


@needs_corpus
@pytest.mark.parametrize("row", manifest(), ids=lambda row: row["path"])
def test_a_published_file_gives_the_manifests_facts(row):
    report = json.loads(inspect(CORPUS / row["path"], "--json").stdout)

    assert report.items() >= {"kind": row["kind"], **row["expected"]}.items()
