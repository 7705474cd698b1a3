"""The history of a chat's documents. It is only added to, and it rewinds with the tree."""

from collections.abc import Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from engine.files import one_line
from engine.names import shorten
from engine.store.database import Tx, record
from engine.story import anchored, tree
from engine.story.ids import ChatId, NodeId
from engine.story.tree import Node
from engine.writing.author.contents import keep_text, text_at
from engine.writing.author.diffs import diff_lines
from engine.writing.author.tables import author_changes as changes
from engine.writing.author.tables import author_checkpoints as checkpoints
from engine.writing.author.tables import author_sources as sources
from engine.writing.book.manuscript import Chapter

MAX_MESSAGE_LENGTH = 200

_ON_LINE = anchored.on_line(checkpoints)
CHANGES = (
    sa.select(changes, sources.c.digest.label("source_digest"))
    .join_from(changes, checkpoints)
    .outerjoin(sources, sources.c.id == changes.c.source_id)
    .where(checkpoints.c.chat_id == sa.bindparam("chat_id"))
    .order_by(changes.c.id)
)


@dataclass(frozen=True, slots=True)
class Edit:
    """A change that is yet to be stored. An empty text is a document that is not there."""

    path: str
    old: str
    new: str
    played: Chapter | None = None


@dataclass(frozen=True, slots=True)
class Change:
    id: int
    checkpoint_id: int
    path: str
    old_digest: str
    new_digest: str
    source_id: int | None
    source_digest: str | None
    """Of the played text that a chapter's version stands over."""


@dataclass(frozen=True, slots=True)
class Checkpoint:
    number: int
    author: str
    message: str
    turn_number: int
    created_at: float
    changes: Sequence[Change]
    of_library: bool
    """It changed the server's card or lore."""
    on_this_take: bool


def as_message(text: str) -> str:
    return shorten(one_line(text), MAX_MESSAGE_LENGTH)


async def add_checkpoint(
    tx: Tx, head: Node, edits: Sequence[Edit], *, author: str, message: str, rewinds: bool = True
) -> int:
    """Returns its number. The caller holds the chat."""
    chat_id, turn = head.chat_id, await tree.last_turn(tx, head)
    number = await last_number(tx, chat_id) + 1
    checkpoint_id = await tx.insert(
        checkpoints,
        chat_id=chat_id,
        number=number,
        node_id=turn.first_take if rewinds else None,
        made_on=turn.id if rewinds else None,
        turn_number=turn.turn_number,
        author=author,
        message=as_message(message),
        created_at=tx.now,
    )
    for edit in edits:
        await tx.insert(
            changes,
            checkpoint_id=checkpoint_id,
            path=edit.path,
            old_digest=await keep_text(tx, chat_id, edit.old),
            new_digest=await keep_text(tx, chat_id, edit.new),
            source_id=await keep_source(tx, edit.played) if edit.played else None,
        )
    return number


async def keep_source(tx: Tx, played: Chapter) -> int:
    """By this copy it can later be told which words were taken out of the story."""
    chat_id = played.last.chat_id
    which = {"chat_id": chat_id, "key": played.key, "node_id": played.last.id}
    which["digest"] = await keep_text(tx, chat_id, played.text)
    known: int | None = await tx.value(sa.select(sources.c.id).filter_by(**which))
    return known or await tx.insert(sources, **which, first_depth=played.first.depth)


async def last_number(tx: Tx, chat_id: ChatId) -> int:
    newest = sa.select(sa.func.max(checkpoints.c.number)).where(checkpoints.c.chat_id == chat_id)
    return await tx.value(newest) or 0


async def history_at(tx: Tx, head: Node) -> list[Checkpoint]:
    """Those made on any take of the line's turns, and those of the library, oldest first."""
    taken: dict[int, NodeId] = {
        row.id: row.take_id for row in await tx.rows(_ON_LINE, head_id=head.id)
    }
    made: dict[int, list[Change]] = {}
    for row in await tx.rows(CHANGES, chat_id=head.chat_id):
        made.setdefault(row.checkpoint_id, []).append(record(Change, row))
    query = checkpoints.select().filter_by(chat_id=head.chat_id).order_by(checkpoints.c.number)
    return [
        Checkpoint(
            *(row.number, row.author, row.message, row.turn_number, row.created_at),
            changes=made[row.id],
            of_library=row.node_id is None,
            on_this_take=taken.get(row.id) == row.made_on,
        )
        for row in await tx.rows(query)
        if row.id in taken or row.node_id is None
    ]


def in_force(history: Sequence[Checkpoint]) -> dict[str, Change]:
    """By path, the version of each of the chat's own documents that holds."""
    own = (one for one in history if not one.of_library)
    ranked = sorted(own, key=lambda one: (one.turn_number, one.on_this_take, one.number))
    return {change.path: change for one in ranked for change in one.changes}


async def diff_of(tx: Tx, chat_id: ChatId, checkpoint: Checkpoint) -> dict[str, list[str]]:
    """By path."""
    return {
        one.path: diff_lines(
            await text_at(tx, chat_id, one.old_digest), await text_at(tx, chat_id, one.new_digest)
        )
        for one in checkpoint.changes
    }
