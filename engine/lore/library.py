"""Stored lorebooks."""

import json
from collections import defaultdict
from dataclasses import dataclass

import sqlalchemy as sa

from engine.files import one_line
from engine.lore.book import Lorebook, LoreEntry
from engine.lore.tables import chat_lorebooks, lore_entries, lorebooks
from engine.names import MAX_NAME_LENGTH, shorten, unused_name
from engine.store.database import Tx
from engine.story.ids import ChatId, ServerId

_CURRENT = lore_entries.c.removed_in.is_(None)


@dataclass(frozen=True, slots=True)
class StoredBook:
    id: int
    name: str
    source_key: str | None
    revision: int

    @property
    def belongs_to_card(self) -> bool:
        return self.source_key is None


@dataclass(frozen=True, slots=True)
class StoredEntry:
    id: int
    position: int
    from_file: bool
    entry: LoreEntry


async def books_of(tx: Tx, server_id: ServerId) -> list[StoredBook]:
    query = lorebooks.select().where(lorebooks.c.server_id == server_id, ~lorebooks.c.removed)
    return await tx.all(StoredBook, query.order_by(lorebooks.c.name))


async def books_in_chat(tx: Tx, chat_id: ChatId) -> list[StoredBook]:
    query = lorebooks.select().join(chat_lorebooks).where(chat_lorebooks.c.chat_id == chat_id)
    return await tx.all(StoredBook, query.order_by(lorebooks.c.id))


async def entry_counts(tx: Tx, server_id: ServerId) -> dict[int, int]:
    query = sa.select(lorebooks.c.id, sa.func.count()).join(lore_entries)
    query = query.where(lorebooks.c.server_id == server_id, _CURRENT).group_by(lorebooks.c.id)
    return {row[0]: row[1] for row in await tx.rows(query)}


async def entries_of(tx: Tx, book_id: int) -> list[StoredEntry]:
    query = lore_entries.select().where(lore_entries.c.lorebook_id == book_id, _CURRENT)
    order = (lore_entries.c.from_file.desc(), lore_entries.c.position)
    return [
        StoredEntry(row.id, row.position, row.from_file, LoreEntry.model_validate(row.entry))
        for row in await tx.rows(query.order_by(*order))
    ]


async def add_book(tx: Tx, server_id: ServerId, name: str, source_key: str | None) -> StoredBook:
    taken = [book.name for book in await books_of(tx, server_id)]
    name = unused_name(shorten(one_line(name), MAX_NAME_LENGTH), taken)
    book_id = await tx.insert(
        lorebooks, server_id=server_id, name=name, source_key=source_key, raw={}
    )
    return StoredBook(book_id, name, source_key, revision=0)


async def fill_from_file(tx: Tx, book_id: int, book: Lorebook) -> None:
    """Make the entries that came from a file those of this one. Entries added by hand stay."""
    revision = await _next_revision(tx, book_id, raw=book.raw)
    # An unchanged entry keeps its row, so chats that were told it keep their cached prompts.
    unclaimed: dict[str, list[StoredEntry]] = defaultdict(list)
    for stored in await entries_of(tx, book_id):
        if stored.from_file:
            unclaimed[_fingerprint(stored.entry)].append(stored)
    new = []
    for position, entry in enumerate(book.entries):
        if not (same := unclaimed[_fingerprint(entry)]):
            new.append(_row(book_id, revision, position, entry, from_file=True))
        elif (kept := same.pop()).position != position:
            await tx.update(lore_entries, kept.id, position=position)
    for stored in (stored for group in unclaimed.values() for stored in group):
        await tx.update(lore_entries, stored.id, removed_in=revision)
    await tx.insert_many(lore_entries, new)


async def replace_entry(
    tx: Tx, book_id: int, old: StoredEntry | None, new: LoreEntry | None
) -> None:
    """Add, change or remove one entry."""
    revision = await _next_revision(tx, book_id)
    if old:
        await tx.update(lore_entries, old.id, removed_in=revision)
    if new:
        position, from_file = (old.position, old.from_file) if old else (revision, False)
        await tx.insert_many(
            lore_entries, [_row(book_id, revision, position, new, from_file=from_file)]
        )


async def set_removed(tx: Tx, book_id: int) -> None:
    """Take the book out of the library. Chats that use it go on doing so."""
    await tx.update(lorebooks, book_id, removed=True)


async def put_back(tx: Tx, server_id: ServerId, book_id: int) -> None:
    """Another book may have taken its name meanwhile."""
    name = await tx.value(sa.select(lorebooks.c.name).where(lorebooks.c.id == book_id))
    taken = [book.name for book in await books_of(tx, server_id)]
    await tx.update(lorebooks, book_id, removed=False, name=unused_name(name, taken))


async def attach(tx: Tx, chat_id: ChatId, book_id: int) -> bool:
    return await tx.insert_new(chat_lorebooks, chat_id=chat_id, lorebook_id=book_id)


async def detach(tx: Tx, book_id: int, *, chat_id: ChatId | None) -> int:
    """From one chat, or from all. Returns from how many."""
    where = {"lorebook_id": book_id} | ({"chat_id": chat_id} if chat_id else {})
    return await tx.run(chat_lorebooks.delete().filter_by(**where))


async def _next_revision(tx: Tx, book_id: int, **changes: object) -> int:
    bump = lorebooks.update().where(lorebooks.c.id == book_id)
    bump = bump.values(revision=lorebooks.c.revision + 1, **changes)
    return int(await tx.value(bump.returning(lorebooks.c.revision)))


def _fingerprint(entry: LoreEntry) -> str:
    return json.dumps(entry.model_dump(mode="json"), sort_keys=True)


def _row(
    book_id: int, revision: int, position: int, entry: LoreEntry, *, from_file: bool
) -> dict[str, object]:
    return {
        "lorebook_id": book_id,
        "position": position,
        "added_in": revision,
        "from_file": from_file,
        "entry": entry.model_dump(mode="json"),
    }
