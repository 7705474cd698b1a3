"""What a long chat keeps beside its days: summaries of folded turns, and what it has forgotten."""

from dataclasses import dataclass, field
from typing import Annotated

from pydantic import BaseModel, Field

from engine.archive.values import Count, Id, Time
from engine.story.tombstones import MAX_MARKS, MAX_SENTENCES, MAX_TOLD_MARKS, MAX_TOMBSTONES

MAX_SUMMARY_LENGTH = 50_000
MAX_RETELLINGS = 50

SummaryText = Annotated[str, Field(max_length=MAX_SUMMARY_LENGTH)]
Mark = Annotated[int, Field(ge=0, lt=2**32)]
Some = Annotated[list[Mark], Field(max_length=MAX_MARKS)]


class Summary(BaseModel):
    first_turn: Count
    last_turn: Count
    read_from_turn: Count | None = None
    """Set if the turns before this one were too many to be read for it."""
    written_at: Time
    text: SummaryText
    story: SummaryText | None = None
    """It and all before it on the same day, merged."""
    own_stories: dict[Id, SummaryText] | None = None
    """Likewise for each of a cast who missed some, from those that it witnessed."""

    @property
    def first_read(self) -> int:
        return self.first_turn if self.read_from_turn is None else self.read_from_turn


class Summaries(BaseModel):
    summarise_through: Count = 0
    """The last turn that should have a summary. Any that lacks one gets it when play resumes."""
    summaries: list[Summary] = []


class Marks(BaseModel):
    """The checksums of a tombstone."""

    words: Some
    phrase: Annotated[list[Mark], Field(min_length=3, max_length=3)] | None = None
    sentences: list[Some] = Field(max_length=MAX_SENTENCES)
    instead: list[Mark] = Field([], max_length=MAX_TOLD_MARKS)
    affirmed: list[Mark] = Field([], max_length=MAX_TOLD_MARKS)


class Forgetting(BaseModel):
    """Players' messages are numbered from 1 along the line, and the unanswered come last."""

    at: Time
    marks: Marks
    after_message: Count = 0
    retold_in: list[Count] = Field([], max_length=MAX_RETELLINGS)
    """The messages in which players have since told it afresh."""


class Forgettings(BaseModel):
    forgotten: list[Forgetting] = Field(max_length=MAX_TOMBSTONES)


@dataclass(slots=True)
class Kept:
    summaries: Summaries = field(default_factory=Summaries)
    forgotten: list[Forgetting] = field(default_factory=list)
