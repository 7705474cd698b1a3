"""Author mode's checkpoints on a line. Worlds have them from format version 6."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from pydantic import BaseModel, Field

from engine.archive.layout import AUTHORED_TEXT, MAX_AUTHORED_CHANGES
from engine.archive.values import Count, Time
from engine.writing.author.checkpoints import MAX_MESSAGE_LENGTH

TextFile = Annotated[str, Field(pattern=f"^{AUTHORED_TEXT}$")]
"""Its path within the folder `author`."""


class Played(BaseModel):
    """The turns that a chapter's change is of, with the text that they had."""

    text: TextFile | None = None
    first_turn: Count
    last_turn: Count
    other_take: bool = False
    """The last has since been told another way."""


class Revision(BaseModel):
    """A text that is left out is a document that is not there."""

    document: str
    text: TextFile | None = None
    before: TextFile | None = None
    played: Played | None = None


class Checkpoint(BaseModel):
    number: int = Field(ge=1, le=999_999_999)
    turn: Count
    public: bool = False
    """It was made where players could read."""
    author: str = Field(max_length=MAX_MESSAGE_LENGTH)
    message: str = Field("", max_length=MAX_MESSAGE_LENGTH)
    at: Time
    changes: list[Revision] = Field(min_length=1, max_length=MAX_AUTHORED_CHANGES)


class History(BaseModel):
    checkpoints: list[Checkpoint] = Field([], max_length=MAX_AUTHORED_CHANGES)


@dataclass(frozen=True, slots=True)
class Authored:
    checkpoints: Sequence[Checkpoint]
    texts: dict[str, str]
    """By the names that the checkpoints give."""
