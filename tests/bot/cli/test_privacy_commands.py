import os
import zipfile

import pytest


def test_a_terminal_player_is_exported_and_erased(greenroom, with_model, folder):
    lines = ["I carry the marzipan.", "/privacy export", "/privacy erase", "/no"]
    played = greenroom("play", "Hetty", "--as", "Ada", answers=lines).text
    assert "greenroom-data.zip" in played and "yours alone" in played

    for whose, name in (("--player", "terminal-ada"), ("--server", "terminal")):
        assert greenroom("privacy", "export", whose, name, "--to", str(folder / name)).code == 0
        with zipfile.ZipFile(folder / name) as made:
            assert all(b"marzipan" in made.read(one) for one in made.namelist())
        assert os.name == "nt" or not (folder / name).stat().st_mode & 0o077

    for mistaken in (["--player", "<@123>"], ["--server", "123"]):
        refused = greenroom("privacy", "erase", *mistaken, "--yes")
        assert refused.code and "Nothing is held" in refused.err and "Erased" not in refused.out
    elsewhere = greenroom("privacy", "erase", "--player", "terminal-ada", "--server", "1", "--yes")
    assert "Nothing is held" in elsewhere.err
    assert "--yes" in greenroom("privacy", "erase", "--server", "terminal").err

    assert "--yes" in greenroom("privacy", "erase", "--player", "terminal-ada").err
    assert greenroom("privacy", "erase", "--player", "terminal-ada", "--yes").code == 0
    assert (
        "Nothing is held" in greenroom("privacy", "export", "--server", "terminal", "--to", ".").err
    )


@pytest.mark.parametrize("whose", [(), ("--player", "Ada"), ("--player", ""), ("--server", "")])
def test_an_erasure_needs_an_id(greenroom, whose):
    outcome = greenroom("privacy", "erase", *whose, "--yes")
    assert outcome.code and ("Give" in outcome.err)


def test_an_erasure_makes_no_database(greenroom, folder, monkeypatch):
    monkeypatch.setenv("GREENROOM_DATABASE_URL", "sqlite:///typo.db")
    refused = greenroom("privacy", "erase", "--player", "123", "--yes")
    assert refused.code and "no Greenroom database at typo.db" in refused.err
    assert not (folder / "typo.db").exists()
