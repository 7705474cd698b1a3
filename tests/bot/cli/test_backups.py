import json
import os
import re
import sqlite3
import stat
from contextlib import closing
from pathlib import Path

import pytest
import sqlalchemy as sa

from engine.store import copying, snapshots
from engine.store.migrate import formats
from tests.support.databases import database_url, postgres_url, sql
from tests.support.freeze import CANON, CARD, CHAT
from tests.support.frozen import FOLDER, FORMATS, rows_in, thaw


@pytest.fixture
def url(greenroom, folder, monkeypatch):
    monkeypatch.setattr("engine.store.site.data_folder", lambda: folder)
    monkeypatch.setenv("GREENROOM_DATABASE_URL", url := database_url(folder))
    return url


@pytest.fixture
def old(folder):
    return str(thaw("0007", folder / "old 备份#?.db"))


@pytest.fixture
def played(greenroom, url, old):
    assert greenroom("restore", old, "--yes").code == 0
    return url


def names(url):
    return [name for (name,) in sql(url, "SELECT name FROM chats ORDER BY id")]


def change(path, statement):
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute(statement)


def test_a_restore_brings_all_back_and_keeps_what_it_replaced(greenroom, played, folder):
    made = greenroom("backup")
    backup = Path(made.out.strip())
    assert (made.code, backup.parent) == (0, folder / "backups")
    assert os.name == "nt" or stat.S_IMODE(backup.stat().st_mode) == 0o600
    before = names(played)
    sql(played, "UPDATE chats SET name = name || '!'")

    assert greenroom("restore", str(backup), answers=["y"]).code == 0
    assert names(played) == before
    assert greenroom("backup", "again.db").code == 0
    assert rows_in(folder / "again.db") == rows_in(backup)
    (replaced,) = backup.parent.glob("before-restore-*")
    assert {chat["name"] for chat in rows_in(replaced)["chats"]} == {f"{n}!" for n in before}
    assert sorted(backup.parent.iterdir()) == [replaced, backup]


@pytest.mark.parametrize("shared", [False, True])
def test_what_was_erased_since_the_backup_never_comes_back(
    greenroom, url, with_model, models, folder, shared
):
    greenroom("play", "Hetty", "--chat", "Inn", "--as", "Ada", answers=["I carry the zq1x."])
    if shared:
        greenroom("play", "--chat", "Inn", "--as", "Bob", answers=["I carry the marzipan."])
    greenroom("backup", "then.db")
    assert "zq1x" in str(rows_in(folder / "then.db"))
    assert greenroom("privacy", "erase", "--player", "terminal-ada", "--yes").code == 0

    assert "Erasures since the backup: 1" in greenroom("restore", "then.db", "--yes").out
    greenroom("backup", "now.db")
    left = str(rows_in(folder / "now.db"))
    assert "zq1x" not in left and ("marzipan" in left) == shared


@pytest.mark.parametrize(
    "target", ["127.0.0.1:5432/new.db", "new", "localhost/new", "host=localhost password=hunter2"]
)
def test_half_an_address_is_not_taken_for_a_file(greenroom, old, folder, target):
    before = set(folder.iterdir())
    refused = greenroom("db", "copy", old, target)
    assert refused.code and "postgresql://" in refused.err and "hunter2" not in refused.text
    assert set(folder.iterdir()) == before


def test_how_many_to_keep_is_read_as_typed(greenroom, played):
    assert greenroom("backup", "kept/", "--keep", "２").code == 0
    assert "keep them all" in greenroom("backup", "kept/", "--keep", "0").err


def test_a_copy_gives_the_setting_that_uses_it(greenroom, old, folder, monkeypatch):
    said = greenroom("db", "copy", old, "new/copy.db").out
    assert f"the SQLite file {folder / 'new' / 'copy.db'}" in said
    monkeypatch.setenv("GREENROOM_DATABASE_URL", re.search(r"URL to (.*) and start", said)[1])
    assert CANON in greenroom("canon", "list").out
    modes = [stat.S_IMODE((folder / one).stat().st_mode) for one in ("new", "new/copy.db")]
    assert os.name == "nt" or modes == [0o700, 0o600]


