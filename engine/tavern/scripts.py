"""Regex scripts: reading their files, and saying what in them will not work here."""

import re
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from engine.errors import BadFile
from engine.files import check_size, parse_json, quoted
from engine.locales import tr
from engine.lore.notes import content_notes, some
from engine.lore.sandbox import Sandbox
from engine.prompt.macros import Scope
from engine.tavern.scripts_matching import (
    MAX_PATTERN_CHARS,
    MEMORY_BYTES,
    PROGRAM,
    compiles,
    without_groups,
)
from engine.tavern.scripts_reading import (
    MAX_SCRIPTS,
    Placement,
    Script,
    Use,
    listed,
    parse_scripts,
)
from engine.tavern.scripts_rewriting import Passage, Rewriter

__all__ = [
    "LoadedScripts",
    "Passage",
    "Placement",
    "Rewriter",
    "Script",
    "Use",
    "parse_scripts",
    "read_scripts",
    "script_notes",
]

CHECK_SECONDS = 2.0

_SLASH_COMMANDS = 3
_CODE = re.compile(r"<script\b|\son(?:click|load|error|change|input)\s*=", re.IGNORECASE)
_PANEL = re.compile(
    r"<(?:html|body|style|div|details|table|button|iframe|svg|img|input)[\s>/]", re.IGNORECASE
)


@dataclass(frozen=True, slots=True)
class LoadedScripts:
    scripts: tuple[Script, ...]
    notes: tuple[str, ...]


def read_scripts(data: bytes, filename: str) -> LoadedScripts:
    """Read a file of one script, a list of them, or RisuAI's export. Raises `BadFile`."""
    check_size(len(data), filename)
    items = listed(parse_json(data, filename))
    if len(items) > MAX_SCRIPTS:
        raise BadFile(
            tr(
                "{filename} holds {number:,} regex scripts, and the limit is {max_scripts:,}.",
                filename=quoted(filename),
                number=len(items),
                max_scripts=MAX_SCRIPTS,
            ),
            remedy=tr("Export fewer at a time."),
        )
    scripts = parse_scripts(items)
    if not scripts:
        raise BadFile(
            tr(
                "{filename} holds no regex script: nothing in it has a `findRegex`.",
                filename=quoted(filename),
            ),
            remedy=tr("Export the script again from SillyTavern's Regex panel, or from RisuAI."),
        )
    notes = script_notes(scripts)
    if left_out := len(items) - len(scripts):
        notes = (
            tr("Items with no pattern to find were left out: {left_out:,}.", left_out=left_out),
            *notes,
        )
    return LoadedScripts(scripts, notes)


def script_notes(scripts: Sequence[Script]) -> tuple[str, ...]:
    """What the enabled scripts ask for that is not done here, a sentence for each kind."""
    enabled = [script for script in scripts if script.enabled]
    if not enabled:
        return ()
    names: defaultdict[str, list[str]] = defaultdict(list)
    deadline = time.thread_time() + CHECK_SECONDS
    with Sandbox(PROGRAM) as sandbox:
        sandbox.load("load", spare_bytes=MEMORY_BYTES)
        for script in enabled:
            unchecked = time.thread_time() > deadline
            for fault in _faults(script, None if unchecked else sandbox):
                names[fault].append(script.name)
    replacements = [without_groups(script.replacement) for script in enabled if script.runs]
    return (
        *(
            tr("{fault}: {names}.", fault=fault, names=some(found))
            for fault, found in names.items()
        ),
        *content_notes(replacements, where=tr("regex scripts")),
    )


def _faults(script: Script, sandbox: Sandbox | None) -> Iterator[str]:
    if reason := script.unsupported or _pattern_fault(script, sandbox):
        yield tr("A regex script is skipped when {reason}", reason=tr(reason))
        return
    if sandbox is None:
        yield tr("There was no time to check the patterns of some regex scripts")
    if _CODE.search(script.replacement):
        yield tr("JavaScript that a regex script inserts is never run")
    if _PANEL.search(script.replacement) and script.uses != {"prompt"}:
        yield tr("HTML panels that regex scripts draw are shown as text, without styles or buttons")
    if _SLASH_COMMANDS in script.placements:
        yield tr("SillyTavern's slash commands do not exist here, so no regex script runs on them")
    elif not script.placements & set(Placement):
        yield tr("A regex script never runs unless it is set to affect input, replies or lore")
    if Placement.LORE in script.placements and "prompt" not in script.uses:
        yield tr("A regex script changes lore only if it is set to alter the outgoing prompt")
    for name in script.unreadable:
        yield tr("A regex script's `{name}` could not be read, and was passed over", name=name)


def _pattern_fault(script: Script, sandbox: Sandbox | None) -> str:
    if not script.pattern:
        return tr("it has no pattern")
    if len(script.pattern) > MAX_PATTERN_CHARS:
        return tr(
            "its pattern is longer than {max_pattern_chars:,} characters",
            max_pattern_chars=MAX_PATTERN_CHARS,
        )
    pattern = script.pattern
    if script.substitution:
        pattern = Scope(char="a", user="a").expand(pattern, escape=lambda _: "a")
    if sandbox and not compiles(sandbox, pattern):
        return tr("its pattern is not valid JavaScript")
    return ""
