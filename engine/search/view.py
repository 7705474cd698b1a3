"""Which passages a search may see."""

from bisect import bisect_left
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from engine.search import entries
from engine.search.entries import LOW_BITS, Entries, Witness
from engine.search.focus import Orders, among
from engine.store.database import Row, Tx
from engine.store.schema import RowId
from engine.story import witness
from engine.story.tables import lineage, nodes
from engine.story.tree import Node

Viewpoint = witness.Viewpoint | Witness | Collection[Witness] | None

_STRETCHES = sa.union_all(
    sa.select(lineage.c.last_depth, lineage.c.ancestor_id).where(
        lineage.c.segment_id == sa.bindparam("line_id", type_=RowId)
    ),
    sa.select(sa.literal_column("-1"), nodes.c.segment_id).where(
        nodes.c.id == sa.bindparam("head_id")
    ),
)

_ID_AT = sa.select(nodes.c.id).where(
    nodes.c.segment_id == sa.bindparam("segment_id"), nodes.c.depth == sa.bindparam("depth")
)
_GREETING_DEPTH = 1


@dataclass(frozen=True, slots=True)
class View:
    head: Node | None
    before_depth: int | None
    kinds: Collection[str] | None
    witnesses: frozenset[Witness]
    ends: NDArray[np.int64]
    """The last depth of each stretch of the head's line, the head itself being the last stretch."""
    segments: NDArray[np.int64]
    known_to: int | None = None
    """Given for one of a cast, who sees nodes up to this, and else only what names it."""
    known_depth: int = -1
    """No node of the line that it knows without being named lies deeper."""
    within: Orders | None = None
    """On a shelf that belongs to no line, all that may be seen."""

    @classmethod
    async def of(
        cls,
        tx: Tx,
        head: Node | None,
        before_depth: int | None,
        kinds: Collection[str] | None,
        viewpoint: Viewpoint,
    ) -> Self:
        line: dict[int, int] = {}
        if head:
            found = await tx.rows(_STRETCHES, line_id=head.line_id, head_id=head.id)
            for end, segment in sorted(found, key=lambda row: row[0]):
                line.setdefault(head.depth if end < 0 else min(end, head.depth - 1), segment or 0)
        known_to, known_depth = None, -1
        if isinstance(viewpoint, witness.Viewpoint):
            if head and not viewpoint.knows_all:
                known_to = viewpoint.known_to
                known_depth = await _depth_known(tx, head, line, known_to)
            viewpoint = None if viewpoint.knows_all else viewpoint.card_id
        witnesses = [viewpoint] if isinstance(viewpoint, str | int) else viewpoint or ()
        ends = sorted(line)
        segments = np.array([*(line[end] for end in ends), -1], np.int64)
        stretches = (np.array(ends, np.int64), segments)
        return cls(
            head, before_depth, kinds, frozenset(witnesses), *stretches, known_to, known_depth
        )

    @property
    def openings(self) -> list[int]:
        """The depths at which a stretch of the line begins."""
        return [end + 1 for end in self.ends[:-1].tolist()]

    def admits(self, listed: Entries) -> NDArray[np.bool_]:
        """True for all that may be seen, and for a few more whose marks happen to agree."""
        seen = np.ones(len(listed), np.bool_)
        depth, segment = listed["depth"], listed["segment"]
        if self.head:
            seen = self.segments[self.ends.searchsorted(depth)] & LOW_BITS == segment
        if self.before_depth is not None:
            seen &= depth < self.before_depth
        seen |= segment == 0
        if self.kinds is not None:
            allowed = np.zeros(256, np.bool_)
            allowed[[entries.mark(kind) & 0xFF for kind in self.kinds]] = True
            seen &= allowed[listed["kind"]]
        if self.within is not None:
            seen &= among(depth, self.within)
        if self.witnesses:
            marks = entries.witness_marks(self.witnesses)
            seen &= (listed["witnesses"] & marks == marks) | (depth <= self.known_depth)
        return seen

    def _witnessed(self, row: Row) -> bool:
        if self.known_to is not None and row.node_id is not None:
            if row.node_id <= self.known_to or (row.depth <= _GREETING_DEPTH and row.order == 0):
                return True
            if row.audience is None:
                return False
        return row.audience is None or self.witnesses.issubset(row.audience)

    def shows(self, row: Row) -> bool:
        if self.kinds is not None and row.kind not in self.kinds:
            return False
        if not self._witnessed(row):
            return False
        if row.node_id is None:
            return self.within is None or bool(among(np.array([row.depth]), self.within)[0])
        if self.before_depth is not None and row.depth >= self.before_depth:
            return False
        if self.head is None or row.node_id == self.head.id:
            return True
        return bool(self.segments[self.ends.searchsorted(row.depth)] == row.segment_id)


async def _depth_known(tx: Tx, head: Node, line: Mapping[int, int], known_to: int) -> int:
    """Of the line's last node with an id up to this. Ids rise along a line, so it is bisected."""
    if head.id <= known_to:
        return head.depth
    ends = sorted(line)
    known, unknown = _GREETING_DEPTH, head.depth if known_to else 0
    while unknown - known > 1:
        depth = (known + unknown) // 2
        segment_id = line[ends[bisect_left(ends, depth)]]
        node_id = await tx.value(_ID_AT, segment_id=segment_id, depth=depth)
        known, unknown = (depth, unknown) if node_id <= known_to else (known, depth)
    return known
