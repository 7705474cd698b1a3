"""What a long chat keeps beside its days: summaries of folded turns, and what it has forgotten."""

from dataclasses import dataclass, field
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from engine.archive.values import Count, Time

MAX_SUMMARY_LENGTH = 50_000
MAX_FORGOTTEN = 10_000

SummaryText = Annotated[str, Field(max_length=MAX_SUMMARY_LENGTH)]


class Summary(BaseModel):
    first_turn: Count
    last_turn: Count
    read_from_turn: Count | None = None
    """Set if the turns before this one were too many to be read for it."""
    written_at: Time
    text: SummaryText
    story: SummaryText | None = None
    """It and all before it on the same day, merged."""

    @property
    def first_read(self) -> int:
        return self.first_turn if self.read_from_turn is None else self.read_from_turn


class Summaries(BaseModel):
    summarise_through: Count = 0
    """The last turn that should have a summary. Any that lacks one gets it when play resumes."""
    summaries: list[Summary] = []


class Forgetting(BaseModel):
    """Players' messages are numbered from 1 along the line, and the unanswered come last."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    at: Time
    words: str = ""
    sentences: list[str] = []
    instead: str = ""
    names: list[str] = []
    after_message: Count = 0
    retold_in: list[Count] = []
    """The messages in which players have since told it afresh."""


class Forgettings(BaseModel):
    forgotten: list[Forgetting] = Field(max_length=MAX_FORGOTTEN)


@dataclass(slots=True)
class Kept:
    summaries: Summaries = field(default_factory=Summaries)
    forgotten: list[Forgetting] = field(default_factory=list)
