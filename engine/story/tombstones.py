"""What a chat has forgotten, and the inputs in which players have since told it afresh."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

import sqlalchemy as sa

from engine.store.database import Tx
from engine.story.ids import ChatId, InputId
from engine.story.tables import inputs, nodes, retellings, tombstones, turn_inputs
from engine.story.tree import IS_ON_LINE, Node, line_params

# Every turn of a chat is checked against all of its tombstones, so their number and size are bound.
MAX_TOMBSTONES = 200
MAX_SENTENCES = 20
MAX_MARKS = 40
MAX_TOLD_MARKS = 200

_OF_CHAT = tombstones.select().filter_by(chat_id=sa.bindparam("chat_id")).order_by(tombstones.c.id)
_RETOLD = (
    sa.select(tombstones.c.id, sa.func.coalesce(inputs.c.known, inputs.c.text))
    .join_from(tombstones, retellings)
    .join(inputs)
    .join(turn_inputs)
    .join(nodes, nodes.c.id == turn_inputs.c.node_id)
    .where(tombstones.c.chat_id == sa.bindparam("chat_id"))
    .where(IS_ON_LINE)
    .order_by(inputs.c.id)
)


class Phrase(NamedTuple):
    """Words as they were typed, for those that no terms can stand for, such as "Will"."""

    first: int
    length: int
    whole: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Tombstone:
    """Stands for whatever mentions the words, or restates one of the sentences.

    It outlives their messages and leaves their branch, so it has only marks: checksums of terms.
    """

    words: tuple[int, ...] = ()
    phrase: Phrase | None = None
    sentences: tuple[tuple[int, ...], ...] = ()
    instead: tuple[int, ...] = ()
    """The correction that took its place."""
    affirmed: tuple[int, ...] = ()
    """As much of the correction as it does not deny."""
    id: int = 0
    last_input_id: int = 0
    """Only a later input can tell it afresh."""


async def add_tombstone(tx: Tx, chat_id: ChatId, tombstone: Tombstone) -> None:
    marks = asdict(tombstone)
    del marks["id"], marks["last_input_id"]
    last = await tx.value(sa.select(sa.func.max(inputs.c.id))) or 0
    await tx.insert(tombstones, chat_id=chat_id, created_at=tx.now, last_input_id=last, marks=marks)


async def tombstones_of(tx: Tx, chat_id: ChatId) -> list[Tombstone]:
    rows = await tx.rows(_OF_CHAT, chat_id=chat_id)
    return [_tombstone(row.id, row.last_input_id, row.marks) for row in rows]


def _tombstone(tombstone_id: int, last_input_id: int, marks: Mapping[str, Any]) -> Tombstone:
    return Tombstone(
        words=tuple(marks["words"]),
        phrase=Phrase(*marks["phrase"]) if marks["phrase"] else None,
        sentences=tuple(map(tuple, marks["sentences"])),
        instead=tuple(marks["instead"]),
        affirmed=tuple(marks["affirmed"]),
        id=tombstone_id,
        last_input_id=last_input_id,
    )


async def add_retellings(tx: Tx, retold: Iterable[tuple[int, InputId]]) -> None:
    for tombstone_id, input_id in retold:
        await tx.insert_new(retellings, tombstone_id=tombstone_id, input_id=input_id)


async def retellings_at(tx: Tx, head: Node) -> dict[int, tuple[str, ...]]:
    """By tombstone, the present text of those that were played on the head's line."""
    found: dict[int, tuple[str, ...]] = {}
    for tombstone_id, text in await tx.rows(_RETOLD, chat_id=head.chat_id, **line_params(head)):
        found[tombstone_id] = (*found.get(tombstone_id, ()), text)
    return found
