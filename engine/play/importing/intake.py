"""Takes a parcel's files one at a time, each in its own transaction. No file stops the rest."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Self

from engine.cards.library import StoredCard
from engine.cards.reader import LoadedCard
from engine.cards.starters import stock
from engine.errors import PlayError, reported
from engine.files import quoted
from engine.locales import tr
from engine.lore import library as lore_library
from engine.lore.reader import LoadedLorebook
from engine.play.importing.books import Books
from engine.play.importing.cards import Cards
from engine.play.importing.chats import Chats
from engine.play.importing.index import file_key, spelling
from engine.play.importing.job import Job
from engine.play.importing.layout import Layout
from engine.play.importing.links import Links
from engine.play.importing.parcel import Parcel
from engine.play.importing.personas import take_personas
from engine.play.importing.presets import Presets, Scripts
from engine.play.importing.reading import ChatToCome, Unused, read_file
from engine.play.importing.tavern_settings import TavernSettings
from engine.store.database import Tx
from engine.story.chats import Chat, server_chats
from engine.story.settings import put_server_defaults, server_defaults
from engine.tavern import library as tavern_library
from engine.tavern.chat_file import LoadedChat
from engine.tavern.preset import LoadedPreset
from engine.tavern.scripts import LoadedScripts
from engine.zips import Member


class Intake:
    def __init__(
        self,
        job: Job,
        cards: Cards,
        books: Books,
        presets: Presets,
        scripts: Scripts,
        chats: list[Chat],
    ) -> None:
        self._job, self._report = job, job.report
        self._cards, self._books, self._presets, self._scripts = cards, books, presets, scripts
        self._links = Links(job, cards, books)
        self._chats = Chats(job, cards, self._links, chats)
        self._lone = False
        self._card: StoredCard | None = None

    @classmethod
    async def of(cls, job: Job) -> Self:
        db, server_id = job.to.db, job.to.server_id
        await stock(db, server_id)
        async with db.read() as tx:
            await job.recall(tx)
            books = Books(job, await lore_library.books_of(tx, server_id))
            await (cards := Cards(job, books)).catch_up(tx)
            return cls(
                job,
                cards,
                books,
                Presets(job, await tavern_library.presets_of(tx, server_id)),
                Scripts(job, await tavern_library.scripts_of(tx, server_id)),
                await server_chats(tx, server_id),
            )

    async def take(self, parcel: Parcel, *, card: StoredCard | None = None) -> list[Member]:
        """Returns the files that wait for an answer. `card` is the one for a lone chat."""
        self._lone, self._card = parcel.lone, card
        self._report.clashes, self._report.waiting_chats, self._report.stray = [], 0, None
        files = await asyncio.to_thread(self._worth_opening, parcel.files)
        # The name only says what is likely, which saves reading each chat twice.
        likely_chats = [one for one in files if one.path.lower().endswith(".jsonl")]
        others = [one for one in files if not one.path.lower().endswith(".jsonl")]
        put_off = [(one, why) for one in others if (why := await self._take(one, last_call=False))]
        # Cards first, since their chats follow them.
        late = [one for one, why in sorted(put_off, key=lambda pair: pair[1] is not LoadedCard)]
        waiting = [one for one in (*late, *likely_chats) if await self._take(one, last_call=True)]
        with self._reported(tr("The links to lorebooks")):
            await self._links.make()
        return waiting

    def card_from(self, file: Member) -> StoredCard | None:
        card = self._cards.of_file(file_key(file.path))
        return card if isinstance(card, StoredCard) else None

    def _worth_opening(self, files: Sequence[Member]) -> list[Member]:
        layout, kept = Layout([one.path for one in files]), []
        # What is in the settings is in use, so it comes before any export of the same.
        for file in sorted(files, key=lambda one: (not _is_settings(one), one.path)):
            if reason := layout.unopened(file.path, lone=self._lone):
                self._report.pass_over(file.path, reason)
            else:
                kept.append(file)
        return kept

    async def _take(self, file: Member, *, last_call: bool) -> type | None:
        """Returns what kind of thing it is if it has to wait."""
        path = file.path
        with self._reported(path):
            read = await asyncio.to_thread(read_file, file, lone=self._lone, chats=last_call)
            match read:
                case LoadedCard():
                    if not await self._cards.take(path, read, last_call=last_call):
                        return LoadedCard
                case LoadedChat():
                    if not await self._chats.take(path, read, lone=self._lone, card=self._card):
                        return LoadedChat
                case ChatToCome():
                    return LoadedChat
                case LoadedLorebook():
                    await self._books.take(path, read)
                case LoadedPreset():
                    await self._presets.take(path, read)
                case LoadedScripts():
                    await self._scripts.take(path, read)
                case TavernSettings():
                    await self._take_settings(path, read)
                case Unused():
                    self._report.pass_over(path, read.reason)
                    self._cards.unread(path)
        return None

    @contextmanager
    def _reported(self, path: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            why = (
                error
                if isinstance(error, PlayError)
                else reported(error, "a file could not be imported")
            ).message
            named = quoted(path, max_chars=300)
            self._report.refused.append(why if named in why else f"{named}: {why}")
            self._cards.unread(path)

    async def _take_settings(self, path: str, settings: TavernSettings) -> None:
        if settings.is_empty:
            self._report.pass_over(path, tr("It has no personas, regex scripts or lore settings."))
            return
        await take_personas(self._job, settings.personas)
        await self._scripts.take(path, settings.scripts)
        for book in settings.books_everywhere:
            self._links.want(book, "server", "", path)
        for card, books in settings.extra_books.items():
            for book in books:
                self._links.want(book, "card", spelling(card), card)
        async with self._job.to.db.write() as tx:
            await self._set_scan(tx, settings)
        self._report.note(path, settings.notes)

    async def _set_scan(self, tx: Tx, settings: TavernSettings) -> None:
        server_id = self._job.to.server_id
        chosen = await server_defaults(tx, server_id)
        old = chosen.get("lore_scan", {})
        if (new := old | settings.scan) != old:
            await put_server_defaults(tx, server_id, chosen | {"lore_scan": new})
            self._report.changes.append(
                tr("This server now scans lore by the World Info settings.")
            )


def _is_settings(file: Member) -> bool:
    return file.path.rpartition("/")[2].lower() == "settings.json"
