"""Telling the person who loads a preset which parts of it will not work here."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from engine.file_fields import Fields, plain_name
from engine.locales import commas, tr
from engine.lore.notes import content_notes, some
from engine.tavern.scripts import script_notes

if TYPE_CHECKING:
    from engine.tavern.preset import Preset

# SillyTavern does not send these to an OpenAI-compatible endpoint either. With their idle values.
_UNSENT = {
    "top_k": ("0",),
    "top_a": ("0",),
    "min_p": ("0",),
    "repetition_penalty": ("1",),
    "reasoning_effort": ("auto",),
    "verbosity": ("auto",),
    "assistant_prefill": (),
    "assistant_impersonation": (),
}
_UNUSED = {
    "custom_include_body": (),
    "custom_exclude_body": (),
    "custom_prompt_post_processing": ("none",),
    "bias_preset_selected": ("default (none)",),
}
_USED_EXTENSIONS = ("regexscripts", "spreset")


def preset_notes(preset: "Preset") -> Iterator[str]:
    enabled = [entry for entry in preset.entries if entry.enabled]
    if preset.other_entries:
        yield (
            tr(
                "Its prompt order is not the one that SillyTavern reads (100001), so the built-in"
                " order is used, as it would be there. `/chat preset set order file` uses the"
                " file's."
            )
        )
    if unplaced := [entry.name for entry in enabled if entry.unplaced and entry.content]:
        yield tr(
            "Marked as built in, and so not sent, as in SillyTavern: {unplaced}.",
            unplaced=some(unplaced),
        )
    if not any(entry.identifier == "chatHistory" for entry in enabled):
        yield tr("Its chat history is off, so the model sees only what macros quote of the chat.")
    if not any(entry.content.strip() for entry in enabled):
        yield tr("None of its enabled prompts has any text.")
    if unsent := _chosen(preset.fields, _UNSENT):
        yield tr("Not sent, as with SillyTavern's Custom endpoint: {items}.", items=commas(unsent))
    if unused := _chosen(preset.fields, _UNUSED):
        yield tr("These settings are kept but have no effect: {items}.", items=commas(unused))
    yield from _extension_notes(preset.fields.mapping("extensions"))
    texts = [entry.content for entry in (*preset.entries, *preset.other_entries)]
    yield from content_notes(texts, where=tr("the preset"))
    yield from script_notes(preset.scripts)


def _chosen(fields: Fields, idle: dict[str, tuple[str, ...]]) -> list[str]:
    return [name for name in idle if fields.text(name).lower() not in ("", *idle[name])]


def _extension_notes(extensions: dict[str, object]) -> Iterator[str]:
    others = [
        name
        for name, value in extensions.items()
        if plain_name(name) not in _USED_EXTENSIONS and _holds_anything(value)
    ]
    spreset = Fields(Fields(extensions).get("SPreset"))
    others += [
        f"SPreset {name}"
        for name in ("ChatSquash", "RegexBinding")
        if _holds_anything(spreset.get(name))
    ]
    if others:
        yield tr(
            "Extensions' scripts and settings are kept but never run: {others}.",
            others=some(others),
        )


def _holds_anything(value: object) -> bool:
    return any(map(_holds_anything, value.values())) if isinstance(value, dict) else bool(value)
