"""The history of a chat's documents. It is only added to.

A chapter's change is of some of its turns, and holds on every line that has them. Notes and the
server's library are outside the tree.
"""

import asyncio
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import sqlalchemy as sa

from engine.errors import PlayError
from engine.files import one_line
from engine.locales import tr
from engine.names import name_key, shorten
from engine.store.database import Tx
from engine.story import anchored, tree
from engine.story.ids import ChatId, NodeId
from engine.story.tree import Node
from engine.writing.author.contents import keep_texts, texts_at
from engine.writing.author.tables import author_changes as changes
from engine.writing.author.tables import author_checkpoints as checkpoints
from engine.writing.diffs import diff_lines

MAX_MESSAGE_LENGTH = 200
MAX_CHANGES = 20_000

_ON_LINE = anchored.on_line(changes)


@dataclass(frozen=True, slots=True)
class Span:
    """Some turns of a chapter, with their played text."""

    first: Node
    last: Node
    played: str


@dataclass(frozen=True, slots=True)
class Edit:
    """A change that is yet to be stored. An empty text is a document that is not there."""

    path: str
    old: str
    new: str
    span: Span | None = None


@dataclass(frozen=True, slots=True)
class Change:
    id: int
    checkpoint_id: int
    path: str
    old_digest: str
    new_digest: str
    played_digest: str | None
    """This and the rest are for a chapter."""
    first_turn: int
    last_turn: int
    last_id: NodeId | None
    on_this_take: bool = True

    @property
    def digests(self) -> list[str]:
        return [self.old_digest, self.new_digest, *filter(None, [self.played_digest])]


@dataclass(frozen=True, slots=True)
class Checkpoint:
    number: int
    author: str
    message: str
    turn_number: int
    created_at: float
    made_on: NodeId | None
    private: bool
    """Only hosts could read the place where it was asked for."""
    changes: Sequence[Change]

    @property
    def of_library(self) -> bool:
        return self.made_on is None

    @property
    def paths(self) -> list[str]:
        return list(dict.fromkeys(one.path for one in self.changes))


def as_message(text: str) -> str:
    return shorten(one_line(text), MAX_MESSAGE_LENGTH)


async def add_checkpoint(
    tx: Tx,
    head: Node,
    edits: Sequence[Edit],
    *,
    author: str,
    message: str,
    of_library: bool = False,
    private: bool = True,
) -> int:
    """Returns its number. The caller holds the chat."""
    chat_id, turn = head.chat_id, await tree.last_turn(tx, head)
    kept = await tx.value(sa.select(sa.func.count()).where(changes.c.chat_id == chat_id))
    if kept + len(edits) > MAX_CHANGES:
        raise PlayError(
            tr(
                "Author mode's history holds {max_changes:,} changes at most, so nothing was"
                " saved.",
                max_changes=MAX_CHANGES,
            ),
            remedy=tr("`/chat export` gives the book as it stands, to be edited elsewhere."),
        )
    number = await last_number(tx, chat_id) + 1
    checkpoint_id = await tx.insert(
        checkpoints,
        chat_id=chat_id,
        number=number,
        made_on=None if of_library else turn.id,
        turn_number=turn.turn_number,
        author=author,
        message=as_message(message),
        private=private,
        created_at=tx.now,
    )
    texts = [text for one in edits for text in (one.old, one.new)]
    digests = await keep_texts(tx, chat_id, [*texts, *(i.span.played for i in edits if i.span)])
    rows = [
        {"chat_id": chat_id, "checkpoint_id": checkpoint_id, "path": one.path}
        | {"old_digest": digests[one.old], "new_digest": digests[one.new]}
        | _span_columns(one.span, digests)
        for one in edits
    ]
    await tx.insert_many(changes, rows)
    return number


def _span_columns(span: Span | None, digests: dict[str, str]) -> dict[str, object]:
    return {
        "played_digest": span and digests[span.played],
        "first_turn": span.first.turn_number if span else 0,
        "last_turn": span.last.turn_number if span else 0,
        "node_id": span and span.last.first_take,
        "last_id": span and span.last.id,
    }


async def last_number(tx: Tx, chat_id: ChatId) -> int:
    newest = sa.select(sa.func.max(checkpoints.c.number)).where(checkpoints.c.chat_id == chat_id)
    return await tx.value(newest) or 0


async def whole_history(tx: Tx, chat_id: ChatId) -> list[Checkpoint]:
    """Of every line, oldest first."""
    made: dict[int, list[Change]] = {}
    query = sa.select(changes, sa.true().label("on_this_take")).filter_by(chat_id=chat_id)
    for change in await tx.all(Change, query.order_by(changes.c.id)):
        made.setdefault(change.checkpoint_id, []).append(change)
    query = checkpoints.select().filter_by(chat_id=chat_id).order_by(checkpoints.c.number)
    return [
        Checkpoint(
            *(row.number, row.author, row.message, row.turn_number, row.created_at),
            *(row.made_on, row.private, made[row.id]),
        )
        for row in await tx.rows(query)
    ]


async def history_at(tx: Tx, head: Node) -> list[Checkpoint]:
    """Without the changes to turns of which this line has no take."""
    here = {row.id: row.take_id == row.last_id for row in await tx.rows(_ON_LINE, head_id=head.id)}
    found = []
    for one in await whole_history(tx, head.chat_id):
        own = [
            change if here.get(change.id, True) else replace(change, on_this_take=False)
            for change in one.changes
            if change.id in here or change.played_digest is None
        ]
        found += [replace(one, changes=own)] if own else []
    return found


def notes_in(history: Iterable[Checkpoint]) -> dict[str, tuple[Checkpoint, Change]]:
    """By the key of its path, the latest version of each."""
    return {
        name_key(change.path): (one, change)
        for one in history
        for change in one.changes
        if change.path.startswith("notes/")
    }


async def diff_of(tx: Tx, chat_id: ChatId, checkpoint: Checkpoint) -> dict[str, list[str]]:
    """By path."""
    texts = await texts_at(tx, chat_id, (d for one in checkpoint.changes for d in one.digests))
    diffs: dict[str, list[str]] = {path: [] for path in checkpoint.paths}
    for one in checkpoint.changes:
        old, new = texts[one.old_digest], texts[one.new_digest]
        diffs[one.path] += await asyncio.to_thread(diff_lines, old, new)
    return diffs
