"""A preset's prompts with their text for one turn, in the order in which they are sent."""

from dataclasses import replace

from engine.prompt.macros import Scope
from engine.tavern.fillings import Fillings
from engine.tavern.options import AuthorNote
from engine.tavern.preset import Entry, Preset

_OVERRIDES = {"main": "system_prompt", "jailbreak": "post_history_instructions"}


def filled(preset: Preset, fillings: Fillings, note: AuthorNote, scope: Scope) -> list[Entry]:
    """Macros run in the order of the list, so a prompt sees the variables of those above it."""
    slots = []
    for entry in preset.entries:
        if entry.enabled and (not entry.triggers or scope.generation in entry.triggers):
            slots.append(replace(entry, content=scope.expand(entry.content)))
        elif entry.identifier == "main":
            slots.append(replace(entry, content=""))  # The author's note may belong beside it.
    slots = _once_each(slots)

    listed = {entry.identifier for entry in (*slots, *(e for e in preset.entries if not e.enabled))}
    slots += [Entry(name, name, marker=True) for name in fillings.texts if name not in listed]
    slots = [replace(slot, content=_content(slot, fillings, scope)) for slot in slots]
    slots = [slot for slot in slots if not slot.unplaced]
    return _with_note(slots, note, scope.expand(fillings.note) if note.position != "chat" else "")


def _once_each(slots: list[Entry]) -> list[Entry]:
    first: dict[str | int, Entry] = {}
    for position, slot in enumerate(slots):
        first.setdefault(slot.identifier if slot.depth is None else position, slot)
    return list(first.values())


def _content(slot: Entry, fillings: Fillings, scope: Scope) -> str:
    if slot.marker:
        return scope.expand(fillings.texts.get(slot.identifier, ""))
    name = _OVERRIDES.get(slot.identifier, "")
    if not (scope.fields.get(name) and slot.enabled) or slot.forbids_overrides:
        return slot.content
    if "original" in scope.fields[name].lower():
        return scope.expand(scope.fields[name], original=slot.content)
    return scope.card_field(name) or slot.content


def _with_note(slots: list[Entry], note: AuthorNote, text: str) -> list[Entry]:
    main = next((n for n, slot in enumerate(slots) if slot.identifier == "main"), None)
    if not text or main is None:
        return slots
    # Where the main prompt is among the chat's messages, the note goes there as part of it.
    role = note.role if slots[main].depth is None else slots[main].role
    noted = replace(slots[main], identifier="", name="Author's note", content=text, role=role)
    position = main + (note.position == "after")
    return [*slots[:position], noted, *slots[position:]]
