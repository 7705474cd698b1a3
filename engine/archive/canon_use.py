"""How a chat uses its server's canons, by their names. Worlds have it from format version 5."""

from typing import Annotated

from pydantic import BaseModel, Field

from engine.archive.layout import MAX_CANONS, MAX_CAST_EVER
from engine.archive.values import Id, Name

# Well below what a column holds, since an audit sums them.
Small = Annotated[int, Field(ge=0, le=999_999_999)]


class Until(BaseModel):
    """The last line of the source that the chat knows."""

    path: str = Field(min_length=1)
    line: Small
    title: str = ""


class AttachedCard(BaseModel):
    cast_id: Id | None = None
    """Which of the cast, unless it is the first card."""
    person: str | None = None
    """Whom it plays, unless the card's name says."""


class CanonUse(BaseModel):
    """With nothing but a name, it is one that only earlier replies drew on."""

    name: Name
    whole_cast: bool = False
    cards: list[AttachedCard] = Field([], max_length=MAX_CAST_EVER + 1)
    until: Until | None = None


class CanonUses(BaseModel):
    canons: list[CanonUse] = Field([], max_length=MAX_CANONS)


class Quoted(BaseModel):
    """The fields of `engine.canon.evidence.Quote`."""

    path: str
    title: str = ""
    first: Small
    last: Small
    text: str = ""
    claim: str = ""


class Sources(BaseModel):
    """What one canon gave one speaker of a reply."""

    canon: Name
    speaker: str
    hits: Small = 0
    people_asked: Small = 0
    people_covered: Small = 0
    partial: bool = False
    quotes: list[Quoted] = []
