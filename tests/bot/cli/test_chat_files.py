from tests.support.databases import database_url, untouched
from tests.support.model_server import Script
from tests.support.table import card_file, patch
from tests.support.tavern_chats import HEADER, jsonl, lines_of, long_talk, oda, wren

IMPORT = ("chat", "import", "old.jsonl", "--name", "Old", "--card")
EXPORT = ("chat", "export", "Old", "--format", "tavern", "--to")


def test_a_chat_goes_in_and_out_with_no_model_and_is_played_on(greenroom, folder, request):
    lines = [HEADER, oda("Fare?"), wren("I pay."), oda("B", swipes=["A", "B"], swipe_id=1)]
    (folder / "old.jsonl").write_bytes(jsonl(*lines))
    (folder / "card.json").write_bytes(card_file({"name": "Oda", "description": "She rows."})[1])
    done = greenroom(*IMPORT, "card.json", "--no-model")
    assert done.code == 0 and "Imported “Old”: 3 messages, with Oda." in done.out
    assert greenroom(*EXPORT, "out.jsonl").out == "Exported “Old” to out.jsonl: 3 messages.\n"
    assert lines_of((folder / "out.jsonl").read_bytes()) == lines

    request.getfixturevalue("with_model")
    assert greenroom("play", "--chat", "Old", answers=["Row."]).code == 0
    assert "Wren: Row." in request.getfixturevalue("models").lead.last_prompt
    assert "5 messages" in greenroom(*EXPORT, "out.jsonl").out
    (folder / "old.jsonl").write_bytes(other := jsonl(*lines, wren("Played elsewhere.")))
    assert greenroom(*EXPORT, "old.jsonl").code == 1
    assert (folder / "old.jsonl").read_bytes() == other


def test_with_a_model_the_import_waits_for_the_rebuild(greenroom, with_model, models, folder):
    (folder / "old.jsonl").write_bytes(jsonl(*long_talk(50)))
    models.side.will_say(patch({"op": "open_thread", "thread": "The lost bell"}))
    models.days["summary"].will_say("Sorry.", "Sorry.")
    assert greenroom(*IMPORT, "hetty").code == 0
    calls = len(models.side.requests)
    assert len(models.days["summary"].requests) == 3
    assert "The lost bell" in greenroom("play", "--chat", "Old", answers=["/state"]).out
    assert len(models.side.requests) == calls

    models.side.will(Script(status=503, error="Down"))
    down = greenroom(*IMPORT, "hetty", "--server", "7", "--as", "8")
    assert down.code == 1 and "rebuilt once it is resumed" in down.out


def test_a_broken_file_is_refused_before_anything_is_stored(greenroom, folder):
    (folder / "old.jsonl").write_bytes(jsonl(HEADER) + b"\n{")
    refused = greenroom(*IMPORT, "Oda", "--no-model")
    assert refused.code == 1 and "line 2" in refused.err
    assert untouched(database_url(folder))
