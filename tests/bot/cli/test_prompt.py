import json

import pytest
from typer.testing import CliRunner

from bot.cli.app import app
from engine.errors import BadFile
from tests.support.presets import KEEPER, preset, prompt


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "Card.JSON").write_text(json.dumps(KEEPER), "utf-8-sig")
    (tmp_path / "preset.json").write_text(json.dumps(preset("a", prompt("a", "蜂 {{user}}"))))
    return tmp_path


def run(*arguments):
    return CliRunner().invoke(app, ["prompt", *map(str, arguments)])


def test_a_request_is_printed_and_compared_with_a_saved_one(folder):
    body = json.loads(run(folder).stdout)
    assert [m["content"] for m in body["messages"]] == ["蜂 User", "Ines keeps bees."]
    saved = folder / "body.json"
    saved.write_text(json.dumps(body | {"model": "any"}))
    assert run(folder, "--diff", saved).exit_code == 0
    saved.write_text(json.dumps(body | {"top_p": 0.5}))
    result = run(folder, "--diff", saved)
    assert result.exit_code == 1 and "top_p" in result.stdout


@pytest.mark.parametrize(
    ("case", "cause"),
    [({"generation_type": "quiet"}, "“quiet”"), ({"history": ["Hi"]}, "history"), ([], "object")],
)
def test_a_case_that_makes_no_sense_is_refused_with_the_cause(folder, case, cause):
    (folder / "case.json").write_text(json.dumps(case))
    refusal = run(folder).exception
    assert isinstance(refusal, BadFile) and cause in str(refusal)
