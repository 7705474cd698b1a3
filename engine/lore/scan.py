"""Which keyed entries the recent messages call for, and why."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from engine.files import quoted
from engine.lore.book import Logic, LoreEntry
from engine.lore.patterns import is_pattern, run_patterns
from engine.lore.words import Word, WordFinder

# The time limit counts the whole process's CPU, so one stop may not be the pattern's fault.
MAX_STOPS_IN_A_ROW = 3

_Key = Word | str  # a plain key, or a `/regex/`


@dataclass(frozen=True, slots=True)
class Hit:
    index: int
    """The entry's position in the sequence that the scanner was built from."""
    reason: str


@dataclass(frozen=True, slots=True)
class _Rule:
    keys: tuple[_Key, ...]
    secondary_keys: tuple[_Key, ...]
    logic: Logic


class Scanner:
    """Matches the enabled, keyed entries that have content. Build once; scan from any thread."""

    def __init__(self, entries: Sequence[LoreEntry]) -> None:
        self._rules = {
            index: _Rule(_keys(entry.keys, entry), _keys(entry.secondary_keys, entry), entry.logic)
            for index, entry in enumerate(entries)
            if entry.enabled and not entry.constant and entry.content.strip()
        }
        self._entries_by_key: dict[_Key, list[int]] = defaultdict(list)
        for index, rule in self._rules.items():
            for key in rule.keys:
                self._entries_by_key[key].append(index)
        keys = dict.fromkeys(
            key for rule in self._rules.values() for key in (*rule.keys, *rule.secondary_keys)
        )
        self._words = WordFinder(key for key in keys if isinstance(key, Word))
        self._patterns = [key for key in keys if isinstance(key, str)]
        self._stops: Counter[str] = Counter()
        self._unfinished: frozenset[str] = frozenset()

    @property
    def stopped_patterns(self) -> tuple[str, ...]:
        """The regex keys that the latest scan gave up on, and so counted as not matching."""
        return tuple(key for key in self._patterns if key in self._unfinished)

    def scan(self, texts: Sequence[str]) -> list[Hit]:
        """The entries that fire, in their given order. Keys may be found in different texts."""
        found: set[_Key] = {*self._words.find("\n".join(texts)), *self._match_patterns(texts)}
        candidates = {index for key in found for index in self._entries_by_key.get(key, ())}
        return [
            Hit(index, reason)
            for index in sorted(candidates)
            if (reason := _reason(self._rules[index], found))
        ]

    def _match_patterns(self, texts: Sequence[str]) -> set[str]:
        if not self._patterns:
            return set()
        retired = {key for key in self._patterns if self._stops[key] >= MAX_STOPS_IN_A_ROW}
        live = [key for key in self._patterns if key not in retired]
        results = run_patterns(live, texts)
        for key in live:
            if key not in results.skipped:
                self._stops[key] = self._stops[key] + 1 if key in results.stopped else 0
        self._unfinished = frozenset(retired | results.stopped | results.skipped)
        return results.matched


def _keys(keys: tuple[str, ...], entry: LoreEntry) -> tuple[_Key, ...]:
    case_sensitive, whole = bool(entry.case_sensitive), entry.whole_words is not False
    return tuple(
        key if is_pattern(key) else Word(key, case_sensitive, whole)
        for key in map(str.strip, keys)
        if key
    )


def _reason(rule: _Rule, found: set[_Key]) -> str | None:
    """Why an entry with a matching key fires, or None if its secondary keys say no."""
    reason = f"key {_listed([next(key for key in rule.keys if key in found)])}"
    if not rule.secondary_keys:
        return reason
    present = [key for key in rule.secondary_keys if key in found]
    absent = [key for key in rule.secondary_keys if key not in found]
    match rule.logic:
        case Logic.AND_ANY:
            return f"{reason} with {_listed(present[:1])}" if present else None
        case Logic.AND_ALL:
            return None if absent else f"{reason} with {_listed(present)}"
        case Logic.NOT_ANY:
            return None if present else f"{reason} without {_listed(absent)}"
        case Logic.NOT_ALL:
            return f"{reason} without {_listed(absent[:1])}" if absent else None


def _listed(keys: Sequence[_Key]) -> str:
    shown = ", ".join(quoted(key if isinstance(key, str) else key.text) for key in keys[:3])
    return f"{shown} and {len(keys) - 3} more" if len(keys) > 3 else shown