@pytest.mark.sqlite
def test_what_is_refused_changes_nothing(greenroom, played, old, folder):
    sql(played, "UPDATE chats SET name = name || '!'")
    before, whole = rows_in(folder / "greenroom.db"), Path(old).read_bytes()
    unanswered = greenroom("restore", old)
    assert (unanswered.code, "--yes" in unanswered.err) == (1, True)
    assert "is sound" in greenroom("restore", old, "--check").out

    bad = folder / "bad.db"
    for data, statement, cause in [
        (whole[: len(whole) // 2], "", "damaged"),
        (b"My notes.\n" * 99, "", "not a backup"),
        (b"", "", "not a backup"),
        (whole, "UPDATE alembic_version SET version_num = '9999'", f"9999.*{formats()[-1]}"),
        (whole, "DROP TABLE saves", "lacks the table saves"),
        (whole, "DELETE FROM nodes", "lost row of nodes"),
    ]:
        bad.write_bytes(data)
        if statement:
            change(bad, statement)
        refused = greenroom("restore", str(bad), "--yes")
        assert refused.code == 1
        assert re.search(cause, refused.err)
    for arguments in (["greenroom.db", "--overwrite"], [old], ["new.db", "--keep", "2"]):
        assert greenroom("backup", *arguments).code == 1
    assert rows_in(folder / "greenroom.db") == before
    assert (list((folder / "backups").iterdir()), Path(old).read_bytes()) == ([], whole)


def test_a_copy_that_differs_is_undone(greenroom, played, old, monkeypatch):
    sql(played, "UPDATE chats SET name = name || '!'")
    before, insert = names(played), copying._insert

    def garbling(shape, target):
        statement = insert(shape, target)
        return (
            statement.values(name=sa.bindparam("v2") + "?") if shape.name == "saves" else statement
        )

    monkeypatch.setattr(copying, "_insert", garbling)
    assert "saves differs" in greenroom("restore", old, "--yes").err
    assert names(played) == before


@pytest.mark.sqlite
def test_a_damaged_database_is_set_aside(greenroom, url, old, folder):
    (folder / "greenroom.db").write_bytes(wreck := Path(old).read_bytes()[:9000])
    assert greenroom("backup").code == 1
    assert greenroom("restore", old, "--yes").code == 0
    assert CHAT in names(url)
    assert [path.read_bytes() for path in folder.glob("greenroom.db.damaged-*")] == [wreck]


@pytest.mark.sqlite
def test_rotation_deletes_only_its_own_oldest(greenroom, url, folder):
    assert "no Greenroom database" in greenroom("backup").err
    thaw("0007", folder / "greenroom.db")
    (kept := folder / "kept").mkdir()
    others = {kept / "greenroom-mine.db", kept / "before-restore-20200101-000000.db"}
    for path in (*others, kept / "greenroom-20200101-000000.db", kept / ".greenroom-partial-x"):
        path.touch()
        os.utime(path, (0, 0))
    made = [Path(greenroom("backup", "kept", "--keep", "2").out.strip()) for _ in range(4)]
    assert set(kept.iterdir()) == {*others, *made[2:]}
    assert sql(url, "SELECT * FROM alembic_version") == [("0007",)]


@pytest.mark.sqlite
def test_a_database_is_upgraded_only_once_it_is_backed_up(greenroom, url, folder, monkeypatch):
    before = rows_in(thaw("0007", folder / "greenroom.db"))

    def full(*_):
        raise sqlite3.OperationalError("database or disk is full")

    with monkeypatch.context() as patch:
        patch.setattr(snapshots, "copy_file", full)
        assert "disk is full" in greenroom("canon", "list").err
    assert sql(url, "SELECT * FROM alembic_version") == [("0007",)]
    assert list((folder / "backups").iterdir()) == []

    assert CANON in greenroom("canon", "list").out
    backup = folder / "backups" / "greenroom-format-0007.db"
    assert rows_in(backup) == before
    backup.unlink()
    assert greenroom("canon", "list").code == 0
    assert not backup.exists()


def test_every_command_refuses_a_newer_database(greenroom, played, old):
    sql(played, "UPDATE alembic_version SET version_num = '9999'")
    for arguments in (["backup"], ["restore", old, "-y"], ["db", "copy", played, "new.db"]):
        assert re.search(f"9999.*{formats()[-1]}", greenroom(*arguments).err)


@pytest.mark.postgres
def test_a_copy_there_and_back_is_the_same(greenroom, old, folder, monkeypatch):
    monkeypatch.setattr("engine.store.site.data_folder", lambda: folder)
    there = postgres_url(folder, tables=False)
    assert greenroom("db", "copy", old, "here.db").code == 0
    change(folder / "here.db", "UPDATE chats SET settings = 'null' WHERE id = 1")
    change(folder / "here.db", "UPDATE sqlite_sequence SET seq = 70 WHERE name = 'chats'")
    assert greenroom("db", "copy", "here.db", there).code == 0
    assert "is not empty" in greenroom("db", "copy", "here.db", there).err
    assert greenroom("db", "copy", there, "back.db").code == 0
    assert rows_in(folder / "back.db") == rows_in(folder / "here.db")
    back = f"sqlite:///{folder / 'back.db'}"
    assert sql(back, "SELECT seq FROM sqlite_sequence WHERE name = 'chats'") == [(70,)]
    assert sql(there, "SELECT nextval('chats_id_seq')") == [(71,)]

    def read(url, name):
        monkeypatch.setenv("GREENROOM_DATABASE_URL", url)
        assert greenroom("chat", "export", CHAT, "--to", name).code == 0
        found = greenroom("recall", CHAT, "--json", answers=["Where is the ledger?"])
        return (folder / name).read_bytes(), json.loads(found.out)["messages"][0]

    assert read(there, "there.jsonl") == read(back, "back.jsonl")


@pytest.mark.parametrize("format", FORMATS)
def test_frozen_exports_come_back(greenroom, url, format):
    chat, canon = (str(FOLDER / format / name) for name in ("chat.jsonl", "canon.zip"))
    assert (
        greenroom("chat", "import", chat, "--card", str(CARD), "--name", CHAT, "--no-model").code
        == 0
    )
    found = greenroom("recall", CHAT, "--json", answers=["Where is the ledger?"])
    assert json.loads(found.out)["messages"][0] == 1
    assert greenroom("canon", "import", canon, "--name", CANON, "--no-model").code == 0
    found = greenroom("canon", "recall", CANON, "--as", "Maren", answers=["Where is the wick?"])
    assert "barometer" in found.out
