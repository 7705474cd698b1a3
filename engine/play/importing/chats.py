"""Chats, each given to its card: by the folder that it lies in, and then by name."""

import asyncio
from itertools import chain

from engine.cards.library import StoredCard
from engine.errors import BadFile
from engine.file_fields import Fields
from engine.files import quoted, stem
from engine.locales import tr
from engine.names import name_key
from engine.play.chat_import import import_chat, usual_kit
from engine.play.importing.cards import Absent, Cards
from engine.play.importing.contents import digest_of
from engine.play.importing.index import Index
from engine.play.importing.job import Job
from engine.play.importing.layout import folder_of
from engine.play.importing.links import Links
from engine.play.importing.personas import at_hand
from engine.store.database import Tx
from engine.story import players
from engine.story.chats import Chat
from engine.story.players import Persona
from engine.tavern.chat import Message, TavernChat
from engine.tavern.chat_file import LoadedChat, own_book_note
from engine.tavern.library import Kit
from engine.tavern.options import AuthorNote


class Chats:
    def __init__(self, job: Job, cards: Cards, links: Links, known: list[Chat]) -> None:
        self._job, self._cards, self._links = job, cards, links
        self._index = Index(known)
        self._worn: dict[str, str] | None = None
        self._kit: Kit | None = None

    async def take(
        self, path: str, loaded: LoadedChat, *, lone: bool, card: StoredCard | None
    ) -> bool:
        """Returns False if it waits for an answer about its card."""
        report = self._job.report
        digest = await asyncio.to_thread(_digest, loaded.chat, path)
        found = self._candidates(path, loaded.character_name)
        if card and (lone or len(found) != 1):
            found = [card]
        one = found[0] if len(found) == 1 else None
        # A lone chat that names no one card is not asked about a second time.
        key = _key(digest, one) if isinstance(one, StoredCard) else digest if lone else ""
        if old := self._index.get(self._job.became("chat", key)):
            report.had("chat", path)
            if old.name != stem(path):
                report.note(path, [tr("It is here as the chat {name}.", name=quoted(old.name))])
            report.chats[old.id] = old.name
        elif isinstance(one, StoredCard):
            await self._load(path, loaded, one, digest)
        elif one and one.waits:
            report.waiting_chats += 1
            return False
        elif lone:
            report.stray = loaded.character_name
            return False
        else:
            raise _no_card(path, loaded.character_name or folder_of(path), found)
        return True

    def _candidates(self, path: str, character: str) -> list[StoredCard | Absent]:
        folder, cards = folder_of(path), self._cards
        if folder and (card := cards.of_file(folder)):
            return [card]
        return (cards.called(folder) if folder else []) or cards.called(character)

    async def _load(self, path: str, loaded: LoadedChat, card: StoredCard, digest: str) -> None:
        job, name = self._job, stem(path)
        book = Fields(loaded.chat.metadata).text("world_info")
        description = (await self._descriptions()).get(name_key(loaded.chat.user_name))
        if self._kit is None:
            async with job.to.db.read() as tx:
                self._kit = await usual_kit(tx, job.to.server_id)

        async def finish(tx: Tx, chat: Chat) -> None:
            for key in (_key(digest, card), digest):
                await job.remember(tx, "chat", key, chat.id)
            if book:
                await self._links.keep(tx, book, "chat", str(chat.id))
            player_id = job.to.seat.player_id
            worn = (await players.personas_of(tx, chat.server_id, chat.id, [player_id])).get(
                player_id
            )
            if description and worn and not worn.description:
                dressed = Persona(player_id, worn.name, description)
                await players.put_persona(tx, chat.server_id, chat.id, dressed)

        imported = await import_chat(
            job.to,
            job.to.seat,
            loaded,
            card,
            name=name,
            taken=self._index.taken(name),
            kit=self._kit,
            on_publish=finish,
        )
        self._index.add(chat := imported.chat)
        if book:
            self._links.want(book, "chat", str(chat.id), chat.name)
        job.report.load("chat", chat.name, (n for n in imported.notes if n != own_book_note(book)))
        job.report.chats[chat.id] = chat.name

    async def _descriptions(self) -> dict[str, str]:
        """Of the kept personas, by name, since a chat names the one that it was played as."""
        if self._worn is None:
            to = self._job.to
            async with to.db.read() as tx:
                kept = await at_hand(tx, to)
            self._worn = {name_key(one.name): one.description for one in reversed(kept)}
        return self._worn


def _key(digest: str, card: StoredCard) -> str:
    return f"{digest} {card.id}"


def _digest(chat: TavernChat, path: str) -> str:
    """Of all that is played, but not of what SillyTavern writes whenever it opens a chat."""
    whole = [
        # Chats that never got past the greeting have only their names to tell them apart.
        stem(path) if len(chat.messages) < 2 else "",
        chat.user_name,
        chat.variables,
        AuthorNote.from_tavern(chat.metadata).model_dump(mode="json"),
        Fields(chat.metadata).text("world_info"),
    ]
    return digest_of(chain(whole, map(_essence, chat.messages)))


def _essence(message: Message) -> list[object]:
    fields = Fields(message.raw)
    return [
        [message.name, message.role, message.hidden, message.sent_at, message.chosen],
        [swipe.text for swipe in message.swipes],
        Fields(fields.get("extra")).text("reasoning"),
        fields.get("variables") or None,
    ]


def _no_card(path: str, character: str, found: list[StoredCard | Absent]) -> BadFile:
    chat = quoted(path, max_chars=200)
    if len(found) > 1:
        return BadFile(
            tr(
                "{chat} is with {character}, and several cards are called that.",
                chat=chat,
                character=quoted(character),
            ),
            remedy=tr("Import the chat alone to choose its card."),
        )
    if found and isinstance(found[0], Absent):
        return BadFile(
            tr(
                "{chat} belongs to {path}, which could not be read.",
                chat=chat,
                path=quoted(found[0].path),
            ),
            remedy=tr("Mend that card, or import the chat alone to choose its card."),
        )
    return BadFile(
        tr(
            "{chat} is with {character}, who has no card here.",
            chat=chat,
            character=quoted(character),
        )
        if character
        else tr("{chat} names no card.", chat=chat),
        remedy=tr("Load the card first, or import the chat alone to choose its card."),
    )
