"""A host's choices for a chat's preset and note. Stored as JSON, so they only gain fields."""

from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict

from engine.file_fields import Fields
from engine.models.request import Role
from engine.tavern.preset import DEFAULT_DEPTH, ROLES, role_in

NotePosition = Literal["after", "chat", "before"]
PersonaPosition = Literal["marker", "above", "below", "chat", "none"]
Purpose = Literal["voice", "rules", "format", "thinking", "wrapping"]

MAX_TOKENS = 10_000_000

_NOTE_POSITIONS: tuple[NotePosition, ...] = ("after", "chat", "before")
_PERSONA_POSITIONS: dict[int, PersonaPosition] = {2: "above", 3: "below", 4: "chat", 9: "none"}


class AuthorNote(BaseModel):
    model_config = ConfigDict(frozen=True)

    content: str = ""
    position: NotePosition = "chat"
    """Among the chat's messages, or before or after the main prompt."""
    depth: int = DEFAULT_DEPTH
    role: Role = "system"
    interval: int = 1
    """It is sent with every so many of the players' messages. At 0, never."""

    @classmethod
    def from_tavern(cls, raw: object, unreadable: set[str] | None = None) -> Self:
        """From a chat file's metadata, or from the same fields without their prefix."""
        fields = Fields(raw, unreadable=unreadable)
        position = fields.integer("note_position", "position", default=1)
        content = fields.get("note_prompt", "content")
        return cls(
            content=content if isinstance(content, str) else fields.text("note_prompt", "content"),
            position=_NOTE_POSITIONS[position] if position in (0, 1, 2) else "chat",
            depth=fields.integer("note_depth", "depth", default=DEFAULT_DEPTH),
            role=role_in(fields, "note_role", "role"),
            interval=fields.integer("note_interval", "interval", default=1),
        )

    def for_tavern(self) -> dict[str, object]:
        """As a chat file's metadata."""
        return {
            "note_prompt": self.content,
            "note_interval": self.interval,
            "note_position": _NOTE_POSITIONS.index(self.position),
            "note_depth": self.depth,
            "note_role": ROLES.index(self.role),
        }

    def is_due(self, user_messages: int) -> bool:
        if self.interval <= 1:
            return self.interval == 1
        return user_messages > 0 and user_messages % self.interval == 0


class PersonaPlace(BaseModel):
    model_config = ConfigDict(frozen=True)

    position: PersonaPosition = "marker"
    """At its marker, above or below the author's note, or among the chat's messages."""
    depth: int = 2
    role: Role = "system"

    @classmethod
    def from_tavern(cls, raw: object, unreadable: set[str] | None = None) -> Self:
        fields = Fields(raw, unreadable=unreadable)
        return cls(
            position=_PERSONA_POSITIONS.get(fields.integer("position", default=0), "marker"),
            depth=fields.integer("depth", default=2),
            role=role_in(fields, "role"),
        )


class ChatOptions(BaseModel):
    model_config = ConfigDict(frozen=True)

    preset_id: int | None = None
    toggles: dict[str, bool] = {}
    """By identifier, the prompts that are switched otherwise than in the preset."""
    own_order: bool = False
    extras: bool = True
    """Whether options, state, days and memory follow the preset's request."""
    tools: bool = False
    context_tokens: int = 0
    reply_tokens: int = 0
    """Each takes the place of the preset's own size, unless it is zero."""
    temperature: float | None = None
    """In place of the preset's own."""
    scripts: bool = True
    sorting: dict[str, Purpose] = {}
    """By identifier, what each prompt is for."""
    adapted: bool = False
    """Whether the sorted prompts are rules in our own prompt, in place of the preset's request."""
    note: AuthorNote = AuthorNote()
    persona: PersonaPlace = PersonaPlace()
    own_scripts: list[dict[str, Any]] = []
    """Regex scripts that came with an imported world, and run in this chat alone."""
    seed: str = ""
    """That of the chat which an imported world was, so that random macros fall as they did."""

    def seed_for(self, chat_id: int) -> str:
        return self.seed or str(chat_id)
