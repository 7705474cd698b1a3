"""Which passages a search may see."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Self

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from engine.search import entries
from engine.search.entries import LOW_BITS, Entries, Witness
from engine.store.database import Row, Tx
from engine.store.schema import RowId
from engine.story.tables import lineage, nodes
from engine.story.tree import Node

Viewpoint = Witness | Collection[Witness] | None

_STRETCHES = sa.union_all(
    sa.select(lineage.c.last_depth, lineage.c.ancestor_id).where(
        lineage.c.segment_id == sa.bindparam("line_id", type_=RowId)
    ),
    sa.select(sa.literal_column("-1"), nodes.c.segment_id).where(
        nodes.c.id == sa.bindparam("head_id")
    ),
)


@dataclass(frozen=True, slots=True)
class View:
    head: Node | None
    before_depth: int | None
    kinds: Collection[str] | None
    witnesses: frozenset[Witness]
    ends: NDArray[np.int64]
    """The last depth of each stretch of the head's line, the head itself being the last stretch."""
    segments: NDArray[np.int64]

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
        witnesses = [viewpoint] if isinstance(viewpoint, str | int) else viewpoint or ()
        ends = sorted(line)
        segments = np.array([*(line[end] for end in ends), -1], np.int64)
        return cls(
            head, before_depth, kinds, frozenset(witnesses), np.array(ends, np.int64), segments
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
        if self.witnesses:
            marks = entries.witness_marks(self.witnesses)
            seen &= listed["witnesses"] & marks == marks
        return seen

    def shows(self, row: Row) -> bool:
        if self.kinds is not None and row.kind not in self.kinds:
            return False
        if row.audience is not None and not self.witnesses.issubset(row.audience):
            return False
        if row.node_id is None:
            return True
        if self.before_depth is not None and row.depth >= self.before_depth:
            return False
        if self.head is None or row.node_id == self.head.id:
            return True
        return bool(self.segments[self.ends.searchsorted(row.depth)] == row.segment_id)
