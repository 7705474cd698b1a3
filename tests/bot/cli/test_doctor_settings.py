import os
from pathlib import Path

import pytest

from bot.cli import env_file
from engine.config import load_config
from engine.errors import PlayError
from engine.privacy.notice import SHIPPED, notice, recipients
from tests.support.loopback import TOKEN


@pytest.fixture
def doctor(greenroom, with_model, monkeypatch):
    monkeypatch.setenv("DISCORD_TOKEN", TOKEN)

    def run(**settings):
        for name, value in settings.items():
            monkeypatch.setenv(f"GREENROOM_{name.upper()}", value)
        return greenroom("doctor")

    return run


@pytest.mark.parametrize(
    ("data", "cause"),
    [(None, "No such file"), (b" \n", "empty"), (b"caf\xe9 au lait", "not UTF-8")],
)
def test_a_notice_that_cannot_be_shown_is_named_to_the_operator_only(doctor, folder, data, cause):
    if data:
        (folder / "ours.txt").write_bytes(data)
    done = doctor(privacy_notice="ours.txt")
    assert done.code and str(folder / "ours.txt") in done.out and cause in done.out
    with pytest.raises(PlayError) as refused:
        notice(load_config())
    assert "ours.txt" not in str(refused.value)


def test_a_notice_is_written_to_adapt_and_read_as_windows_saves_it(greenroom, folder):
    assert greenroom("privacy", "notice", "--to", "ours.txt").code == 0
    assert (folder / "ours.txt").read_text("utf-8") == SHIPPED.read_text("utf-8")
    (folder / "ours.txt").write_bytes("隐私\r\n{grace}".encode("utf-16"))
    assert notice(load_config(privacy_notice="ours.txt")) == "隐私\n30 days"


@pytest.mark.parametrize(
    ("first", "spare", "told"),
    [
        ("localhost", "two.example", "on the bot's own machine, or at two.example"),
        ("one.example", "localhost", "at one.example, or on the bot's own machine"),
    ],
)
def test_a_local_model_is_not_taken_for_the_players_own(folder, first, spare, told):
    urls = {"base_url": f"http://{first}/v1", "fallback_base_url": f"http://{spare}/v1"}
    assert told in recipients(load_config(fallback_model="spare", **urls))


def test_an_allowed_list_is_held_against_the_bots_servers(doctor):
    none = doctor(servers="12345")
    assert none.code and "0 of its 1 servers" in none.out and "The Lantern is 1000" in none.out
    some = doctor(servers="12345, 1000")
    assert some.code == 0 and "is in: 12345." in some.out and "1 of its 1" in some.out


def test_a_fallback_key_with_no_model_is_noted(doctor):
    done = doctor(fallback_api_key="sk-hunter2")
    assert "FALLBACK_API_KEY does nothing" in done.out and "hunter2" not in done.text


@pytest.mark.skipif(os.name == "nt", reason="Windows has no modes")
def test_an_older_database_that_others_can_read_is_noted(doctor, folder, monkeypatch):
    monkeypatch.setattr(Path, "parents", (folder,))  # Those above it are pytest's, and private.
    folder.chmod(0o755)
    assert "can read the database" not in doctor(database_url="sqlite:///open.db").out
    (folder / "open.db").chmod(0o644)
    assert "chmod o-r" in doctor().out


def test_a_line_that_is_ignored_is_reported_once(doctor, folder, caplog):
    (folder / ".env").write_text("my model is lead\n")
    assert "Line 1 of .env" in (done := doctor()).out
    assert "could not parse" not in done.text + caplog.text


@pytest.mark.parametrize(
    ("line", "note"),
    [
        ("GREENROOM_PRIVACY_CONTACT=Ask Sam in #help", "cut at its #"),
        ("GREENROOM_PRIVACY_CONTACT= #help", "cut at its #"),
        (r'GREENROOM_PRIVACY_NOTICE="C:\new\notice.txt"', "backslash"),
        ("OPENAI_API_KEY=hunter${2}", "replaced"),
        ("GREENROOM_PRIVACY_CONTACT='Ask Sam in #help'", None),
        (r"GREENROOM_PRIVACY_NOTICE=C:\new\notice.txt", None),
        ("GREENROOM_MODEL=lead # the dear one", None),
    ],
)
def test_a_value_that_dotenv_changed_is_pointed_out(folder, line, note):
    (folder / ".env").touch(mode=0o600)
    (folder / ".env").write_text(f"{line}\n")
    found = env_file.oddities()
    assert [note in one for one in found] == ([True] if note else [])
    assert "hunter" not in str(found)
