"""The lore that a turn's prompt gets: constant entries, those that fired, and an index."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from cachetools import LRUCache

from engine.lore import library
from engine.lore.library import StoredBook, StoredEntry
from engine.lore.scan import Scanner
from engine.prompt.budget import fit, section_tokens
from engine.prompt.offers import Moment, Offer
from engine.prompt.templates import render
from engine.store.database import Database, Tx
from engine.story.turns import Section

# Shares of the context that is spare. Constant entries may take only part of the lore budget, so
# that a book full of them still leaves room for entries that fire.
LORE_SHARE = 0.45
CONSTANT_SHARE = 0.3
INDEX_SHARE = 0.05
# Macros can make each entry huge, so only this much beyond the budget is expanded and measured.
_MOST_CHARS_READ = 2_000_000
_CHARS_PER_ENTRY = 200
_LONGEST_TITLE = 100


@dataclass(frozen=True, slots=True)
class _Shelf:
    """A chat's usable entries, highest order first."""

    entries: Sequence[StoredEntry]
    scanner: Scanner
    keys: frozenset[str]


class LoreSource:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._shelves: LRUCache[tuple[StoredBook, ...], _Shelf] = LRUCache(128)

    async def offer(self, moment: Moment) -> Offer:
        async with self._db.read() as tx:
            books = tuple(await library.books_in_chat(tx, moment.chat.id))
            shelf = self._shelves.get(books) or await self._shelve(tx, books)
        # In a thread, because a book's keys can be made to take seconds.
        hits = await asyncio.to_thread(shelf.scanner.scan, moment.recent)
        reasons = [(key, "skipped, as it ran too long") for key in shelf.scanner.stopped_patterns]
        choose = partial(_choose, moment=moment, reasons=reasons)
        constant = choose(
            [(stored, "constant") for stored in shelf.entries if stored.entry.constant],
            int(moment.spare_tokens * CONSTANT_SHARE),
        )
        # The highest order is chosen first, and read last.
        constant.sort(key=lambda section: section.order)
        fired = choose(
            [(shelf.entries[hit.index], hit.reason) for hit in sorted(hits, key=lambda h: h.index)],
            int(moment.spare_tokens * LORE_SHARE) - section_tokens(constant),
        )
        return Offer(
            standing=_standing(shelf, constant, moment),
            current=fired,
            withdrawn=lambda section: section.kind == "lore" and section.key not in shelf.keys,
            reasons=reasons,
            revisions={f"lorebook:{book.id}": book.revision for book in books},
        )

    async def _shelve(self, tx: Tx, books: tuple[StoredBook, ...]) -> _Shelf:
        entries = [
            stored
            for book in books
            for stored in await library.entries_of(tx, book.id)
            if stored.entry.enabled and stored.entry.content.strip()
        ]
        entries.sort(key=lambda stored: -stored.entry.order)
        scanner = Scanner([stored.entry for stored in entries])
        shelf = _Shelf(entries, scanner, frozenset(str(stored.id) for stored in entries))
        self._shelves[books] = shelf
        return shelf


def _choose(
    wanted: list[tuple[StoredEntry, str]],
    budget_tokens: int,
    *,
    moment: Moment,
    reasons: list[tuple[str, str]],
) -> list[Section]:
    """Take entries in the order given, passing over any that no longer fit."""
    chosen, left_tokens, read_chars = [], budget_tokens, 0
    for number, (stored, why) in enumerate(wanted):
        if read_chars > _MOST_CHARS_READ + 20 * budget_tokens:
            reasons.append((f"{len(wanted) - number:,} more entries", "left out, as over budget"))
            break
        section = _section(stored, moment)
        read_chars += len(section.text) + len(stored.entry.content) + _CHARS_PER_ENTRY
        if (tokens := section_tokens([section])) <= left_tokens:
            chosen.append(section)
            left_tokens -= tokens
        else:
            why += (
                f"; left out, as its {tokens:,} tokens pass"
                f" what is left of a budget of {budget_tokens:,}"
            )
        reasons.append((stored.entry.label, why))
    return chosen


def _section(stored: StoredEntry, moment: Moment) -> Section:
    entry = stored.entry
    text = f"{entry.title}: {entry.content.strip()}" if entry.title else entry.content.strip()
    return Section("lore", str(stored.id), moment.expand(text), entry.order)


def _standing(shelf: _Shelf, constant: list[Section], moment: Moment) -> list[Section]:
    budget_tokens = int(moment.spare_tokens * INDEX_SHARE)
    can_fire = (s.entry for s in shelf.entries if s.entry.keys and not s.entry.constant)
    labels = dict.fromkeys(entry.label for entry in can_fire)
    # No title costs less than two tokens, so a huge book is not measured to its end.
    candidates = [Section("lore", "", label) for label in list(labels)[: budget_tokens // 2]]
    titles = [
        moment.expand(s.text)[:_LONGEST_TITLE] for s in fit(candidates, budget_tokens=budget_tokens)
    ]
    standing = []
    if constant:
        text = render(__package__, "constant", entries=[section.text for section in constant])
        standing.append(Section("lore", "Constant lore", text))
    if titles:
        text = render(__package__, "index", titles=titles, more=len(labels) - len(titles))
        standing.append(Section("lore", "Lore index", text))
    return standing
