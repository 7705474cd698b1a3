"""Tells the lead the chat's own entries as their keys come up, and never in the system message."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from engine.lore.book import Lorebook, LoreEntry
from engine.lore.sandbox import in_pattern_thread
from engine.lore.shelf import Activation, Shelf, Situation
from engine.lore.source import Displaced, LoreSource, settings_at
from engine.prompt.macros import Said
from engine.prompt.offers import Moment, Offer
from engine.prompt.transcript import as_text
from engine.store.database import Database
from engine.story.as_seen import OWN
from engine.story.turns import Section
from engine.writing.lore.changes import Change, lore_at
from engine.writing.lore.reading import head_of

# Of the context that the card and the reply leave spare, beside what lorebooks take.
CHAT_LORE_SHARE = 0.15

_KEY = "chat "

_Written = tuple[tuple[str, str, tuple[str, ...], bool], ...]


class ChatLoreSource:
    def __init__(self, db: Database, books: LoreSource | None = None) -> None:
        """It offers what `books` do too, less what it displaces. A preset scans its own."""
        self._db, self._books = db, books

    async def offer(self, moment: Moment) -> Offer:
        async with self._db.read() as tx:
            lore = await lore_at(tx, head_of(moment))
        lore = lore.known_to(moment.viewpoint, moment.character)
        displaced = Displaced(lore.displaced, frozenset(one.displaces for one in lore.hidden))
        books = await self._books.offer(moment, displaced) if self._books else Offer()
        entries = lore.entries[::-1]
        sections = [section_of(one) for one in entries]
        scan = await in_pattern_thread(_scan, moment, entries, books) if entries else None
        called = [at for at, one in enumerate(entries) if one.constant]
        called += [one.id for one in scan.fired] if scan else []
        return replace(
            books,
            current=[*(sections[at] for at in called), *books.current],
            withdrawn=lambda told: (
                told not in sections
                if told.kind == "lore" and told.key.removeprefix(OWN).startswith(_KEY)
                else books.withdrawn(told)
            ),
            reasons=[
                *((f"{title} (this chat's)", why) for title, why in (scan.reasons if scan else ())),
                *books.reasons,
            ],
            displaces=displaced.labels,
        )


def section_of(entry: Change) -> Section:
    text = as_text(f"{entry.title}: {entry.content}")
    whose = OWN if entry.only_for or entry.not_for else ""
    return Section("lore", f"{whose}{_KEY}{entry.id}", text, LoreEntry().order)


def _scan(moment: Moment, entries: Sequence[Change], books: Offer) -> Activation:
    """The lorebooks' entries that have fired may call for the chat's own."""
    situation = Situation(
        messages=[Said("user", "", text) for text in moment.recent],
        character=moment.character,
        budget_tokens=int(moment.spare_tokens * CHAT_LORE_SHARE),
        standing=[section.text for section in books.current],
    )
    written = tuple((one.title, one.content, tuple(one.keys), one.constant) for one in entries)
    return _shelf(written).activate(situation, settings_at(moment))


@lru_cache(maxsize=128)
def _shelf(written: _Written) -> Shelf:
    entries = tuple(
        LoreEntry(title=title, content=content, keys=keys, constant=constant)
        for title, content, keys, constant in written
    )
    return Shelf.of_books(Lorebook(name="", entries=entries))
