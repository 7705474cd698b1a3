"""One line of a chat, whole, with no database ids. The models here are also the files' shapes."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, PlainSerializer

from engine.adventure.chapters import CHAPTER_LEVEL
from engine.archive import layout
from engine.archive.author import Authored
from engine.archive.canon_use import CanonUse, Sources
from engine.archive.chapter import ChapterStep, Offered
from engine.archive.chat_lore import LoreChange
from engine.archive.kept import Kept
from engine.archive.table import Details, Seating
from engine.archive.tavern import Tavern
from engine.archive.values import Count, Id, Name, Time, iso
from engine.cards.card import Card
from engine.days.memory import Memory
from engine.days.plans import Outline
from engine.days.record import DayRecord, Fact
from engine.lore.book import LoreEntry
from engine.story.ids import PlayerId
from engine.story.inputs import InputKind
from engine.story.players import MAX_OTHER_NAMES
from engine.story.turns import Finish, Origin
from engine.table.whispers import MAX_WHISPER_LENGTH
from engine.world.corrections import Correction
from engine.world.deltas import Edit
from engine.world.ops import Op

# Without its defaults, an operation would not say which it is.
WholeOp = Annotated[Op, Field(discriminator="op"), PlainSerializer(lambda op: op.model_dump())]

_SHARED_SETTINGS = {
    *("table", "turns", "quiet_seconds", "round_seconds", "options_go", "vote_seconds", "chooser"),
    *("narrator", "answers", "agency", "keep_out", "style", "ceiling", *CHAPTER_LEVEL),
}


class Said(BaseModel):
    player_id: PlayerId
    name: str
    kind: InputKind = "message"
    text: str = ""
    stored: str | None = None
    """Where that differs, the text after regex scripts and macros, which the lead reads."""
    seed: Count = 0


class Message(Said):
    details: Details | None = None
    known: str | None = None
    """Once sentences of it are forgotten, what is left for models to read."""
    struck: list[str] | None = None
    """Those sentences."""


class Unanswered(Message):
    witnesses: list[Id] | None = None
    """Those of a cast who heard it. Anyone else misses the turn that answers it."""


class Spoken(BaseModel):
    speaker: str = Field(min_length=1)
    of_cast: bool = True
    """False for the narrator, and for another character of an imported group chat."""
    cast_id: Id | None = None
    """Which of the cast, unless it is the first card."""
    text: str = ""
    stored: str | None = None
    """Where that differs, the text as it was before it was made fit to show."""
    known: str | None = None
    known_stored: str | None = None
    """Once sentences are forgotten, what is left of `text` and of `stored` for models to read."""


class Pinned(BaseModel):
    player_id: PlayerId
    name: Name
    text: str = Field(min_length=1)
    at: Time


class Whispered(BaseModel):
    player_id: PlayerId
    name: Name
    speaker: str = Field(min_length=1)
    cast_id: Id | None = None
    """Who was told, unless it is the first card."""
    text: str = Field(min_length=1, max_length=MAX_WHISPER_LENGTH)
    answer: str


class Saved(BaseModel):
    name: Name
    by: PlayerId


class Step(BaseModel):
    """A node of the line. Of the first five fields, it has the one that says what it is."""

    turn: Count | None = None
    mark: Literal["start", "day_end"] | None = None
    plan: Said | None = None
    chapter: ChapterStep | None = None
    correction: Correction | None = None
    corrected_by: PlayerId = PlayerId("")
    pin: Pinned | None = None
    whisper: Whispered | None = None
    at: Time
    witnesses: list[Id] | None = None
    """Of a turn, from when the chat had a cast."""
    inputs: list[Message] = []
    reply: list[Spoken] = []
    sources: list[Sources] | None = None
    lore: list[LoreChange] | None = None
    options: list[str] = Field([], max_length=25)
    known_options: list[str] | None = Field(None, max_length=25)
    origin: Origin = "reply"
    finish: Finish = "stop"
    saves: list[Saved] = []
    recorded: bool = True
    """False if the scribe has yet to reach it."""
    unread_from: Count | None = None
    """The depth from which the scribe has yet to read an imported chat, as far as this step."""
    patch: list[WholeOp] = []
    warnings: list[str] = []
    state: list[Edit] = []
    """How its state differs from that of the step before."""

    @property
    def may_be_pinned(self) -> bool:
        """Whether it was made to hold a pin or a whisper, which may be gone since."""
        return self.correction is not None and self.correction.anchor


class Outlined(Outline):
    plan: int = Field(ge=1)
    """Which of the day's plans it followed, from 1."""


class Written(BaseModel):
    written_at: Time
    record: DayRecord


class DayMeta(BaseModel):
    day: int
    status: Literal["open", "pending", "settled"]
    closed_by: PlayerId | None = None
    rebuild: Literal["memory", "summary"] | None = None
    """What is waiting to be made again."""
    errors: list[str] = []


