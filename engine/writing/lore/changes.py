"""The changes on a line of the story, and the lore that they add up to."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import sqlalchemy as sa

from engine.lore.book import LoreEntry
from engine.names import name_key
from engine.prompt.forgotten import Forgotten, forgotten_at
from engine.store.database import Tx, record
from engine.story import tree
from engine.story.ids import NodeId, PlayerId
from engine.story.tables import nodes, reply_parts
from engine.story.tree import Node
from engine.story.witness import Audience, Viewpoint
from engine.writing.lore.tables import lore_change_turns, lore_changes

MAX_TITLE_LENGTH = 80
MAX_CONTENT_LENGTH = 1_000
MAX_KEYS = 8
MAX_KEY_LENGTH = 40
MAX_ENTRIES = 200
# Every turn reads its line's changes, those that were since replaced included.
MAX_CHANGES = 1_000

Status = Literal["landed", "proposed", "declined"]

STORED = ("title", "content", "keys", "constant", "only_for", "not_for", "displaces", "player_id")

_UNCOMMITTED = NodeId(0)
_HEAD = nodes.alias("head")
_ON_LINE = (
    sa.select(lore_changes, nodes.c.id.label("node_id"), *nodes.c["turn_number", "depth"])
    .add_columns(reply_parts.c.audience)
    .join_from(_HEAD, lore_changes, lore_changes.c.chat_id == _HEAD.c.chat_id)
    .join(lore_change_turns, lore_change_turns.c.change_id == lore_changes.c.id)
    .join(nodes, nodes.c.id == lore_change_turns.c.node_id)
    .join(reply_parts, (reply_parts.c.node_id == nodes.c.id) & (reply_parts.c.position == 0))
    .where(_HEAD.c.id == sa.bindparam("head_id"))
    .where(
        (nodes.c.id == _HEAD.c.id)
        | tree.is_above(nodes, line_id=_HEAD.c.line_id, depth=_HEAD.c.depth)
    )
    .order_by(nodes.c.depth, lore_changes.c.id)
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Change:
    """An entry that is written, or with no content one that is deleted."""

    title: str
    content: str = ""
    keys: Sequence[str] = ()
    constant: bool = False
    only_for: Sequence[str] = ()
    not_for: Sequence[str] = ()
    """Characters' names, as `name_key` gives them."""
    displaces: str = ""
    status: Status = "proposed"
    player_id: PlayerId | None = None
    grounds: Mapping[str, Any] = field(default_factory=dict)
    # The rest is known once its turn is committed.
    id: int = 0
    notice_id: int | None = None
    node_id: NodeId = _UNCOMMITTED
    turn_number: int = 0
    depth: int = 0
    audience: Audience | None = None

    @property
    def name(self) -> str:
        return name_key(self.title)

    def says_the_same(self, other: "Change") -> bool:
        mine, theirs = ((one.name, one.content, set(one.keys)) for one in (self, other))
        return mine == theirs

    def is_known_to(self, viewpoint: Viewpoint, character: str) -> bool:
        """One that has no turn yet is the speaker's own."""
        who = name_key(character)
        if who in self.not_for or (self.only_for and who not in self.only_for):
            return False
        return not self.id or viewpoint.witnessed_turn(
            self.node_id, self.turn_number, self.audience
        )


@dataclass(frozen=True, slots=True)
class ChatLore:
    changes: Sequence[Change] = ()
    """Oldest first."""

    @property
    def latest(self) -> dict[str, Change]:
        """By name, the change that holds."""
        return {one.name: one for one in self.changes if one.status == "landed"}

    @property
    def entries(self) -> list[Change]:
        return [one for one in self.latest.values() if one.content]

    @property
    def hidden(self) -> list[Change]:
        """The deletions that keep a lorebook's entry out of this chat."""
        return [one for one in self.latest.values() if one.displaces and not one.content]

    @property
    def waiting(self) -> list[Change]:
        """The proposals that no later change to the same entry has overtaken."""
        last = {one.name: one for one in self.changes if one.status != "declined"}
        return [one for one in last.values() if one.status == "proposed"]

    @property
    def displaced(self) -> frozenset[str]:
        """The labels of the lorebook entries that are hidden or replaced, as `name_key` gives."""
        replaced = (one.name for one in self.entries)
        return frozenset({*replaced, *(one.displaces for one in self.latest.values())} - {""})

    def known_to(self, viewpoint: Viewpoint, character: str) -> "ChatLore":
        """What amends an entry may repeat it, and so is kept from whoever that was kept from."""
        known, secret = [], dict[str, bool]()
        for one in self.changes:
            repeats_a_secret = bool(one.grounds.get("amends") and secret.get(one.name))
            kept_from = repeats_a_secret or not one.is_known_to(viewpoint, character)
            if one.status == "landed":
                secret[one.name] = kept_from
            if not kept_from:
                known.append(one)
        return ChatLore(known)

    def after(self, more: Iterable[Change]) -> "ChatLore":
        return ChatLore([*self.changes, *more])


def as_entry(change: Change) -> LoreEntry:
    fields = {"title": change.title, "content": change.content, "constant": change.constant}
    names = list(change.only_for or change.not_for)
    raw = {"characterFilter": {"names": names, "isExclude": not change.only_for}} if names else {}
    return LoreEntry(keys=tuple(change.keys), raw=raw, **fields)


async def lore_at(tx: Tx, head_id: NodeId) -> ChatLore:
    """Without what the chat has forgotten. One statement, in a chat that has no lore of its own."""
    if not (rows := await tx.rows(_ON_LINE, head_id=head_id)):
        return ChatLore()
    changes = [record(Change, row) for row in rows]
    if forgotten := await forgotten_at(tx, await tree.get_node(tx, head_id)):
        changes = list(filter(None, (_without(one, forgotten) for one in changes)))
    return ChatLore(changes)


def _without(change: Change, forgotten: Forgotten) -> Change | None:
    content = forgotten.from_text(change.content)
    if change.content and (not content or forgotten.is_in(change.title)):
        return None
    return replace(change, content=content, keys=forgotten.from_texts(change.keys))


async def add_change(tx: Tx, turn: Node, change: Change) -> Change:
    values = {name: getattr(change, name) for name in (*STORED, "status", "grounds")}
    change_id = await tx.insert(lore_changes, chat_id=turn.chat_id, created_at=tx.now, **values)
    await tx.insert_new(lore_change_turns, change_id=change_id, node_id=turn.id)
    return replace(change, id=change_id, node_id=turn.id, depth=turn.depth)


async def carry_lore(tx: Tx, old_turn: Node, new_turn: Node) -> None:
    """Let an edited, revised or continued reply keep what its original wrote or proposed."""
    made = sa.select(lore_change_turns.c.change_id).filter_by(node_id=old_turn.id)
    for change_id in await tx.values(made):
        await tx.insert_new(lore_change_turns, change_id=change_id, node_id=new_turn.id)


async def answer(tx: Tx, change: Change) -> bool:
    """Store a proposal's new status. Returns False if it had been answered already."""
    waiting = lore_changes.update().filter_by(id=change.id, status="proposed")
    return bool(await tx.run(waiting.values(status=change.status, player_id=change.player_id)))
