"""A chat's lorebooks, ready to scan.

A transaction only fetches their text. Parsing and indexing wait for the first use, which blocks
and so belongs in a thread.
"""

import json
from collections.abc import Awaitable, Callable, Iterable, Sequence
from functools import partial
from itertools import count
from threading import Lock
from typing import Any, Self
from weakref import WeakValueDictionary

from cachetools import LRUCache

from engine.file_fields import Fields
from engine.lore import library
from engine.lore.activation import activate
from engine.lore.book import Lorebook, LoreEntry
from engine.lore.entries import is_card_entry
from engine.lore.library import BookInUse
from engine.lore.settings import ScanSettings, scan_settings
from engine.lore.situation import Activation, Fired, Situation
from engine.lore.stack import Ready, Stack
from engine.prompt.macros import with_char
from engine.store.database import Tx
from engine.story.ids import ChatId

__all__ = ["Activation", "Fired", "ScanSettings", "Shelf", "Shelves", "Situation", "scan_settings"]

_Numbered = Sequence[tuple[int, LoreEntry]]
_Parse = Callable[[], tuple[dict[str, Any], _Numbered]]


class _Book:
    """One revision of a book, parsed once for all the shelves that hold it."""

    def __init__(self, parse: _Parse) -> None:
        """`parse` gives the book's own fields, and its entries with their ids."""
        self._parse: _Parse | None = parse
        self._may_recurse = True
        self._entries: _Numbered = ()
        self._ready: dict[bool, list[Ready]] = {}
        self._lock = Lock()

    def entries(self) -> _Numbered:
        with self._lock:
            if self._parse:
                (raw, self._entries), self._parse = self._parse(), None
                own = Fields(raw.get("data"), raw)
                self._may_recurse = own.flag("recursive_scanning") is not False
            return self._entries

    def ready(self, *, exact: bool) -> list[Ready]:
        entries = self.entries()
        with self._lock:
            if exact not in self._ready:
                in_order = _as_tavern_lists(entries) if exact else entries
                self._ready[exact] = [
                    Ready.of(*one, exact=exact, may_recurse=self._may_recurse) for one in in_order
                ]
            return self._ready[exact]


class Shelf:
    """Its methods block, and may be called from any thread."""

    def __init__(
        self, of_card: Sequence[_Book], others: Sequence[_Book], books: Sequence[BookInUse] = ()
    ) -> None:
        self.revisions = {f"lorebook:{book.id}": book.revision for book in books}
        self._of_card, self._others = of_card, others
        self._stacks: LRUCache[tuple[object, ...], Stack] = LRUCache(4)
        self._lock = Lock()

    @classmethod
    def of_books(cls, card_book: Lorebook | None, other_books: Iterable[Lorebook] = ()) -> Self:
        numbers = count()

        def shelved(book: Lorebook) -> _Book:
            entries = [(next(numbers), entry) for entry in book.entries]
            return _Book(lambda: (book.raw, entries))

        return cls([shelved(card_book)] if card_book else [], list(map(shelved, other_books)))

    def entries(self) -> list[LoreEntry]:
        """As they are stored, those that are switched off included. The card's come first."""
        return [entry for book in (*self._of_card, *self._others) for _, entry in book.entries()]

    def activate(self, situation: Situation, settings: ScanSettings) -> Activation:
        return activate(self.stack(settings), situation, settings)

    def built_stack(self, settings: ScanSettings) -> Stack | None:
        """This one never blocks."""
        if not self._lock.acquire(blocking=False):
            return None
        try:
            return self._stacks.get(_stack_key(settings))
        finally:
            self._lock.release()

    def stack(self, settings: ScanSettings) -> Stack:
        key = _stack_key(settings)
        with self._lock:
            if key not in self._stacks:
                of_card, others = (
                    [one for book in books for one in book.ready(exact=settings.exact)]
                    for books in (self._of_card, self._others)
                )
                self._stacks[key] = Stack(of_card, others, settings)
            return self._stacks[key]


def _stack_key(settings: ScanSettings) -> tuple[object, ...]:
    return (settings.exact, settings.case_sensitive, settings.whole_words, settings.strategy)


class Shelves:
    """The shelves of the chats that were played lately, keyed by their books' revisions."""

    def __init__(self, speaker_of: Callable[[Tx, int], Awaitable[str]] | None = None) -> None:
        """`speaker_of` names a card, whose books' `{{char}}` it is whoever of a cast speaks."""
        self._speaker_of = speaker_of
        self._shelves: LRUCache[tuple[BookInUse, ...], Shelf] = LRUCache(128)
        self._books: WeakValueDictionary[tuple[int, int, str], _Book] = WeakValueDictionary()

    async def of_chat(self, tx: Tx, chat_id: ChatId) -> Shelf:
        books = tuple(await library.books_in_use(tx, chat_id))
        shelf = self._shelves.get(books)
        if shelf is None:
            of_card = [await self._book(tx, book) for book in books if book.of_card]
            others = [await self._book(tx, book) for book in books if not book.of_card]
            shelf = self._shelves[books] = Shelf(of_card, others, books)
        return shelf

    async def _book(self, tx: Tx, stored: BookInUse) -> _Book:
        char = ""
        if stored.card_id and self._speaker_of:
            char = await self._speaker_of(tx, stored.card_id)
        book = self._books.get(key := (stored.id, stored.revision, char))
        if book is None:
            texts = await library.book_text(tx, stored.id), await library.entry_texts(tx, stored.id)
            book = self._books[key] = _Book(partial(_parsed, *texts, char))
        return book


def _parsed(
    own: str, entries: list[tuple[int, str]], char: str
) -> tuple[dict[str, Any], _Numbered]:
    # The library that wrote them reads them: pydantic's own refuses deep nesting.
    parsed = [(n, LoreEntry(**json.loads(text))) for n, text in entries]
    return json.loads(own), [(n, _about(char, entry)) for n, entry in parsed] if char else parsed


def _about(char: str, entry: LoreEntry) -> LoreEntry:
    named = partial(with_char, name=char)
    texts = {"title": named(entry.title), "content": named(entry.content)}
    keys = {name: tuple(map(named, getattr(entry, name))) for name in ("keys", "secondary_keys")}
    return entry.model_copy(update={**texts, **keys})


def _as_tavern_lists(entries: _Numbered) -> _Numbered:
    """SillyTavern files a card's entries by their ids, which settles ties of order."""

    def filed_at(position: int) -> int:
        raw = entries[position][1].raw
        return raw["id"] if isinstance(raw.get("id"), int) and is_card_entry(raw) else position

    return [entries[position] for position in sorted(range(len(entries)), key=filed_at)]
