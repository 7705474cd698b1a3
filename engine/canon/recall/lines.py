"""From hits on passages to the stretches of lines that are quoted."""

from collections.abc import Sequence

import numpy as np

from engine.canon.attachments import Standpoint
from engine.canon.evidence import cite, joined, passages_at
from engine.canon.opened import Opened
from engine.canon.passages import MOST_BYTES, PER_SCRIPT
from engine.canon.presence import presence_of
from engine.canon.recall.recollection import Evidence
from engine.search.focus import Orders, among
from engine.store.database import Row, Tx

MOST_LINES = 20
_MOST_BYTES = 3 * MOST_BYTES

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


def following(opened: Opened, script_id: int, line: int, seen: Orders, *, most: int) -> list[Span]:
    """The next that were seen after this line of a script."""
    earlier = opened.covering(script_id, 1, line)
    taken, spans = set(earlier[-MOST_LINES:].tolist()), list[Span]()
    after = int(earlier[-1]) if len(earlier) else script_id * PER_SCRIPT - 1
    while len(spans) < most and (at := int(seen.searchsorted(after, "right"))) < len(seen):
        if seen[at] // PER_SCRIPT != script_id:
            break
        spans.append(span := around(opened, int(seen[at]), seen, taken))
        taken.update(span)
        after = span[-1]
    return spans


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
    by_order = {row.depth: row for row in await passages_at(tx, opened, taken | sequels)}
    forms = (await presence_of(tx, opened, standpoint.person)).forms if standpoint.person else {}
    found = []
    # A load may be under way, and have taken passages away.
    for span, claim in (one for one in spans if by_order.keys() >= set(one[0])):
        opening, sequel = by_order[span[0]], sequels & by_order.keys() & {span[-1] + 1}
        text = _filled([by_order[order] for order in span], [by_order[order] for order in sequel])
        script_id, first = span[0] // PER_SCRIPT, opening.part
        form = next((one for one, there in forms.items() if among(np.array(span), there).any()), "")
        found.append(
            Evidence(
                script_id,
                cite(opened, script_id, first, first + text.count("\n"), text, claim),
                opening.speaker,
                "" if form == standpoint.form else form,
            )
        )
    return found


def _filled(whole: Sequence[Row], sequel: Sequence[Row]) -> str:
    least, text = joined(whole), joined([*whole, *sequel])
    while text != least and (text.count("\n") >= MOST_LINES or len(text.encode()) > _MOST_BYTES):
        text = text[: max(text.rfind("\n"), len(least))]
    return text.rstrip("\n")
