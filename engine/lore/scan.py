"""Which entries' keys are in the text that a turn scans, and why that counts."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial

from engine.files import quoted
from engine.lore.book import Logic, LoreEntry
from engine.lore.keys import Keys
from engine.lore.patterns import SCAN_SECONDS, run_patterns
from engine.lore.rules import Reach
from engine.lore.settings import ScanSettings
from engine.lore.words import Word
from engine.prompt.macros import Said

# The time limit counts the whole process's CPU, so one stop may not be the pattern's fault.
MAX_STOPS_IN_A_ROW = 3
# For all of one turn's passes. An honest book takes milliseconds.
READING_SECONDS = 3.0
_MOST_KEY_CHARS_EXPANDED = 2_000_000
_START = "\x01"
_USUAL = ScanSettings()


@dataclass(frozen=True, slots=True)
class Hit:
    index: int
    """The entry's position in the sequence that the scanner was built from."""
    reason: str


@dataclass(frozen=True, slots=True)
class _Rule:
    keys: tuple[Word, ...]
    secondary_keys: tuple[Word, ...]
    logic: Logic
    reach: Reach


class Scanner:
    """Matches the keys of the enabled entries. Build once; scan from any thread."""

    def __init__(
        self,
        entries: Sequence[LoreEntry],
        settings: ScanSettings = _USUAL,
        reaches: Sequence[Reach] = (),
    ) -> None:
        """Of the settings, only `exact`, `case_sensitive` and `whole_words` count."""
        self._entries = entries
        self.rules = {
            index: _Rule(
                _keys(entry.keys, entry, settings),
                _keys(entry.secondary_keys, entry, settings),
                entry.logic,
                reaches[index] if reaches else Reach(),
            )
            for index, entry in enumerate(entries)
            if entry.enabled
        }
        self.entries_by_key: dict[Word, list[int]] = defaultdict(list)
        self.reaches_of: dict[Word, list[Reach]] = defaultdict(list)
        for index, rule in self.rules.items():
            for key in rule.keys:
                self.entries_by_key[key].append(index)
            for key in (*rule.keys, *rule.secondary_keys):
                self.reaches_of[key].append(rule.reach)
        self.deepest = max((rule.reach.depth or 0 for rule in self.rules.values()), default=0)
        self.sources = {name for rule in self.rules.values() for name in rule.reach.sources}
        self._with_macros = [key for key in self.reaches_of if _may_hold_macro(key.text)]
        plain = ((key, key.text) for key in self.reaches_of if not _may_hold_macro(key.text))
        self._plain = Keys(plain, exact=settings.exact)
        self._expanded = lru_cache(8)(partial(Keys, exact=settings.exact))
        self.stops: Counter[str] = Counter()
        self.stopped_patterns: tuple[str, ...] = ()
        """The regex keys that the latest `scan` gave up on, and so counted as not matching."""

    def keys(self, expand: Callable[[str], str]) -> list[Keys]:
        expanded, chars = [], 0
        for key in self._with_macros:
            text = expand(key.text).strip()
            if (chars := chars + len(text)) > _MOST_KEY_CHARS_EXPANDED:
                break
            expanded.append((key, text))
        return [self._plain, self._expanded(tuple(expanded))] if expanded else [self._plain]

    def scan(self, texts: Sequence[str]) -> list[Hit]:
        """The keyed entries with content that these texts call for, by their keys alone."""
        reading = Reading(self, _USUAL, [Said("user", "", text) for text in texts], {}, str)
        reading.look(len(texts))
        self.stopped_patterns = tuple(reading.stopped)
        return [
            Hit(index, reason)
            for index in sorted(reading.candidates)
            if self._entries[index].content and not self._entries[index].constant
            if (reason := reading.reason(index))
        ]


