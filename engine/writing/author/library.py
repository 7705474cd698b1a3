"""The server's cards and lorebooks that a chat uses, as documents."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Any

from engine.cards import library as cards
from engine.cards.library import CardCache
from engine.cards.revising import LIST_FIELDS, fields_of, revise_card
from engine.files import one_line
from engine.lore import library as lore
from engine.lore.book import LoreEntry, split_keys
from engine.models.tools import BadCall
from engine.names import MAX_NAME_LENGTH, name_key, numbered_name, shorten
from engine.store.database import Tx
from engine.story.ids import ChatId

_FIELDS = (
    *("description", "personality", "scenario", "first_mes", "alternate_greetings"),
    *("mes_example", "system_prompt", "post_history_instructions", "depth_prompt"),
)
_BETWEEN = "\n\n-----\n\n"
_KEYS = re.compile(r"keys[:：]([^\n]*)", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Item:
    """A card's field, or a lore entry. Any change to the card or the entry changes `target`."""

    path: str
    text: str
    target: dict[str, Any]
    entry: lore.StoredEntry | None = None


@dataclass(frozen=True, slots=True)
class Library:
    items: dict[str, Item]
    """By the key of their paths."""
    books: dict[str, int]
    """Ids, by folder."""

    def find(self, path: str) -> Item | None:
        """In one of the chat's books, a title that is not taken gives an empty entry."""
        if found := self.items.get(name_key(path)):
            return found
        folder, _, title = path.rpartition("/")
        for own, book_id in self.books.items():
            if name_key(own) == name_key(folder) and len(title) <= MAX_NAME_LENGTH:
                return Item(f"{own}/{title}", "", {"book": book_id, "entry": None})
        return None


def path_name(name: str) -> str:
    return shorten(one_line(re.sub(r"[/\\／＼]", "-", name)), MAX_NAME_LENGTH).strip(". ") or "-"


async def library_of(tx: Tx, cache: CardCache, chat_id: ChatId) -> Library:
    items, books, taken = [], {}, Counter[str]()

    def place(folder: str, name: str) -> str:
        name = path_name(name)
        taken[key := name_key(f"{folder}/{name}")] += 1
        return f"{folder}/{numbered_name(name, taken[key])}"

    for casting in await cards.castings(tx, chat_id):
        if casting.first or not casting.retired:
            stored = casting.stored
            folder = "card" if casting.first else place("cast", stored.name)
            values = fields_of(await cache.card(tx, stored))
            for name in _FIELDS:
                text = value if isinstance(value := values[name], str) else _BETWEEN.join(value)
                target = {"card": stored.id, "revision": stored.revision, "field": name}
                items.append(Item(f"{folder}/{name}", text, target))
    for book in await lore.books_in_chat(tx, chat_id):
        books[folder := place("lore", book.name)] = book.id
        for one in await lore.entries_of(tx, book.id):
            path, target = place(folder, one.entry.label), {"book": book.id, "entry": one.id}
            items.append(Item(path, _text_of(one.entry), target, one))
    return Library({name_key(item.path): item for item in items}, books)


def as_stored(item: Item, text: str) -> str:
    """What the document would hold, so that an admin is shown just that. Raises `BadCall`."""
    return _text_of(_entry(item, text)) if text and "book" in item.target else text


async def store(tx: Tx, item: Item, text: str) -> None:
    """An entry with no text is removed."""
    target = item.target
    if "book" in target:
        await lore.replace_entry(
            tx, target["book"], item.entry, _entry(item, text) if text else None
        )
        return
    parts = [one.strip() for one in text.split(_BETWEEN[1:-1]) if one.strip()]
    changes = {target["field"]: parts if target["field"] in LIST_FIELDS else text}
    await revise_card(tx, target["card"], changes, since=target["revision"])


def _text_of(entry: LoreEntry) -> str:
    return f"Keys: {', '.join(entry.keys)}".rstrip() + f"\n\n{entry.content}".rstrip()


def _entry(item: Item, text: str) -> LoreEntry:
    """With no line of keys, an entry keeps those that it has, and a new one is keyed by title."""
    title = item.path.rpartition("/")[2]
    old = item.entry.entry if item.entry else LoreEntry(keys=(title,))
    changes: dict[str, object] = {"title": old.title or title, "content": text}
    if line := _KEYS.match(text):
        changes["content"] = text[line.end() :]
        if line[1].strip() != ", ".join(old.keys):
            keys = split_keys(line[1])
            changes |= {"keys": keys, "constant": not keys}
    entry = LoreEntry.model_validate(old.model_dump() | changes)
    if not entry.content:
        raise BadCall("An entry needs some text after its keys. To remove it, write nothing.")
    return entry
