"""The server's cards and lorebooks that a chat uses, as documents."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

from engine.cards import library as cards
from engine.cards.library import CardCache, StoredCard
from engine.cards.revising import Value, fields_of
from engine.files import one_line
from engine.lore import library as lore
from engine.lore.book import LoreEntry
from engine.models.tools import BadCall
from engine.names import MAX_NAME_LENGTH, name_key, numbered_name, shorten
from engine.store.database import Tx
from engine.story.ids import ChatId
from engine.writing.author.contents import digest_of
from engine.writing.cardwright.safety import AgainstTheRule
from engine.writing.cardwright.sheet import GREETINGS, NEW_LORE, Patch, Sheet
from engine.writing.cardwright.storing import check_changes, store_changes

_FIELDS = (
    *("description", "personality", "scenario", "first_mes"),
    *("mes_example", "system_prompt", "post_history_instructions", "depth_prompt"),
)
_KEYS = re.compile(r"keys[:：]([^\n]*)", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Owner:
    """The card that a document is part of. Lore that is no card's own goes with the first."""

    stored: StoredCard
    values: Mapping[str, Value]


@dataclass(frozen=True, slots=True)
class Item:
    """A card's field or greeting, or a lore entry. Any change to it changes `target`."""

    path: str
    text: str
    target: dict[str, Any]
    owner: Owner
    entry: lore.StoredEntry | None = None


@dataclass(frozen=True, slots=True)
class Library:
    items: dict[str, Item]
    """By the key of their paths."""
    books: dict[str, int]
    """Ids, by folder."""
    owners: dict[int, Owner]
    """By the id of a book."""

    def find(self, path: str) -> Item | None:
        """In one of the chat's books, a title that is not taken gives an empty entry."""
        if found := self.items.get(name_key(path)):
            return found
        folder, _, title = path.rpartition("/")
        for own, book_id in self.books.items():
            if name_key(own) == name_key(folder) and len(title) <= MAX_NAME_LENGTH:
                return Item(
                    f"{own}/{title}", "", {"book": book_id, "entry": None}, self.owners[book_id]
                )
        return None


def path_name(name: str) -> str:
    return shorten(one_line(re.sub(r"[/\\／＼]", "-", name)), MAX_NAME_LENGTH).strip(". ") or "-"


async def library_of(tx: Tx, cache: CardCache, chat_id: ChatId) -> Library:
    items: list[Item] = []
    books, owners, taken = {}, {}, Counter[str]()

    def place(folder: str, name: str) -> str:
        name = path_name(name)
        taken[key := name_key(f"{folder}/{name}")] += 1
        return f"{folder}/{numbered_name(name, taken[key])}"

    for casting in await cards.castings(tx, chat_id):
        if casting.first or not casting.retired:
            stored = casting.stored
            folder = "card" if casting.first else place("cast", stored.name)
            owner = Owner(stored, fields_of(await cache.card(tx, stored)))
            items += _items_of(folder, owner)
            owners[stored.lorebook_id] = owner
    first = next(one.owner for one in items if one.path.startswith("card/"))
    for book in await lore.books_in_chat(tx, chat_id):
        books[folder := place("lore", book.name)] = book.id
        owner = owners.setdefault(book.id, first)
        for one in await lore.entries_of(tx, book.id):
            path, target = place(folder, one.entry.label), {"book": book.id, "entry": one.id}
            items.append(Item(path, _text_of(one.entry), target, owner, one))
    return Library({name_key(item.path): item for item in items}, books, owners)


def as_stored(item: Item, text: str) -> str:
    """What the document would hold, so that an admin is shown just that. Raises `BadCall`."""
    try:
        check_changes(_changed(item, text))
    except AgainstTheRule as refusal:
        raise BadCall(refusal.problem) from refusal
    return _text_of(_entry(item, text)) if text and "book" in item.target else text


async def store(tx: Tx, item: Item, text: str) -> list[tuple[str, str, str]]:
    """Returns the path, old text and new text of each document that it changed.

    An entry or a greeting with no text is removed, and the later greetings move up.
    """
    sheet, stored = _changed(item, text), item.owner.stored
    book_id = item.target.get("book", stored.lorebook_id)
    held = {item.entry.id: (book_id, item.entry)} if item.entry else {}
    await store_changes(tx, sheet, stored, held, book_id=book_id)
    if GREETINGS not in sheet.patch.fields:
        return [(item.path, item.text, text)]
    folder = item.path.rpartition("/")[0]
    pairs = enumerate(zip_longest(*sheet.patch.fields[GREETINGS], fillvalue=""), 1)
    return [(f"{folder}/{number}", old, new) for number, (old, new) in pairs if old != new]


def _items_of(folder: str, owner: Owner) -> Iterator[Item]:
    """The last greeting is blank, for adding one."""
    parts = [(name, name, str(owner.values[name])) for name in _FIELDS]
    for at, text in enumerate((*owner.values[GREETINGS], "")):
        parts.append((f"{GREETINGS}/{at + 1}", f"greeting.{at}", text))
    for name, key, text in parts:
        target = {"card": owner.stored.id, "part": key, "digest": digest_of(text)}
        yield Item(f"{folder}/{name}", text, target, owner)


def _changed(item: Item, text: str) -> Sheet:
    sheet = Sheet(
        Patch(), item.owner.values, {item.entry.id: item.entry.entry} if item.entry else {}
    )
    if "book" in item.target:
        key = f"lore.{item.entry.id}" if item.entry else NEW_LORE
        sheet.put_entry(key, _entry(item, text) if text else None)
    else:
        sheet.put(item.target["part"], text)
    return sheet


def _text_of(entry: LoreEntry) -> str:
    return f"Keys: {', '.join(entry.keys)}".rstrip() + f"\n\n{entry.content}".rstrip()


def _entry(item: Item, text: str) -> LoreEntry:
    """With no line of keys, an entry keeps those that it has, and a new one is keyed by title."""
    title = item.path.rpartition("/")[2]
    old = item.entry.entry if item.entry else LoreEntry(keys=(title,))
    changes: dict[str, object] = {"title": old.title or title, "content": text}
    if line := _KEYS.match(text):
        changes["content"] = text[line.end() :]
        old = old.with_keys(line[1])
    entry = LoreEntry.model_validate(old.model_dump() | changes)
    if not entry.content:
        raise BadCall("An entry needs some text after its keys. To remove it, write nothing.")
    return entry
