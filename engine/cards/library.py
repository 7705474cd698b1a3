"""Stored cards."""

import asyncio
import hashlib
import json
from dataclasses import dataclass

import sqlalchemy as sa
from cachetools import LRUCache

from engine.cards.blurb import blurb
from engine.cards.card import Card, parse_card
from engine.cards.picture import plain_avatar
from engine.cards.tables import card_revisions, cards, chat_cards, pictures, portraits
from engine.files import one_line
from engine.lore import library as lore
from engine.lore.book import Lorebook
from engine.lore.tables import lorebooks
from engine.names import MAX_NAME_LENGTH, name_key, shorten
from engine.store.database import Tx, record
from engine.story.ids import ChatId, ServerId

# A card of more characters than this is worth parsing in a thread.
_SHORT = 100_000
_CARD = cards.select().where(cards.c.id == sa.bindparam("id"))
_CAST = (
    sa.select(cards, *chat_cards.c["position", "known_to", "retired"])
    .join_from(cards, chat_cards)
    .where(chat_cards.c.chat_id == sa.bindparam("chat_id"))
    .order_by(chat_cards.c.position)
)


@dataclass(frozen=True, slots=True)
class StoredCard:
    id: int
    server_id: ServerId
    name: str
    pitch: str
    revision: int
    picture_digest: str | None
    lorebook_id: int


@dataclass(frozen=True, slots=True)
class Casting:
    """A card's place in a chat."""

    stored: StoredCard
    first: bool
    known_to: int
    retired: bool


class CardCache:
    """Parsed cards and their pictures. Both are keyed by what never changes."""

    def __init__(self) -> None:
        self._cards: LRUCache[tuple[int, int], Card] = LRUCache(128)
        self._pictures: LRUCache[str, bytes] = LRUCache(64)

    async def card(self, tx: Tx, stored: StoredCard) -> Card:
        key = (stored.id, stored.revision)
        if key not in self._cards:
            text = await card_text(tx, stored)

            def parse() -> Card:
                return parse_card(json.loads(text), fallback_name=stored.name)

            self._cards[key] = await asyncio.to_thread(parse) if len(text) > _SHORT else parse()
        return self._cards[key]

    async def picture(self, tx: Tx, stored: StoredCard) -> bytes | None:
        digest = stored.picture_digest
        if digest is None:
            return None
        if digest not in self._pictures:
            query = sa.select(pictures.c.png).filter_by(digest=digest)
            self._pictures[digest] = await tx.value(query)
        return self._pictures[digest]

    async def face(self, tx: Tx, stored: StoredCard) -> bytes:
        """For one of a cast. Discord paints another's picture over a post that has none."""
        return await self.picture(tx, stored) or plain_avatar(stored.id)

    async def speaker(self, tx: Tx, card_id: int) -> str:
        return (await self.card(tx, await get_card(tx, card_id))).speaker


async def card_text(tx: Tx, stored: StoredCard) -> str:
    """Its JSON, unparsed."""
    query = sa.select(sa.cast(card_revisions.c.raw, sa.Text))
    mine = (card_revisions.c.card_id == stored.id, card_revisions.c.revision == stored.revision)
    return str(await tx.value(query.where(*mine)))


async def cards_of(tx: Tx, server_id: ServerId, *, after: int = 0) -> list[StoredCard]:
    """In the order in which they were first loaded, from the one `after` this id."""
    query = cards.select().where(
        cards.c.server_id == server_id, cards.c.id > after, ~cards.c.removed
    )
    return await tx.all(StoredCard, query.order_by(cards.c.id))


async def get_card(tx: Tx, card_id: int) -> StoredCard:
    stored = await tx.first(StoredCard, _CARD, id=card_id)
    assert stored is not None
    return stored


async def namesake(tx: Tx, server_id: ServerId, card: Card) -> StoredCard | None:
    key = name_key(_library_name(card))
    return next((c for c in await cards_of(tx, server_id) if name_key(c.name) == key), None)


async def put_card(
    tx: Tx, server_id: ServerId, card: Card, picture: bytes | None, portrait: bytes | None = None
) -> StoredCard:
    """Add the card, or update the one of that name. With no picture, it keeps the one it had."""
    old = await namesake(tx, server_id, card)
    return await write_card(tx, server_id, card, picture, portrait, old=old)


async def write_card(
    tx: Tx,
    server_id: ServerId,
    card: Card,
    picture: bytes | None,
    portrait: bytes | None,
    *,
    old: StoredCard | None,
    book_names: list[str] | None = None,
) -> StoredCard:
    """For a caller that knows its namesake already, and perhaps the lorebooks' names."""
    name = _library_name(card)
    if old:
        card_id, book_id, revision = old.id, old.lorebook_id, old.revision + 1
    else:
        # Every card has a book, so that its chats get any entries that are added later.
        book_id, revision = (await lore.add_book(tx, server_id, name, None, book_names)).id, 1
        card_id = await tx.insert(
            cards, server_id=server_id, name=name, pitch="", lorebook_id=book_id
        )
    await add_revision(tx, card_id, revision, card)
    if picture:
        digest = hashlib.sha256(picture).hexdigest()
        await tx.insert_new(pictures, digest=digest, png=picture)
        await tx.update(cards, card_id, picture_digest=digest)
        await tx.run(portraits.delete().filter_by(card_id=card_id))
    if portrait:
        await tx.put(portraits, card_id=card_id, image=portrait)
    await lore.fill_from_file(tx, book_id, card.book or Lorebook(name=name, entries=()))
    return await get_card(tx, card_id)


