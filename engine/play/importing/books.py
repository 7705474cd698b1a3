"""Lorebooks. A different one whose name is taken is kept beside the old, unless told otherwise."""

from engine.files import quoted, stem
from engine.lore import library
from engine.lore.book import Lorebook
from engine.lore.library import StoredBook
from engine.lore.reader import LoadedLorebook
from engine.names import name_key, name_keys
from engine.play.importing.index import Index, key_of
from engine.play.importing.job import Job
from engine.play.importing.layout import folder_of
from engine.store.database import Tx
from engine.world.value_notes import lorebook_value_notes


class Books:
    def __init__(self, job: Job, known: list[StoredBook]) -> None:
        self._job = job
        self.index = Index(known)
        self._by_source = {book.source_key: book for book in known}
        self._claimed: set[int] = set()

    async def take(self, path: str, loaded: LoadedLorebook) -> None:
        job, book = self._job, loaded.book
        # In SillyTavern a lorebook goes by its file's name, whatever is written inside.
        name = stem(path) if folder_of(path).lower() == "worlds" else book.name
        async with job.to.db.write() as tx:
            if stored := await self._same(tx, name, book):
                job.report.had("lorebook", stored.name)
            else:
                stored = await self._place(tx, path, name)
                await library.fill_from_file(tx, stored.id, book)
                notes = (*loaded.notes, *lorebook_value_notes(loaded.book))
                job.report.load("lorebook", stored.name, notes)
            self._claimed.add(stored.id)
            for key in {key_of(stem(path)), key_of(name)}:
                if key not in job.report.book_keys or folder_of(path).lower() == "worlds":
                    job.report.book_keys.add(key)
                    await job.remember(tx, "lorebook", key, stored.id)

    def note_own(self, book_id: int, card_name: str) -> None:
        """A new card's own book has taken a name."""
        self.index.add(StoredBook(book_id, self.index.free_name(card_name), None, revision=1))

    def called(self, name: str) -> StoredBook | None:
        key = key_of(name)
        imported = self.index.get(self._job.became("lorebook", key))
        book = imported or self._by_source.get(key) or self.index.named(name)
        return None if book is None or book.belongs_to_card else book

    def is_version(self, book: StoredBook, name: str) -> bool:
        """Whether it came as the book of that name. "Lore (2)" may be a book in its own right."""
        own = key_of(book.name)
        by_itself = self._job.became("lorebook", own) == book.id
        return key_of(name) == own or (key_of(name) in name_keys(book.name) and not by_itself)

    async def _same(self, tx: Tx, name: str, book: Lorebook) -> StoredBook | None:
        wanted = [entry.raw for entry in book.entries]
        for stored in dict.fromkeys([*self.index.alike(name), *self.index.alike(book.name)]):
            if stored.belongs_to_card:
                continue
            held = await library.entries_of(tx, stored.id)
            if [one.entry.raw for one in held if one.from_file] == wanted:
                return stored
        return None

    async def _place(self, tx: Tx, path: str, name: str) -> StoredBook:
        job, old = self._job, self.called(name)
        if old and job.same_name == "replace" and old.id not in self._claimed:
            job.report.changes.append(f"The lorebook {quoted(old.name)} was replaced.")
            return old
        # `/lore load` updates the book that has the file's name as its source.
        source = name_key(self.index.free_name(name)) if old else key_of(name)
        stored = await library.add_book(tx, job.to.server_id, name, source, self.index.taken(name))
        self.index.add(stored)
        self._by_source.setdefault(source, stored)
        if name_key(stored.name) != key_of(name):
            job.report.changes.append(
                f"{'Another' if old else 'A card’s own'} lorebook is called {quoted(name)}, so"
                f" {quoted(path)} is {quoted(stored.name)} in the library."
            )
        return stored