class Reading:
    """One turn's scan. It grows as it goes, by older messages and by the lore that has fired."""

    def __init__(
        self,
        scanner: Scanner,
        settings: ScanSettings,
        messages: Sequence[Said],
        fields: Mapping[str, str],
        expand: Callable[[str], str],
    ) -> None:
        self.candidates: set[int] = set()
        """The entries with a key that was seen somewhere. The caller may take some out."""
        self.stopped: dict[str, None] = {}
        """The regex keys that were given up on, and so counted as not matching."""
        self.lore: list[str] = []
        self._scanner, self._settings, self._messages = scanner, settings, messages
        self._deadline = time.thread_time() + READING_SECONDS
        self._keys = scanner.keys(expand)
        self._depth, self._with_lore = 0, True
        self._read: list[Said] = []
        self._seen: set[Word] = set()
        self._depth_of: dict[Word, int] = {}
        self._in_lore: set[Word] = set()
        self._fields = {name: fields.get(name, "") for name in scanner.sources}
        self._in_field = {name: self._words(text) for name, text in self._fields.items()}
        self._patterns: dict[Reach, dict[Word, str]] = defaultdict(dict)
        for keys in self._keys:
            for key, pattern in keys.patterns.items():
                for reach in scanner.reaches_of[key]:
                    self._patterns[reach][key] = pattern
        self._matched: dict[Reach, set[Word]] = {}
        self._pattern_seconds = 0.0

    @property
    def out_of_time(self) -> bool:
        return time.thread_time() > self._deadline

    def add_lore(self, text: str) -> None:
        self.lore.append(text)
        self._in_lore |= self._words(text)

    def look(self, depth: int, *, with_lore: bool = True) -> None:
        """Begin a pass over this many messages, for entries that have no depth of their own."""
        self._depth, self._with_lore = depth, with_lore
        wanted = min(max(depth, self._scanner.deepest), len(self._messages))
        while len(self._read) < wanted:
            said = self._messages[-1 - len(self._read)]
            self._read.append(said)
            for key in self._words(_line(said, self._settings.include_names)):
                self._depth_of.setdefault(key, len(self._read))
        for reach, patterns in self._patterns.items():
            found = self._match(set(patterns.values()), reach)
            self._matched[reach] = {key for key, text in patterns.items() if text in found}
            self._note(self._matched[reach])

    def reason(self, index: int) -> str | None:
        """Why the entry's keys call for it in this pass, or None if they do not."""
        rule = self._scanner.rules[index]
        if not (keys := self._present(rule.keys, rule.reach)):
            return None
        reason = _reason(rule, keys[0], set(self._present(rule.secondary_keys, rule.reach)))
        by_lore = keys[0] in self._in_lore and keys[0] not in self._depth_of
        return f"{reason}, in other lore" if reason and by_lore else reason

    def score(self, index: int) -> int:
        """A point for each key present, and for the secondary keys that the entry asks for."""
        rule = self._scanner.rules[index]
        score = len(self._present(rule.keys, rule.reach))
        also = len(self._present(rule.secondary_keys, rule.reach))
        whole = rule.logic is Logic.AND_ALL and also == len(rule.secondary_keys)
        return score + also if rule.keys and (whole or rule.logic is Logic.AND_ANY) else score

    def _present(self, keys: Iterable[Word], reach: Reach) -> list[Word]:
        depth = self._depth_for(reach)
        return [
            key
            for key in keys
            if depth and key in self._seen
            if self._depth_of.get(key, depth + 1) <= depth
            or (self._with_lore and key in self._in_lore)
            or key in self._matched.get(reach, ())
            or any(key in self._in_field[name] for name in reach.sources)
        ]

    def _depth_for(self, reach: Reach) -> int:
        return self._depth if reach.depth is None else reach.depth

    def _words(self, text: str) -> set[Word]:
        found = {key for keys in self._keys for key in keys.words_in(text, self._deadline)}
        self._note(found)
        return found

    def _note(self, found: set[Word]) -> None:
        for key in found - self._seen:
            self.candidates.update(self._scanner.entries_by_key.get(key, ()))
        self._seen |= found

    def _match(self, patterns: set[str], reach: Reach) -> set[str]:
        if self._pattern_seconds > SCAN_SECONDS:
            self.stopped |= dict.fromkeys(sorted(patterns))
            return set()
        began = time.thread_time()
        exact, names = self._settings.exact, self._settings.include_names
        messages = self._read[: self._depth_for(reach)]
        rest = [text for name in reach.sources if (text := self._fields[name])]
        rest += self.lore if self._with_lore else ()
        # SillyTavern's regexes see one text, newest message first. Ours see each message alone,
        # unless they look for the mark that begins one there.
        joined = patterns if exact else {text for text in patterns if r"\x01" in text}
        found: set[str] = set()
        if joined:
            lines = [*(_line(said, names or not exact) for said in messages), *rest]
            found |= self._run(joined, [_START + f"\n{_START}".join(lines)])
        if alone := patterns - joined:
            found |= self._run(alone, [*(_line(said, names) for said in messages), *rest])
        self._pattern_seconds += time.thread_time() - began
        return found

    def _run(self, patterns: set[str], texts: Sequence[str]) -> set[str]:
        stops = self._scanner.stops
        live = sorted(
            text
            for text in patterns
            if stops[text] < MAX_STOPS_IN_A_ROW and text not in self.stopped
        )
        results = run_patterns(live, texts)
        finished = set(live) - results.stopped - results.skipped
        for text in finished:
            stops.pop(text, None)
        stops.update(results.stopped)
        self.stopped |= dict.fromkeys(sorted(patterns - finished))
        return results.matched


def _line(said: Said, named: bool) -> str:
    return (f"{said.name}: {said.text}" if named else said.text).strip()


def _may_hold_macro(key: str) -> bool:
    return "{{" in key or ("<" in key and ">" in key)


def _keys(keys: tuple[str, ...], entry: LoreEntry, settings: ScanSettings) -> tuple[Word, ...]:
    case = settings.case_sensitive if entry.case_sensitive is None else entry.case_sensitive
    whole = settings.whole_words if entry.whole_words is None else entry.whole_words
    return tuple(Word(key, case, whole) for key in map(str.strip, keys) if key)


def _reason(rule: _Rule, key: Word, found: Collection[Word]) -> str | None:
    """Why an entry with a matching key fires, or None if its secondary keys say no."""
    reason = f"key {_listed([key])}"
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


def _listed(keys: Sequence[Word]) -> str:
    shown = ", ".join(quoted(key.text) for key in keys[:3])
    return f"{shown} and {len(keys) - 3} more" if len(keys) > 3 else shown
