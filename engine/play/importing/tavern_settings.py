"""The few parts of SillyTavern's settings.json, or of a persona backup, that are of use here.

They are picked out by name, so no key, address or password in the file can come along.
"""

from dataclasses import dataclass
from typing import Any

from engine.errors import BadFile
from engine.file_fields import Fields
from engine.files import json_bytes, one_line, quoted, stem
from engine.locales import tr
from engine.lore.settings import chosen_in_tavern
from engine.tavern.scripts import LoadedScripts, read_scripts

MAX_PERSONAS = 2_000


@dataclass(frozen=True, slots=True)
class TavernPersona:
    name: str
    description: str
    title: str
    is_default: bool
    notes: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class TavernSettings:
    personas: list[TavernPersona]
    scripts: LoadedScripts
    scan: dict[str, Any]
    """The World Info settings, as `Settings.lore_scan` holds them."""
    books_everywhere: tuple[str, ...]
    extra_books: dict[str, tuple[str, ...]]
    """By the name of a card's file, less its extension."""
    notes: tuple[str, ...]

    @property
    def is_empty(self) -> bool:
        books = self.books_everywhere or self.extra_books
        return not (self.personas or self.scripts.scripts or self.scan or books)


def parse_settings(document: object, filename: str) -> TavernSettings:
    top = Fields(document)
    extensions = Fields(top.get("extension_settings"))
    # Older versions keep the World Info settings at the top.
    lore = top.mapping("world_info_settings") or (document if isinstance(document, dict) else {})
    chosen = Fields(lore).get("world_info")
    selection = Fields(chosen if isinstance(chosen, dict) else {"globalSelect": chosen})
    extras = map(Fields, _listed(selection.get("charLore")))
    scripts = [one for one in _listed(extensions.get("regex")) if Fields(one).has("findRegex")]
    notes = []
    if preset := Fields(top.get("oai_settings")).text("preset_settings_openai"):
        notes.append(
            tr(
                "The preset {preset} was in use. Changes that were not saved to its file are not"
                " imported, and neither are connections.",
                preset=quoted(preset),
            )
        )
    if Fields(extensions.get("variables")).get("global"):
        notes.append(tr("Global variables are not imported: each chat here begins with none."))
    if Fields(extensions.get("note")).get("default", "chara"):
        notes.append(
            tr("Default author's notes are not imported. `/chat note` sets one for a chat.")
        )
    return TavernSettings(
        _personas(top, filename),
        read_scripts(json_bytes(scripts), filename) if scripts else LoadedScripts((), ()),
        chosen_in_tavern(lore),
        selection.texts("globalSelect"),
        {extra.text("name"): extra.texts("extraBooks") for extra in extras},
        tuple(notes),
    )


def _personas(top: Fields, filename: str) -> list[TavernPersona]:
    """A persona is known by the name of its picture."""
    own = Fields(top.get("power_user")) if top.has("power_user") else top
    names, details = own.mapping("personas"), own.mapping("persona_descriptions")
    if len(pictures := list(dict.fromkeys([*names, *details]))) > MAX_PERSONAS:
        raise BadFile(
            tr(
                "{filename} has {number:,} personas, and the limit is {max_personas:,}.",
                filename=quoted(filename),
                number=len(pictures),
                max_personas=MAX_PERSONAS,
            ),
            remedy=tr("Delete some in SillyTavern."),
        )
    default = own.text("default_persona") or top.text("user_avatar")
    found = []
    for picture in pictures:
        given = details.get(picture)
        fields = Fields(given if isinstance(given, dict) else {"description": given})
        name = one_line(Fields({"name": names.get(picture)}).text("name")) or stem(picture)
        description, title = fields.text("description"), one_line(fields.text("title"))
        found.append(TavernPersona(name, description, title, picture == default, _unused(fields)))
    return found


def _unused(persona: Fields) -> tuple[str, ...]:
    notes = []
    if persona.integer("position", default=0) > 1 and persona.text("description"):
        notes.append(
            tr("A persona's description goes in the usual place, not where this one put it.")
        )
    if book := persona.text("lorebook"):
        notes.append(
            tr(
                "A persona brings no lorebook. `/lore attach` adds {book} to a chat.",
                book=quoted(book),
            )
        )
    if persona.get("connections"):
        notes.append(tr("A persona is not tied to characters. Wear it with `/persona`."))
    return tuple(notes)


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else []
