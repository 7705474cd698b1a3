"""A world's card and lorebooks: out of a library, and into one with nothing there overwritten."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import sqlalchemy as sa

from engine.archive.world import Book, Dossier, ShelvedEntry
from engine.canon import attachments
from engine.cards import library as cards
from engine.cards.library import CardCache, StoredCard
from engine.lore import library as lore
from engine.lore.book import Lorebook, LoreEntry
from engine.lore.library import StoredBook
from engine.lore.tables import lorebooks
from engine.names import MAX_NAME_LENGTH, name_key, name_keys, shorten, unused_name
from engine.store.database import Tx
from engine.story.chats import Chat
from engine.story.ids import ChatId, ServerId


async def dossiers_of(
    tx: Tx, cache: CardCache, chat_id: ChatId, cast: Sequence[StoredCard]
) -> list[Dossier]:
    """For each card. The first has the chat's books that came with none of the others."""
    in_chat = {book.id: book.name for book in await lore.books_in_chat(tx, chat_id)}
    linked = [{b.id: b.name for b in await lore.linked_to_card(tx, one.id)} for one in cast]
    brought = {one.lorebook_id for one in cast}.union(*linked[1:]) - linked[0].keys()
    books = [{id_: name for id_, name in in_chat.items() if id_ not in brought}, *linked[1:]]
    return [
        await _dossier(tx, cache, stored, names, of_card, attached=stored.lorebook_id in in_chat)
        for stored, names, of_card in zip(cast, books, linked, strict=True)
    ]


async def _dossier(
    tx: Tx,
    cache: CardCache,
    stored: StoredCard,
    names: Mapping[int, str],
    of_card: Collection[int],
    *,
    attached: bool,
) -> Dossier:
    own = await _book(tx, stored.lorebook_id)
    own.attached = attached
    by_name = sorted(names, key=names.__getitem__)
    ids = list(dict.fromkeys([stored.lorebook_id, *by_name]))
    others = [await _book(tx, book_id, names[book_id]) for book_id in ids[1:]]
    linked = tuple(at for at, book_id in enumerate(ids) if at and book_id in of_card)
    order = () if ids == sorted(ids) else tuple(sorted(range(len(ids)), key=ids.__getitem__))
    card, picture = await cache.card(tx, stored), await cache.picture(tx, stored)
    return Dossier(card, picture, own, others, linked, order)


async def shelve(
    tx: Tx, cache: CardCache, chat: Chat, dossier: Dossier, labels: Mapping[int, str]
) -> StoredCard:
    """Cast the card in the chat, with its books. What the library already has is used as it is.

    `labels` are its canons' ids, with whom it plays in each.
    """
    library = await cards.cards_of(tx, chat.server_id)
    cast = {one.stored.id for one in await cards.castings(tx, chat.id)}
    free = [card for card in library if card.id not in cast]
    stored, ids = await _same_card(tx, cache, free, dossier, labels)
    # A scan takes books in the order in which the library gained them.
    for at in dossier.order or range(len(dossier.books) + 1):
        if at == 0 and stored is None:
            name = shorten(dossier.card.name, MAX_NAME_LENGTH)
            name = unused_name(name, (card.name for card in library))
            renamed = replace(dossier.card, name=name, book=None)
            stored = await cards.put_card(tx, chat.server_id, renamed, dossier.picture)
            await _fill(tx, ids.setdefault(0, stored.lorebook_id), dossier.own_book)
            for canon_id, label in labels.items():
                await attachments.attach_card(tx, canon_id, stored.id, label)
        elif at not in ids:
            ids[at] = await _shelve_book(tx, chat.server_id, dossier.books[at - 1], ids.values())
    assert stored is not None
    await cards.cast_in(tx, chat.id, stored)
    if not dossier.own_book.attached:
        await lore.detach(tx, stored.lorebook_id, chat_id=chat.id)
    for at in range(1, len(ids)):
        if at in dossier.linked:
            await lore.link_to_card(tx, stored.id, ids[at])
        else:
            await lore.attach(tx, chat.id, ids[at])
    return stored


async def _same_card(
    tx: Tx, cache: CardCache, library: list[StoredCard], dossier: Dossier, labels: Mapping[int, str]
) -> tuple[StoredCard | None, dict[int, int]]:
    """With the ids of its books, by their places in the dossier.

    One that lacks a linked book or a canon is another card, as either would reach its other chats.
    """
    for stored in library:
        if (
            alike(stored.name, shorten(dossier.card.name, MAX_NAME_LENGTH))
            and (await cache.card(tx, stored)).raw == dossier.card.raw
            and await cache.picture(tx, stored) == dossier.picture
            and await _holds(tx, stored.lorebook_id, dossier.own_book)
            and labels.items() <= (await attachments.labels_of(tx, stored.id)).items()
        ):
            linked, ids = await lore.linked_to_card(tx, stored.id), {0: stored.lorebook_id}
            for at in dossier.linked:
                if book_id := await _same_book(tx, linked, dossier.books[at - 1], ids.values()):
                    ids[at] = book_id
            if len(ids) > len(dossier.linked):
                return stored, ids
    return None, {}


async def _same_book(
    tx: Tx, library: list[StoredBook], book: Book, taken: Collection[int]
) -> int | None:
    for stored in sorted(library, key=lambda stored: stored.name != book.name):
        free = stored.id not in taken and alike(stored.name, book.name)
        if free and await _holds(tx, stored.id, book):
            return stored.id
    return None


async def _shelve_book(tx: Tx, server_id: ServerId, book: Book, taken: Collection[int]) -> int:
    library = await lore.books_of(tx, server_id)
    if book_id := await _same_book(tx, library, book, taken):
        return book_id
    name = unused_name(book.name, (stored.name for stored in library))
    added = await lore.add_book(tx, server_id, name, name_key(name))
    await _fill(tx, added.id, book)
    return added.id


def alike(in_library: str, name: str) -> bool:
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
