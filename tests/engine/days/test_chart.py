import io

import pytest
from PIL import Image

from engine.days.affinity import Course
from engine.days.chart import MAX_LINES, affinity_chart, legend
from tests.support.fonts import need_chinese_font, without_chinese_font

pytestmark = pytest.mark.filterwarnings("error")


def course(character: str, player: str = "Ada", days: int = 1) -> Course:
    return Course(character, "id", player, {day: day % 7 for day in range(days + 1)})


def test_names_are_drawn_as_text(caplog):
    courses = [course("_Oda", r"$\nosuch$"), course("Oda 🧌"), course("O" * 80, days=100)]

    labels, _ = legend(courses)

    assert labels == [r"1. _Oda → $\nosuch$", "2. Oda → Ada", f"3. {'O' * 13}… → Ada"]
    assert Image.open(io.BytesIO(affinity_chart(courses))).format == "PNG"
    assert not caplog.records


def test_chinese_names_use_an_installed_font():
    need_chinese_font()
    courses = [course("阿青", "小明")] * MAX_LINES

    assert legend(courses)[0][0] == "1. 阿青 → 小明"
    assert affinity_chart(courses) != affinity_chart([course("老周", "小明")] * MAX_LINES)


def test_a_name_that_no_font_can_write_leaves_its_number(monkeypatch, caplog):
    without_chinese_font(monkeypatch)
    courses = [course("阿青"), course("Oda")]

    assert legend(courses)[0] == ["1", "2. Oda → Ada"]
    assert affinity_chart(courses) == affinity_chart([course("老周"), course("Oda")])
    assert not caplog.records
