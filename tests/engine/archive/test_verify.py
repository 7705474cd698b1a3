"""What verify finds in a world that is broken, and what it lets pass."""

import shutil
import stat
import zipfile

import pytest

from engine.archive import layout
from engine.archive.desk import Desk
from engine.archive.reading import read_world
from engine.errors import BadFile
from engine.play.worlds import verify
from tests.support.worlds import FROZEN, edit, files_in, unzipped

DAY = "days/day_0001"


def problems(path) -> list[str]:
    verdict = verify(path)
    assert (verdict.world is None) == bool(verdict.problems)
    return list(map(str, verdict.problems))


def zip_of(path, files: dict):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return path


def test_the_frozen_export_is_whole():
    verdict = verify(FROZEN)
    assert (verdict.problems, verdict.notes) == ([], [])
    assert [day.meta.status for day in verdict.world.days] == [*["settled"] * 2, "pending", "open"]


def test_a_file_of_each_kind_is_missed():
    files = unzipped(FROZEN)
    kinds = {(path.split("/")[0], path.count("/"), path.split("/")[-1]): path for path in files}
    for path in kinds.values():
        desk = Desk({name: data for name, data in files.items() if name != path})
        assert read_world(desk, lambda *_: {}) is None
        assert any(str(one).startswith(f"{path}: is missing") for one in desk.problems), path


def _without(path: str) -> dict:
    return {name: data for name, data in unzipped(FROZEN).items() if name != path}


def test_several_faults_are_all_named_with_a_line_each(folder):
    (folder / DAY / "summary.md").unlink()
    (folder / "days/day_0002/summary.md").write_text("# Day 2\n\n")
    shutil.rmtree(folder / DAY / "events/event_001")
    shutil.rmtree(folder / "days/day_0003")
    shutil.rmtree(folder / "scenes/the_landing")
    edit(folder / "memory/facts.yaml", "event: 2", "event: 9")
    edit(folder / "state/variables.yaml", "heron: '21:00'", "heron: a: b")
    assert sorted(one.split(" in this context")[0] for one in problems(folder)) == [
        "days/day_0001/events/event_001: is missing.",
        "days/day_0001/summary.md: is missing, and a settled day needs a summary.",
        "days/day_0002/summary.md: is empty, and a settled day needs a summary.",
        "days/day_0003: is missing.",
        "memory/facts.yaml: “Bob takes a wound from the oar.” cites event 9 of day 1, and there is"
        " no such event.",
        "scenes/the_landing: is missing, though scenes/index.yaml lists it.",
        "state/variables.yaml: is not valid YAML at line 2: mapping values are not allowed",
    ]


@pytest.mark.parametrize(
    ("path", "old", "new", "fault"),
    [
        ("manifest.yaml", "version: 1", "version: 99\nnew: thing", "Update Greenroom"),
        ("manifest.yaml", "greenroom_world", "other", "no world of ours"),
        ("config.yaml", "Europe/Paris", "Europe/Pariss", "Did you mean Europe/Paris?"),
        ("config.yaml", "'05:00'", "25:00", "not a time of day"),
        ("config.yaml", "settings:", "settings:\n  temperature: .nan", "from 0 to 2"),
        ("config.yaml", "settings:", "settings:\n  lenght: short", "no setting called “lenght”"),
        ("current.yaml", "turn: 6", "turn: 9", "the story ends at turn 6"),
        ("current.yaml", "day: 4", "day: 99999999999", "less than or equal to 9999"),
        ("players.yaml", "player_id: bob", "player_id: ada", "lists a player twice"),
        ("state/world.yaml", "coin: 10", f"coin: {10**40}", "inventory > coin should be less"),
        ("state/world.yaml", "place:", "plaice:", "plaice is not a field"),
        ("state/world.yaml", "- Oda", "- Odo", "“Odo” is present, but not in characters/"),
        ("characters/oda/meta.yaml", "ada: 25", "ada: 250", "less than or equal to 100"),
        ("characters/oda/relationships.md", "## 老王", "老王", "under no heading"),
        ("canon/picture.base64", "iVBOR", "AAAAA", "not a PNG"),
        ("canon/card.json", '"spec":', '"spec"', "not valid JSON at line 2"),
        ("logs/calls.jsonl", '"prompt_tokens":', '"prompt_tokens":-', "line 1 > prompt_tokens"),
        (f"{DAY}/meta.yaml", "day: 1", "day: 2", "says that it is day 2"),
        (f"{DAY}/story.yaml", "to: 25", f"to: {10**30}", "step 5 leaves a count, an affinity"),
        (f"{DAY}/story.yaml", "to: The landing", "to: [1]", "step 5 leaves a bad state at place"),
        (f"{DAY}/story.yaml", "at: '2031", "at: '9999", "steps > item 1 > at should be less"),
        (f"{DAY}/story.yaml", "- turn: 1\n", "- turn: 7\n", "where turn 1 should come"),
        (f"{DAY}/story.yaml", "mark: day_end", "mark: start", "should end with `mark: day_end`"),
        (f"{DAY}/day_outline.yaml", "plan: 2", "plan: 3", "no plan of its own"),
        (f"{DAY}/ending/diary.md", "## Bob", "## Rob", "has no section “## Bob”"),
        (f"{DAY}/ending/record.yaml", "event: 2", "event: 3", "cites no event"),
        (f"{DAY}/ending/state_patch.yaml", "after: 25", "after: lots", "whole number"),
        (f"{DAY}/events/event_002/event.yaml", "last_turn: 3", "last_turn: 4", "turn 3 to 3"),
    ],
)
def test_a_fault_is_named_with_its_file(folder, path, old, new, fault):
    edit(folder / path, old, new)
    first, *_ = problems(folder)
    assert first.startswith(f"{path}: ") and fault in first


