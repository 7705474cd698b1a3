import io
import random
from functools import cache
from itertools import combinations

import numpy as np
import pytest
from PIL import Image, ImageColor, ImageFont

from engine import fonts
from engine.canon.picture.drawing import picture_of
from engine.canon.picture.figure import COLOURS, MAX_ALT_LENGTH, Dot, Figure, alt_text
from engine.canon.picture.layout import WIDTH, lay_out
from tests.support.fonts import need_chinese_font, without_chinese_font

NAMES = (
    *("Al", "Oda", "Wren Marsh", "Quintillianus", "Mr. Sprake", "Anne-Marie de la Tour d'Auvergne"),
    *("W" * 80, "i" * 100, "Wm " * 30, "阿青", "欧阳小楼", "亚历山大·尼古拉耶维奇", "龘" * 40),
    *("Oda 阿青 2", "🧌", "Tom 😀🧌", "Z" + "\u0301\u0316" * 30 + "algo", "\u202eevil\u200b\x00"),
    *(
        "Ỹẫn Ǻjjy",
        "محمد بن علي",
        "राम",
        "$x^2$ <b>",
        "jjj",
        "‱‱‱‱‱‱‱‱‱",
        " ",
        "-",
        "ｆｕｌｌ　ｗｉｄｔｈ",
    ),
)
WORDS = ("friend", "uncle, enemy, leader", "结义", "stole him by accident, and " * 9, "", "🧌")


def figure_of(seed: int) -> Figure:
    chance = random.Random(seed)
    dots = [
        Dot(
            chance.choice(NAMES),
            tuple(chance.sample(list(COLOURS), chance.choice((1, 1, 1, 2, 4)))),
            chance.choice(WORDS),
            chance.choice((0, 1, 5, 400, 400, 400)),
        )
        for _ in range(chance.choice((*range(1, 11), 9, 10, 10, 10)))
    ]
    more = chance.choice((0, 1, 12, 30_000))
    return Figure(chance.choice(NAMES), tuple(dots), more, chance.choice(("en", "zh")))


@cache
def ink(text: str, path: str, index: int, size: int) -> tuple[int, int, int, int]:
    """The bounds of the pixels that it inks, from the start of its baseline."""
    mask, (x, y) = ImageFont.truetype(path, size, index=index).getmask2(text, anchor="ls")
    left, top, right, bottom = mask.getbbox() or (0, 0, 0, 0)
    return x + left, y + top, x + right, y + bottom


def inked(label) -> tuple[int, int, int, int]:
    boxes = [
        np.add(ink(run.text, run.face.path, run.face.index, line.size), [x + run.x, y] * 2)
        for line, x, y in label.placed()
        for run in line.runs
    ] or [[label.left, label.top] * 2]
    return (*np.min(boxes, axis=0)[:2].tolist(), *np.max(boxes, axis=0)[2:].tolist())


def boxes_of(layout) -> list[tuple[int, int, int, int]]:
    marks = (layout.centre, *layout.people, *layout.legend)
    labels = [label for _, label in marks] + [layout.more] * bool(layout.more)
    discs = [(d.x - d.radius, d.y - d.radius, d.x + d.radius, d.y + d.radius) for d, _ in marks]
    return [*map(inked, labels), *discs]


def test_in_2000_circles_nothing_overlaps_leaves_the_picture_or_is_dropped():
    installed = fonts.installed()
    for seed in range(2000):
        figure = figure_of(seed)
        layout = lay_out(figure, installed)

        boxes = boxes_of(layout)
        for left, top, right, bottom in boxes:
            assert 0 < left <= right < WIDTH and layout.top < top <= bottom < layout.bottom, seed
        for a, b in combinations(boxes, 2):
            assert a[2] < b[0] or b[2] < a[0] or a[3] < b[1] or b[3] < a[1], seed
        assert len(layout.people) == len(figure.dots), seed
        assert all(line.text for _, label in layout.people for line in label.lines), seed
        shown = {shade for dot in figure.dots for shade in dot.shades}
        assert {disc.shades[0] for disc, _ in layout.legend} == shown, seed
        assert layout.bottom - layout.top < 2 * WIDTH, seed
        assert len(alt_text(figure)) <= MAX_ALT_LENGTH, seed


@pytest.mark.parametrize("seed", range(5))
def test_a_drawn_circle_has_ink_in_every_label_and_none_at_its_edges(seed):
    figure = figure_of(seed)
    layout, picture = lay_out(figure, fonts.installed()), picture_of(figure)

    pixels = np.array(Image.open(io.BytesIO(picture.png)))
    drawn = (pixels != ImageColor.getrgb(fonts.BACKGROUND)).any(axis=2)
    assert drawn.sum() == drawn[10:-10, 10:-10].sum()
    for _, label in layout.people:
        box = label.box
        assert drawn[box.top - layout.top : box.bottom - layout.top, box.left : box.right].any()
    assert picture_of(figure) == picture


def test_names_that_fit_are_whole_and_a_heavier_dot_is_larger():
    names = ["Quintillianus", "Ottoline Featherstone", "Al", "W" * 80]
    dots = [Dot(name, ("friend",), "friend", 90 - 30 * at) for at, name in enumerate(names)]

    layout = lay_out(Figure("Oda", tuple(dots), more=3), fonts.installed())

    texts = [[line.text for line in label.lines] for _, label in layout.people]
    assert texts[:2] == [["Quintillianus", "friend"], ["Ottoline", "Featherstone", "friend"]]
    assert texts[3][1].endswith("W…")
    radii = [disc.radius for disc, _ in layout.people]
    assert radii == sorted(set(radii), reverse=True)
    hub, label = layout.centre
    assert hub.x == WIDTH // 2 and label.top > hub.y + hub.radius
    assert layout.more.lines[0].text == "+3"


CHINESE = Figure(
    "阿青", (Dot("老周", ("mentor",), "师父", 1), Dot("Tom", ("ally",), "", 1)), 0, "zh"
)


def test_chinese_is_written_in_an_installed_font():
    need_chinese_font()
    layout = lay_out(CHINESE, fonts.installed())

    assert [line.text for line in layout.people[0][1].lines] == ["老周", "师父"]
    assert layout.legend[0][1].lines[0].text == "师徒" and not layout.unwritten


def test_a_name_that_no_font_can_write_leaves_its_number(monkeypatch):
    layout = lay_out(CHINESE, without_chinese_font(monkeypatch))

    assert [line.text for line in layout.people[0][1].lines] == ["1", "mentor"]
    assert layout.unwritten == 2 and "老周, 师父" in picture_of(CHINESE).alt


# Each kind of colour blindness at its most severe, as a map of linear RGB.
VISIONS = {
    "full": np.eye(3),
    "protan": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deutan": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritan": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}
TO_XYZ = [[0.434, 0.376, 0.190], [0.213, 0.715, 0.072], [0.018, 0.109, 0.873]]


@pytest.mark.parametrize("vision", VISIONS)
def test_the_colours_differ_for_colour_blind_readers(vision):
    def lab(colour: str) -> np.ndarray:
        linear = (np.array(ImageColor.getrgb(colour)) / 255) ** 2.2
        x, y, z = np.cbrt(np.dot(TO_XYZ, np.dot(VISIONS[vision], linear).clip(0, 1)))
        return np.array([116 * y, 500 * (x - y), 200 * (y - z)])

    filled = [colour for shade, colour in COLOURS.items() if shade != "unstated"]
    for a, b in combinations([*filled, fonts.BACKGROUND], 2):
        assert np.linalg.norm(lab(a) - lab(b)) > 20, (a, b)
