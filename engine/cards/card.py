"""A character card, whichever version of the format it came in."""

from dataclasses import dataclass, field
from typing import Any

from engine.file_fields import Fields
from engine.files import one_line
from engine.lore.book import Lorebook, split_keys
from engine.lore.reader import parse_lorebook

DEFAULT_NOTE_DEPTH = 4

# By name, or by the number that SillyTavern gives a role elsewhere.
_ROLES = {"0": "system", "1": "user", "2": "assistant"}


@dataclass(frozen=True, slots=True)
class Card:
    """Text fields have Unix line ends, and their macros unexpanded."""

    name: str
    nickname: str = ""
    description: str = ""
    personality: str = ""
    scenario: str = ""
    greetings: tuple[str, ...] = ()
    """The first message and then the alternates, without the empty ones."""
    example_dialogue: str = ""
    system_prompt: str = ""
    post_history_instructions: str = ""
    depth_prompt: str = ""
    """The text of the character's note."""
    depth_prompt_depth: int = DEFAULT_NOTE_DEPTH
    """How many messages follow the note, in a chat with a preset."""
    depth_prompt_role: str = "system"
    """One of system, user and assistant."""
    character_version: str = ""
    regex_scripts: list[Any] = field(default_factory=list, repr=False)
    """As in the file."""
    creator: str = ""
    creator_notes: str = ""
    """For people to read. Never part of a prompt."""
    tags: tuple[str, ...] = ()
    book: Lorebook | None = None
    extensions: dict[str, Any] = field(default_factory=dict, repr=False)
    raw: dict[str, Any] = field(default_factory=dict, repr=False)
    """The whole JSON as in the file."""

    @property
    def speaker(self) -> str:
        """The name that the character speaks under, and that `{{char}}` stands for."""
        return self.nickname or self.name


def parse_card(
    raw: dict[str, Any], *, fallback_name: str, unreadable: set[str] | None = None
) -> Card:
    """Map a V1, V2 or V3 card, adding to `unreadable` the fields whose values were passed over."""
    fields = card_fields(raw, unreadable)
    name = written_name(raw) or fallback_name
    extensions = fields.mapping("extensions")
    first_message = fields.text("first_mes")
    tags = fields.texts("tags")
    note = _note(Fields(extensions), fields.unreadable)
    return Card(
        name=name,
        nickname=one_line(fields.text("nickname")),
        description=fields.text("description"),
        personality=fields.text("personality"),
        scenario=fields.text("scenario"),
        greetings=tuple(filter(None, (first_message, *fields.texts("alternate_greetings")))),
        example_dialogue=fields.text("mes_example"),
        system_prompt=fields.text("system_prompt"),
        post_history_instructions=fields.text("post_history_instructions"),
        depth_prompt=note.text("prompt"),
        depth_prompt_depth=max(0, note.integer("depth", default=DEFAULT_NOTE_DEPTH)),
        depth_prompt_role=_role(note),
        character_version=fields.text("character_version"),
        regex_scripts=_scripts(Fields(extensions), fields.unreadable),
        creator=one_line(fields.text("creator")),
        creator_notes=fields.text("creator_notes", "creatorcomment"),
        tags=split_keys("".join(tags)) if isinstance(fields.get("tags"), str) else tags,
        book=_book(fields, name),
        extensions=extensions,
        raw=raw,
    )


def card_fields(raw: dict[str, Any], unreadable: set[str] | None = None) -> Fields:
    """A card's fields: those under `data` (V2, V3) over those at the top (V1)."""
    return Fields(Fields(raw).get("data"), raw, unreadable=unreadable)


def written_name(raw: dict[str, Any]) -> str:
    """The name in the card itself, which some sites leave blank."""
    return one_line(card_fields(raw).text("name") or Fields(raw).text("name"))


def _note(extensions: Fields, unreadable: set[str]) -> Fields:
    note = extensions.get("depth_prompt")
    return Fields(note if isinstance(note, dict) else {"prompt": note}, unreadable=unreadable)


def _role(note: Fields) -> str:
    role = note.text("role").lower() or "system"
    if role in _ROLES.values():
        return role
    if role not in _ROLES:
        note.unreadable.add("role")
    return _ROLES.get(role, "system")


def _scripts(extensions: Fields, unreadable: set[str]) -> list[Any]:
    scripts = extensions.get("regex_scripts")
    if isinstance(scripts, list):
        return scripts
    if scripts and isinstance(scripts, dict):
        return [scripts]
    if scripts:
        unreadable.add("regex_scripts")
    return []


def _book(fields: Fields, card_name: str) -> Lorebook | None:
    raw = fields.get("character_book")
    if not isinstance(raw, list):
        raw = fields.mapping("character_book")
    book = parse_lorebook(raw, fallback_name=card_name, unreadable=fields.unreadable)
    return book if book.entries else None
