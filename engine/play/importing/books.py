"""Lorebooks. A different one whose name is taken is kept beside the old, unless told otherwise."""

import asyncio
from collections.abc import Iterable

from engine.files import quoted, stem
from engine.locales import tr
from engine.lore import library
from engine.lore.book import LoreEntry
from engine.lore.library import StoredBook
from engine.lore.reader import LoadedLorebook
from engine.names import name_key, name_keys
from engine.play.importing.contents import Contents, digest_of, file_digest_key
from engine.play.importing.index import Index, key_of, spelling
from engine.play.importing.job import Job
from engine.play.importing.layout import folder_of
from engine.play.tables import imported_files
from engine.store.database import Tx
from engine.story.ids import ServerId


class Books:
    def __init__(self, job: Job, known: list[StoredBook]) -> None:
        self._job = job
        self.index = Index(known)
        self._by_source = {book.source_key: book for book in known}
        self._claimed: set[int] = set()
        self._spelled: set[str] = set()
        self._contents = Contents(job, "lorebook digest", self.index, _stored_digest)

    async def take(self, path: str, loaded: LoadedLorebook) -> None:
        job, book = self._job, loaded.book
        # In SillyTavern a lorebook goes by its file's name, whatever is written inside.
        in_use = folder_of(path).lower() == "worlds"
        name = stem(path) if in_use else book.name
        digest = await asyncio.to_thread(book_digest, book.entries)
        async with job.to.db.write() as tx:
            if stored := await self._same(tx, [name, book.name], digest):
                job.report.had("lorebook", stored.name)
            else:
                stored = await self._place(tx, path, name)
                await library.fill_from_file(tx, stored.id, book)
                job.report.load("lorebook", stored.name, loaded.notes)
            await self._contents.remember(tx, name, digest, stored)
            self._claimed.add(stored.id)
            for called in {spelling(stem(path)), spelling(name)}:
                if in_use or key_of(called) not in job.report.book_keys:
                    job.report.book_keys.add(key_of(called))
                    await job.remember(tx, "lorebook", key_of(called), stored.id)
                if in_use or called not in self._spelled:
                    self._spelled.add(called)
                    await job.remember(tx, "lorebook name", called, stored.id)

    def note_own(self, book_id: int, card_name: str) -> None:
        """A new card's own book has taken a name."""
        self.index.add(StoredBook(book_id, self.index.free_name(card_name), None, revision=1))

    def called(self, name: str) -> StoredBook | None:
        key = key_of(name)
        exact = self.index.get(self._job.became("lorebook name", spelling(name)))
        imported = exact or self.index.get(self._job.became("lorebook", key))
        book = imported or self._by_source.get(key) or self.index.named(name)
        return None if book is None or book.belongs_to_card else book

    def is_version(self, book: StoredBook, name: str) -> bool:
        """Whether it came as the book of that name. "Lore (2)" may be a book in its own right."""
        spellings = self._job.spellings("lorebook name", name)
        if spelling(name) in spellings and book.id in spellings.values():
            return spellings[spelling(name)] == book.id
        own = key_of(book.name)
        by_itself = self._job.became("lorebook", own) == book.id
        return key_of(name) == own or (key_of(name) in name_keys(book.name) and not by_itself)

    async def _same(self, tx: Tx, names: list[str], digest: str) -> StoredBook | None:
        for name in names:
            if found := await self._contents.holding(tx, name, digest):
                return found[0]
        changed = (self._contents.changed_since(n, digest, command="/lore load") for n in names)
        return next(filter(None, changed), None)

    async def _place(self, tx: Tx, path: str, name: str) -> StoredBook:
        job, old = self._job, self.called(name)
        if old and job.same_name == "replace" and old.id not in self._claimed:
            job.report.changes.append(
                tr("The lorebook {name} was replaced.", name=quoted(old.name))
            )
            await self._contents.forget(tx, old)
            self.index.add(old)
            return old
        # `/lore load` updates the book that has the file's name as its source.
        free = self.index.free_name(name)
        source = name_key(free) if old else key_of(name)
        stored = await library.add_book(tx, job.to.server_id, free, source, taken=[])
        self.index.add(stored)
        self._by_source.setdefault(source, stored)
        if name_key(stored.name) != key_of(name):
            new = quoted(stored.name)
            job.report.changes.append(
                tr(
                    "Another lorebook is called {name}, so {path} is {new} in the library.",
                    name=quoted(name),
                    path=quoted(path),
                    new=new,
                )
                if old
                else tr(
                    "A card’s own lorebook is called {name}, so {path} is {new} in the library.",
                    name=quoted(name),
                    path=quoted(path),
                    new=new,
                )
            )
        return stored


def book_digest(entries: Iterable[LoreEntry]) -> str:
    return digest_of(entry.raw for entry in entries)


async def remember_file(tx: Tx, server_id: ServerId, name: str, digest: str, book_id: int) -> None:
    """For a book that was loaded by itself, so that an import knows its file again."""
    key = file_digest_key(name, digest)
    await tx.put(
        imported_files, server_id=server_id, kind="lorebook digest", key=key, target_id=book_id
    )


async def _stored_digest(tx: Tx, stored: StoredBook) -> str:
    if stored.belongs_to_card:
        return ""
    held = await library.entries_of(tx, stored.id)
    return await asyncio.to_thread(book_digest, [one.entry for one in held if one.from_file])
