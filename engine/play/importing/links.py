"""Joins lorebooks to the cards, the chats and the server that name them, whichever came first."""

from typing import Literal

import sqlalchemy as sa

from engine.cards.library import StoredCard
from engine.cards.tables import card_revisions, cards
from engine.files import quoted
from engine.locales import tr
from engine.lore import library
from engine.lore.book import Lorebook
from engine.lore.library import StoredBook
from engine.play.importing.books import Books
from engine.play.importing.cards import Cards
from engine.play.importing.index import key_of, library_name
from engine.play.importing.job import Job
from engine.play.tables import wanted_links
from engine.store.database import Tx
from engine.story import tables
from engine.story.ids import ChatId

Wanting = Literal["card", "chat", "server"]

_WORLD = card_revisions.c.raw[("data", "extensions", "world")].as_string()
_WORLDS = sa.select(cards.c.id, _WORLD).where(
    card_revisions.c.card_id == cards.c.id, card_revisions.c.revision == cards.c.revision
)


class Links:
    def __init__(self, job: Job, cards: Cards, books: Books) -> None:
        self._job, self._cards, self._books = job, cards, books
        self._asked: dict[tuple[str, str, str], str] = {}

    def want(self, book: str, kind: Wanting, key: str, by: str) -> None:
        """`key` is a card's file's, or a chat's id. `by` is what the report calls it."""
        self._asked[library_name(book), kind, key] = by

    async def keep(self, tx: Tx, book: str, kind: Wanting, key: str) -> None:
        """Store a wish at once, so that the next import grants it if this one is cut short."""
        server_id = self._job.to.server_id
        await tx.insert_new(
            wanted_links, server_id=server_id, book=library_name(book), kind=kind, key=key
        )

    async def make(self) -> None:
        db, server_id = self._job.to.db, self._job.to.server_id
        async with db.read() as tx:
            query = sa.select(*wanted_links.c["book", "kind", "key"]).filter_by(server_id=server_id)
            earlier = {(row.book, row.kind, row.key) for row in await tx.rows(query)}
            query = _WORLDS.where(cards.c.server_id == server_id)
            named = await tx.rows(query) if self._job.report.book_keys else ()
        worlds = {
            row[0]: str(row[1])
            for row in named
            if key_of(str(row[1])) in self._job.report.book_keys
        }
        for card_id, world in (worlds | self._cards.brought).items():
            if world and (card := self._cards.index.get(card_id)):
                async with db.write() as tx:
                    await self._link_world(tx, card, world)
        for wish in dict.fromkeys([*sorted(earlier), *self._asked]):
            row = dict(zip(("book", "kind", "key"), wish, strict=True), server_id=server_id)
            book = self._books.called(wish[0])
            if book is None and wish in self._asked:
                self._missing(self._asked[wish], wish[0])
            if book is None and wish in earlier:
                continue
            async with db.write() as tx:
                if book and await self._grant(tx, book, *wish):
                    await tx.run(wanted_links.delete().filter_by(**row))
                else:
                    await tx.insert_new(wanted_links, **row)
        self._asked.clear()
        self._cards.brought = dict.fromkeys(self._cards.brought, "")

    async def _link_world(self, tx: Tx, card: StoredCard, world: str) -> None:
        """SillyTavern sends the book that a card names, and never the copy inside the card."""
        inside, book = (await self._job.to.cards.card(tx, card)).book, self._books.called(world)
        if book is None:
            if not inside:
                self._missing(card.name, world)
            return
        linked = [
            b for b in await library.linked_to_card(tx, card.id) if self._books.is_version(b, world)
        ]
        if linked and card.id not in self._cards.brought:
            return
        own = [one.entry for one in await library.entries_of(tx, card.lorebook_id) if one.from_file]
        if own and key_of(world) not in self._job.report.book_keys:
            # The card is the newer, and a book of that name may have nothing to do with it.
            for twin in linked:
                await library.unlink(tx, twin.id, card_id=card.id)
            return
        if own and not (inside and list(inside.entries) == own):
            self._job.report.note(card.name, [_edited(book)])
            return
        if own:
            await library.fill_from_file(tx, card.lorebook_id, Lorebook(name=card.name))
        await self._link(tx, card, book, world, instead=tr("the copy inside it") if own else "")

    async def _grant(self, tx: Tx, book: StoredBook, name: str, kind: str, key: str) -> bool:
        """Returns False if its card is still to come."""
        changes = self._job.report.changes
        if kind == "card":
            if not isinstance(card := self._cards.of_file(key), StoredCard):
                return False
            await self._link(tx, card, book, name)
        elif kind == "chat":
            chat = await tx.value(sa.select(tables.chats.c.name).filter_by(id=int(key)))
            if chat is not None and await library.attach(tx, ChatId(int(key)), book.id):
                changes.append(
                    tr(
                        "The chat {chat} uses the lorebook {name}.",
                        chat=quoted(chat),
                        name=quoted(book.name),
                    )
                )
        elif await library.set_everywhere(tx, book.id, True):
            changes.append(
                tr("Every chat of this server uses the lorebook {name}.", name=quoted(book.name))
            )
            for old in self._books.index.alike(name):
                older = old.id != book.id and self._books.is_version(old, name)
                if older and await library.set_everywhere(tx, old.id, False):
                    changes.append(
                        tr("The older {name} is no longer on in every chat.", name=quoted(old.name))
                    )
        return True

    async def _link(
        self, tx: Tx, card: StoredCard, book: StoredBook, name: str, instead: str = ""
    ) -> None:
        if await library.link_to_card(tx, card.id, book.id):
            for old in await library.linked_to_card(tx, card.id):
                if old.id != book.id and self._books.is_version(old, name):
                    await library.unlink(tx, old.id, card_id=card.id)
                    instead = quoted(old.name)
            self._job.report.changes.append(
                tr(
                    "The card {card} uses the lorebook {book}, in place of {instead}.",
                    card=quoted(card.name),
                    book=quoted(book.name),
                    instead=instead,
                )
                if instead
                else tr(
                    "The card {card} uses the lorebook {book}.",
                    card=quoted(card.name),
                    book=quoted(book.name),
                )
            )

    def _missing(self, by: str, book: str) -> None:
        note = tr(
            "The lorebook {book} is named but not here. Import it, and it is linked.",
            book=quoted(book),
        )
        self._job.report.note(by, [note])


def _edited(book: StoredBook) -> str:
    return tr(
        "The card's own lore was edited here, so it is used in place of {name}, which the card"
        " names.",
        name=quoted(book.name),
    )
