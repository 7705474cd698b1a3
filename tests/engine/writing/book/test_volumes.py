import io
import re
import shutil
import subprocess
from functools import partial
from pathlib import Path

import pytest
from PIL import Image

from engine.cards.picture import plain_picture
from engine.writing.book import epub, markdown
from engine.writing.book.cover import HEIGHT, WIDTH, cover_of
from engine.writing.book.prose import from_discord, literal, quote, typed
from engine.writing.book.volumes import Volume, volumes_of
from tests.support.books import HOSTILE, UNPRINTABLE, book_of, pages_of, rendered, story_in
from tests.support.long_chat import prose

EPUBCHECK = shutil.which("epubcheck")
CHECK_BOOKS = Path(__file__).parents[3] / "support" / "CheckBooks.java"
LIMIT = 130_000


def long_book():
    """Its second day is too long for a volume, and its third is one paragraph that is too."""
    day = "\n\n".join(f"**Oda**\n\nmark{n}. {prose(str(n), 8)}" for n in range(1, 500))
    return book_of("mark0.", day, f"{prose('', 2500)} mark500.", "```\na\n\nmark501.\n```")


@pytest.mark.parametrize(("binding", "text_of"), [(epub, story_in), (markdown, bytes.decode)])
def test_volumes_fit_and_hold_everything_once_in_order(binding, text_of):
    volumes = volumes_of(long_book(), binding, max_bytes=LIMIT)
    texts = list(map(text_of, volumes))
    assert len(volumes) > 2 and max(map(len, volumes)) <= LIMIT
    assert re.findall(r"mark(\d+)\.", "".join(texts)) == list(map(str, range(502)))
    assert "Day 2 (continued)" in "".join(texts)
    assert not any(re.search(r"Oda\*\*\s+\[cover|Oda</strong></p>\s+</sec", one) for one in texts)
    (whole,) = volumes_of(long_book(), binding)
    assert "continued" not in text_of(whole) and "Volume" not in text_of(whole)


def test_a_day_that_fits_in_a_volume_is_not_divided():
    volumes = volumes_of(book_of(*(prose(day, 900) for day in "abc")), markdown, max_bytes=LIMIT)
    headings = [re.findall("^#+ (Day.*|The.*)", one.decode(), re.MULTILINE) for one in volumes]
    assert headings == [[f"The Ferry · Volume {n}", f"Day {n}"] for n in (1, 2, 3)]


def test_titles_and_names_stay_text():
    book = book_of("Hello.", title=HOSTILE[0], names=HOSTILE)
    (text,), (zipped,) = volumes_of(book, markdown), volumes_of(book, epub)
    html = rendered(text.decode())
    assert re.findall(r'(?:href|src)="(.{6})', html) == ["data:i", "#day-1"]
    for page in (html, *pages_of(zipped).values()):
        assert "<script" not in page
    assert "<h1>&lt;script&gt;" in html and "<h1>&lt;script&gt;" in pages_of(zipped)["title.xhtml"]


@pytest.mark.parametrize("picture", [None, b"\x89PNG damaged", plain_picture("Oda")])
@pytest.mark.parametrize("title", ["W" * 100, "渡" * 100, "🎲", "ⵣ"])
def test_any_title_and_picture_make_a_cover(title, picture):
    cover = cover_of(Volume(book_of(title=title, picture=picture), 2, ()))
    assert Image.open(io.BytesIO(cover)).size == (WIDTH, HEIGHT)


def hostile_book():
    texts = (*HOSTILE, UNPRINTABLE, "*a ||b* c|| &#1;\n- \n  - > # a\n0. b")
    turns = (
        f"{quote(f'**{literal(t)}**')}\n\n{quote(typed(t))}\n\n{from_discord(t)}" for t in texts
    )
    return book_of("\n\n".join(turns), title=HOSTILE[4], names=HOSTILE)


BOOKS = {
    "english": lambda: book_of("*Oda* waits.", "> **Ada**\n>\n> Hi.", picture=plain_picture("Oda")),
    "chinese": lambda: book_of("她*点头*。", title="渡口", language="zh-Hans", names=("小满",)),
    "hostile": hostile_book,
    "greeting": lambda: book_of("Fare?", names=()),
    "empty": lambda: book_of(names=()),
    "split": lambda: book_of(prose("", 3000)),
}


def epubcheck(paths: list[Path]) -> tuple[list[int], str]:
    """Each book's exit status, and all that was found."""
    run = partial(subprocess.run, capture_output=True, text=True)
    # Debian's command is a link to a jar, which a container's kernel may not know how to run.
    program = Path(EPUBCHECK).resolve()
    java = ["java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]
    if program.suffix == ".jar" and "jdk.compiler" in run(["java", "--list-modules"]).stdout:
        done = run([*java, "-cp", program, CHECK_BOOKS, *paths])
        return list(map(int, re.findall(r"^status (\d+)", done.stdout, re.M))), done.stderr
    command = [*java, "-jar", program] if program.suffix == ".jar" else [program]
    each = [run([*command, "--failonwarnings", path]) for path in paths]
    return [done.returncode for done in each], "".join(done.stderr for done in each)


@pytest.mark.skipif(not (EPUBCHECK and shutil.which("java")), reason="epubcheck is not installed.")
def test_epubcheck_finds_nothing(tmp_path):
    files = {}
    for name, book in BOOKS.items():
        volumes = volumes_of(book(), epub, max_bytes=LIMIT if name == "split" else None)
        assert (len(volumes) > 1) == (name == "split")
        files |= {tmp_path / f"{name}{n}.epub": data for n, data in enumerate(volumes)}
    files[tmp_path / "meant_to_fail.epub"] = volumes[0][:2000]
    for path, data in files.items():
        path.write_bytes(data)
    statuses, findings = epubcheck(list(files))
    assert statuses == [0] * (len(files) - 1) + [1], findings
