"""Stored lorebooks."""

import asyncio
import json
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import sqlalchemy as sa

from engine.files import one_line
from engine.lore.book import Lorebook, LoreEntry, fingerprint
from engine.lore.tables import (
    card_lorebooks,
    chat_lorebooks,
    lore_entries,
    lorebooks,
    server_lorebooks,
)
from engine.names import MAX_NAME_LENGTH, shorten, unused_name
from engine.store.database import Tx
from engine.story.ids import ChatId, ServerId
from engine.story.tables import chats

T = TypeVar("T")

# Work on more entries than this is worth handing to a thread.
_FEW_ENTRIES = 100
_CURRENT = lore_entries.c.removed_in.is_(None)
_IN_ORDER = (lore_entries.c.from_file.desc(), lore_entries.c.position)
# Cards are a layer above lore, so their tables are named here and not imported.
_CARDS = sa.table("cards", sa.column("id"), sa.column("lorebook_id"))
_CAST = sa.table("chat_cards", *map(sa.column, ("chat_id", "card_id", "position", "retired")))
# The first card's lore is the story's setting, and stays when its character leaves the cast.
_BRINGS_LORE = sa.not_(sa.type_coerce(_CAST.c.retired, sa.Boolean)) | (_CAST.c.position == 0)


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
class BookInUse:
    id: int
    revision: int
    of_card: bool
    """Whether it is the character's: the card's own book, or one linked to the card."""
    card_id: int | None = None
    """In an ensemble, whose it is, unless it is several characters'."""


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
    """Those attached to it, those linked to its card, and those that are on everywhere."""
    return await tx.all(StoredBook, _IN_CHAT, chat_id=chat_id)


async def books_in_use(tx: Tx, chat_id: ChatId) -> list[BookInUse]:
    """The same books, as a scan needs to know them."""
    return await tx.all(BookInUse, _IN_CHAT, chat_id=chat_id)


def _in_chat() -> sa.Executable:
    chat_id = sa.bindparam("chat_id", type_=chats.c.id.type)
    cast = sa.select(_CAST.c.card_id).where(_CAST.c.chat_id == chat_id, _BRINGS_LORE)
    server = sa.select(chats.c.server_id).where(chats.c.id == chat_id)
    attached = sa.select(chat_lorebooks.c.lorebook_id).where(chat_lorebooks.c.chat_id == chat_id)
    own = sa.select(_CARDS.c.lorebook_id).where(_CARDS.c.id.in_(cast))
    linked = sa.select(card_lorebooks.c.lorebook_id).where(card_lorebooks.c.card_id.in_(cast))
    everywhere = sa.select(server_lorebooks.c.lorebook_id).where(
        server_lorebooks.c.server_id.in_(server)
    )
    is_linked = (
        sa.exists()
        .where(card_lorebooks.c.card_id == _CARDS.c.id)
        .where(card_lorebooks.c.lorebook_id == lorebooks.c.id)
        .correlate(_CARDS, lorebooks)
    )
    owner = (
        sa.select(sa.case((sa.func.count() == 1, sa.func.min(_CARDS.c.id))))
        .where(_CARDS.c.id.in_(cast), (_CARDS.c.lorebook_id == lorebooks.c.id) | is_linked)
        .scalar_subquery()
    )
    ensemble = sa.select(chats.c.ensemble).where(chats.c.id == chat_id).scalar_subquery()
    columns = lorebooks.c["id", "name", "source_key", "revision"]
    return (
        sa.select(*columns, lorebooks.c.id.in_(sa.union_all(own, linked)).label("of_card"))
        .add_columns(sa.case((ensemble, owner)).label("card_id"))
        .where(lorebooks.c.id.in_(sa.union_all(attached, linked, everywhere)))
        .order_by(lorebooks.c.id)
    )


_IN_CHAT = _in_chat()


async def entry_counts(tx: Tx, server_id: ServerId) -> dict[int, int]:
    query = sa.select(lorebooks.c.id, sa.func.count()).join(lore_entries)
    query = query.where(lorebooks.c.server_id == server_id, _CURRENT).group_by(lorebooks.c.id)
    return {row[0]: row[1] for row in await tx.rows(query)}


async def entries_of(tx: Tx, book_id: int) -> list[StoredEntry]:
    text = sa.cast(lore_entries.c.entry, sa.Text)
    query = sa.select(*lore_entries.c["id", "position", "from_file"], text)
    query = query.where(lore_entries.c.lorebook_id == book_id, _CURRENT)
    rows = await tx.rows(query.order_by(*_IN_ORDER))

    def parse() -> list[StoredEntry]:
        return [
            StoredEntry(row[0], row[1], row[2], LoreEntry.model_validate(json.loads(row[3])))
            for row in rows
        ]

    return await _work_on(len(rows), parse)