@dataclass(slots=True)
class WorldDay:
    meta: DayMeta
    steps: list[Step]
    outlines: list[Outlined]
    written: list[Written]
    """Its settlements, oldest first. The last is the one that holds."""
    memory: Memory | None = None

    @property
    def record(self) -> DayRecord | None:
        return self.written[-1].record if self.written else None

    @property
    def plans(self) -> list[Said]:
        return [step.plan for step in self.steps if step.plan]


class Member(BaseModel):
    player_id: PlayerId
    name: Name
    other_names: list[Name] | None = Field(None, max_length=MAX_OTHER_NAMES)
    first_played_at: Time | None = None
    persona_name: str | None = None
    persona: str | None = None


class ShelvedEntry(LoreEntry):
    from_file: bool = True


class Book(BaseModel):
    name: str = ""
    """Empty for the card's own."""
    attached: bool = True
    raw: dict[str, Any] = {}
    entries: list[ShelvedEntry]


@dataclass(frozen=True, slots=True)
class Dossier:
    """A card with its picture and its lorebooks."""

    card: Card
    picture: bytes | None
    own_book: Book
    books: list[Book]
    linked: tuple[int, ...] = ()
    order: tuple[int, ...] = ()
    """Both count the card's own book as 0 and the others from 1. With no order, that is it."""


class Role(BaseModel):
    id: Id
    left: bool = False
    knows_to_turn: Count | None = None
    """It was told the story up to here, whoever witnessed it."""


@dataclass(frozen=True, slots=True)
class Cast:
    first: Role
    """The part that the world's own card plays."""
    others: list[tuple[Role, Dossier]]

    @property
    def roles(self) -> list[Role]:
        return [self.first, *(role for role, _ in self.others)]


class LoggedCall(BaseModel):
    created_at: Time
    purpose: str
    model: str
    outcome: str
    player_id: PlayerId | None = None
    prompt_tokens: Count
    completion_tokens: Count
    cached_tokens: Count
    cache_write_tokens: Count
    estimated: bool
    milliseconds: Count


FactKey = tuple[int, int, str]


def key_of(fact: Fact) -> FactKey:
    return fact.day, fact.event, fact.text


@dataclass(slots=True, kw_only=True)
class World:
    name: str
    started_by: PlayerId
    age_restricted: bool
    settings: dict[str, Any]
    dossier: Dossier
    members: list[Member]
    days: list[WorldDay]
    """The last is today."""
    unanswered: list[Unanswered]
    calls: list[LoggedCall]
    ended_on: dict[FactKey, int] = field(default_factory=dict)
    """For each fact that no longer holds, the day on which it ceased to."""
    tavern: Tavern | None = None
    kept: Kept | None = None
    cast: Cast | None = None
    """None unless the chat is an ensemble."""
    seating: Seating | None = None
    offered: Offered | None = None
    canons: list[CanonUse] = field(default_factory=list)
    authored: Authored | None = None

    @property
    def id(self) -> str:
        """Made of how the chat began, which no rename, rollback or import changes."""
        beginning = f"{iso(self.days[0].steps[0].at)} {self.started_by}"
        return f"world_{hashlib.sha256(beginning.encode()).hexdigest()[:12]}"

    @property
    def steps(self) -> Iterator[Step]:
        return (step for day in self.days for step in day.steps)

    @property
    def numbered_steps(self) -> Iterator[tuple[str, int, Step]]:
        """Each with its file, and its number there."""
        for day in self.days:
            path = layout.story_path(day.meta.day)
            yield from ((path, number, step) for number, step in enumerate(day.steps, start=1))

    @property
    def is_adventure(self) -> bool:
        return self.settings.get("style") == "adventure"

    @property
    def messages(self) -> list[Message]:
        return [*(said for step in self.steps for said in step.inputs), *self.unanswered]

    @property
    def is_shared(self) -> bool:
        """Whether it has anything of the table's or the game master's, and so needs version 4."""
        return (
            bool(self.cast or self.seating or self.settings.keys() & _SHARED_SETTINGS)
            or any(member.other_names for member in self.members)
            or any(step.whisper or step.origin == "narration" for step in self.steps)
            or any(said.details or said.kind not in ("message", "choice") for said in self.messages)
        )

    @property
    def is_written_up(self) -> bool:
        """Whether it has lore of its own or author mode's documents, and so needs version 6."""
        return bool(self.authored) or any(step.lore for step in self.steps)

    @property
    def last_turn(self) -> int:
        return max(step.turn or 0 for step in self.steps)

    @property
    def memory_checksum(self) -> str:
        """Of all that the lead is told of the days from."""
        digest = hashlib.sha256()
        for day in self.days:
            for part in filter(None, (day.record, day.memory, *day.outlines, *day.plans)):
                digest.update(part.model_dump_json().encode())
        return digest.hexdigest()[:16]

    @property
    def last_remembered(self) -> WorldDay | None:
        return next((day for day in reversed(self.days) if day.memory), None)
