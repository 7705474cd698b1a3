"""`/regex/` keys, run as JavaScript under limits on time and memory."""

import re
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from engine.lore.sandbox import RanAway, Runaways, Sandbox

PATTERN_SECONDS = 0.1
RETRY_SECONDS = 0.01
SCAN_SECONDS = 1.0
MEMORY_BYTES = 32 * 1024 * 1024
# The time limit cannot interrupt compiling, which is quadratic in a pattern's length.
MAX_PATTERN_CHARS = 2_000

_PATTERN_KEY = re.compile(r"/.+/[dgimsuvy]*", re.DOTALL)
_RUNAWAYS = Runaways()

_SCRIPT = """
let texts = [];
function load(given) { texts = given; }
function test(key) {
    const end = key.lastIndexOf("/");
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
    results = PatternResults()
    with Sandbox(_SCRIPT) as sandbox:
        sandbox.load("load", list(texts), spare_bytes=MEMORY_BYTES)
        deadline = time.thread_time() + SCAN_SECONDS
        for key in keys:
            if time.thread_time() > deadline:
                results.skipped.add(key)
                continue
            if len(key) > MAX_PATTERN_CHARS:
                results.invalid.add(key)
                continue
            seconds = RETRY_SECONDS if key in _RUNAWAYS else PATTERN_SECONDS
            try:
                found = sandbox.call("test", key, seconds=seconds)
            except RanAway:
                _RUNAWAYS.add(key)
                results.stopped.add(key)
                continue
            if found is None:
                results.invalid.add(key)
            elif found:
                results.matched.add(key)
    return results
