"""A page of worldlines without a picture: drawn in characters, and told."""

from engine.canon.picture.figure import MAX_ALT_LENGTH
from engine.locales import tr
from engine.names import shorten
from engine.writing.worldlines.lines import UNSAVED, Worldline
from engine.writing.worldlines.rows import Page, Row

_SKETCHED_NAME_LENGTH, _ALT_NAME_LENGTH = 32, 40


def sketch(page: Page) -> str:
    """Saves are numbered as the menu's choices are."""
    drawn = [_cut(page.rows[0].above)] if page.number else []
    number = 0
    for row in page.rows:
        left = "".join(f"{_rail(line)} " for line in row.above[:-1])
        if row.stop is None:
            drawn.append(f"{left}├─╮")
            continue
        is_save = row.stop.save_id is not None
        number += is_save
        name = shorten(row.name, _SKETCHED_NAME_LENGTH)
        label = f"● {number}. {name}" if is_save else f"◎ {name}"
        drawn.append(f"{left}{label} — {row.when} · {row.where}")
    return "\n".join(filter(None, [*drawn, _cut(page.rows[-1].below)]))


def _rail(line: Worldline) -> str:
    return "┆" if line.number == UNSAVED else "│"


def _cut(lanes: tuple[Worldline, ...]) -> str:
    return " ".join("⋮" * len(lanes))


def alt_text(page: Page) -> str:
    """Names are cut as far as it takes for every stop to be told."""
    heading = ". ".join(
        filter(None, (tr("Worldlines: {summary}", summary=page.summary), page.place))
    )
    for length in range(_ALT_NAME_LENGTH, 0, -4):
        stops = "; ".join(_told(row, length) for row in page.rows if row.stop)
        if len(text := f"{heading}. {stops}.") <= MAX_ALT_LENGTH:
            break
    return shorten(text, MAX_ALT_LENGTH)


def _told(row: Row, length: int) -> str:
    assert row.stop
    name = row.name if row.stop.save_id is None else shorten(row.stop.name, length)
    return f"{name}: {row.when.replace(' ·', ',').lower()}, {row.where.lower()}"