def test_what_will_not_be_imported_is_noted_and_stops_nothing(folder):
    edit(folder / DAY / "events/event_001/dialogue.md", "nine sacks", "ten sacks")
    edit(folder / "canon/card.json", "runs north", "runs south")
    edit(folder / "config.yaml", "settings:", "settings:\n  host_role: '1'\n  dms: on")
    (folder / "notes.txt").write_text("Mine")
    (folder / "logs/calls.jsonl").write_text("")
    (folder / "days/day_0004/summary.md").write_text("Too soon")
    verdict = verify(folder)
    assert verdict.world.settings == {"day_ends": "05:00", "time_zone": "Europe/Paris"}
    assert sorted(note.path for note in verdict.notes) == [
        "canon/card.json",
        "config.yaml",
        "config.yaml",
        f"{DAY}/events/event_001/dialogue.md",
        "days/day_0004/summary.md",
        "logs/calls.jsonl",
        "notes.txt",
    ]
    assert f"Edit {DAY}/story.yaml instead." in " ".join(map(str, verdict.notes))


def test_a_lone_diary_needs_no_heading(folder):
    (folder / "days/day_0002/ending/diary.md").write_text("My back aches.")
    (diary,) = verify(folder).world.days[1].record.diaries
    assert (diary.name, diary.text) == ("Ada", "My back aches.")


def test_an_edit_cannot_make_the_state_larger_than_play_would(folder):
    (folder / "state/variables.yaml").write_text("".join(f"flag {n}: up\n" for n in range(61)))
    (folder / "characters/oda/profile.md").write_text("Tall. " * 400)
    flags, profile = problems(folder)
    assert flags == "state/variables.yaml: has more than 60 entries."
    assert "Oda, profile: Tall." in profile and "more than 2,000 characters" in profile


def test_files_as_windows_saves_them_are_the_same_world(folder):
    for path, data in files_in(folder).items():
        (folder / path).write_bytes(b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n") + b"\r\n")
    assert verify(folder) == verify(FROZEN)
    (folder / "state/world.yaml").write_text("place: Quay", "utf-16")
    assert problems(folder) == ["state/world.yaml: is not UTF-8 (see byte 1). Save it as UTF-8."]


def test_a_wrapping_folder_and_litter_make_no_difference(tmp_path):
    files = {f"My world/{name}": data for name, data in unzipped(FROZEN).items()}
    litter = ("__MACOSX/My world/._manifest.yaml", ".DS_Store", "My world/days/.DS_Store")
    wrapped = zip_of(tmp_path / "a.zip", files | dict.fromkeys(litter, b"\xff") | {"My world/": ""})
    with zipfile.ZipFile(wrapped) as archive:
        archive.extractall(tmp_path / "unpacked")
    windows = zip_of(tmp_path / "b.zip", {k.replace("/", "\\"): v for k, v in files.items()})
    assert verify(wrapped) == verify(tmp_path / "unpacked") == verify(windows) == verify(FROZEN)


def test_links_are_not_followed(folder, tmp_path):
    (folder / DAY / "summary.md").rename(tmp_path / "private.md")
    (folder / DAY / "summary.md").symlink_to(tmp_path / "private.md")
    link = zipfile.ZipInfo(f"{DAY}/summary.md")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    zipped = zip_of(tmp_path / "a.zip", _without(link.filename) | {link: "../private.md"})
    for path in (folder, zipped):
        assert problems(path)[0].startswith(f"{DAY}/summary.md: is a link")


@pytest.mark.parametrize("name", ["../outside.md", "/outside.md", "C:\\outside.md", "a/../../b"])
def test_a_zip_with_a_path_that_leads_out_is_refused(tmp_path, name):
    with pytest.raises(BadFile, match="leads out of it"):
        verify(zip_of(tmp_path / "a.zip", unzipped(FROZEN) | {name: "x"}))


def test_a_zip_bomb_is_refused_by_its_stated_size(tmp_path):
    bomb = {"logs/errors.md": bytes(layout.MAX_FILE_BYTES + 1)}
    with pytest.raises(BadFile, match=r"logs/errors\.md is over 64 MB"):
        verify(zip_of(tmp_path / "a.zip", unzipped(FROZEN) | bomb))


@pytest.mark.parametrize(
    ("limit", "fault"), [("MAX_FILES", "over 50 files"), ("MAX_WORLD_BYTES", "files come to over")]
)
def test_a_world_past_a_limit_is_refused(folder, monkeypatch, limit, fault):
    monkeypatch.setattr(layout, limit, 50)
    with pytest.raises(BadFile, match=fault):
        verify(folder)


@pytest.mark.parametrize("limit", ["MAX_STEPS", "MAX_STATE_BYTES", "MAX_ALL_STATES_BYTES"])
def test_a_line_past_a_limit_is_refused(monkeypatch, limit):
    monkeypatch.setattr(layout, limit, 5)
    (problem,) = problems(FROZEN)
    assert problem.startswith(f"{DAY}/story.yaml: step ")


def test_what_is_no_world_is_refused_as_such(tmp_path):
    data = FROZEN.read_bytes()
    (tmp_path / "cut.zip").write_bytes(data[: len(data) // 2])
    (tmp_path / "damaged.zip").write_bytes(data[:60] + bytes(40) + data[100:])
    for name, fault in {
        "nothing": "There is nothing at",
        "cut.zip": "neither a folder nor a whole zip",
        "damaged.zip": "damaged zip",
        ".": "manifest.yaml is missing",
    }.items():
        with pytest.raises(BadFile, match=fault):
            verify(tmp_path / name)
