"""A world's card and lorebooks: out of a library, and into one with nothing there overwritten."""

from dataclasses import replace

import sqlalchemy as sa

from engine.archive.world import Book, Canon, ShelvedEntry
from engine.cards import library as cards
from engine.cards.library import CardCache, StoredCard
from engine.lore import library as lore
from engine.lore.book import Lorebook, LoreEntry
from engine.lore.tables import lorebooks
from engine.names import MAX_NAME_LENGTH, name_key, name_keys, shorten, unused_name
from engine.store.database import Tx
from engine.story.chats import Chat
from engine.story.ids import ChatId


async def canon_of(tx: Tx, cache: CardCache, chat_id: ChatId) -> Canon:
    stored = await cards.lead_card(tx, chat_id)
    attached = {book.id: book.name for book in await lore.books_in_chat(tx, chat_id)}
    own = await _book(tx, stored.lorebook_id)
    own.attached = attached.pop(stored.lorebook_id, None) is not None
    others = [await _book(tx, book_id, name) for book_id, name in attached.items()]
    others.sort(key=lambda book: book.name)
    return Canon(await cache.card(tx, stored), await cache.picture(tx, stored), own, others)


async def shelve(tx: Tx, cache: CardCache, chat: Chat, canon: Canon) -> StoredCard:
    """Cast the card in the chat, with its books. What the library already has is used as it is."""
    library = await cards.cards_of(tx, chat.server_id)
    stored = await _same_card(tx, cache, library, canon)
    if stored is None:
        name = unused_name(shorten(canon.card.name, MAX_NAME_LENGTH), (c.name for c in library))
        renamed = replace(canon.card, name=name, book=None)
        stored = await cards.put_card(tx, chat.server_id, renamed, canon.picture)
        await _fill(tx, stored.lorebook_id, canon.own_book)
    await cards.cast_in(tx, chat.id, stored)
    if not canon.own_book.attached:
        await lore.detach(tx, stored.lorebook_id, chat_id=chat.id)
    for book in canon.books:
        await _attach(tx, chat, book)
    return stored


async def _same_card(
    tx: Tx, cache: CardCache, library: list[StoredCard], canon: Canon
) -> StoredCard | None:
    for stored in library:
        if (
            _alike(stored.name, shorten(canon.card.name, MAX_NAME_LENGTH))
            and (await cache.card(tx, stored)).raw == canon.card.raw
            and await cache.picture(tx, stored) == canon.picture
            and await _holds(tx, stored.lorebook_id, canon.own_book)
        ):
            return stored
    return None


async def _attach(tx: Tx, chat: Chat, book: Book) -> None:
    library = await lore.books_of(tx, chat.server_id)
    for stored in sorted(library, key=lambda stored: stored.name != book.name):
        same = _alike(stored.name, book.name) and await _holds(tx, stored.id, book)
        if same and await lore.attach(tx, chat.id, stored.id):
            return
    name = unused_name(book.name, (stored.name for stored in library))
    added = await lore.add_book(tx, chat.server_id, name, name_key(name))
    await _fill(tx, added.id, book)
    await lore.attach(tx, chat.id, added.id)


def _alike(in_library: str, name: str) -> bool:
    """An earlier import may have numbered it."""
    return name_key(name) in name_keys(in_library)


async def _book(tx: Tx, book_id: int, name: str = "") -> Book:
    entries = [
        ShelvedEntry(**stored.entry.model_dump(), from_file=stored.from_file)
        for stored in await lore.entries_of(tx, book_id)
    ]
    raw = await tx.value(sa.select(lorebooks.c.raw).filter_by(id=book_id))
    return Book(name=name, raw=raw, entries=entries)


async def _holds(tx: Tx, book_id: int, book: Book) -> bool:
    stored = await _book(tx, book_id)
    return (stored.raw, stored.entries) == (book.raw, book.entries)


async def _fill(tx: Tx, book_id: int, book: Book) -> None:
    entries = [(one.from_file, LoreEntry(**one.model_dump())) for one in book.entries]
    loaded = tuple(entry for from_file, entry in entries if from_file)
    await lore.fill_from_file(tx, book_id, Lorebook(name=book.name, entries=loaded, raw=book.raw))
    for entry in (entry for from_file, entry in entries if not from_file):
        await lore.replace_entry(tx, book_id, None, entry)
