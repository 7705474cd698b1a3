import json

from tests.support.canon_admin import PLAY, talk, zip_of
from tests.support.model_server import Script


def test_a_folder_and_its_zip_are_one_source_and_need_no_provider(greenroom, folder):
    files = {"Book/10.txt": talk("Oda", "Wick"), "Book/2.txt": talk("Oda", "Marlow", about="salt")}
    (folder / "Book").mkdir()
    for path, text in files.items():
        (folder / path).write_text(text)
    (folder / "a.zip").write_bytes(zip_of(files))

    assert "3 named people" in greenroom("canon", "import", "Book", "--no-model").out
    again = greenroom("canon", "import", "a.zip", "--name", "book", "--no-model")

    assert again.code == 0 and "Files: 2 unchanged." in again.out
    assert greenroom("canon", "list").out.startswith("Book\n")
    assert "There are none" in greenroom("canon", "list", "--server", "11").out


def test_an_import_prints_its_estimate_first_and_pays_only_once(
    greenroom, with_model, models, folder
):
    (folder / "a.txt").write_text(talk("Oda", "Wick"))
    said = {"first": 1, "last": 2, "text": "They talk about the tide."}
    for model in (models.lead, models.side):
        model.will_say(*[json.dumps({"events": [said], "memories": [said]})] * 10)

    first = greenroom("canon", "import", "a.txt")
    calls = len(models.lead.requests) + len(models.side.requests)
    again = greenroom("canon", "import", "a.txt")

    assert first.code == 0 and first.out.index("The estimate is") < first.out.index("has read it")
    assert "costs nothing" in again.out
    assert len(models.lead.requests) + len(models.side.requests) == calls > 0
    audit = json.loads(greenroom("canon", "audit", "a", "--json").out)
    assert audit["canon"] == "a" and audit["total"] == audit["passed"] + len(audit["failures"]) > 0


def test_a_provider_that_refuses_leaves_a_usable_canon(greenroom, with_model, monkeypatch, folder):
    (folder / "Mill.txt").write_text(PLAY)
    monkeypatch.setenv("OPENAI_API_KEY", "sk-wrong")
    done = greenroom("canon", "import", "Mill.txt")
    assert done.code == 1 and "can be used as it is" in done.out
    assert "4 scenes" in greenroom("canon", "list").out


def test_a_canon_is_exported_removed_and_brought_back(greenroom, folder):
    (folder / "Mill.txt").write_text(PLAY)
    greenroom("canon", "import", "Mill.txt", "--no-model")
    listed = greenroom("canon", "list").out

    assert greenroom("canon", "export", "Mill", "--to", "m.zip").code == 0
    assert "--yes" in greenroom("canon", "remove", "Mill").err
    assert greenroom("canon", "remove", "Mill", "--yes").out == "“Mill” is removed.\n"
    assert "There is nothing at" in greenroom("canon", "import", "gone.txt").err
    greenroom("canon", "import", "m.zip", "--no-model")
    assert greenroom("canon", "list").out == listed


def test_the_terminal_takes_canon_commands_without_admin(greenroom, with_model, folder):
    (folder / "Mill.txt").write_text(PLAY)
    moves = ["/canon", "/canon load Mill.txt", "/canon attach Mill card:Hetty person:Oda"]
    moves += [
        "/canon name Oda Old Heron kind:nickname",
        "/chat canon act 1",
        "/canon cast Wick model:no",
    ]

    out = greenroom("play", "Hetty", answers=moves).text

    for said in ("is a group of commands", "Hetty is Oda", "Old Heron (nickname)", "The mill"):
        assert said in out
    assert "Wick is a character in “Mill”: son to Oda." in out


def test_recall_answers_each_line_as_the_character(greenroom, folder):
    (folder / "Mill.txt").write_text(PLAY)
    greenroom("canon", "import", "Mill.txt", "--no-model")
    asked = ["Why did you burn the windmill?", "", "Nice weather today", "Who is Wick?"]

    def recall(*options):
        done = greenroom("canon", "recall", "Mill", *options, answers=asked)
        return [json.loads(line) for line in done.out.splitlines()] if "--json" in options else done

    fire, blank, weather, wick = recall("--as", "oda", "--json")
    first, last = fire["results"][0]["lines"]
    assert fire["results"][0]["text"] == "\n".join(PLAY.split("\n")[first - 1 : last])
    assert "I burned" in fire["results"][0]["text"] and blank["results"] == weather["results"] == []
    assert wick["relations"][0]["claim"] == "Wick is your son."
    assert recall("--as", "Wick", "--json")[0]["results"] == []
    assert recall("--as", "Oda", "--until", "act 1", "--json")[0]["results"] == []
    assert "I burned" in recall("--as", "narrator").out
    refused = recall("--as", "Odda")
    assert refused.code == 1 and "Did you mean" in refused.err


def test_a_servers_default_budget_does_not_hold_for_the_operator(
    greenroom, with_model, models, folder
):
    said = {"first": 1, "last": 2, "text": "They talk about the tide."}
    answer = json.dumps({"events": [said], "memories": [said]})
    usage = {"prompt_tokens": 6_000_000, "completion_tokens": 9}
    for model in (models.lead, models.side):
        model.default = lambda _: Script(answer, usage=usage)
    for name, other in (("a", "Wick"), ("b", "Marlow")):
        (folder / f"{name}.txt").write_text(talk("Oda", other))
        done = greenroom("canon", "import", f"{name}.txt", "--server", "11")
        assert done.code == 0 and "has read it" in done.out
