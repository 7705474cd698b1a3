"""What the YAML files hold that the world is read from."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, RootModel

from engine.archive.chapter import Offered
from engine.archive.layout import MAX_CAST_EVER, MAX_DAYS
from engine.archive.values import Count, Id, Name, Time
from engine.archive.world import Member, Outlined, Role, Step, Unanswered, Written
from engine.days.record import Fact, FactKind, Note, SceneRecord
from engine.story.ids import PlayerId
from engine.world.changes import Change
from engine.world.limits import MAX_COUNT
from engine.world.state import AFFINITY_LIMIT

TavernFile = Literal[
    "options.yaml", "preset.json", "scripts.json", "variables.jsonl", "prompt.yaml"
]
Items = dict[str, Annotated[int, Field(ge=1, le=MAX_COUNT)]]

# Someone who types `coins: 12` where a text goes means the text "12".
_AS_TYPED = ConfigDict(coerce_numbers_to_str=True)


class Shape(BaseModel):
    model_config = _AS_TYPED


class Manifest(Shape):
    format: str
    format_version: int
    id: str
    name: Name


class Current(Shape):
    day: int = Field(ge=1, le=MAX_DAYS)
    event: Count
    turn: Count
    unanswered: list[Unanswered] = []
    offered: Offered | None = None


class Shelved(Shape):
    """What a card's folder holds."""

    card: str = Field(min_length=1)
    picture: bool = False
    lorebooks: list[Id] = []
    linked_lorebooks: list[Id] | None = None
    """Those of them that count as the card's."""
    lorebook_order: list[Id] | None = None
    """As they are scanned, the card's own among them, which settles ties between entries."""


class Configuration(Shelved):
    cast: bool | None = None
    """Whether there is a folder of that name."""
    table: bool | None = None
    """Whether there is a file of that name."""
    canons: bool | None = None
    """Whether there is a file of that name."""
    author: bool | None = None
    """Whether there is a folder of that name."""
    preset: Name | None = None
    tavern: list[TavernFile] | None = None
    age_restricted: bool = False
    settings: dict[str, Any] = {}


class CastCard(Shelved, Role):
    pass


class CastIndex(Shape):
    first: Role
    others: list[CastCard] = Field([], max_length=MAX_CAST_EVER)


class Players(Shape):
    started_by: PlayerId
    players: list[Member] = Field(min_length=1)


class Checksums(Shape):
    views: dict[str, str] = {}


class Belongings(Shape):
    name: str
    condition: str = ""
    inventory: Items = {}


class Whereabouts(Shape):
    time: str = ""
    place: str = ""
    present: list[str] = []
    players: dict[PlayerId, Belongings] = {}
    kit: Items = {}


class Dates(Shape):
    day: int
    date: str = ""
    appointments: dict[str, str] = {}


class Progress(Shape):
    threads: list[str] = []
    events_today: list[str] = []


class Variables(RootModel[dict[str, str]]):
    model_config = _AS_TYPED


class Entity(Shape):
    id: Id
    name: str = Field(min_length=1)


class Index(RootModel[list[Entity]]):
    pass


class CharacterMeta(Entity):
    status: str = ""
    goals: str = ""
    secrets: list[str] = []
    affinity: dict[PlayerId, Annotated[int, Field(ge=-AFFINITY_LIMIT, le=AFFINITY_LIMIT)]] = {}


class SceneMeta(Entity):
    entry: str = ""
    status: str = ""


class Triggers(Shape):
    triggers: list[str] = []


class ArcProgress(Shape):
    stage: str = ""
    progress: int = Field(0, ge=0, le=100)
    next_trigger: str = ""


class Story(Shape):
    steps: list[Step] = []


class Outlines(Shape):
    outlines: list[Outlined] = []


class EventHead(Shape):
    id: str
    title: str
    time: str = ""
    place: str = ""
    people: list[str] = []
    arcs: list[str] = []
    cause: str = ""
    first_turn: int
    last_turn: int


class EventResult(Shape):
    ended: bool
    result: str = ""


class Diarist(Shape):
    player_id: PlayerId
    name: str


class Ending(Shape):
    """The parts of a day's record that have no file of their own."""

    written_at: Time
    key_events: list[Fact] = []
    people: list[Note] = []
    places: list[Note] = []
    diarists: list[Diarist] = []
    mid_scene: bool = False
    shortfalls: list[str] = []
    scenes: list[SceneRecord] = Field([], exclude_if=lambda scenes: not scenes)


class Patch(Shape):
    changes: list[Change] = []


class Seeds(Shape):
    seeds: list[str] = []
    meanwhile: list[Note] = []


class Superseded(Shape):
    superseded: list[Written] = []


class LongTerm(Shape):
    """As of one day's end. The latest day's text is in `memory/long_term.md` instead."""

    long_term_day: int = Field(ge=0, le=MAX_DAYS)
    long_term: str | None = None


class ListedFact(Shape):
    text: str = Field(min_length=1)
    kind: FactKind = "fact"
    day: int
    event: int
    holds: bool = True
    ended_on: int | None = None

    @property
    def fact(self) -> Fact:
        return Fact(text=self.text, kind=self.kind, day=self.day, event=self.event)


class Facts(Shape):
    facts: list[ListedFact] = []
