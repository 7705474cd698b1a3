import io
import random
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from PIL import Image

from engine import fonts
from engine.canon.picture import lettering
from engine.canon.picture.figure import MAX_ALT_LENGTH
from engine.canon.picture.layout import WIDTH, WORD_SIZE
from engine.writing.worldlines.drawing import picture_of
from engine.writing.worldlines.layout import lay_out
from engine.writing.worldlines.lines import lines_of
from engine.writing.worldlines.rows import page_at
from engine.writing.worldlines.survey import Point, Stop, Survey
from tests.support.fonts import need_chinese_font
from tests.support.worldlines import SHAPES

NAMES = (
    *("a", "Before the storm", "W" * 96, "Wm " * 32, "渡口的黄昏", "龘" * 96, "$x^2$ <b>", "🧌"),
    *("Tom 😀🧌", "Z" + "\u0301\u0316" * 30, "\u202eevil\u200b", "Ỹẫn Ǻjjy", "محمد", "‱" * 30),
)


def assert_nothing_overlaps(page, monkeypatch) -> None:
    layout = lay_out(page, fonts.installed())
    labels = [*layout.heading, *(label for band in layout.bands for label in band.labels)]
    for one, other in combinations([label.box for label in labels], 2):
        beside = one.right <= other.left or other.right <= one.left
        assert beside or one.bottom <= other.top or other.bottom <= one.top
    with monkeypatch.context() as patched:
        patched.setattr(lettering, "write", lambda *_: None)
        picture = picture_of(page)
    shapes = np.asarray(Image.open(io.BytesIO(picture.png)))
    for label in labels:
        box = label.box
        assert label.line.size >= WORD_SIZE
        assert 0 < box.left < box.right < WIDTH
        assert 0 < box.top < box.bottom < layout.height
        behind = shapes[box.top : box.bottom, box.left : box.right]
        assert (behind == behind[0, 0]).all()
    assert len(picture.alt) <= MAX_ALT_LENGTH
    assert picture.alt.count(", day ") == sum(bool(row.stop) for row in page.rows)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("count", [1, 3, 60])
async def test_no_label_touches_another_or_a_line(grove, monkeypatch, shape, count):
    chance = random.Random(f"{shape}{count}")
    await grove.grow(
        shape, [chance.choice(NAMES) + "." * (at % 2) + str(at) for at in range(count)], chance
    )
    await grove.wander(shape, chance)
    lines = await grove.lines()
    for number in {0, page_at(lines).number, chance.randrange(page_at(lines).count)}:
        assert_nothing_overlaps(page_at(lines, number), monkeypatch)


def test_the_deepest_page_of_thousands_of_saves_is_as_clear(monkeypatch):
    def point(at: int) -> Point:
        return Point(at, 100_000 + at.bit_length(), 100_000 + at.bit_length())

    stops = tuple(Stop(at, "W" * 100, point(at), 10_000) for at in range(2048, 4096))
    sources = {at: point(at // 2) for at in range(2, 4096)}
    lines = lines_of(Survey(stops, replace(stops[-1], save_id=None, name="You are here"), sources))
    pages = [page_at(lines, number) for number in (0, 127, 255)]

    assert max(len(row.above) for page in pages for row in page.rows) == 12
    for page in pages:
        assert_nothing_overlaps(page, monkeypatch)


async def test_names_are_written_as_typed_or_else_point_to_the_menu(grove):
    need_chinese_font()
    for name in ("$x$ and $y$", "渡口 😀", "राम"):
        await grove.save(name)
    page = page_at(await grove.lines())
    layout = lay_out(page, fonts.installed())

    written = [band.labels[0].line.text for band in layout.bands]
    assert written == ["$x$ and $y$", "渡口 😀", "No. 3 in the menu", "You are here"]
    assert layout.unwritten == 1
    assert "राम: opening, day 1, line 1" in picture_of(page).alt
