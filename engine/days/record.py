"""What a settlement writes about a day. Stored as JSON, so fields are only ever added."""

from typing import Literal

from pydantic import BaseModel, Field

from engine.story.ids import PlayerId
from engine.world.changes import Change

FactKind = Literal["promise", "debt", "injury", "mystery", "loose_end", "fact"]

NOTHING_PLAYED = "Nothing was played."
"""The summary of a day that had only plans."""
UNTITLED = "A scene"


class Event(BaseModel):
    number: int
    title: str
    time: str = ""
    place: str = ""
    people: list[str] = []
    arcs: list[str] = []
    cause: str = ""
    result: str = ""
    ended: bool = True
    """False for the one that is going on, or was when the day closed."""
    first_turn: int
    last_turn: int


class Fact(BaseModel):
    """Something that the story established, and the event whose text bears it out."""

    text: str
    kind: FactKind = "fact"
    day: int
    event: int

    @property
    def binding(self) -> bool:
        """Whether the story owes it an outcome."""
        return self.kind != "fact"


class Note(BaseModel):
    name: str
    text: str


class Diary(BaseModel):
    player_id: PlayerId
    name: str
    text: str


class SceneRecord(BaseModel):
    """An account of a run of turns that had one audience, made from those turns alone."""

    first_turn: int
    last_turn: int
    summary: str
    key_events: list[Fact] = []
    people: list[Note] = []
    places: list[Note] = []
    facts: list[Fact] = []


class DayRecord(BaseModel):
    version: int = 1
    day: int
    summary: str
    key_events: list[Fact] = []
    """The weightiest first."""
    people: list[Note] = []
    places: list[Note] = []
    facts: list[Fact] = []
    diaries: list[Diary] = []
    events: list[Event] = []
    changes: list[Change] = []
    """The day's merged patch: a record of what was applied, which nothing applies again."""
    seeds: list[str] = []
    meanwhile: list[Note] = []
    """Like the seeds, only suggested. Either is true once the lead has told it, and not before."""
    mid_scene: bool = False
    shortfalls: list[str] = []
    """What the side model failed to write, and what stands in for it."""
    scenes: list[SceneRecord] = Field([], exclude_if=lambda scenes: not scenes)
    """In an ensemble, the same day again, for those of the cast who have missed something.

    Left out where there are none, since exported worlds hold a checksum of their records.
    """

    @property
    def loose_ends(self) -> list[Fact]:
        return [fact for fact in self.facts if fact.binding]
