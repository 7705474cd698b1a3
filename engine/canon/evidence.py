"""Lines of a source, as a prompt or a player is shown them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from engine.canon.opened import Opened
from engine.canon.tables import canon_scripts
from engine.search.tables import passages
from engine.store.database import Row, Tx

_TEXT = sa.select(canon_scripts.c.text).where(canon_scripts.c.id == sa.bindparam("id"))
_PASSAGES = (
    sa.select(*passages.c["depth", "part", "speaker", "text"])
    .where(
        passages.c.shelf == sa.bindparam("shelf"),
        passages.c.depth.in_(sa.bindparam("orders", expanding=True)),
    )
    .order_by(passages.c.depth)
)


@dataclass(frozen=True, slots=True)
class Quote:
    path: str
    title: str
    """Its scene's."""
    first: int
    last: int
    text: str
    claim: str = ""
    """The memory, relation or event that was drawn from these lines, if they stand for one."""


async def passages_at(tx: Tx, opened: Opened, orders: Collection[int]) -> Sequence[Row]:
    """In order. A load may be under way, and have taken some away."""
    shelf = opened.canon.text_shelf
    return await tx.rows(_PASSAGES, shelf=shelf, orders=list(orders)) if orders else []


def joined(rows: Sequence[Row]) -> str:
    """With blank lines between passages, so that the text has as many lines as the source."""
    text = ""
    for row in rows:
        text += "\n" * (row.part - rows[0].part - text.count("\n")) + row.text
    return text


async def quote_lines(tx: Tx, opened: Opened, script_id: int, first: int, last: int) -> Quote:
    """Any lines of a script. Its whole text is read only if no passages have them."""
    orders = opened.covering(script_id, first, last).tolist()
    rows = await passages_at(tx, opened, orders)
    begins, whole = (rows[0].part, joined(rows)) if rows else (1, "")
    if (
        len(rows) < len(orders)
        or not begins <= first <= last <= begins + whole.count("\n")
        or not rows
    ):
        begins, whole = 1, await tx.value(_TEXT, id=script_id) or ""
    text = "\n".join(whole.split("\n", last)[max(first - begins, 0) : last - begins + 1])
    return cite(opened, script_id, first, last, text)


def cite(
    opened: Opened, script_id: int, first: int, last: int, text: str, claim: str = ""
) -> Quote:
    path, title = opened.scripts[script_id].path, opened.title_at(script_id, first)
    return Quote(path, title, first, last, text, claim)
