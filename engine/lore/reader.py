"""Reading lorebooks: World Info, character_book, NovelAI, RisuAI and Agnai."""

from dataclasses import dataclass
from typing import Any

from engine.errors import BadFile
from engine.file_fields import Fields, plain_name
from engine.file_kinds import Kind, identify, wrong_kind
from engine.files import one_line, quoted, stem
from engine.locales import tr
from engine.lore.book import Lorebook, LoreEntry
from engine.lore.entries import parse_entry
from engine.lore.notes import lorebook_notes, some

MAX_ENTRIES = 20_000
MAX_KEYS = 200_000


@dataclass(frozen=True, slots=True)
class LoadedLorebook:
    book: Lorebook
    notes: tuple[str, ...] = ()
    """Sentences for the person who loaded it, on what has no effect here."""


def read_lorebook(data: bytes, filename: str) -> LoadedLorebook:
    """Read a lorebook file, or raise `BadFile` with the cause and the fix."""
    file = identify(data, filename)
    if file.kind is not Kind.LOREBOOK:
        raise wrong_kind(file.kind, filename, wanted=tr("a lorebook"))
    unreadable: set[str] = set()
    book = parse_lorebook(file.document, fallback_name=stem(filename), unreadable=unreadable)
    if "entries" in unreadable and not book.entries:
        raise BadFile(
            tr(
                "{filename} is a broken lorebook: its “entries” holds no entries.",
                filename=quoted(filename),
            ),
            remedy=tr("Export it again from the app that made it."),
        )
    return LoadedLorebook(book, (*unreadable_notes(unreadable), *lorebook_notes(book)))


def parse_lorebook(
    raw: dict[str, Any] | list[Any], *, fallback_name: str, unreadable: set[str]
) -> Lorebook:
    """Map a parsed book, adding to `unreadable` the fields whose values were passed over."""
    own_fields, found = _take_entries(raw)
    items = _in_order(found) if isinstance(found, dict) else found or []
    if not isinstance(items, list):
        items = [items]
    name = one_line(Fields(Fields(raw).get("data"), raw).text("name")) or fallback_name
    if len(items) > MAX_ENTRIES:
        raise _too_many(name, tr("{number:,} entries", number=len(items)), MAX_ENTRIES)
    if any(item and not isinstance(item, dict) for item in items):
        unreadable.add("entries")
    entries = [parse_entry(item, unreadable) for item in items if isinstance(item, dict)]
    if (keys := sum(len(entry.keys) + len(entry.secondary_keys) for entry in entries)) > MAX_KEYS:
        raise _too_many(name, tr("{keys:,} keys", keys=keys), MAX_KEYS)
    return Lorebook(name=name, entries=_with_categories(entries, own_fields), raw=own_fields)


def unreadable_notes(unreadable: set[str]) -> list[str]:
    if not unreadable:
        return []
    return [
        tr(
            "Values that could not be understood were passed over in: {unreadable}.",
            unreadable=some(sorted(unreadable)),
        )
    ]


def _take_entries(raw: dict[str, Any] | list[Any]) -> tuple[dict[str, Any], Any]:
    """Separate a book's own fields from its entries, which V3 and RisuAI put under `data`."""
    if isinstance(raw, list):
        return {}, raw
    names = {plain_name(name): name for name in raw}
    holder = names.get("entries") or names.get("data")
    if holder is None:
        return raw, None
    rest = {name: value for name, value in raw.items() if name != holder}
    if "entries" not in names and isinstance(raw[holder], dict):
        rest[holder], entries = _take_entries(raw[holder])
        return rest, entries
    return rest, raw[holder]


def _in_order(entries: dict[str, Any]) -> list[Any]:
    """Numbered entries by number and then the others, as JavaScript reads an object."""
    numbered = sorted(filter(str.isdecimal, entries), key=lambda name: (len(name), name))
    return [entries[name] for name in dict.fromkeys([*numbered, *entries])]


def _with_categories(entries: list[LoreEntry], book: dict[str, Any]) -> tuple[LoreEntry, ...]:
    """In NovelAI, switching a category off switches off the entries in it."""
    listed = Fields(book).get("categories")
    categories = map(Fields, listed if isinstance(listed, list) else ())
    off = {category.text("id") for category in categories if category.flag("enabled") is False}
    off.discard("")
    return tuple(
        entry.model_copy(update={"enabled": False})
        if off and Fields(entry.raw).text("category") in off
        else entry
        for entry in entries
    )


def _too_many(name: str, amount: str, limit: int) -> BadFile:
    return BadFile(
        tr(
            "The lorebook {name} is too big: it has {amount}, and the limit is {limit:,}.",
            name=quoted(name),
            amount=amount,
            limit=limit,
        ),
        remedy=tr("Split it into smaller lorebooks."),
    )
