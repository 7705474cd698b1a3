"""An entry as SillyTavern reads it, where that is stricter than how it is stored."""

from itertools import takewhile
from typing import Any

from engine.file_fields import Fields
from engine.lore.book import LoreEntry, bare_content
from engine.lore.entries import CONTENT, is_card_entry, parse_entry
from engine.lore.patterns import is_pattern

_OBEYED = ("@@activate", "@@dont_activate")
_READ_DIFFERENTLY = ("keys", "secondary_keys", "logic", "case_sensitive", "whole_words")
_SWITCHES = ("constant", "enabled")


def as_tavern_reads(entry: LoreEntry) -> LoreEntry:
    """Its content keeps the file's white space. Whatever was edited since stays as edited."""
    fields = Fields(entry.raw)
    written = fields.get(*CONTENT)
    written = written if isinstance(written, str) else ""
    decorators, content = _take_decorators(written)
    changes: dict[str, Any] = {}
    if content != entry.content and bare_content(fields.text(*CONTENT)) == entry.content:
        changes["content"] = content
    if "@@" in written or _may_match_differently(entry, fields):
        as_stored = parse_entry(entry.raw, set())
        strict = parse_entry(entry.raw, set(), obeying=decorators)
        for name in (*_READ_DIFFERENTLY, *_SWITCHES):
            if getattr(entry, name) == getattr(as_stored, name):
                changes[name] = getattr(strict, name)
    return entry.model_copy(update=changes) if changes else entry


def _may_match_differently(entry: LoreEntry, fields: Fields) -> bool:
    if fields.flag("use_regex") and any(map(is_pattern, (*entry.keys, *entry.secondary_keys))):
        return True
    beside_extensions = fields.has("case_sensitive", "match_whole_words", "selectiveLogic")
    return beside_extensions and is_card_entry(entry.raw)


def _take_decorators(content: str) -> tuple[set[str], str]:
    """Only the lines at the very top count, and `@@@name` only after one that is not known."""
    if not content.startswith("@@"):
        return set(), content
    lines = content.split("\n")
    top = list(takewhile(lambda line: line.startswith("@@"), lines))
    obeyed, after_unknown = set(), False
    for line in top:
        if line.startswith("@@@"):
            if not after_unknown:
                continue
            line = line[1:]
        after_unknown = not line.startswith(_OBEYED)
        obeyed.add(line[2:].rstrip())
    return obeyed, "\n".join(lines[len(top) :])