async def add_revision(tx: Tx, card_id: int, revision: int, card: Card) -> None:
    """Make this the card's text, in the library and in its chats."""
    pitch = shorten(one_line(blurb(card).partition("\n")[0]), MAX_NAME_LENGTH)
    await tx.update(cards, card_id, name=_library_name(card), pitch=pitch, revision=revision)
    await tx.insert(
        card_revisions, card_id=card_id, revision=revision, raw=card.raw, created_at=tx.now
    )


async def portrait_of(tx: Tx, stored: StoredCard) -> bytes | None:
    """The best picture that there is: the one that was loaded, else the avatar."""
    loaded = sa.select(portraits.c.image).filter_by(card_id=stored.id)
    avatar = sa.select(pictures.c.png).filter_by(digest=stored.picture_digest)
    return await tx.value(loaded) or await tx.value(avatar) or None


async def set_removed(tx: Tx, stored: StoredCard) -> None:
    """Take the card out of the library. Chats that it is cast in go on."""
    await tx.update(cards, stored.id, removed=True)
    await lore.set_removed(tx, stored.lorebook_id)


async def removed_card(tx: Tx, server_id: ServerId, card_id: int) -> StoredCard | None:
    query = cards.select().filter_by(id=card_id, server_id=server_id, removed=True)
    return await tx.first(StoredCard, query)


async def put_back(tx: Tx, stored: StoredCard) -> None:
    await tx.update(cards, stored.id, removed=False)
    await lore.put_back(tx, stored.server_id, stored.lorebook_id)


async def erase_if_unused(tx: Tx, stored: StoredCard) -> None:
    """With its book and picture, unless the library or a chat has it."""
    if not await removed_card(tx, stored.server_id, stored.id) or await chat_count(tx, stored.id):
        return
    await tx.run(cards.delete().filter_by(id=stored.id))
    await tx.run(lorebooks.delete().filter_by(id=stored.lorebook_id))
    worn = sa.exists().where(cards.c.picture_digest == pictures.c.digest)
    await tx.run(pictures.delete().where(pictures.c.digest == stored.picture_digest, ~worn))


async def cast_in(tx: Tx, chat_id: ChatId, stored: StoredCard) -> None:
    """One that had left the cast takes its old place."""
    position = len(await castings(tx, chat_id))
    if not await tx.insert_new(chat_cards, chat_id=chat_id, card_id=stored.id, position=position):
        await change_casting(tx, chat_id, stored.id, retired=False)
    await lore.attach(tx, chat_id, stored.lorebook_id)


async def retire(tx: Tx, chat_id: ChatId, stored: StoredCard) -> None:
    """Its lore goes with it, unless it is the first card, whose lore is the story's setting."""
    await change_casting(tx, chat_id, stored.id, retired=True)
    if stored.id != (await lead_card(tx, chat_id)).id:
        await lore.detach(tx, stored.lorebook_id, chat_id=chat_id)


async def change_casting(tx: Tx, chat_id: ChatId, card_id: int, **changes: object) -> None:
    await tx.run(chat_cards.update().filter_by(chat_id=chat_id, card_id=card_id).values(**changes))


async def castings(tx: Tx, chat_id: ChatId) -> list[Casting]:
    """Of every card that is or was in the cast, in the order in which they joined."""
    return [
        Casting(record(StoredCard, row), row.position == 0, row.known_to or 0, row.retired)
        for row in await tx.rows(_CAST, chat_id=chat_id)
    ]


async def cast_of(tx: Tx, chat_id: ChatId) -> list[StoredCard]:
    return [one.stored for one in await castings(tx, chat_id) if not one.retired]


async def speakers(tx: Tx, cache: CardCache, chat_id: ChatId) -> list[str]:
    """The names that the chat's cast speak under."""
    return [(await cache.card(tx, stored)).speaker for stored in await cast_of(tx, chat_id)]


async def lead_card(tx: Tx, chat_id: ChatId) -> StoredCard:
    """The card that the chat was started with, even if its character has left the cast."""
    return (await castings(tx, chat_id))[0].stored


async def chat_count(tx: Tx, card_id: int) -> int:
    return int(await tx.value(sa.select(sa.func.count()).where(chat_cards.c.card_id == card_id)))


def _library_name(card: Card) -> str:
    return shorten(one_line(card.name), MAX_NAME_LENGTH)
