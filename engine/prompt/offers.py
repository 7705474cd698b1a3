"""How a feature takes part in a turn without editing the turn loop."""

from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from engine.store.database import Tx
from engine.story.branches import Branch
from engine.story.chats import Chat
from engine.story.ids import BranchId
from engine.story.inputs import Input
from engine.story.settings import Settings
from engine.story.tree import Node
from engine.story.turns import Section, Turn
from engine.story.witness import Viewpoint

SCANNED_MESSAGES = 3


@dataclass(frozen=True, slots=True)
class Moment:
    """A reply that is about to be written."""

    chat: Chat
    parent: Node
    inputs: Sequence[Input]
    recent: Sequence[str]
    """The last three messages, and then the inputs."""
    spare_tokens: int
    """What the context has left after the card and the reply. It does not change from turn to
    turn, so sections that are sized by it stay the same."""
    expand: Callable[[str], str]
    """Fills in a card's macros."""
    carried: Mapping[str, Any] = field(default_factory=dict)
    """What the turn before handed on."""
    settings: Settings = field(default_factory=Settings)
    history: Sequence[Turn] = ()
    """The turns that the prompt already holds, oldest first."""
    trigger: str = "normal"
    """Or `swipe`, `continue` or `impersonate`."""
    character: str = ""
    """The card's name."""
    fields: Mapping[str, str] = field(default_factory=dict)
    """The card's, unexpanded, for lore whose keys are looked for there."""
    branch: Branch | None = None
    card_id: int | None = None
    """The character whose viewpoint the reply has."""
    context_from: int = 0
    """The turns at lesser depths have left the context."""
    told: Sequence[Section] = ()
    """What earlier turns added and the prompt still holds, oldest first."""
    viewpoint: Viewpoint = field(default_factory=Viewpoint)
    """Nothing that it did not witness may be offered. `history` and `recent` hold none of that."""
    position: int = 0
    """How many of the cast have already spoken in this reply."""
    narrates: bool = True
    """False for a character of a cast, who has only its own part of the reply."""
    reply_tokens: int = 0
    """The most that the reply may take."""
    whispered: bool = False
    beside: Sequence[str] = ()
    """For the sources that are asked last: the card, and what the others have offered."""

    @property
    def earlier(self) -> Sequence[str]:
        """The recent messages, without the inputs."""
        return self.recent[: -len(self.inputs) or None]

    @property
    def speaker(self) -> str:
        """Whose reply it is. In an ensemble, `{{char}}` is the first card whoever speaks."""
        return self.character if self.chat.ensemble else self.expand("{{char}}")


@dataclass(frozen=True, slots=True)
class Offer:
    standing: Sequence[Section] = ()
    """For the system prompt, so the same on every turn."""
    current: Sequence[Section] = ()
    """What the lead should know now, most important first. Only what is news gets sent."""
    withdrawn: Callable[[Section], bool] = lambda _: False
    """Whether a section that an earlier turn sent must no longer be seen."""
    reasons: Sequence[tuple[str, str]] = ()
    """For `/inspect`: a thing, and why it is in the prompt or was left out."""
    revisions: Mapping[str, int] = field(default_factory=dict)
    emptied: Sequence[Section] = ()
    """Sent only to take the place of an earlier section, which then need not be withdrawn."""
    carries: Mapping[str, Any] = field(default_factory=dict)
    """JSON for this turn to hand on to the next."""
    summarised: int = -1
    """The turns up to this number can leave the context, as a summary of them is ready."""
    shape_options: Callable[[tuple[str, ...]], tuple[str, ...]] | None = None
    """Has the last word on the options that the reply offers."""
    keep: Callable[[Tx, Node, str], Awaitable[None]] | None = None
    """Stores something with the turn as it is committed. It is given all that the lead was sent."""
    displaces: frozenset[str] = frozenset()
    """The labels of the lorebook entries that a preset's own scan must pass over."""


def texts_of(offers: Iterable[Offer]) -> list[str]:
    return [section.text for offer in offers for section in (*offer.standing, *offer.current)]


def displaced_by(offers: Iterable[Offer]) -> frozenset[str]:
    return frozenset(label for offer in offers for label in offer.displaces)


class Source(Protocol):
    async def offer(self, moment: Moment) -> Offer: ...


class Chore(Protocol):
    """Work that follows a commit: an idempotent function of the rows that lack their result."""

    async def catch_up(self, branch_id: BranchId) -> None: ...

    async def behind(self) -> list[Branch]:
        """The branches that a restart must take up again."""


class Errand(Protocol):
    """Work that follows the chores, and that no turn waits for. A restart leaves it to the next."""

    async def catch_up(self, branch: Branch, head: Node) -> None: ...


class QuickChore(Chore, Protocol):
    """A chore that the next turn waits a little for."""

    async def is_behind(self, head: Node) -> bool:
        """Whether there may be anything to wait for. Every turn asks, so it is one look."""


class SlowChore(Chore, Protocol):
    """A chore that a restart leaves to the clock, which takes up a few branches at a time."""

    async def take_over(self, branch: Branch) -> None:
        """Make the branch's work due now, whoever had begun it."""
