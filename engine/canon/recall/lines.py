"""From hits on passages to the stretches of lines that are quoted."""

from collections.abc import Sequence

import numpy as np
import sqlalchemy as sa

from engine.canon.attachments import Standpoint
from engine.canon.evidence import Quote
from engine.canon.opened import Opened
from engine.canon.passages import MOST_BYTES, PER_SCRIPT
from engine.canon.presence import presence_of
from engine.canon.recall.recollection import Evidence
from engine.search.focus import Orders, among
from engine.search.tables import passages
from engine.store.database import Row, Tx

MOST_LINES = 20
_MOST_BYTES = 3 * MOST_BYTES
_TEXTS = sa.select(*passages.c["depth", "part", "speaker", "text"]).where(
    passages.c.shelf == sa.bindparam("shelf"),
    passages.c.depth.in_(sa.bindparam("orders", expanding=True)),
)

Span = list[int]
"""The orders of consecutive passages."""


def around(opened: Opened, order: int, seen: Orders, taken: set[int]) -> Span:
    """The passage and as much to either side as may be quoted, within its scene."""
    low = high = centre = int(opened.orders.searchsorted(order))

    def fits(at: int) -> bool:
        first, last = min(low, at), max(high, at)
        return bool(
            _is_free(opened, at, centre, seen, taken)
            and opened.lasts[last] - opened.firsts[first] < MOST_LINES
            and opened.sizes[first : last + 1].sum() <= _MOST_BYTES
        )

    while sides := [at for at in (high + 1, low - 1) if fits(at)]:
        at = min(sides, key=lambda side: abs(side - centre))
        low, high = min(low, at), max(high, at)
    return [int(one) for one in opened.orders[low : high + 1]]


def _is_free(opened: Opened, at: int, beside: int, seen: Orders, taken: set[int]) -> bool:
    return bool(
        0 <= at < len(opened.orders)
        and opened.scenes[at] == opened.scenes[beside]
        and int(opened.orders[at]) not in taken
        and among(opened.orders[at : at + 1], seen)[0]
    )


async def quoted(
    tx: Tx, standpoint: Standpoint, spans: Sequence[tuple[Span, str]], seen: Orders
) -> list[Evidence]:
    """Each span comes with the memory that was drawn from it, or "". An answer follows its
    question, so whatever room a span leaves goes to the first lines of the next passage."""
    opened, taken = standpoint.opened, {order for span, _ in spans for order in span}
    ends = [int(opened.orders.searchsorted(span[-1])) for span, _ in spans]
    sequels = {
        int(opened.orders[at]) + 1 for at in ends if _is_free(opened, at + 1, at, seen, taken)
    }
    wanted = [*taken, *sequels]
    rows = await tx.rows(_TEXTS, shelf=opened.canon.text_shelf, orders=wanted) if wanted else []
    by_order = {row.depth: row for row in rows}
    forms = (await presence_of(tx, opened, standpoint.person)).forms if standpoint.person else {}
    found = []
    # A load may be under way, and have taken passages away.
    for span, claim in (one for one in spans if by_order.keys() >= set(one[0])):
        opening, sequel = by_order[span[0]], sequels & by_order.keys() & {span[-1] + 1}
        text = _joined([by_order[order] for order in span], [by_order[order] for order in sequel])
        script, first = opened.scripts[span[0] // PER_SCRIPT], opening.part
        title, last = opened.title_at(script.id, first), first + text.count("\n")
        form = next((one for one, there in forms.items() if among(np.array(span), there).any()), "")
        found.append(
            Evidence(
                script.id,
                Quote(script.path, title, first, last, text, claim),
                "" if script.form == "prose" else _speaking_on(opening),
                "" if form == standpoint.form else form,
            )
        )
    return found


def _joined(whole: Sequence[Row], sequel: Sequence[Row]) -> str:
    """With the blank lines between them, so that the text has as many lines as the source."""
    text = ""
    for row in (*whole, *sequel):
        before = len(text)
        text += "\n" * (row.part - whole[0].part - text.count("\n")) + row.text
        while row in sequel and (
            text.count("\n") >= MOST_LINES or len(text.encode()) > _MOST_BYTES
        ):
            if (cut := max(text.rfind("\n"), before)) == len(text):
                break
            text = text[:cut]
    return text.rstrip("\n")


def _speaking_on(opening: Row) -> str:
    """Who speaks the first line, unless the line says so itself."""
    label = opening.speaker.casefold()
    return "" if label in opening.text[: len(label) + 8].casefold() else str(opening.speaker)
