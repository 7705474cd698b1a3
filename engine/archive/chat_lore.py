"""What a turn did to its chat's own lore. Worlds have it from format version 6."""

from pydantic import BaseModel, Field

from engine.archive.values import Count, Time
from engine.story.ids import PlayerId
from engine.writing.lore.changes import MAX_CONTENT_LENGTH, MAX_KEYS


class Cited(BaseModel):
    """A player's message."""

    turn: Count
    input: int = Field(ge=1)
    """Which of that turn's inputs, from 1."""


class Borrowed(Cited):
    terms: str
    """Those that an entry took from it, with spaces between. The entry goes if one of them does."""


class LoreChange(BaseModel):
    """Whoever witnessed its turn knows of it."""

    title: str
    content: str = Field("", max_length=MAX_CONTENT_LENGTH)
    deleted: bool = False
    keys: list[str] = Field([], max_length=MAX_KEYS)
    constant: bool = False
    displaces: str = ""
    """The label of a lorebook's entry that it replaces or hides."""
    only_for: list[str] = []
    not_for: list[str] = []
    """Characters' names, from the filter of the entry that it replaces or hides."""
    amends: bool = False
    """It was written over the chat's own entry, and is kept from whoever did not know that."""
    proposed: bool = False
    player_id: PlayerId | None = None
    """Who asked for it, or approved it."""
    asked_in: Cited | None = None
    borrowed: list[Borrowed] = []
    at: Time | None = None
    """Its turn's time, unless it is given."""
