"""Taking a branch away as a book."""

import asyncio
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from engine.archive.layout import ids_for
from engine.cards import library
from engine.files import one_line
from engine.locales import tr
from engine.names import MAX_NAME_LENGTH, checked_name, shorten
from engine.play import worlds
from engine.play.core import Core
from engine.play.room.authoring import author_table
from engine.play.seat import Seat
from engine.store.database import Database
from engine.story import tree
from engine.story.branches import Branch
from engine.story.chats import Chat
from engine.story.ids import ServerId
from engine.writing.author import rooms
from engine.writing.author.checkpoints import history_at
from engine.writing.author.edited import path_of, with_edits
from engine.writing.author.hidden import hidden_at
from engine.writing.book import epub, markdown
from engine.writing.book.finishing import finished
from engine.writing.book.manuscript import Division, language_at, read_chapters
from engine.writing.book.markup import printable
from engine.writing.book.volumes import Binding, Book, volumes_of

Format = Literal["markdown", "epub"]

_BINDINGS: dict[Format, Binding] = {"markdown": markdown, "epub": epub}
_MOST_IN_CAST = 200
_STEM_LENGTH = 40


@dataclass(frozen=True, slots=True)
class Order:
    format: Format
    by: Division | None = None
    title: str = ""
    """The chat's name, unless it is given."""
    max_bytes: int | None = None
    """Of one volume."""


@dataclass(frozen=True, slots=True)
class Printed:
    title: str
    by: Division
    """What it was divided by, which is days if the line has no chapters."""
    chapters: int
    files: list[tuple[str, bytes]]
    """One for each volume."""
    lacks_edits: bool
    """Author mode edits an adventure's chapters, which its days do not line up with."""
    hidden: list[int]
    """The checkpoints whose edits play has taken out of it."""


async def seat_in_story(core: Core, seat: Seat) -> Seat:
    """An export that is asked for in the co-author's thread is of the story that it works on."""
    async with core.db.read() as tx:
        if await rooms.room_at(tx, seat.place_id):
            return (await author_table(tx, seat, tr("export the chat"))).seat
    return seat


async def export_here(core: Core, seat: Seat, order: Order) -> Printed:
    """The branch that is showing."""
    async with worlds.exporting(core, seat, tr("export the book")) as table:
        return await _printed(core.db, table.chat, table.branch, order)


async def export_named(
    db: Database,
    name: str,
    order: Order,
    *,
    server_id: ServerId | None,
    home: ServerId,
    branch: str = "",
) -> Printed:
    """For the operator."""
    chat, chosen = await worlds.find_branch(db, name, server_id=server_id, home=home, branch=branch)
    return await _printed(db, chat, chosen, order)


async def _printed(db: Database, chat: Chat, branch: Branch, order: Order) -> Printed:
    title = checked_name(_shown(order.title) or _shown(chat.name) or "?", of="book")
    async with db.read() as tx:
        head = await tree.get_node(tx, branch.head_id)
        language = await language_at(tx, head)
        lead = await library.lead_card(tx, chat.id)
        picture = await library.portrait_of(tx, lead)
    played = await read_chapters(db.read, head, by=order.by, whole=True)
    async with db.read() as tx:
        edited = await with_edits(tx, head, played)
        history = await history_at(tx, head)
    characters = _cast(name for one in played for name in one.characters)
    players = _cast(name for one in played for name in one.players)
    names = {"char": next(iter(characters), lead.name)} | ({"user": players[0]} if players else {})
    chapters = await asyncio.to_thread(finished, edited, played, names)
    book = Book(
        id=f"{chat.server_id} {chat.id} {branch.id} {title}",
        title=title,
        language=language,
        chapters=chapters,
        characters=characters,
        players=players,
        picture=picture,
        made_at=db.clock(),
    )
    binding = _BINDINGS[order.format]
    volumes = await asyncio.to_thread(volumes_of, book, binding, max_bytes=order.max_bytes)
    stem, digits = _file_stem(title), len(str(len(volumes)))
    files = [
        (f"{stem}{f'_{number:0{digits}}' * (len(volumes) > 1)}.{binding.SUFFIX}", data)
        for number, data in enumerate(volumes, 1)
    ]
    by_day = all(one.key.startswith("day-") for one in chapters)
    unused = {path for one in history for path in one.paths} - set(map(path_of, played))
    lacks_edits = order.by == "day" and any(path.startswith("chapters/") for path in unused)
    hidden = await hidden_at(db.read, head)
    return Printed(title, "day" if by_day else "chapter", len(chapters), files, lacks_edits, hidden)


def _file_stem(title: str) -> str:
    """In any script, with nothing that a file system or an address would read as more."""
    kept = (one if unicodedata.category(one)[0] in "LMN" else " " for one in title.lower())
    stem = "_".join("".join(kept).split())[:_STEM_LENGTH].rstrip("_")
    return ids_for([title], "book")[title] if stem.isascii() else stem


def _shown(name: str) -> str:
    return one_line(printable(name))


def _cast(names: Iterable[str]) -> list[str]:
    """In order of appearance."""
    shown = (shorten(_shown(name), MAX_NAME_LENGTH) for name in dict.fromkeys(names))
    return list(dict.fromkeys(filter(None, shown)))[:_MOST_IN_CAST]
