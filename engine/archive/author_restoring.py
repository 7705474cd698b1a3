"""Gives an imported chat its checkpoints, and so its edited chapters and its notes."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from engine.archive.author import Revision
from engine.archive.world import World
from engine.store.database import Tx
from engine.story import tree
from engine.story.branches import Branch
from engine.story.ids import ChatId, NodeId
from engine.writing.author.checkpoints import keep_source
from engine.writing.author.contents import keep_text
from engine.writing.author.tables import (
    author_changes,
    author_checkpoints,
    author_rooms,
    author_sources,
)
from engine.writing.book.manuscript import chapters_of


async def restore_authored(tx: Tx, branch: Branch, world: World, ids: Sequence[NodeId]) -> None:
    """`ids` are those of the world's steps."""
    if not (authored := world.authored):
        return
    chat_id = branch.chat_id
    # Words that leave the story are taken out of the documents only in a chat that has a room.
    await tx.put(author_rooms, branch_id=branch.id, place_id=None, is_open=False, private=True)
    depths = [depth for depth, step in enumerate(world.steps) if step.turn is not None]
    texts: dict[str | None, str] = {None: ""}
    texts.update(authored.texts.items())
    digests = {name: await keep_text(tx, chat_id, text) for name, text in texts.items()}

    def source_of(change: Revision) -> tuple[Any, ...] | None:
        if not (played := change.played):
            return None
        first, last = depths[played.first_turn], depths[played.last_turn]
        return change.document.partition("/")[2], first, ids[last], digests[played.text]

    checkpoints = [
        one.model_dump(include={"number", "author", "message"})
        | {"turn_number": one.turn, "created_at": one.at, "node_id": ids[depths[one.turn]]}
        | {"made_on": None if one.other_take else ids[depths[one.turn]]}
        for one in authored.checkpoints
    ]
    checkpoint_ids = await _add_all(tx, author_checkpoints, chat_id, checkpoints)
    changes = [
        (checkpoint_id, change)
        for checkpoint_id, one in zip(checkpoint_ids, authored.checkpoints, strict=True)
        for change in one.changes
    ]
    sources = list(dict.fromkeys(filter(None, (source_of(change) for _, change in changes))))
    columns = ("key", "first_depth", "node_id", "digest")
    rows = [dict(zip(columns, one, strict=True)) for one in sources]
    source_ids = dict(zip(sources, await _add_all(tx, author_sources, chat_id, rows), strict=True))
    rows = [
        {"checkpoint_id": checkpoint_id, "path": change.document}
        | {"old_digest": digests[change.before], "new_digest": digests[change.text]}
        | {"source_id": source_ids.get(source_of(change) or ())}
        for checkpoint_id, change in changes
    ]
    await tx.insert_many(author_changes, rows)
    # What the co-author had read is not exported, so a document may rest on any chapter.
    for chapter in await chapters_of(tx, await tree.get_node(tx, branch.head_id)):
        await keep_source(tx, chapter)


async def _add_all(
    tx: Tx, table: sa.Table, chat_id: ChatId, rows: Sequence[dict[str, Any]]
) -> list[int]:
    """The chat's first rows in that table. Returns their ids, in order."""
    await tx.insert_many(table, [row | {"chat_id": chat_id} for row in rows])
    return await tx.values(sa.select(table.c.id).filter_by(chat_id=chat_id).order_by(table.c.id))
