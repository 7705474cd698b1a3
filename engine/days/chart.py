"""Draws affinity over the days, to be read at the width of a phone.

matplotlib takes most of a second to import, so it is imported only to draw.
"""

import io
import threading
from collections.abc import Sequence

from engine import fonts
from engine.days.affinity import Course
from engine.fonts import BACKGROUND, GRID, INK
from engine.locales import trc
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

_POINTS = 14
_MOST_MARKERS = 10
_NAME_LENGTH = 14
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
    found = fonts.installed()

    def written(name: str) -> str:
        name = found.written(name)
        is_wide = any(found.face_of(character) != found.faces[0] for character in name)
        return shorten(name, _NAME_LENGTH * 2 // 3 if is_wide else _NAME_LENGTH)

    names = [(written(one.character), written(one.player)) for one in courses]
    labels = [
        f"{number}. {' → '.join(pair)}" if all(pair) else str(number)
        for number, pair in enumerate(names, start=1)
    ]
    return labels, [face.family for face in found.faces]


def _draw(courses: Sequence[Course]) -> bytes:
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

    labels, families = legend(courses)
    columns = min(len(labels), 3) if all(map(str.isdigit, labels)) else 1
    height = 3.1 + 0.28 * len(labels) / columns
    figure = Figure(figsize=(5, height), dpi=180, facecolor=BACKGROUND, layout="constrained")
    FigureCanvasAgg(figure)
    axes = figure.add_subplot(facecolor=BACKGROUND)
    axes.axhline(0, color=INK, linewidth=0.8, alpha=0.6)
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
    start, unit = map(fonts.installed().legible, (trc("chart", "Start"), trc("chart", "Day")))
    axes.xaxis.set_major_formatter(lambda day, _: f"{day:.0f}" if day else start)
    axes.yaxis.set_major_formatter(lambda value, _: f"{value:+.0f}" if value else "0")
    axes.set_xlabel(unit, color=INK, fontfamily=families, fontsize=_POINTS)
    axes.tick_params(colors=INK, labelsize=_POINTS, length=0, pad=6, labelfontfamily=families)
    axes.grid(color=GRID)
    axes.spines[:].set_visible(False)
    key = figure.legend(
        lines,
        labels,
        loc="outside lower left",
        ncols=columns,
        frameon=False,
        labelcolor=INK,
        labelspacing=0.3,
        prop={"family": families, "size": _POINTS},
    )
    for text in key.get_texts():
        text.set_parse_math(False)
    picture = io.BytesIO()
    figure.savefig(picture, format="png", bbox_inches="tight", pad_inches=0.12)
    return picture.getvalue()
