"""The cards that come as zips: CHARX, and Backyard's BYAF."""

import posixpath
import re
from typing import Any

from engine.cards.assets import assets_of, embedded_path, icon_of, inline_bytes
from engine.cards.dialects import SPEC, Unpacked, idle_notes
from engine.errors import BadFile
from engine.file_fields import Fields, without
from engine.files import MAX_UNPACKED_BYTES, check_size, parse_json, quoted
from engine.locales import tr, tr_later, trn
from engine.lore.notes import some
from engine.zips import Member, open_zip

MAX_SCENARIOS = 200

_AGAIN = tr_later("Download or export the card again.")
_ZIP_START = b"PK\x03\x04"
_PLACEHOLDER = re.compile(r"(?:^#)?(?<!\{)\{(user|character)\}(?!\})", re.IGNORECASE | re.MULTILINE)
_MACROS = {"user": "{{user}}", "character": "{{char}}"}
_SCENARIO_TEXTS = ("narrative", "formattingInstructions", "exampleMessages")
_SCENARIO_BOOKKEEPING = ("schemaVersion", "title", "canDeleteExampleMessages", "firstMessages")


class _Contents:
    """A zip's files by path. All the JSON that is read from it counts towards one limit."""

    def __init__(self, members: list[Member], filename: str) -> None:
        self.filename = filename
        self._exact = {member.path: member for member in members}
        self._any_case = {member.path.lower(): member for member in members}
        self._json_bytes = 0

    def find(self, path: str) -> Member | None:
        path = posixpath.normpath(path.replace("\\", "/")).lstrip("/")
        return self._exact.get(path) or self._any_case.get(path.lower())

    def json(self, path: str) -> dict[str, Any]:
        if (member := self.find(path)) is None:
            raise BadFile(
                tr(
                    "{filename} lacks its {path}.",
                    filename=quoted(self.filename),
                    path=quoted(path),
                ),
                remedy=tr(_AGAIN),
            )
        self._json_bytes += member.size
        check_size(
            self._json_bytes, tr("{filename}, unpacked", filename=self.filename), MAX_UNPACKED_BYTES
        )
        name = f"{self.filename}/{path}"
        if not isinstance(document := parse_json(member.read(), name), dict):
            raise BadFile(tr("{name} is not a JSON object.", name=quoted(name)), remedy=tr(_AGAIN))
        return document

    def image(self, path: str, notes: list[str]) -> bytes | None:
        """A card still loads without its picture."""
        if (member := self.find(path)) is None:
            notes.append(tr("The card's picture, {path}, is not in the file.", path=quoted(path)))
            return None
        try:
            return member.read(MAX_UNPACKED_BYTES)
        except BadFile as refusal:
            notes.append(tr("The card's picture is not used. {problem}", problem=refusal.problem))
            return None


def from_charx(data: bytes, filename: str) -> Unpacked:
    notes: list[str] = []
    with open_zip(data, filename) as members:
        contents = _Contents(members, filename)
        raw = contents.json("card.json")
        icon = icon_of(raw)
        image = contents.image(path, notes) if (path := embedded_path(icon)) else inline_bytes(icon)
    if image is None and (cover_end := data.find(_ZIP_START)) > 0:
        image = data[:cover_end]
    listed = {"card.json", *(embedded_path(asset).lower() for asset in assets_of(raw))}
    # RisuAI puts a description of each asset in x_meta.
    others = [m.path for m in members if m.path.lower() not in listed and m.path[:7] != "x_meta/"]
    if modules := [path for path in others if path.lower().endswith(".risum")]:
        notes.append(
            tr("The card's RisuAI module, with its scripts and triggers, is not read or kept.")
        )
    if others := [path for path in others if not modules or not path.lower().endswith(".risum")]:
        notes.append(
            tr("Other files inside the card are not used or kept: {others}.", others=some(others))
        )
    return Unpacked(raw, image, notes)


