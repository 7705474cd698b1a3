"""A character card, whichever version of the format it came in."""

from dataclasses import dataclass, field
from typing import Any

from engine.file_fields import Fields
from engine.files import one_line
from engine.lore.book import Lorebook, split_keys
from engine.lore.reader import parse_lorebook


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
    """The text of the character's note. Its depth and role are in `extensions`."""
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
        depth_prompt=_depth_prompt(Fields(extensions)),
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


def _depth_prompt(extensions: Fields) -> str:
    note = extensions.get("depth_prompt")
    return Fields(note if isinstance(note, dict) else {"prompt": note}).text("prompt")


def _book(fields: Fields, card_name: str) -> Lorebook | None:
    raw = fields.get("character_book")
    if not isinstance(raw, list):
        raw = fields.mapping("character_book")
    book = parse_lorebook(raw, fallback_name=card_name, unreadable=fields.unreadable)
    return book if book.entries else None
