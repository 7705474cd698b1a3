"""Draws affinity over the days, to be read at the width of a phone.

matplotlib takes most of a second to import, so it is imported only to draw.
"""

import io
import threading
from collections.abc import Sequence

from engine.days.affinity import Course
from engine.files import one_line
from engine.names import shorten

# The colours can be told apart without full colour vision, and each has its own marker besides.
_STYLES = (
    ("#56b4e9", "o"),
    ("#e69f00", "s"),
    ("#2fc79a", "^"),
    ("#f0e442", "D"),
    ("#e28fc0", "v"),
    ("#f2f3f5", "P"),
)
MAX_LINES = len(_STYLES)

_BACKGROUND, _GRID, _INK = "#232428", "#3f4147", "#dbdee1"
_POINTS = 14
_MOST_MARKERS = 10
_NAME_LENGTH = 14
_BUNDLED_FAMILY = "DejaVu Sans"
_CJK_FAMILIES = (
    "Noto Sans CJK SC",
    "Noto Sans CJK",
    "Noto Sans SC",
    "Source Han Sans",
    "PingFang",
    "Hiragino Sans GB",
    "Microsoft YaHei",
    "WenQuanYi",
    "Droid Sans Fallback",
    "SimHei",
    "Arial Unicode",
)
# matplotlib's caches are shared between figures, and are not safe across threads.
_drawing = threading.Lock()


def affinity_chart(courses: Sequence[Course]) -> bytes:
    """A PNG of one to `MAX_LINES` lines, numbered from 1. It blocks, so call it in a thread."""
    with _drawing:
        return _draw(courses)


def legend(courses: Sequence[Course]) -> tuple[list[str], list[str]]:
    """Each line's label, and the font families that write them.

    A line has only its number if no installed font has the letters of its names.
    """
    from matplotlib import font_manager

    upright = [font for font in font_manager.fontManager.ttflist if font.style == "normal"]
    installed = sorted({font.name for font in upright if font.weight in (400, 500)})
    cjk = [name for start in _CJK_FAMILIES for name in installed if name.startswith(start)]
    families = [_BUNDLED_FAMILY, *cjk[:1]]
    fonts = [
        font_manager.get_font(font_manager.findfont(font_manager.FontProperties(family=[family])))
        for family in families
    ]

    def written(name: str) -> str:
        """Without any emoji that the fonts lack. Empty if they lack a letter."""
        missing = {c for c in name if not any(font.get_char_index(ord(c)) for font in fonts)}
        if any(character.isalnum() for character in missing):
            return ""
        name = one_line("".join(c for c in name if c not in missing))
        is_wide = any(not fonts[0].get_char_index(ord(character)) for character in name)
        return shorten(name, _NAME_LENGTH * 2 // 3 if is_wide else _NAME_LENGTH)

    names = [(written(one.character), written(one.player)) for one in courses]
    labels = [
        f"{number}. {' → '.join(pair)}" if all(pair) else str(number)
        for number, pair in enumerate(names, start=1)
    ]
    return labels, families


def _draw(courses: Sequence[Course]) -> bytes:
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

    labels, families = legend(courses)
    columns = min(len(labels), 3) if all(map(str.isdigit, labels)) else 1
    height = 3.1 + 0.28 * len(labels) / columns
    figure = Figure(figsize=(5, height), dpi=180, facecolor=_BACKGROUND, layout="constrained")
    FigureCanvasAgg(figure)
    axes = figure.add_subplot(facecolor=_BACKGROUND)
    axes.axhline(0, color=_INK, linewidth=0.8, alpha=0.6)
    lines = []
    for position, course in enumerate(courses):
        (colour, marker), days = _STYLES[position], list(course.by_day)
        step = max(len(days) // _MOST_MARKERS, 1)
        lines += axes.plot(
            days,
            list(course.by_day.values()),
            color=colour,
            marker=marker,
            markevery=list(range(len(days) - 1, -1, -step)),
            # A later line is thinner, so that one which it covers still shows.
            linewidth=3.2 - 0.35 * position,
            markersize=8 - 0.5 * position,
        )
    values = [value for course in courses for value in course.by_day.values()]
    low, high = min(0, *values), max(10, *values)
    axes.set_ylim(low - (high - low) * 0.08, high + (high - low) * 0.08)
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter(lambda day, _: f"{day:.0f}" if day else "Start")
    axes.yaxis.set_major_formatter(lambda value, _: f"{value:+.0f}" if value else "0")
    axes.set_xlabel("Day", color=_INK, fontsize=_POINTS)
    axes.tick_params(colors=_INK, labelsize=_POINTS, length=0, pad=6)
    axes.grid(color=_GRID)
    axes.spines[:].set_visible(False)
    key = figure.legend(
        lines,
        labels,
        loc="outside lower left",
        ncols=columns,
        frameon=False,
        labelcolor=_INK,
        labelspacing=0.3,
        prop={"family": families, "size": _POINTS},
    )
    for text in key.get_texts():
        text.set_parse_math(False)
    picture = io.BytesIO()
    figure.savefig(picture, format="png", bbox_inches="tight", pad_inches=0.12)
    return picture.getvalue()
