"""A revision: another take of the last turn, which differs from it only in its words."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from engine.canon.tables import canon_recalls
from engine.errors import PlayError
from engine.files import storable_text
from engine.locales import tr
from engine.memory.forgetting import known_of_rewording
from engine.names import check_length
from engine.play.open_turn import require_open
from engine.prompt.forgotten import forgotten_at
from engine.store.database import Row, Tx
from engine.story import branches, outbox, tables, tree
from engine.story.branches import Branch
from engine.story.settings import Settings
from engine.story.sources import PHRASE
from engine.story.tree import Node
from engine.story.turns import Part, Turn
from engine.tavern.shown import MAX_SHOWN_LENGTH
from engine.writing.lore.changes import carry_lore
from engine.writing.revising.stored import stored_once_revised

# A reply whose last characters are the same still ends as it did, such as cut short.
_ENDING_LENGTH = 20


async def require_revisable(tx: Tx, settings: Settings, head: Node, turn: Turn) -> None:
    """Of the head's last turn. Who may revise it is for the caller to check."""
    await require_open(tx, settings, head, turn.node)
    if not turn.reply.text:
        raise PlayError(tr("There is no reply to change yet."), remedy=tr("`/swipe` writes one."))
    # A copy would not follow that message's edits, or its deletion.
    typed = tables.narrations.select().where(tables.narrations.c.source_id.startswith(PHRASE))
    if await tx.row(typed.filter_by(node_id=turn.node.id)):
        raise PlayError(
            tr("That narration was typed as a message."), remedy=tr("Edit the message.")
        )


async def commit_revision(
    tx: Tx, branch: Branch, turn: Turn, texts: Sequence[str], options: Sequence[str] | None = None
) -> Node:
    """Adds a sibling of the branch's last turn, and moves the head there. Raises `Stale`.

    `texts` take the place of each part's `text`, whether `turn` was read whole or as models know
    it. Options stay unless they are given. The caller holds the turn lock, and shows the place.
    """
    texts = [storable_text(text).strip() for text in texts]
    for part, text in zip(turn.reply.parts, texts, strict=True):
        check_length(text, max(MAX_SHOWN_LENGTH, len(part.text)), of="A reply")
        if part.text and not text:
            raise PlayError(
                tr("That would leave nothing of {speaker}'s reply.", speaker=part.speaker)
            )
    if options is not None and tuple(options) == turn.reply.options:
        options = None
    old = turn.node
    new = await tree.append(
        tx, await tree.get_node(tx, old.parent_id), "turn", take_of=old.first_take
    )
    await _copy(tx, tables.turns, old, new, **await _turn_changes(tx, turn, texts[-1], options))
    # The model's own messages have the words that were replaced.
    await _copy(tx, tables.turn_calls, old, new, messages=[])
    await _copy(tx, tables.turn_inputs, old, new)
    await _copy(tx, canon_recalls, old, new)
    parts = tables.reply_parts.select().filter_by(node_id=old.id).order_by("position")
    for row, part, text in zip(await tx.rows(parts), turn.reply.parts, texts, strict=True):
        changes = await _part_changes(tx, old, row, part, text, options)
        await tx.insert(tables.reply_parts, **{**row._asdict(), "node_id": new.id, **changes})
    await hand_on(tx, old, new)
    head = await tree.carry_over(tx, await tree.get_node(tx, branch.head_id), old, onto=new)
    await branches.move_head(tx, branch, head.id)
    return new


async def _copy(tx: Tx, table: sa.Table, old: Node, new: Node, **changes: Any) -> None:
    """From the rows as they now are, so that nothing withdrawn meanwhile comes back."""
    rows = await tx.rows(table.select().filter_by(node_id=old.id).order_by(*table.primary_key))
    copies = [{**row._asdict(), "node_id": new.id, **changes} for row in rows]
    await tx.insert_many(table, [{k: v for k, v in one.items() if k != "id"} for one in copies])


async def _turn_changes(
    tx: Tx, turn: Turn, last_text: str, options: Sequence[str] | None
) -> dict[str, Any]:
    reply, changes = turn.reply, dict[str, Any]()
    if reply.origin in ("reply", "continue"):
        changes["origin"] = "swipe"
    if reply.finish == "repeat" or not last_text.endswith(reply.text[-_ENDING_LENGTH:]):
        changes["finish"] = "stop"
    if options is not None:
        forgotten = await forgotten_at(tx, turn.node)
        known = [option for option in options if not forgotten.is_in(option)]
        changes["options"] = list(options)
        changes["known_options"] = known if len(known) < len(options) else None
    return changes


async def _part_changes(
    tx: Tx, turn: Node, row: Row, part: Part, text: str, options: Sequence[str] | None
) -> dict[str, Any]:
    if text == part.text and (options is None or part.stored is None):
        return {}
    stored = stored_once_revised(part, text, options)
    return {
        "text": text,
        "stored": stored,
        "known": await known_of_rewording(tx, turn.chat_id, row, text),
        "known_stored": stored and await known_of_rewording(tx, turn.chat_id, row, stored),
    }


async def hand_on(tx: Tx, old: Node, new: Node) -> None:
    """A take that keeps another's words keeps what its tools did, too."""
    await outbox.share(tx, old, new)
    await carry_lore(tx, old, new)
