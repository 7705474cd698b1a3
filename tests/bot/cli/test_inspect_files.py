import json

import pytest
import typer
from typer.testing import CliRunner

from bot.cli.inspect_files import inspect_files
from tests.support.corpus import CARD_FORMATS, CORPUS, manifest, needs_corpus
from tests.support.files import card_json, card_png, lorebook_json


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
    assert "cannot be opened" in missing["error"]
    assert (book["kind"], book["entries"]) == ("lorebook", 1)
    assert result.exit_code == 1


def test_without_json_the_report_is_for_people(tmp_path):
    (tmp_path / "oda.json").write_bytes(card_json("Oda\x1b", extensions={"regex_scripts": [{}]}))

    result = inspect(tmp_path / "oda.json")

    assert "card “Oda” (alternate greetings: 0, lore entries: 0, regex scripts: 1)" in result.stdout
    assert "  - The card's 1 regex script is kept" in result.stdout
    assert result.exit_code == 0


@needs_corpus
@pytest.mark.parametrize("row", manifest(), ids=lambda row: row["path"])
def test_a_published_file_gives_the_manifests_facts_or_is_named_for_what_it_is(row):
    report = json.loads(inspect(CORPUS / row["path"], "--json").stdout)

    if row["kind"] == "lorebook" or row["format"] in CARD_FORMATS:
        assert report.items() >= {"kind": row["kind"], **row["expected"]}.items()
    else:
        assert row["kind"] in report["error"].split("” is ")[1].split(",")[0]
        assert "not read yet" in report["error"]
