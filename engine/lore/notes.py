"""Telling the person who loads a lorebook which parts of it have no effect here."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence

from engine.file_fields import Fields
from engine.files import quoted
from engine.locales import commas, tr, tr_later, trn
from engine.lore.book import Lorebook, LoreEntry, decorators_in
from engine.lore.entries import CONTENT, entry_settings
from engine.lore.mvu import for_the_lead, purpose_of
from engine.lore.patterns import is_pattern, run_patterns
from engine.lore.words import MAX_KEY_CHARS
from engine.prompt.macros import unknown_macros

_IN_QUOTES = re.compile('[“"]([^“”"]+)[”"]')
_TRIGGERS = {"normal", "swipe", "continue", "impersonate"}

# Each test is true only of a value that an author chose, not of an editor's default.
_IDLE_SETTINGS: dict[str, Callable[[Fields], object]] = {
    tr_later("vector matching"): lambda s: s.flag("vectorized"),
    tr_later("character filter by tag"): lambda s: Fields(s.get("characterFilter")).texts("tags"),
    tr_later("the Regenerate and Quiet triggers"): lambda s: (
        set(map(str.lower, s.texts("triggers"))) - _TRIGGERS
    ),
    tr_later("automation"): lambda s: s.text("automation_id"),
    tr_later("NovelAI's search range"): lambda s: s.integer("searchRange", default=1000) != 1000,
    tr_later("NovelAI's advanced conditions"): lambda s: s.get("advancedConditions"),
}


def lorebook_notes(book: Lorebook) -> Iterator[str]:
    lore = list(filter(for_the_lead, book.entries))
    active = [entry for entry in lore if entry.enabled and entry.content]
    if not book.entries:
        yield tr("The lorebook has no entries.")
    if off := [entry for entry in lore if not entry.enabled]:
        yield tr("Switched off in the file: {off}.", off=_labels(off))
    if empty := [entry for entry in lore if entry.enabled and not entry.content]:
        yield tr("Empty, so never used: {empty}.", empty=_labels(empty))
    if keyless := [entry for entry in active if not entry.constant and not entry.keys]:
        yield tr("Neither keyed nor constant, so never used: {keyless}.", keyless=_labels(keyless))
    yield from _variable_notes(book.entries)
    yield from _key_notes([entry for entry in active if not entry.constant])
    yield from _setting_notes(book, active)
    yield from content_notes([entry.content for entry in active], where=tr("the lore"))


def content_notes(texts: Sequence[str], *, where: str) -> Iterator[str]:
    """Notes on the macros and templates in text that is bound for the prompt."""
    if macros := sorted({name for text in texts for name in unknown_macros(text)}):
        yield tr(
            "Unknown macros in {where} stay as written: {macros}.", where=where, macros=some(macros)
        )
    if any("<%" in text and "%>" in text for text in texts):
        yield tr(
            "Script templates (<% %>) in {where} are not run, and stay as written.", where=where
        )


def some(names: Iterable[str], *, limit: int = 5) -> str:
    """A short list for a note, however many names there are."""
    listed = list(names)
    shown = commas(quoted(_bare(name), max_chars=30) for name in listed[:limit])
    return (
        tr("{shown} and {more:,} more", shown=shown, more=len(listed) - limit)
        if len(listed) > limit
        else shown
    )


def _bare(name: str) -> str:
    """Without the quotation marks that some names bring, which ours would double."""
    return found[1] if (found := _IN_QUOTES.fullmatch(name)) else name


def _labels(entries: Sequence[LoreEntry]) -> str:
    names = some((entry.label for entry in entries), limit=3)
    return trn("lore entry {names}", "lore entries {names}", len(entries), names=names)


def _variable_notes(entries: Sequence[LoreEntry]) -> Iterator[str]:
    purposes = [(entry, purpose_of(entry)) for entry in entries if entry.enabled]
    if rules := [entry for entry, purpose in purposes if purpose in ("rules", "format")]:
        yield tr(
            "For the scribe, in a chat with MVU variables, and not the lead: {rules}.",
            rules=_labels(rules),
        )
    if shown := [entry for entry, purpose in purposes if purpose == "display"]:
        yield tr(
            "Replaced by the state, which gives the same variables: {shown}.", shown=_labels(shown)
        )


def _key_notes(entries: Sequence[LoreEntry]) -> Iterator[str]:
    keys = dict.fromkeys(key for entry in entries for key in (*entry.keys, *entry.secondary_keys))
    patterns = [key for key in keys if is_pattern(key) and "{{" not in key]
    if patterns and (invalid := run_patterns(patterns, []).invalid):
        yield tr(
            "Invalid or overlong regex keys are not run: {invalid}.", invalid=some(sorted(invalid))
        )
    if long := [key for key in keys if len(key) > MAX_KEY_CHARS and not is_pattern(key)]:
        yield tr(
            "Keys longer than {max_key_chars} characters never match: {long}.",
            max_key_chars=MAX_KEY_CHARS,
            long=some(long),
        )
    yield from content_notes([key for key in keys if "{{" in key], where=tr("lore keys"))


def _setting_notes(book: Lorebook, entries: Sequence[LoreEntry]) -> Iterator[str]:
    idle: Counter[str] = Counter()
    decorators: set[str] = set()
    placed = 0
    for entry in entries:
        settings = entry_settings(entry.raw)
        idle.update(name for name, is_set in _IDLE_SETTINGS.items() if is_set(settings))
        if settings.has("displayName") and any("&" in key for key in entry.keys):
            idle[tr_later("NovelAI's & between keys")] += 1
        placed += settings.text("position") in ("2", "3", "4", "5", "6", "7")
        decorators |= decorators_in(settings.text(*CONTENT))
    if idle:
        counts = commas(tr(name) + f" ({count:,})" for name, count in idle.most_common())
        yield tr(
            "These settings of lore entries are kept but have no effect: {counts}.", counts=counts
        )
    if placed:
        yield tr(
            "A lore entry's position ({placed:,}) counts only in a chat with a preset.",
            placed=placed,
        )
    if ignored := sorted(decorators - {"activate", "dont_activate"}):
        yield tr(
            "These lore decorators have no effect: {value}.",
            value=some(f"@@{name}" for name in ignored),
        )
    fields = Fields(book.raw.get("data"), book.raw)
    own = {
        tr("scan depth"): fields.integer("scan_depth", default=0),
        tr("token budget"): fields.integer("token_budget", default=0),
    }
    if names := [name for name, value in own.items() if value]:
        yield (
            tr(
                "These settings of the lorebook are kept but have no effect: {items}. A chat's are"
                " in `/lore settings`.",
                items=commas(names),
            )
        )
