"""Stored summaries, and the chain of them that tells a day up to some turn."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import sqlalchemy as sa

from engine.memory.summary_tables import summaries
from engine.models.call_texts import forget_texts
from engine.models.calls import LEAD_PURPOSES
from engine.store.database import Tx
from engine.story import tree
from engine.story.ids import ChatId, NodeId
from engine.story.tables import nodes
from engine.story.tree import Node
from engine.story.witness import Viewpoint

PURPOSE = "compaction"
WANTED = "summarise_through"
"""Under this name a turn carries the number of the last turn that should have a summary."""
MOST_PIECES = 12
# Enough for the chain that a prompt holds, and for all that is prepared for the next prompt.
LATEST = 40
# A character may have missed many of the latest.
_FURTHEST = 1_000

_MOST_TOKENS = 3_000
_QUOTING = (PURPOSE, *LEAD_PURPOSES)
_ON_LINE = (
    summaries.select()
    .join(nodes)
    .where(
        summaries.c.chat_id == sa.bindparam("chat_id"),
        summaries.c.last_depth <= sa.bindparam("head_depth"),
        tree.IS_ON_LINE,
    )
    .order_by(summaries.c.last_depth.desc())
    .limit(sa.bindparam("most", type_=sa.Integer))
)


@dataclass(frozen=True, slots=True)
class Piece:
    """What is told of a run of turns."""

    row_id: int
    first_turn: int
    last_turn: int
    first_depth: int
    text: str

    @property
    def key(self) -> str:
        digest = hashlib.sha256(self.text.encode()).hexdigest()[:12]
        return f"{self.last_turn} {digest}"


@dataclass(frozen=True, slots=True)
class Stored:
    id: int
    node_id: NodeId
    first_depth: int
    first_turn: int
    last_turn: int
    text: str
    story: str | None
    own_stories: dict[str, str] | None = None
    audience: list[int] | None = None

    @property
    def own(self) -> Piece:
        return Piece(self.id, self.first_turn, self.last_turn, self.first_depth, self.text)

    def merged(self, first_turn: int) -> Piece | None:
        if self.story is None:
            return None
        return Piece(self.id, first_turn, self.last_turn, 0, self.story)


def turns_called(first_turn: int, last_turn: int) -> str:
    """The greeting has no number that players know."""
    first_turn = min(max(first_turn, 1), last_turn)
    return f"turns {first_turn} to {last_turn}" if first_turn < last_turn else f"turn {last_turn}"


def budget_for(context_tokens: int) -> int:
    """The tokens that a day's summaries may take together."""
    return min(context_tokens // 12, _MOST_TOKENS)


async def on_line(tx: Tx, head: Node, *, most: int = LATEST) -> list[Stored]:
    """Newest first."""
    return await tx.all(Stored, _ON_LINE, chat_id=head.chat_id, most=most, **tree.line_params(head))


def known_to(rows: Iterable[Stored], viewpoint: Viewpoint) -> list[Stored]:
    """Those that it witnessed, each with the story that was merged from such alone."""
    if viewpoint.knows_all:
        return list(rows)
    return [
        row
        if row.node_id <= viewpoint.known_to
        else replace(row, story=(row.own_stories or {}).get(str(viewpoint.card_id)))
        for row in rows
        if viewpoint.witnessed_turn(row.node_id, row.last_turn, row.audience)
    ]


async def enough_for(
    tx: Tx, head: Node, viewpoints: Iterable[Viewpoint], first_turn: int
) -> list[Stored]:
    """The latest of the line, and as many more as the chains of those with gaps may need."""
    rows = await on_line(tx, head)
    if len(rows) == LATEST and rows[-1].last_turn >= first_turn:
        known = (known_to(rows, one) for one in viewpoints if not one.knows_all)
        if not all(any(row.story for row in own) for own in known):
            return await on_line(tx, head, most=_FURTHEST)
    return rows


async def first_turn_today(tx: Tx, head: Node) -> int:
    """The turns before it are told by the days' memory."""
    if head.last_day_end is None:
        return 0
    return (await tree.get_node(tx, head.last_day_end)).turn_number + 1


def chain(rows: Iterable[Stored], first_turn: int) -> list[Piece]:
    """The pieces that cover the turns from this one on, oldest first. There may be gaps."""
    pieces: list[Piece] = []
    for row in rows:
        if row.last_turn < first_turn:
            break
        # Two branches may each have summarised the turns that they share.
        if pieces and row.last_turn >= pieces[-1].first_turn:
            continue
        pieces.append(row.merged(first_turn) or row.own)
    return pieces[::-1]


def by_key(rows: Iterable[Stored], first_turn: int = 0) -> dict[str, Piece]:
    """Every piece of these that a prompt may still hold."""
    return {one.key: one for row in rows for one in (row.own, row.merged(first_turn)) if one}


def in_order(pieces: Iterable[Piece]) -> list[Piece]:
    return sorted(pieces, key=lambda piece: piece.first_turn)


def gaps(pieces: Sequence[Piece], first_turn: int, last_turn: int) -> list[range]:
    """The runs of these turns that none of the pieces covers. The pieces are in order."""
    found = []
    for piece in pieces:
        found.append(range(first_turn, min(piece.first_turn, last_turn + 1)))
        first_turn = max(first_turn, piece.last_turn + 1)
    return list(filter(None, [*found, range(first_turn, last_turn + 1)]))


async def withdraw_summaries(tx: Tx, chat_id: ChatId, turns: Sequence[Node]) -> bool:
    """Delete, on every line, what was written from these turns, and say if anything was."""
    earliest = min(turn.depth for turn in turns)
    later = sa.select(nodes, *summaries.c["first_depth", "story", "own_stories"])
    later = later.join_from(summaries, nodes).where(
        summaries.c.chat_id == chat_id, summaries.c.last_depth >= earliest
    )
    same_day = {turn.dawn_id for turn in turns}
    found = False
    for row in await tx.rows(later):
        merged = row.story is not None or row.own_stories
        if row.dawn_id not in same_day or not (merged or _within(row, turns)):
            continue
        last = await tree.get_node(tx, row.id)
        before = [turn for turn in turns if turn.dawn_id == last.dawn_id]
        read = [turn for turn in before if await tree.on_line(tx, last, turn.id)]
        if _within(row, read):
            await tx.run(summaries.delete().filter_by(node_id=last.id))
        elif read:
            merges = summaries.update().filter_by(node_id=last.id)
            await tx.run(merges.values(story=None, own_stories=None))
        found = found or bool(read)
    if found:
        await forget_texts(tx, chat_id, purposes=_QUOTING)
    return found


def _within(row: sa.Row[*tuple[object, ...]], turns: Iterable[Node]) -> bool:
    return any(row.first_depth <= turn.depth <= row.depth for turn in turns)
