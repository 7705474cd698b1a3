"""What a scan is given, and what it gives back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from engine.lore.book import LoreEntry
from engine.lore.rules import Position, Role
from engine.lore.settings import MAX_BUDGET_TOKENS
from engine.prompt.macros import Said


@dataclass(frozen=True, slots=True, kw_only=True)
class Situation:
    messages: Sequence[Said]
    """Oldest first. Only as many as the scan reaches are read, from the end."""
    message_count: int | None = None
    """How many the chat has, if `messages` are only its last. Timers and delays count by it."""
    trigger: str = "normal"
    """Or `swipe`, `continue` or `impersonate`."""
    fields: Mapping[str, str] = field(default_factory=dict)
    """Expanded: persona, description, personality, depth_prompt, scenario and creator_notes."""
    character: str = ""
    """The card's name, for entries that are only for some. By default, `{{char}}`."""
    expand: Callable[[str], str] = str
    seed: int | str = 0
    timers: object = None
    """The `Activation.timers` of the turn before."""
    budget_tokens: int = MAX_BUDGET_TOKENS
    overdraft_tokens: int = MAX_BUDGET_TOKENS
    """How far past the budget the entries that ignore it may go."""
    withheld: Callable[[LoreEntry], bool] = lambda _: False
    """Whether an entry is kept from the lead, and so never fires."""
    displaced: frozenset[str] = frozenset()
    """The `name_key` of each label whose entries this chat has hidden or replaced."""
    standing: Sequence[str] | None = None
    """For a caller that places the steady constant entries itself: their text, for recursion."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Fired:
    id: int
    """The stored entry's, or its number in a shelf that was made without a database."""
    entry: LoreEntry
    content: str
    position: Position
    depth: int
    role: Role
    outlet: str
    why: str


@dataclass(frozen=True, slots=True)
class Activation:
    fired: Sequence[Fired]
    """Highest order first, and otherwise in the order of firing."""
    timers: dict[str, int]
    reasons: list[tuple[str, str]]
    """For `/inspect`: an entry or a key, and why it fired or was left out."""