def from_byaf(data: bytes, filename: str, unreadable: set[str]) -> Unpacked:
    notes: list[str] = []
    with open_zip(data, filename) as members:
        contents = _Contents(members, filename)
        manifest = contents.json("manifest.json")
        characters, paths = (Fields(manifest).texts(name) for name in ("characters", "scenarios"))
        if not characters:
            raise BadFile(
                tr("{filename} lists no character.", filename=quoted(filename)), remedy=tr(_AGAIN)
            )
        if len(paths) > MAX_SCENARIOS:
            raise BadFile(
                tr(
                    "{filename} has {number:,} scenarios, and a card can have {max_scenarios}.",
                    filename=quoted(filename),
                    number=len(paths),
                    max_scenarios=MAX_SCENARIOS,
                ),
                remedy=tr("Remove some."),
            )
        character = contents.json(characters[0])
        scenarios = [contents.json(path) for path in paths]
        images = [Fields(one).text("path") for one in _listed(Fields(character), "images")]
        folder = posixpath.dirname(characters[0])
        image = contents.image(posixpath.join(folder, images[0]), notes) if images else None
    if len(characters) > 1:
        notes.append(
            tr(
                "The file has {number:,} characters. Only the first was loaded.",
                number=len(characters),
            )
        )
    if len(images) > 1:
        notes.append(
            tr(
                "Only the first of the card's {number:,} pictures is used and kept.",
                number=len(images),
            )
        )
    card = _byaf_card(manifest, character, scenarios, unreadable)
    return Unpacked({**SPEC, "data": card}, image, notes + _scenario_notes(scenarios))


def _byaf_card(
    manifest: dict[str, Any],
    character: dict[str, Any],
    scenarios: list[dict[str, Any]],
    unreadable: set[str],
) -> dict[str, Any]:
    who = Fields(character, unreadable=unreadable)
    scenes = [Fields(scenario, unreadable=unreadable) for scenario in scenarios]
    first = scenes[0] if scenes else Fields()
    greetings = list(dict.fromkeys(t for scene in scenes for t in _texts(scene, "firstMessages")))
    examples = _texts(first, "exampleMessages")
    entries = [
        {**without(item, "key", "value"), "keys": Fields(item).get("key") or []}
        | {"content": _with_macros(Fields(item, unreadable=unreadable).text("value"))}
        for item in _listed(who, "loreItems")
    ]
    author = Fields(manifest).get("author")
    return {
        "name": who.text("name", "displayName"),
        "description": _with_macros(who.text("persona")),
        "scenario": _with_macros(first.text("narrative")),
        "first_mes": greetings[0] if greetings else "",
        "alternate_greetings": greetings[1:],
        "mes_example": "\n".join(("<START>", *examples)) if examples else "",
        "system_prompt": _with_macros(first.text("formattingInstructions")),
        "creator": Fields(author if isinstance(author, dict) else {"name": author}).text("name"),
        **({"character_book": {"entries": entries}} if entries else {}),
        "extensions": {
            "backyard": {
                "manifest": without(manifest, "characters", "scenarios"),
                "character": without(character, "name", "persona", "loreItems"),
                "scenarios": [without(scenario, "messages") for scenario in scenarios],
            }
        },
    }


def _scenario_notes(scenarios: list[dict[str, Any]]) -> list[str]:
    notes = []
    scenes = list(map(Fields, scenarios))
    if any(s.get(n) and s.get(n) != scenes[0].get(n) for s in scenes for n in _SCENARIO_TEXTS):
        notes.append(
            tr(
                "The first of the card's {number:,} scenarios sets the scene. The others give their"
                " greetings, and the rest of them is kept but not used.",
                number=len(scenes),
            )
        )
    if count := sum(len(_listed(scene, "messages")) for scene in scenes):
        notes.append(
            tr(
                "The chat history inside the file ({messages}) is not loaded or kept.",
                messages=trn("{count:,} message", "{count:,} messages", count),
            )
        )
    first = scenarios[0] if scenarios else {}
    settings = without(first, "messages", *_SCENARIO_TEXTS, *_SCENARIO_BOOKKEEPING)
    idle = tr_later("These settings of the scenario are kept but have no effect: {names}.")
    return notes + idle_notes(settings, idle)


def _listed(fields: Fields, name: str) -> list[dict[str, Any]]:
    value = fields.get(name) or []
    items = value if isinstance(value, list) else [value]
    if not all(isinstance(item, dict) for item in items):
        fields.unreadable.add(name)
    return [item for item in items if isinstance(item, dict)]


def _texts(scene: Fields, name: str) -> list[str]:
    texts = (
        Fields(item, unreadable=scene.unreadable).text("text") for item in _listed(scene, name)
    )
    return [_with_macros(text) for text in texts if text]


def _with_macros(text: str) -> str:
    """Backyard writes `{user}`, and `#{user}:` before a line of dialogue."""
    return _PLACEHOLDER.sub(lambda match: _MACROS[match[1].lower()], text)
