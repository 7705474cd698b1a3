"""`/regex/` keys, run as JavaScript under limits on time and memory."""

import json
import re
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import quickjs  # type: ignore[import-untyped]

PATTERN_SECONDS = 0.1
SCAN_SECONDS = 1.0
MEMORY_BYTES = 32 * 1024 * 1024
# The time limit cannot interrupt compiling, which is quadratic in a pattern's length.
MAX_PATTERN_CHARS = 2_000

_PATTERN_KEY = re.compile(r"/.+/[dgimsuvy]*", re.DOTALL)

# Patterns and texts cross as JSON data and are never evaluated as code.
_SCRIPT = """
let texts = [];
function load(json) { texts = JSON.parse(json); }
function test(json) {
    const key = JSON.parse(json), end = key.lastIndexOf("/");
    let pattern;
    try { pattern = new RegExp(key.slice(1, end), key.slice(end + 1)); } catch { return null; }
    return texts.some(text => text.search(pattern) >= 0);
}
"""


@dataclass(frozen=True, slots=True)
class PatternResults:
    matched: set[str] = field(default_factory=set)
    invalid: set[str] = field(default_factory=set)
    stopped: set[str] = field(default_factory=set)
    """Ran out of time or memory."""
    skipped: set[str] = field(default_factory=set)
    """Not tried, because the others had used up the time."""


def is_pattern(key: str) -> bool:
    return _PATTERN_KEY.fullmatch(key) is not None


def run_patterns(keys: Iterable[str], texts: Sequence[str]) -> PatternResults:
    """Try each `/regex/` key on each text. Blocks for about `SCAN_SECONDS` at most."""
    # A context crashes when a second thread touches it, so each call has its own.
    context = quickjs.Context()
    context.eval(_SCRIPT)
    context.get("load")(json.dumps(list(texts)))
    test = context.get("test")
    context.set_memory_limit(context.memory()["malloc_size"] + MEMORY_BYTES)
    context.set_time_limit(PATTERN_SECONDS)

    results = PatternResults()
    deadline = time.thread_time() + SCAN_SECONDS
    for key in keys:
        if time.thread_time() > deadline:
            results.skipped.add(key)
            continue
        try:
            found = test(json.dumps(key)) if len(key) <= MAX_PATTERN_CHARS else None
        except quickjs.JSException:
            results.stopped.add(key)
            continue
        if found is None:
            results.invalid.add(key)
        elif found:
            results.matched.add(key)
    return results