async def entry_texts(tx: Tx, book_id: int) -> list[tuple[int, str]]:
    """Each entry's id and JSON, for a caller that parses them after the transaction."""
    query = sa.select(lore_entries.c.id, sa.cast(lore_entries.c.entry, sa.Text))
    query = query.where(lore_entries.c.lorebook_id == book_id, _CURRENT)
    return [(row[0], row[1]) for row in await tx.rows(query.order_by(*_IN_ORDER))]


async def whole_book(tx: Tx, book_id: int) -> Lorebook:
    """The book as it is now, with what was added and edited here."""
    [row] = await tx.rows(lorebooks.select().where(lorebooks.c.id == book_id))
    entries = tuple(stored.entry for stored in await entries_of(tx, book_id))
    return Lorebook(name=row.name, entries=entries, raw=row.raw)


async def book_text(tx: Tx, book_id: int) -> str:
    """The JSON of the book's own fields, likewise."""
    return str(await tx.value(sa.select(sa.cast(lorebooks.c.raw, sa.Text)).filter_by(id=book_id)))


async def add_book(
    tx: Tx, server_id: ServerId, name: str, source_key: str | None, taken: list[str] | None = None
) -> StoredBook:
    """A caller that adds many can give the names that are `taken`, which saves listing them."""
    if taken is None:
        taken = [book.name for book in await books_of(tx, server_id)]
    name = unused_name(shorten(one_line(name), MAX_NAME_LENGTH), taken)
    book_id = await tx.insert(
        lorebooks, server_id=server_id, name=name, source_key=source_key, raw={}
    )
    return StoredBook(book_id, name, source_key, revision=0)


async def fill_from_file(tx: Tx, book_id: int, book: Lorebook) -> None:
    """Make the entries that came from a file those of this one. Entries added by hand stay."""
    revision = await _next_revision(tx, book_id, raw=book.raw)
    old = [stored for stored in await entries_of(tx, book_id) if stored.from_file]
    new: list[dict[str, object]] = []
    changed: dict[int, dict[str, int]] = {}

    def compare() -> None:
        # An unchanged entry keeps its row, so chats that were told it keep their cached prompts.
        unclaimed: dict[str, list[StoredEntry]] = defaultdict(list)
        for stored in old:
            unclaimed[fingerprint(stored.entry)].append(stored)
        for position, entry in enumerate(book.entries):
            if not (same := old and unclaimed[fingerprint(entry)]):
                new.append(_row(book_id, revision, position, entry, from_file=True))
            elif (kept := same.pop()).position != position:
                changed[kept.id] = {"position": position}
        for stored in (stored for group in unclaimed.values() for stored in group):
            changed[stored.id] = {"removed_in": revision}

    await _work_on(len(old) + len(book.entries), compare)
    for entry_id, values in changed.items():
        await tx.update(lore_entries, entry_id, **values)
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


async def link_to_card(tx: Tx, card_id: int, book_id: int) -> bool:
    """Make it one of the character's books, in every chat with the card. False if it was."""
    return await tx.insert_new(card_lorebooks, card_id=card_id, lorebook_id=book_id)


async def unlink(tx: Tx, book_id: int, *, card_id: int | None) -> int:
    """From one card, or from all. Returns from how many."""
    where = {"lorebook_id": book_id} | ({"card_id": card_id} if card_id else {})
    return await tx.run(card_lorebooks.delete().filter_by(**where))


async def linked_to_card(tx: Tx, card_id: int) -> list[StoredBook]:
    query = lorebooks.select().join(card_lorebooks).where(card_lorebooks.c.card_id == card_id)
    return await tx.all(StoredBook, query.order_by(lorebooks.c.id))


async def set_everywhere(tx: Tx, book_id: int, on: bool) -> bool:
    """Switch it on or off for every chat of its server. Returns whether that is a change."""
    if not on:
        return bool(await tx.run(server_lorebooks.delete().filter_by(lorebook_id=book_id)))
    server_id = await tx.value(sa.select(lorebooks.c.server_id).filter_by(id=book_id))
    return await tx.insert_new(server_lorebooks, lorebook_id=book_id, server_id=server_id)


async def used_everywhere(tx: Tx, server_id: ServerId) -> set[int]:
    query = sa.select(server_lorebooks.c.lorebook_id).filter_by(server_id=server_id)
    return set(await tx.values(query))


async def _work_on(entries: int, work: Callable[[], T]) -> T:
    return await asyncio.to_thread(work) if entries > _FEW_ENTRIES else work()


async def _next_revision(tx: Tx, book_id: int, **changes: object) -> int:
    bump = lorebooks.update().where(lorebooks.c.id == book_id)
    bump = bump.values(revision=lorebooks.c.revision + 1, **changes)
    return int(await tx.value(bump.returning(lorebooks.c.revision)))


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
