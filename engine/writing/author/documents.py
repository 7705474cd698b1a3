"""All the documents of one line of a chat, as they stand with the changes of the present round."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches

from engine.cards.library import CardCache
from engine.models.tools import BadCall
from engine.names import MAX_NAME_LENGTH, name_key
from engine.prompt.forgotten import Forgotten
from engine.story.tree import Node
from engine.writing.author import proposals
from engine.writing.author.checkpoints import Checkpoint, Edit, diff_of, notes_in
from engine.writing.author.contents import texts_at
from engine.writing.author.edited import (
    Stretch,
    changes_in,
    edits_for,
    path_of,
    stretches_of,
    text_of,
)
from engine.writing.author.library import Item, Library, as_stored, library_of, path_name
from engine.writing.book.manuscript import Chapter, Reading
from engine.writing.lore.changes import lore_at

FOLDERS = ("chapters", "notes", "card", "cast", "lore", "remembered")
"""Those that are listed and searched when none is named."""
MAX_NOTES = 200
MAX_DOCUMENT_LENGTH = 200_000


@dataclass(frozen=True, slots=True)
class Document:
    path: str
    text: str
    remark: str = ""
    stretches: Sequence[Stretch] = ()
    """A chapter's, as they were before this round."""
    item: Item | None = None


@dataclass(slots=True)
class Documents:
    """Each folder is read when it is first wanted. Nothing is stored from here."""

    reading: Reading
    """Others may use the database in between, so that a long search holds no one up."""
    cards: CardCache
    head: Node
    played: Callable[[], Awaitable[Sequence[Chapter]]]
    history: Sequence[Checkpoint]
    forgotten: Forgotten
    public: bool = False
    """Players can read the answers, so what was made among hosts is closed."""
    edits: dict[str, list[Edit]] = field(default_factory=dict)
    asks: dict[str, tuple[Item, str]] = field(default_factory=dict)
    told_twice: set[int] = field(default_factory=set)
    """Turns that a restored rewrite tells, and that this line has, or will have, another way."""
    _folders: dict[str, dict[str, Document]] = field(default_factory=dict)
    _library: Library | None = None

    async def library(self) -> Library:
        if self._library is None:
            async with self.reading() as tx:
                self._library = await library_of(tx, self.cards, self.head.chat_id)
        return self._library

    async def folder(self, name: str) -> dict[str, Document]:
        """By the key of their paths."""
        if name not in self._folders:
            readers = {
                "chapters": self._chapters,
                "notes": self._notes,
                "remembered": self._remembered,
                "history": self._history,
            }
            found = await (readers[name]() if name in readers else self._of_library(name))
            self._folders[name] = {name_key(one.path): one for one in found}
        return self._folders[name]

    async def find(self, path: str, *, or_new: bool = False) -> Document:
        """Raises `BadCall`."""
        top, _, name = path.partition("/")
        found = await self.folder(top := name_key(top))
        for key in (name_key(path), name_key(path).removesuffix(".md")):
            if key in found:
                return found[key]
        if self.public and (made := notes_in(self.history).get(name_key(path))) and made[0].private:
            raise BadCall("Verdict: deny. That note was made among hosts, and is closed here.")
        if or_new and top == "notes" and name:
            if len(name) > MAX_NAME_LENGTH or len(found) >= MAX_NOTES:
                limits = f"{MAX_NOTES} notes, with names of {MAX_NAME_LENGTH} characters"
                raise BadCall(f"A chat can have {limits}.")
            return Document(f"notes/{name}", "")
        if or_new and top == "lore" and (item := (await self.library()).find(path)):
            return Document(item.path, "", item=item)
        if or_new and top == "lore":
            books = " or ".join(f"{one}/TITLE" for one in (await self.library()).books)
            raise BadCall(
                f"A new entry's path is {books}." if books else "This chat has no lorebook."
            )
        near = get_close_matches(name_key(path)[: 3 * MAX_NAME_LENGTH], found, n=2, cutoff=0.75)
        hint = " or ".join(found[key].path for key in near)
        advice = f"Did you mean {hint}?" if hint else f"Use list to see what {top or 'there'} has."
        raise BadCall(f"This chat has no such document. {advice}")

    async def change(self, document: Document, text: str) -> None:
        """Raises `BadCall`."""
        path, text = document.path, text.strip()
        if len(text) > max(MAX_DOCUMENT_LENGTH, len(document.text) + MAX_DOCUMENT_LENGTH // 10):
            raise BadCall(f"A document can have {MAX_DOCUMENT_LENGTH:,} characters.")
        if document.stretches and not text:
            raise BadCall("A chapter cannot be empty.")
        text = as_stored(document.item, text) if document.item else text
        if text == document.text:
            raise BadCall("That changes nothing.")
        if document.item:
            self.asks[path] = (document.item, text)
        elif document.stretches:
            self.edits[path] = await asyncio.to_thread(edits_for, path, document.stretches, text)
        else:
            old = self.edits[path][0].old if path in self.edits else document.text
            self.edits[path] = [Edit(path, old, text)]
        (await self.folder(path.partition("/")[0]))[name_key(path)] = replace(document, text=text)

    async def _chapters(self) -> list[Document]:
        found = []
        for one in await self.played():
            async with self.reading() as tx:
                stretches = await stretches_of(tx, one, changes_in(self.history, path_of(one)))
            stretches = [
                i if i.text == i.span.played else replace(i, text=self.forgotten.from_text(i.text))
                for i in stretches
            ]
            text = text_of(stretches)
            remark = one.title + ", edited" * (text != one.text)
            found.append(Document(path_of(one), text, remark, stretches))
        return found

    async def _notes(self) -> list[Document]:
        latest = sorted(notes_in(self.history).items())
        notes = [change for _, (one, change) in latest if self._is_open(one)]
        async with self.reading() as tx:
            texts = await texts_at(tx, self.head.chat_id, (one.new_digest for one in notes))
        return [
            Document(one.path, self.forgotten.from_text(text))
            for one in notes
            if (text := texts[one.new_digest])
        ]

    def _is_open(self, checkpoint: Checkpoint) -> bool:
        return not (self.public and checkpoint.private)

    async def _of_library(self, folder: str) -> list[Document]:
        """A change that waits is read as if it were made, so that the next builds on it."""
        library = await self.library()
        found = {one.path: Document(one.path, one.text, item=one) for one in library.items.values()}
        async with self.reading() as tx:
            waiting = await proposals.waiting(tx, self.head.chat_id)
        for one in waiting:
            if (item := library.find(one.path)) and item.target == one.target:
                text = self.forgotten.from_text(one.new_text)
                found[item.path] = Document(item.path, text, "as proposed, not approved", item=item)
        return [one for path, one in found.items() if path.startswith(f"{folder}/")]

    async def _remembered(self) -> list[Document]:
        async with self.reading() as tx:
            entries = (await lore_at(tx, self.head.id)).entries
        return [Document(f"remembered/{path_name(one.title)}", one.content) for one in entries]

    async def _history(self) -> list[Document]:
        found = []
        for one in filter(self._is_open, self.history):
            async with self.reading() as tx:
                diffs = await diff_of(tx, self.head.chat_id, one)
            lines = (line for path, diff in diffs.items() for line in (f"{path}:", *diff))
            text, message = map(self.forgotten.from_text, ("\n".join(lines), one.message))
            found.append(Document(f"history/{one.number}", text, f"{one.author}: {message}"))
        return found
