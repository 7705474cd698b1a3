"""Cards. One that the library has is left alone, and a different one of its name is asked about."""

import asyncio
import hashlib
import json
from dataclasses import dataclass, replace
from typing import Any

from engine.cards import library
from engine.cards.card import Card
from engine.cards.library import StoredCard
from engine.cards.notes import missing_book_note, world_of
from engine.cards.picture import make_avatar
from engine.cards.reader import LoadedCard
from engine.cards.writer import as_v3, export_picture, may_be_export
from engine.files import quoted
from engine.locales import tr
from engine.lore.book import Lorebook
from engine.play.cards import fit_notes
from engine.play.importing.books import Books
from engine.play.importing.contents import Contents, digest_of
from engine.play.importing.index import Index, file_key, key_of, library_name, spelling
from engine.play.importing.job import Job
from engine.play.importing.layout import folder_of
from engine.play.importing.named_books import book_to_export
from engine.store.database import Tx

# SillyTavern writes these into a card as it is used.
_BOOKKEEPING = ("chat", "avatar", "create_date", "fav")


@dataclass(frozen=True, slots=True)
class Absent:
    """A card of this import that is not in the library. Its chats go to no other."""

    path: str
    waits: bool


class Cards:
    def __init__(self, job: Job, books: Books) -> None:
        self._job, self._books, self._newest = job, books, 0
        self.index: Index[StoredCard] = Index()
        self.brought: dict[int, str] = {}
        """By id, the cards that this import holds, with the lorebook that each names."""
        self._contents = Contents(job, "card digest", self.index, _stored_digest)
        self._export_digests: dict[tuple[int, int], str] = {}
        self._by_file: dict[str, dict[str, StoredCard | Absent]] = {}
        """By what the spellings of a file's name have in common, and then by its own."""
        self._by_name: dict[str, dict[str, StoredCard | Absent]] = {}

    async def catch_up(self, tx: Tx) -> None:
        """Others may load cards while a long import runs."""
        for stored in await library.cards_of(tx, self._job.to.server_id, after=self._newest):
            self.index.add(stored)
            self._newest = stored.id

    async def take(self, path: str, loaded: LoadedCard, *, last_call: bool) -> bool:
        """Returns False if its name is taken, and that is not settled yet.

        What it may replace is known only at the `last_call`, once the other cards are in.
        """
        job, card = self._job, loaded.card
        digest = await asyncio.to_thread(_digest, card.raw)
        picture = hashlib.sha256(loaded.picture).hexdigest() if loaded.picture else None
        async with job.to.db.write() as tx:
            await self.catch_up(tx)
            twins = await self._contents.holding(tx, card.name, digest)
            stored = next(
                (one for one in twins if not picture or one.picture_digest in (None, picture)), None
            )
            whole = f"{digest}{picture or ''}"
            if stored and (stored.picture_digest or await self._pictured(tx, stored, loaded)):
                job.report.had("card", stored.name)
            elif stored:
                stored = await self._put(tx, loaded, stored.name, over=stored)
                job.report.changes.append(
                    tr("The card {name} now has its picture.", name=quoted(stored.name))
                )
            elif stored := self._contents.changed_since(card.name, whole, command="/card load"):
                job.report.had("card", stored.name)
            elif stored := await self._exported_as(tx, loaded, digest):
                job.report.had("card", stored.name)
                whole = ""  # Once the card has changed, this export is a different card.
            elif (rival := self._rival(path, card)) is None:
                stored = await self._load(tx, loaded, card.name)
            elif last_call and (job.same_name == "both" or rival.id in self.brought):
                stored = await self._load(tx, loaded, self.index.free_name(card.name))
                job.report.changes.append(
                    tr(
                        "Another card is called {rival}, so {path} is {new} in the library.",
                        rival=quoted(rival.name),
                        path=quoted(path),
                        new=quoted(stored.name),
                    )
                )
            elif last_call and job.same_name == "replace":
                await self._contents.forget(tx, rival)
                stored = await self._load(tx, loaded, rival.name, over=rival)
                job.report.changes.append(
                    tr(
                        "The card {name} was replaced, and keeps its chats.",
                        name=quoted(stored.name),
                    )
                )
            else:
                self._file(path, card.name, Absent(path, waits=True))
                job.report.clashes += [rival.name] * last_call
                return False
            if whole:
                await self._contents.remember(tx, card.name, whole, stored)
            self.brought[stored.id] = world_of(card)
            if self._file(path, card.name, stored):
                await job.remember(tx, "card", file_key(path), stored.id)
        return True

    def unread(self, path: str) -> None:
        if folder_of(path).lower() == "characters":
            self._file(path, "", Absent(path, waits=False))

    def of_file(self, name: str) -> StoredCard | Absent | None:
        """By its file's name, as SillyTavern's settings and chat folders refer to it.

        Another spelling of the name will do, if only one card's file has such a name.
        """
        earlier = self._earlier(name)
        own = self._by_file.get(key_of(name), {})
        if exact := own.get(spelling(name)) or earlier.get(spelling(name)):
            return exact
        alike = set((own or earlier).values())
        return alike.pop() if len(alike) == 1 else None

    def called(self, name: str) -> list[StoredCard | Absent]:
        """This import's own cards come before the library's."""
        own = self._by_name.get(key_of(name), {}).values()
        return list(dict.fromkeys(own or self.index.alike(name)))

    def _file(self, path: str, name: str, card: StoredCard | Absent) -> bool:
        """Returns whether the file's name now stands for this card."""
        if name:
            self._by_name.setdefault(key_of(name), {})[path] = card
        key = file_key(path)
        files = self._by_file.setdefault(key_of(key), {})
        first = files.get(key)
        its_own = isinstance(first, Absent) and first.path == path
        # Beside a PNG may lie an export of the card, and the chats are the PNG's.
        in_use = folder_of(path).lower() == "characters" and path.lower().endswith(".png")
        if first is None or its_own or in_use:
            files[key] = card
        return files[key] is card

    def _earlier(self, name: str) -> dict[str, StoredCard]:
        ids = self._job.spellings("card", name)
        return {key: card for key in ids if (card := self.index.get(ids[key]))}

    async def _exported_as(self, tx: Tx, loaded: LoadedCard, digest: str) -> StoredCard | None:
        """The card whose export, made now, would be this file."""
        if not may_be_export(loaded.card):
            return None
        for stored in self.index.alike(loaded.card.name):
            if (key := (stored.id, stored.revision)) not in self._export_digests:
                card = await self._job.to.cards.card(tx, stored)
                book, _ = await book_to_export(tx, stored, card)
                self._export_digests[key] = await asyncio.to_thread(_export_digest, card, book)
            if self._export_digests[key] == digest and await self._pictured(tx, stored, loaded):
                return stored
        return None

    async def _pictured(self, tx: Tx, stored: StoredCard, loaded: LoadedCard) -> bool:
        """Whether the file has no picture but what an export gets, which may be a silhouette."""
        if loaded.picture is None:
            return True
        card = await self._job.to.cards.card(tx, stored)
        image = await library.portrait_of(tx, stored)
        return loaded.picture == await asyncio.to_thread(
            lambda: make_avatar(export_picture(card, image), stored.name)
        )

    def _rival(self, path: str, card: Card) -> StoredCard | None:
        earlier = self.index.get(self._job.became("card", file_key(path)))
        if earlier and self.index.is_alike(earlier, card.name):
            return earlier
        return self.index.named(card.name)

    async def _load(
        self, tx: Tx, loaded: LoadedCard, name: str, *, over: StoredCard | None = None
    ) -> StoredCard:
        stored, card = await self._put(tx, loaded, name, over=over), loaded.card
        # Whether its lorebook is missing is known only at the end.
        notes = [note for note in loaded.notes if note != missing_book_note(world_of(card))]
        notes += fit_notes(card, self._job.to.config.context_tokens)
        self._job.report.load("card", stored.name, notes)
        return stored

    async def _put(
        self, tx: Tx, loaded: LoadedCard, name: str, *, over: StoredCard | None
    ) -> StoredCard:
        card = replace(loaded.card, name=library_name(name))
        stored = await library.write_card(
            tx,
            self._job.to.server_id,
            card,
            loaded.picture,
            loaded.portrait,
            old=over and await library.get_card(tx, over.id),
            book_names=self._books.index.taken(name),
        )
        if over is None:
            self._books.note_own(stored.lorebook_id, stored.name)
        self.index.add(stored)
        return stored


async def _stored_digest(tx: Tx, stored: StoredCard) -> str:
    text = await library.card_text(tx, stored)
    return await asyncio.to_thread(lambda: _digest(json.loads(text)))


def _export_digest(card: Card, book: Lorebook) -> str:
    return _digest(as_v3(card, book))


def _digest(raw: dict[str, Any]) -> str:
    return digest_of([_essence(raw)])


def _essence(raw: dict[str, Any]) -> dict[str, Any]:
    return {
        name: _essence(value)
        if name in ("data", "extensions") and isinstance(value, dict)
        else value
        for name, value in raw.items()
        if name not in _BOOKKEEPING
    }
