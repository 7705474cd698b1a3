"""Lines of a source, as a prompt or a player is shown them."""

from dataclasses import dataclass

import sqlalchemy as sa

from engine.canon.opened import Opened
from engine.canon.tables import canon_scripts
from engine.search.tables import passages
from engine.store.database import Tx

_BETWEEN = (
    sa.select(*passages.c["part", "speaker", "text"])
    .where(
        passages.c.shelf == sa.bindparam("shelf"),
        passages.c.depth.between(sa.bindparam("first"), sa.bindparam("last")),
    )
    .order_by(passages.c.depth)
)
_TEXT = sa.select(canon_scripts.c.text).where(canon_scripts.c.id == sa.bindparam("id"))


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


async def quote_lines(tx: Tx, opened: Opened, script_id: int, first: int, last: int) -> Quote:
    """Any lines of a script. It reads the whole script, so play does not use it."""
    lines = (await tx.value(_TEXT, id=script_id) or "").split("\n")
    text = "\n".join(lines[max(first - 1, 0) : last])
    return Quote(
        opened.scripts[script_id].path, opened.title_at(script_id, first), first, last, text
    )
