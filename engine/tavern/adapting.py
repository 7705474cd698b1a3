"""A preset's prompts, sorted by purpose, as rules for the prompt that only grows."""

from collections.abc import Callable, Mapping

from engine.prompt.templates import render
from engine.tavern.options import Purpose
from engine.tavern.preset import Entry, Preset

KEPT: tuple[Purpose, ...] = ("voice", "rules", "format")
"""The other purposes serve a request that is built afresh each turn, and are left out."""
UNSORTED: Purpose = "rules"


def sortable(preset: Preset) -> list[Entry]:
    """The enabled prompts, once each. Markers stand for what our own prompt has already."""
    enabled = (entry for entry in preset.entries if entry.enabled and not entry.marker)
    return list({entry.identifier: entry for entry in enabled}.values())


def evident_purpose(entry: Entry) -> Purpose | None:
    """For a prompt that would not be sent with an ordinary turn. No model need be asked."""
    unsent = entry.unplaced or (entry.triggers and "normal" not in entry.triggers)
    return "wrapping" if unsent or not entry.content.strip() else None


def purpose_of(entry: Entry, sorting: Mapping[str, Purpose]) -> Purpose:
    """A prompt that was switched on after the sorting is kept."""
    return sorting.get(entry.identifier) or evident_purpose(entry) or UNSORTED


def adapted_rules(
    preset: Preset, sorting: Mapping[str, Purpose], expand: Callable[[str], str]
) -> str:
    """Prompts that are left out still set their variables, which those that are kept may read."""
    texts: dict[Purpose, list[str]] = {purpose: [] for purpose in KEPT}
    for entry in sortable(preset):
        purpose = purpose_of(entry, sorting)
        if purpose in KEPT or not evident_purpose(entry):
            text = expand(entry.content).strip()
            if text and purpose in KEPT:
                texts[purpose].append(text)
    return render(__package__, "adapted", texts=texts)
