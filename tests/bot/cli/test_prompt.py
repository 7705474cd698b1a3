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
    [
        ({"generation_type": "quiet"}, "“quiet”"),
        ({"history": ["Hi"]}, "history"),
        ([], "object"),
        (
            {"history": [{"role": "bot", "content": "Hi"}]},
            "Message 1 in “case.json” has the role “bot”",
        ),
    ],
)
def test_a_case_that_makes_no_sense_is_refused_with_the_cause(folder, case, cause):
    (folder / "case.json").write_text(json.dumps(case))
    refusal = run(folder).exception
    assert isinstance(refusal, BadFile) and cause in str(refusal)


def test_values_that_make_no_sense_are_named_beside_the_request(folder):
    odd = preset(
        "a b", prompt("a", "A", role="ＵＳＥＲ"), prompt("b", "B", role="bot"), top_p="n/a"
    )
    (folder / "preset.json").write_text(json.dumps(odd))
    case = {"author_note": {"depth": "two"}, "world_info_settings": {"world_info_budget": "half"}}
    (folder / "case.json").write_text(json.dumps(case))
    result = run(folder)
    assert [m["role"] for m in json.loads(result.stdout)["messages"]][:2] == ["user", "system"]
    in_preset, in_case = result.stderr.splitlines()
    assert in_preset.startswith("preset.json") and in_preset.endswith("“role”, “top_p”.")
    assert in_case.endswith("“depth”, “world_info_budget”.")
