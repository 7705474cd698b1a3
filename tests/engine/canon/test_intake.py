import random

import pytest

from engine.canon import intake
from engine.canon.intake import Source, read_source, text_of
from engine.canon.numbering import story_order
from engine.canon.reloading import fit
from engine.errors import BadFile
from engine.play.importing.parcel import in_memory
from engine.zips import Member


def read(files: dict[str, str | bytes], as_given: bool = False) -> Source:
    members = [in_memory(p, d if isinstance(d, bytes) else d.encode()) for p, d in files.items()]
    return read_source("book", members, as_given=as_given)


@pytest.mark.parametrize(
    "paths",
    [
        ["prologue.txt", "1.txt", "2.txt", "10.txt", "epilogue.txt"],
        ["楔子.txt", "第一章.txt", "第二章.txt", "第十章.txt", "第二十一章.txt", "第一〇五章.txt"],
        ["Act I.md", "act IV.md", "Act V.md", "Act IX.md"],
        ["chapter_one.txt", "chapter_two.txt", "chapter_ten.txt", "chapter_twenty_one.txt"],
        ["上卷/9.txt", "中卷/1.txt", "下卷/1.txt"],
        ["ep1.txt", "ep1-2.txt", "ep２.txt", "ep010.txt", "v2/a.txt", "v10/a.txt"],
    ],
)
def test_files_are_in_the_order_that_a_reader_would_take(paths):
    assert sorted(random.Random(1).sample(paths, len(paths)), key=story_order) == paths


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_lines_are_numbered_as_an_editor_numbers_them(encoding):
    (text,) = read({"a.txt": "a\r\nb\fc\u2028d\r\re\n".encode(encoding)}).texts
    assert text.lines == ("a", "b\fc\u2028d", "", "e")


def test_junk_is_passed_over_in_silence_and_other_files_are_named():
    junk = {"__MACOSX/Book/._1.txt": b"\xff", "Book/.git/a.txt": "x", "Book/Thumbs.db": "x"}
    others = {"Book/cover.png": b"\xff", "Book/README.md": "About", "Book/gbk.txt": b"\xc1\xf5"}
    source = read(junk | others | {"Book/1.txt": "One", "Book/more/2.MD": "Two", "Book/3.txt": " "})

    assert [one.path for one in source.texts] == ["1.txt", "more/2.MD"]
    broken, passed = source.notes
    assert "gbk.txt” is not UTF-8" in broken and source.unread == ("gbk.txt",)
    assert passed.endswith("“Book/README.md”, “Book/cover.png”.")


@pytest.mark.parametrize(
    ("files", "problem"),
    [
        ({}, "no text"),
        ({"a.txt": " \n"}, "no text"),
        ({"a.pdf": "%PDF"}, "no text"),
        ({"a.txt": b"\xc1\xf5\xb1\xb8"}, "not UTF-8"),
        ({"a.bin": b"abcdef\0\0gh"}, "not a text file"),
        ({"a.txt": "a\n" * (intake.MAX_TEXT_LINES + 1)}, "500,000 lines"),
    ],
)
def test_a_source_with_nothing_to_read_is_refused(files, problem):
    with pytest.raises(BadFile, match=problem):
        read(files, as_given=True)


@pytest.mark.parametrize(("count", "size"), [(1, 17 << 20), (5, 15 << 20), (10_001, 1)])
def test_a_source_past_a_limit_is_refused_unopened(count, size):
    with pytest.raises(BadFile, match="too big"):
        read_source("a", [Member(f"{n}.txt", size, None) for n in range(count)], as_given=False)


def held(**files: str):
    return {path: text_of(path, text) for path, text in files.items()}


def test_a_renamed_file_is_known_again_even_if_it_was_edited():
    old = held(a="1\n2\n3", b="4\n5\n6")
    plan = fit(read({"x.txt": "1\n2\n3", "y.txt": "4\n5\n7"}), old, add=False)
    assert (plan.renamed, plan.dropped) == ({"a": "x.txt", "b": "y.txt"}, [])
    assert fit(read({"x.txt": "8\n9"}), held(a="1\n2"), add=False).dropped == ["a"]


def test_a_file_that_has_become_unreadable_stays_as_it_was():
    old = held(**{"1.txt": "One", "2.txt": "Two"})
    plan = fit(read({"1.txt": "One", "2.txt": b"\xc1\xf5"}), old, add=False)
    assert (plan.texts, plan.dropped) == (list(old.values()), [])


def test_a_second_volume_does_not_overwrite_the_first():
    plan = fit(read({"vol2/1.txt": "Later"}), held(**{"1.txt": "Earlier"}), add=True)
    assert [one.path for one in plan.texts] == ["1.txt", "vol2/1.txt"]
