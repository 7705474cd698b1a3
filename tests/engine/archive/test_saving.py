"""An export takes the place only of an earlier one, and is never left half written."""

from pathlib import Path

import pytest

from engine.archive.saving import save
from engine.errors import PlayError
from engine.play.worlds import verify
from tests.support.worlds import FROZEN, files_in, unzipped

FILES = unzipped(FROZEN)
EARLIER = {path: data for path, data in FILES.items() if "day_0004" not in path}


@pytest.fixture(scope="module")
def world_id():
    return verify(FROZEN).world.id


def test_exporting_again_leaves_no_stale_file_and_keeps_what_is_beside_it(folder, world_id):
    own = {".git/HEAD": b"ref", "README.md": b"Mine"}
    (folder / ".git").mkdir()
    for path, data in (own | {"days/.DS_Store": b""}).items():
        (folder / path).write_bytes(data)
    save(EARLIER, folder, world_id)
    assert files_in(folder) == EARLIER | own
    assert not (folder / "days/day_0004").exists()
    assert [path.name for path in folder.glob(".*")] == [".git"]


def test_a_zip_takes_the_place_of_its_earlier_self_alone(tmp_path, world_id):
    path = tmp_path / "new" / "World.ZIP"
    save(FILES, path, world_id)
    save(EARLIER, path, world_id)
    with pytest.raises(PlayError, match="holds another world, “Oda”"):
        save(FILES, path, "world_other")
    assert unzipped(path) == EARLIER
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize(
    ("there", "to", "refusal"),
    [
        ("letters/aunt.txt", "letters", "already holds something else"),
        ("app/manifest.yaml", "app", "already holds something else"),
        ("photos.zip", "photos.zip", "already holds something else"),
        ("file", "file", "already holds something else"),
        ("file", "file/inside", "cannot be written"),
        ("world/days/day_0001/notes.txt", "world", "would lose “days/day_0001/notes.txt”"),
    ],
)
def test_nothing_else_is_written_over(tmp_path, folder, world_id, there, to, refusal):
    (tmp_path / there).parent.mkdir(exist_ok=True)
    (tmp_path / there).write_text("name: mine")
    before = files_in(tmp_path)
    with pytest.raises(PlayError, match=refusal):
        save(EARLIER, tmp_path / to, world_id)
    assert files_in(tmp_path) == before


@pytest.mark.parametrize(
    ("to", "step", "after"),
    [
        ("new", "write_bytes", 30),
        ("new.zip", "replace", 0),
        ("world", "write_bytes", 30),
        ("world", "rename", 3),
        ("world", "rename", 20),
    ],
)
def test_a_failure_leaves_things_as_they_were(
    tmp_path, folder, world_id, monkeypatch, to, step, after
):
    usual, calls = getattr(Path, step), iter(range(10_000))

    def fail_once(*arguments):
        if next(calls) == after:
            raise OSError(28, "No space left on device")
        return usual(*arguments)

    before = sorted(tmp_path.rglob("*")), files_in(tmp_path)
    monkeypatch.setattr(Path, step, fail_once)
    with pytest.raises(PlayError, match="cannot be written: No space left"):
        save(EARLIER, tmp_path / to, world_id)
    assert (sorted(tmp_path.rglob("*")), files_in(tmp_path)) == before
