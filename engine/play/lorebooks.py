"""A server's lorebooks, their entries, and which chats use them."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from engine.cards.library import lead_card
from engine.cards.starters import stock
from engine.errors import NeedsConfirmation, PlayError, Stale
from engine.files import one_line, storable_text
from engine.locales import tr, tr_later, trn
from engine.lore import library
from engine.lore.book import LoreEntry, split_keys
from engine.lore.library import StoredBook, StoredEntry
from engine.lore.reader import read_lorebook
from engine.names import MAX_NAME_LENGTH, checked_name, name_key, pick, shorten
from engine.play.access import require_admin, table_if_any, table_of
from engine.play.core import Core
from engine.play.importing.books import book_digest, remember_file
from engine.play.seat import Seat
from engine.store.database import Tx
from engine.story.chats import Chat
from engine.story.ids import ServerId
from engine.world.value_notes import lorebook_value_notes

Users = Literal["chat", "card", "server"]

_LIST_THEM = tr_later("`/lore list` shows them.")


@dataclass(frozen=True, slots=True)
class Shelved:
    book: StoredBook
    entries: int
    attached_here: bool
    everywhere: bool = False


@dataclass(frozen=True, slots=True)
class OpenBook:
    book: StoredBook
    entries: dict[str, StoredEntry]
    """By label. Entries that share one are numbered."""

    def entry(self, label: str) -> StoredEntry:
        return self.entries[
            pick(label, self.entries, of="entry", remedy=tr("`/lore show` lists them."))
        ]

    def entry_by_id(self, entry_id: int) -> StoredEntry:
        for stored in self.entries.values():
            if stored.id == entry_id:
                return stored
        raise Stale(
            tr("That entry has been changed or removed since."), remedy=tr("Open it again.")
        )


class ConfirmRemoval(NeedsConfirmation):
    def __init__(self, opened: OpenBook) -> None:
        entries = trn("{count:,} entry", "{count:,} entries", len(opened.entries))
        super().__init__(
            tr(
                "This removes “{name}” and its {entries} from the library and from every chat.",
                name=opened.book.name,
                entries=entries,
            ),
            remedy=tr("To remove one entry, name it too."),
        )
        self.book_id = opened.book.id


async def load_lorebook(
    core: Core, seat: Seat, data: bytes, filename: str
) -> tuple[OpenBook, tuple[str, ...]]:
    """Add a lorebook, or update the one of that name. Returns it, and notes on the file."""
    server_id = await _library(core, seat)
    loaded = await asyncio.to_thread(read_lorebook, data, filename)
    notes = (*loaded.notes, *await asyncio.to_thread(lorebook_value_notes, loaded.book))
    digest = await asyncio.to_thread(book_digest, loaded.book.entries)
    async with core.db.write() as tx:
        book = await _own_book(tx, server_id, loaded.book.name)
        await remember_file(tx, server_id, loaded.book.name, digest, book.id)
        await library.fill_from_file(tx, book.id, loaded.book)
        return await _open(tx, book), notes


async def list_lorebooks(core: Core, seat: Seat) -> list[Shelved]:
    server_id = await _library(core, seat)
    async with core.db.read() as tx:
        table = await table_if_any(tx, seat)
        here = await library.books_in_chat(tx, table.chat.id) if table else []
        counts = await library.entry_counts(tx, server_id)
        books = await library.books_of(tx, server_id)
        everywhere = await library.used_everywhere(tx, server_id)
    return [
        Shelved(book, counts.get(book.id, 0), book in here, book.id in everywhere) for book in books
    ]


async def books_here(core: Core, seat: Seat) -> list[StoredBook]:
    require_admin(seat, tr("see or change lorebooks"))
    async with core.db.read() as tx:
        table = await table_if_any(tx, seat)
        return await library.books_in_chat(tx, table.chat.id) if table else []


async def open_lorebook(core: Core, seat: Seat, which: str | int) -> OpenBook:
    """By name, or by the id that a button carries."""
    server_id = await _library(core, seat)
    async with core.db.read() as tx:
        return await _open(tx, await _find(tx, server_id, which))


async def attach(
    core: Core, seat: Seat, which: str | int, *, on: bool = True, to: Users = "chat"
) -> StoredBook:
    """To this chat, to every chat with its card, or to every chat of the server."""
    server_id = require_admin(seat, tr("choose a chat's lorebooks"))
    async with core.db.write() as tx:
        table = await (table_if_any if to == "server" else table_of)(tx, seat)
        # A chat keeps the book of a card that has left the library, and must be able to let it go.
        in_use = await library.books_in_chat(tx, table.chat.id) if table and not on else []
        book = await _find(tx, server_id, which, in_use)
        if table is None or to == "server":
            if not await library.set_everywhere(tx, book.id, on) and not on:
                raise PlayError(tr("“{name}” is not attached to the whole server.", name=book.name))
        elif to == "card":
            await _link(tx, table.chat, book, on=on)
        elif on:
            await library.attach(tx, table.chat.id, book.id)
        else:
            await _detach(tx, table.chat, book)
        return book


async def _link(tx: Tx, chat: Chat, book: StoredBook, *, on: bool) -> None:
    card = await lead_card(tx, chat.id)
    if on:
        await library.link_to_card(tx, card.id, book.id)
    elif not await library.unlink(tx, book.id, card_id=card.id):
        raise PlayError(
            tr("“{name}” is not attached to the card {card}.", name=book.name, card=card.name)
        )


async def _detach(tx: Tx, chat: Chat, book: StoredBook) -> None:
    was_attached = await library.detach(tx, book.id, chat_id=chat.id)
    if book in await library.books_in_chat(tx, chat.id):
        to = "server" if book.id in await library.used_everywhere(tx, chat.server_id) else "card"
        raise PlayError(
            tr("“{name}” is attached to the server, and so to all of its chats.", name=book.name)
            if to == "server"
            else tr(
                "“{name}” is attached to the card, and so to all of its chats.", name=book.name
            ),
            remedy=tr("Add `to:{to}` to detach it from there.", to=to),
        )
    if not was_attached:
        raise PlayError(tr("This chat does not use “{name}”.", name=book.name))


async def add_entry(
    core: Core,
    seat: Seat,
    book: str,
    *,
    title: str,
    keys: str,
    content: str,
    also: str = "",
    order: int | None = None,
) -> tuple[StoredBook, LoreEntry]:
    """Add to the book of that name, begun if there is none. With no keys it is constant."""
    server_id = await _library(core, seat)
    name = checked_name(book, of="lorebook")
    entry = _written(LoreEntry(), title, keys, also, content, order)
    async with core.db.write() as tx:
        stored = await _named_or_new(tx, server_id, name)
        await library.replace_entry(tx, stored.id, None, entry)
    return stored, entry


async def put_entry(
    core: Core, seat: Seat, book: str, entry: LoreEntry, old_label: str = ""
) -> StoredBook:
    """As `add_entry`, but one of the same label takes its text and keys, and keeps its rules."""
    server_id = await _library(core, seat)
    name, labels = checked_name(book, of="lorebook"), {name_key(entry.label), name_key(old_label)}
    async with core.db.write() as tx:
        stored = await _named_or_new(tx, server_id, name)
        entries = await library.entries_of(tx, stored.id)
        if old := next((one for one in entries if name_key(one.entry.label) in labels), None):
            entry = old.entry.model_copy(update={"content": entry.content, "keys": entry.keys})
        await library.replace_entry(tx, stored.id, old, entry)
    return stored


async def edit_entry(
    core: Core,
    seat: Seat,
    book_id: int,
    entry_id: int,
    *,
    title: str | None = None,
    keys: str | None = None,
    also: str | None = None,
    content: str | None = None,
    order: int | None = None,
    enabled: bool | None = None,
) -> LoreEntry:
    """What is not given stays as it is."""
    server_id = await _library(core, seat)
    async with core.db.write() as tx:
        old = (await _open(tx, await _find(tx, server_id, book_id))).entry_by_id(entry_id)
        entry = _written(old.entry, title, keys, also, content, order)
        if enabled is not None:
            entry = entry.model_copy(update={"enabled": enabled})
        await library.replace_entry(tx, book_id, old, entry)
    return entry


async def remove_entry(core: Core, seat: Seat, book: str, label: str) -> LoreEntry:
    server_id = await _library(core, seat)
    async with core.db.write() as tx:
        opened = await _open(tx, await _find(tx, server_id, book))
        old = opened.entry(label)
        await library.replace_entry(tx, opened.book.id, old, None)
    return old.entry


async def remove_lorebook(
    core: Core, seat: Seat, which: str | int, *, confirmed: bool = False
) -> StoredBook:
    server_id = await _library(core, seat)
    async with core.db.write() as tx:
        book = await _find(tx, server_id, which)
        if book.belongs_to_card:
            raise PlayError(
                tr("“{name}” is part of a card.", name=book.name),
                remedy=tr(
                    "Remove entries from it, detach it with `/lore attach`, or `/card remove`."
                ),
            )
        if not confirmed:
            raise ConfirmRemoval(await _open(tx, book))
        await library.set_removed(tx, book.id)
        await library.detach(tx, book.id, chat_id=None)
        await library.unlink(tx, book.id, card_id=None)
        await library.set_everywhere(tx, book.id, False)
    return book


async def _library(core: Core, seat: Seat) -> ServerId:
    server_id = require_admin(seat, tr("see or change lorebooks"))
    await stock(core.db, server_id)
    return server_id


async def _find(
    tx: Tx, server_id: ServerId, which: str | int, also: Sequence[StoredBook] = ()
) -> StoredBook:
    by_name = {book.name: book for book in (*await library.books_of(tx, server_id), *also)}
    if isinstance(which, str):
        return by_name[pick(which, by_name, of="lorebook", remedy=tr(_LIST_THEM))]
    for book in by_name.values():
        if book.id == which:
            return book
    raise Stale(tr("That lorebook is no longer in the library."), remedy=tr(_LIST_THEM))


async def _named_or_new(tx: Tx, server_id: ServerId, name: str) -> StoredBook:
    named = [b for b in await library.books_of(tx, server_id) if name_key(b.name) == name_key(name)]
    return named[0] if named else await _own_book(tx, server_id, name)


async def _own_book(tx: Tx, server_id: ServerId, name: str) -> StoredBook:
    """The book that was first given this name, apart from any card's; else a new one."""
    for book in await library.books_of(tx, server_id):
        if book.source_key == name_key(name):
            return book
    return await library.add_book(tx, server_id, name, name_key(name))


async def _open(tx: Tx, book: StoredBook) -> OpenBook:
    entries: dict[str, StoredEntry] = {}
    seen: Counter[str] = Counter()
    for stored in await library.entries_of(tx, book.id):
        label = shorten(one_line(stored.entry.label), MAX_NAME_LENGTH - 10)
        seen[name_key(label)] += 1
        count = seen[name_key(label)]
        entries[label if count == 1 else f"{label} [{count}]"] = stored
    return OpenBook(book, entries)


def _written(
    old: LoreEntry,
    title: str | None,
    keys: str | None,
    also: str | None,
    content: str | None,
    order: int | None,
) -> LoreEntry:
    changes: dict[str, object] = {}
    if order is not None:
        changes["order"] = order
    if title is not None:
        changes["title"] = one_line(title)
    if content is not None:
        changes["content"] = storable_text(content)
    if keys is not None:
        old = old.with_keys(keys)
    if also is not None and also != ", ".join(old.secondary_keys):
        changes["secondary_keys"] = split_keys(also)
    entry = LoreEntry.model_validate(old.model_dump() | changes)
    if not entry.content:
        raise PlayError(tr("An entry needs some content."))
    return entry
