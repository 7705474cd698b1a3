"""Finding a script's matches in many texts at once, as JavaScript does."""

import re
import time
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from engine.lore.sandbox import RanAway, Sandbox

# The time limit cannot interrupt compiling, which is quadratic in a pattern's length.
MAX_PATTERN_CHARS = 10_000
MAX_ADDED_CHARS = 1_000_000
MEMORY_BYTES = 64 * 1024 * 1024

_SLASHED = re.compile(r"\s*+/(.+)/([dgimsuvy]*+)\s*+", re.DOTALL)
_GROUP = re.compile(r"\{\{match\}\}|\$([0-9]+)|\$<([^<>]+)>", re.IGNORECASE)
_SPECIAL = re.compile(r"[\\^$.*+?()\[\]{}|/]")

# `advance` comes back every few milliseconds, so that the time limit falls on one text alone.
PROGRAM = """
let texts, regex, template, trims;
function compile(source, flags) {
    try { regex = new RegExp(source, flags); return true; } catch { return false; }
}
function load(...given) { [texts, template, trims] = given; }
function rewrite(text, room) {
    const pieces = [];
    let end = 0;
    regex.lastIndex = 0;
    for (const match of regex.global ? text.matchAll(regex) : [regex.exec(text)]) {
        if (!match) break;
        const filled = template.map((part, index) => {
            if (index % 2 === 0) return part;
            const group = (typeof part === "number" ? match[part] : match.groups?.[part]) ?? "";
            return trims.reduce((rest, trim) => rest.replaceAll(trim, ""), group);
        }).join("");
        room -= filled.length - match[0].length;
        if (room < 0) throw new RangeError("too long");
        pieces.push(text.slice(end, match.index), filled);
        end = match.index + match[0].length;
    }
    if (pieces.length) pieces.push(text.slice(end));
    return pieces;
}
function advance(index, room) {
    const until = Date.now() + 5, done = [];
    do done.push(rewrite(texts[index++], room));
    while (index < texts.length && Date.now() < until);
    return done;
}
"""


class Rule(NamedTuple):
    """A script with the macros in its pattern and its trims expanded."""

    pattern: str
    replacement: str
    trims: tuple[str, ...]


def escaped(text: str) -> str:
    """A pattern that matches exactly this text."""
    return _SPECIAL.sub(r"\\\g<0>", text).replace("\n", r"\n").replace("\r", r"\r")


def without_groups(replacement: str) -> str:
    return _GROUP.sub("", replacement)


def compiles(sandbox: Sandbox, pattern: str) -> bool:
    """Make this the sandbox's pattern, unless it is too long or is not valid JavaScript."""
    if not 0 < len(pattern) <= MAX_PATTERN_CHARS:
        return False
    slashed = _SLASHED.fullmatch(pattern)
    source, flags = slashed.groups() if slashed else (pattern, "")
    try:
        return bool(sandbox.call("compile", source, flags, seconds=1))
    except RanAway:
        return False


def matches(
    sandbox: Sandbox, rule: Rule, texts: Sequence[str], *, seconds: float, deadline: float
) -> Iterator[list[str]]:
    """For each text: what is kept and what replaces a match, by turns; nothing if none matches.

    Raises `RanAway` if one text takes over `seconds`, or the thread's time passes `deadline`.
    """
    if time.thread_time() > deadline:
        raise RanAway
    sandbox.load(
        "load", texts, [*_template(rule.replacement)], rule.trims, spare_bytes=MEMORY_BYTES
    )
    if not compiles(sandbox, rule.pattern):
        yield from ([] for _ in texts)
        return
    index = 0
    while index < len(texts):
        if time.thread_time() > deadline:
            raise RanAway
        done = sandbox.call("advance", index, MAX_ADDED_CHARS, seconds=seconds)
        index += len(done)
        yield from done


def joined(pieces: Iterable[str]) -> str:
    """A pattern can cut a character in two. Halves that meet again are whole; others are marked."""
    return "".join(pieces).encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")


def _template(replacement: str) -> Iterator[str | int]:
    """Text, and the number or name of a group, by turns."""
    position = 0
    for group in _GROUP.finditer(replacement):
        yield replacement[position : group.start()]
        yield group[2] or int((group[1] or "0")[:9])
        position = group.end()
    yield replacement[position:]
