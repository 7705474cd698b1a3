"""The end of a branch's line as a list of messages, which a preset sends whole on every turn."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime

import sqlalchemy as sa
from cachetools import LRUCache

from engine.prompt.macros import Said
from engine.store.database import Tx
from engine.story import tree
from engine.story.chats import Chat
from engine.story.ids import BranchId, NodeId
from engine.story.inputs import WRITTEN_AS_KNOWN
from engine.story.tables import inputs, nodes, reply_parts, turn_inputs, turns
from engine.story.tree import Node
from engine.story.witness import Audience, Viewpoint

MAX_CACHED_CHARS = 50_000_000
_FIRST_REACH = 512
_UNREAD = Said("assistant", "", "")
_PART = sa.func.coalesce(*reply_parts.c["known_stored", "known", "stored", "text"])


@dataclass(slots=True)
class Line:
    edition: int
    reach_chars: int
    """It holds at least this much of the chat's text, or all of it."""
    messages: list[Said] = field(default_factory=list)
    ends: dict[NodeId, int] = field(default_factory=dict)
    """How many of the messages each turn's line has."""
    unread: int = 0
    unread_inputs: int = 0
    chars: int = 0
    audiences: dict[NodeId, tuple[int, Collection[int] | None]] = field(default_factory=dict)
    """Each turn's number, and who witnessed it."""

    def seen_by(self, viewpoint: Viewpoint) -> "Line":
        if viewpoint.knows_all:
            return self
        seen = Line(self.edition, self.reach_chars, [], {}, self.unread, self.unread_inputs)
        for (node_id, end), start in zip(self.ends.items(), [0, *self.ends.values()], strict=False):
            if viewpoint.witnessed_turn(node_id, *self.audiences[node_id]):
                seen.add(node_id, self.messages[start:end])
        return seen

    @property
    def padded(self) -> list[Said]:
        """With a blank for each earlier message, so that positions are those of the chat."""
        return [_UNREAD] * self.unread + self.messages

    @property
    def user_messages(self) -> int:
        return self.unread_inputs + [said.role for said in self.messages].count("user")

    def add(self, node_id: NodeId, said: Iterable[Said]) -> None:
        new = [one for one in said if one.text]
        self.messages += new
        self.chars += sum(len(one.text) for one in new)
        self.ends[node_id] = len(self.messages)

    def back_to(self, node_id: NodeId) -> None:
        while next(reversed(self.ends)) != node_id:
            self.ends.popitem()
        self.chars -= sum(len(said.text) for said in self.messages[self.ends[node_id] :])
        del self.messages[self.ends[node_id] :]


class Lines:
    """A cache. Turns never change, and editing or forgetting raises the chat's edition."""

    def __init__(self) -> None:
        self._lines: LRUCache[BranchId, Line] = LRUCache(MAX_CACHED_CHARS, lambda one: one.chars)

    async def up_to(
        self, tx: Tx, chat: Chat, branch_id: BranchId, head: Node, *, reach_chars: int
    ) -> Line:
        """The caller holds the branch's turn lock for as long as it uses the line."""
        if head.turn_number < 0:
            return Line(chat.edition, reach_chars)
        last = await tree.last_turn(tx, head)
        line = self._lines.pop(branch_id, None)
        if line and last.id in line.ends:
            line.back_to(last.id)
        if not (line and last.id in line.ends and _serves(line, chat, reach_chars)):
            line = await _read(tx, last, Line(chat.edition, reach_chars))
        self._keep(branch_id, line)
        return line

    def add(
        self, branch_id: BranchId, turn: Node, audience: Audience | None, said: Sequence[Said]
    ) -> None:
        """Extend the line that was last asked for with the turn that was written on it."""
        if line := self._lines.pop(branch_id, None):
            line.add(turn.id, said)
            line.audiences[turn.id] = (turn.turn_number, audience)
            self._keep(branch_id, line)

    def _keep(self, branch_id: BranchId, line: Line) -> None:
        if line.chars <= MAX_CACHED_CHARS:
            self._lines[branch_id] = line


def _serves(line: Line, chat: Chat, reach_chars: int) -> bool:
    long_enough = not line.unread or line.chars >= reach_chars
    short_enough = line.chars <= 4 * reach_chars or len(line.ends) <= 2 * _FIRST_REACH
    return line.edition == chat.edition and long_enough and short_enough


async def _read(tx: Tx, last: Node, line: Line) -> Line:
    said: dict[NodeId, list[Said]] = {}
    from_depth, chars = last.depth + 1, 0
    while from_depth > 0 and chars < line.reach_chars:
        to_depth, from_depth = from_depth, 2 * from_depth - last.depth - _FIRST_REACH
        stretch = await _stretch(tx, last, from_depth, to_depth, line)
        chars += sum(len(one.text) for turn in stretch.values() for one in turn)
        said = stretch | said
    for node_id, messages in said.items():
        line.add(node_id, messages)
    if from_depth > 0:
        before = (nodes.c.id.in_(tree.line_ids(last)), nodes.c.depth < from_depth)
        count = sa.select(sa.func.count()).select_from(nodes).where(*before)
        line.unread_inputs = await tx.value(
            count.join(turn_inputs).join(inputs).where(WRITTEN_AS_KNOWN != "")
        )
        line.unread = line.unread_inputs + await tx.value(
            count.join(reply_parts).where(_PART != "")
        )
    return line


async def _stretch(
    tx: Tx, last: Node, from_depth: int, to_depth: int, line: Line
) -> dict[NodeId, list[Said]]:
    within = (nodes.c.id.in_(tree.line_ids(last, from_depth=from_depth)), nodes.c.depth < to_depth)
    parts = await tx.rows(
        sa.select(nodes.c.id, turns.c.origin, reply_parts.c.speaker, _PART, nodes.c.created_at)
        .add_columns(nodes.c.turn_number, reply_parts.c.audience)
        .join_from(nodes, turns)
        .join_from(nodes, reply_parts)
        .where(*within)
        .order_by(nodes.c.depth, reply_parts.c.position)
    )
    said: dict[NodeId, list[Said]] = {row[0]: [] for row in parts}
    for node_id, name, text, at in await tx.rows(
        sa.select(nodes.c.id, inputs.c.name, WRITTEN_AS_KNOWN, inputs.c.created_at)
        .join_from(nodes, turn_inputs)
        .join(inputs)
        .where(*within)
        .order_by(inputs.c.id)
    ):
        said[node_id].append(Said("user", name, text, datetime.fromtimestamp(at, UTC)))
    for node_id, origin, name, text, at, number, audience in parts:
        line.audiences[node_id] = (number, audience)
        role = "system" if origin == "narration" else "assistant"
        said[node_id].append(Said(role, name, text, datetime.fromtimestamp(at, UTC)))
    return said
