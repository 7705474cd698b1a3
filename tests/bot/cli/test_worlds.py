import pytest

from tests.support.databases import database_url, untouched
from tests.support.worlds import FROZEN, edit, files_in, thawed, unzipped

WORLD = ("--format", "world", "--to")


def test_a_world_is_exported_imported_elsewhere_and_played_on(
    greenroom, with_model, models, folder, monkeypatch
):
    models.lead.will_say("Hetty promises to bring the teapot back.")
    moves = ["Hello.", "/day end", "/chat export", "/file", "/branch Aside", "Only here."]
    assert greenroom("play", "Hetty", "--chat", "Tea", "--as", "Ada", answers=moves).code == 0
    with monkeypatch.context() as bare:
        for name in ("OPENAI_BASE_URL", "OPENAI_API_KEY", "GREENROOM_MODEL"):
            bare.delenv(name)
        done = greenroom("chat", "export", "tea", *WORLD, "out")
        assert (done.code, done.out) == (0, "Exported “Tea” to out: 2 days, 1 turn.\n")
        aside = greenroom("chat", "export", "Tea", *WORLD, "aside.zip", "--branch", "aside")
        assert "2 turns" in aside.out
        assert greenroom("world", "verify", "tea.zip").out == "“Tea” is whole: 2 days, 1 turn.\n"

        monkeypatch.setenv("GREENROOM_DATABASE_URL", database_url(folder / "other"))
        imported = greenroom("world", "import", "out")
        assert imported.out.endswith("`greenroom play --chat Tea --as Ada`\n")
        assert "library" not in imported.out
        assert greenroom("chat", "export", "Tea", *WORLD, "again.zip").code == 0
        assert unzipped(folder / "again.zip") == files_in(folder / "out")

    assert greenroom("play", "--chat", "Tea", "--as", "Ada", answers=["Good morning."]).code == 0
    assert "Day 1, promise: Hetty promises" in models.lead.last_prompt


def test_the_terminals_chat_comes_first_and_namesakes_elsewhere_need_a_server(greenroom, folder):
    for server in ("11", "22"):
        assert "/chat resume" in greenroom("world", "import", str(FROZEN), "--server", server).out
    refused = greenroom("chat", "export", "Oda", *WORLD, "out")
    assert refused.code == 1 and "--server: 11, 22" in refused.err
    assert greenroom("chat", "export", "Oda", *WORLD, "out", "--server", "22").code == 0

    edit(folder / "out/days/day_0001/summary.md", "nine sacks", "ten sacks")
    greenroom("world", "import", "out")
    assert "so this one is “Oda (2)”" in greenroom("world", "import", "out", "--name", "Oda").out
    assert greenroom("chat", "export", "Oda", *WORLD, "own").code == 0
    assert "ten sacks" in (folder / "own/days/day_0001/summary.md").read_text("utf-8")


def test_import_refuses_what_verify_does_and_changes_nothing(greenroom, folder):
    world = thawed(folder / "world")
    (world / "days/day_0002/summary.md").unlink()
    edit(world / "config.yaml", "Europe/Paris", '"Mars/\\e[31mOlympus"')
    verified, imported = (greenroom("world", verb, "world") for verb in ("verify", "import"))
    assert (verified.code, imported.code) == (1, 1)
    paths = [line.partition(":")[0] for line in verified.out.splitlines()]
    assert paths == ["config.yaml", "days/day_0002/summary.md"]
    assert imported.out == verified.out and "\x1b" not in verified.out
    assert "Nothing was imported." in imported.err
    assert untouched(database_url(folder))


@pytest.mark.parametrize(
    ("arguments", "refusal"),
    [
        (("chat", "export", "Oda", *WORLD, "x", "--by", "day"), "Only a book"),
        (("chat", "export", "Oda", "--format", "pdf", "--to", "x"), "no format called “pdf”"),
        (("chat", "export", "Oda", *WORLD, "x"), "There is no chat called “Oda”"),
        (("chat", "export", "Oda", *WORLD, ""), "The path is empty"),
        (("world", "import", str(FROZEN), "--server", "My server"), "not a server's id"),
        (("world", "verify", "x"), "There is nothing at “x”"),
    ],
)
def test_a_refusal_names_its_cause(greenroom, folder, arguments, refusal):
    outcome = greenroom(*arguments)
    assert outcome.code == 1 and refusal in outcome.err
    assert not (folder / "x").exists()
