"""Gives an imported chat its checkpoints, and so its edited chapters and its notes."""

from collections.abc import Sequence

import sqlalchemy as sa

from engine.archive.author import Revision
from engine.archive.world import World
from engine.store.database import Tx
from engine.story.branches import Branch
from engine.story.ids import NodeId
from engine.writing.author.contents import keep_texts
from engine.writing.author.tables import author_changes, author_checkpoints, author_rooms


async def restore_authored(tx: Tx, branch: Branch, world: World, ids: Sequence[NodeId]) -> None:
    """`ids` are those of the world's steps."""
    if not (authored := world.authored):
        return
    chat_id = branch.chat_id
    # Words that leave the story are taken out of the documents only in a chat that has a room.
    await tx.put(author_rooms, branch_id=branch.id, place_id=None, is_open=False, private=True)
    turn_ids = [one for one, step in zip(ids, world.steps, strict=True) if step.turn is not None]
    texts: dict[str | None, str] = {None: ""}
    texts.update(authored.texts.items())
    kept = await keep_texts(tx, chat_id, texts.values())
    digests = {name: kept[text] for name, text in texts.items()}

    def columns(change: Revision) -> dict[str, object]:
        played = change.played
        last_id = played and turn_ids[played.last_turn]
        return {
            "path": change.document,
            "old_digest": digests[change.before],
            "new_digest": digests[change.text],
            "played_digest": played and digests[played.text],
            "first_turn": played.first_turn if played else 0,
            "last_turn": played.last_turn if played else 0,
            "node_id": last_id,
            "last_id": None if played and played.other_take else last_id,
        }

    checkpoints = [
        one.model_dump(include={"number", "author", "message"})
        | {"chat_id": chat_id, "turn_number": one.turn, "made_on": turn_ids[one.turn]}
        | {"private": not one.public, "created_at": one.at}
        for one in authored.checkpoints
    ]
    await tx.insert_many(author_checkpoints, checkpoints)
    own = sa.select(author_checkpoints.c.id).filter_by(chat_id=chat_id)
    checkpoint_ids = await tx.values(own.order_by(author_checkpoints.c.number))
    changes = [
        {"chat_id": chat_id, "checkpoint_id": checkpoint_id} | columns(change)
        for checkpoint_id, one in zip(checkpoint_ids, authored.checkpoints, strict=True)
        for change in one.changes
    ]
    await tx.insert_many(author_changes, changes)
