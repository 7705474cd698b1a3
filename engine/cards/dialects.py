"""Other apps' cards, rewritten as V3 cards so that everything after the reader knows one format.

What a V3 card has no field for is kept in its `extensions`, under the app's name.
"""

import re
from dataclasses import dataclass, field
from typing import Any

from engine.file_fields import Fields, plain_name, without
from engine.file_kinds import Kind
from engine.locales import tr, tr_later
from engine.lore.notes import some

SPEC = {"spec": "chara_card_v3", "spec_version": "3.0"}

# For each V3 field, the app's names for it. Fields that already have V3's name are listed once.
_SHARED = {
    "name": ("name", "char_name"),
    "personality": ("personality",),
    "scenario": ("scenario", "world_scenario"),
    "first_mes": ("greeting", "char_greeting"),
    "mes_example": ("example_dialogue", "sampleChat", "mes_example"),
    **{
        name: (name,)
        for name in (
            "alternate_greetings",
            "system_prompt",
            "post_history_instructions",
            "creator",
            "character_version",
            "tags",
        )
    },
}
_PLAIN = _SHARED | {
    "description": ("char_persona", "context", "description"),
    "creator_notes": ("creator_notes",),
    "character_book": ("character_book",),
}
# Agnai shows its `description` to people, and tells the model the `persona`.
_AGNAI = _SHARED | {"creator_notes": ("description",), "character_book": ("characterBook",)}
_BOOKKEEPING = {"id", "kind", "userid", "createdat", "updatedat", "favorite", "metadata"}
_YOU = re.compile(r"^You:", re.MULTILINE)
_IDLE_FIELDS = tr_later("These fields of the card are kept but have no effect: {names}.")


@dataclass(frozen=True, slots=True)
class Unpacked:
    """What a file of any format gives."""

    raw: dict[str, Any]
    """A V1, V2 or V3 card."""
    image: bytes | None = None
    notes: list[str] = field(default_factory=list)


def from_dialect(kind: Kind, document: dict[str, Any], unreadable: set[str]) -> Unpacked:
    """A Pygmalion, Agnai or text-generation-webui card."""
    app = kind.name.lower()
    data, rest = _renamed(document, _AGNAI if kind is Kind.AGNAI else _PLAIN)
    extensions = dict(Fields(rest, unreadable=unreadable).mapping("extensions"))
    rest = without(rest, "extensions") if extensions else rest
    idle = without(rest, *_BOOKKEEPING)
    if kind is Kind.AGNAI:
        fields = Fields(rest, unreadable=unreadable)
        data["description"] = _persona(fields)
        if note := fields.mapping("insert"):
            extensions.setdefault("depth_prompt", note)
        idle = without(idle, "persona", "insert")
    elif isinstance(examples := data.get("mes_example"), str):
        # These apps call the player "You", which no reader of a V3 card takes for a speaker.
        data["mes_example"] = _YOU.sub("{{user}}:", examples)
    data["extensions"] = extensions | ({app: rest} if rest else {})
    return Unpacked({**SPEC, "data": data}, notes=idle_notes(idle, _IDLE_FIELDS))


def idle_notes(fields: dict[str, Any], message: str) -> list[str]:
    names = [name for name, value in fields.items() if value]
    return [tr(message, names=some(names))] if names else []


def _renamed(
    document: dict[str, Any], names: dict[str, tuple[str, ...]]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The fields that V3 has, by its names, and all the others."""
    fields, data, taken = Fields(document), {}, []
    for ours, theirs in names.items():
        if found := next((name for name in theirs if fields.get(name) is not None), None):
            data[ours] = fields.get(found)
            taken.append(found)
        # Editors that write for several apps at once repeat a text under each app's name.
        taken += [name for name in theirs if fields.get(name) in (None, data.get(ours))]
    return data, without(document, *taken)


def _persona(card: Fields) -> str:
    """A line for each attribute, or the text itself where the persona is one text."""
    if not isinstance(persona := card.get("persona"), dict):
        return card.text("persona")
    lines = []
    for name, value in Fields(persona, unreadable=card.unreadable).mapping("attributes").items():
        texts = Fields({"persona": value}, unreadable=card.unreadable).texts("persona")
        if texts:
            is_prose = plain_name(name) == "text"
            lines.append("\n".join(texts) if is_prose else f"{name}: {', '.join(texts)}")
    return "\n".join(lines)
