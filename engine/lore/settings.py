"""How a chat's lore is scanned: SillyTavern's activation settings."""

from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field

from engine.file_fields import Fields
from engine.story.settings import Settings

MAX_DEPTH = 1_000
MAX_STEPS = 1_000
MAX_BUDGET_TOKENS = 10_000_000

Strategy = Literal["evenly", "card_first", "card_last"]

_STRATEGIES: tuple[Strategy, ...] = ("evenly", "card_first", "card_last")
# Our name, then SillyTavern's without its `world_info_`, then the most that it may be.
_TAVERN_NUMBERS = (
    ("depth", "depth", MAX_DEPTH),
    ("min_activations", "min_activations", MAX_STEPS),
    ("max_depth", "min_activations_depth_max", MAX_DEPTH),
    ("max_steps", "max_recursion_steps", MAX_STEPS),
    ("budget_percent", "budget", 100),
    ("budget_cap", "budget_cap", MAX_BUDGET_TOKENS),
)
_TAVERN_SWITCHES = (
    ("include_names", "include_names"),
    ("recursive", "recursive"),
    ("case_sensitive", "case_sensitive"),
    ("whole_words", "match_whole_words"),
    ("group_scoring", "use_group_scoring"),
)


class ScanSettings(BaseModel):
    """The defaults are those of a chat without a preset."""

    model_config = ConfigDict(frozen=True)

    exact: bool = False
    """Match, read entries and spend the budget as SillyTavern does, even where that is unkind."""
    depth: int = Field(4, ge=0, le=MAX_DEPTH)
    include_names: bool = False
    case_sensitive: bool = False
    whole_words: bool = True
    recursive: bool = True
    max_steps: int = Field(0, ge=0, le=MAX_STEPS)
    """How many passes a scan may make, the first included. Zero is no limit."""
    min_activations: int = Field(0, ge=0, le=MAX_STEPS)
    max_depth: int = Field(0, ge=0, le=MAX_DEPTH)
    """How far back `min_activations` may look. Zero is no limit."""
    budget_percent: int = Field(45, ge=0, le=100)
    budget_cap: int = Field(0, ge=0, le=MAX_BUDGET_TOKENS)
    group_scoring: bool = False
    strategy: Strategy = "evenly"
    """Whose entries are taken first, the card's or the other books'."""

    @classmethod
    def from_tavern(cls, world_info_settings: object, unreadable: set[str] | None = None) -> Self:
        """Whatever is missing is as on a new install of SillyTavern."""
        return cls(**_NEW_INSTALL | chosen_in_tavern(world_info_settings, unreadable))

    def budget_tokens(self, context_tokens: int) -> int:
        """The share of this much context that lore may take."""
        share = max(1, round(context_tokens * self.budget_percent / 100))
        return min(share, self.budget_cap or share)


_NEW_INSTALL: dict[str, Any] = {
    "exact": True,
    "depth": 2,
    "include_names": True,
    "budget_percent": 25,
    "strategy": "card_first",
}


def scan_settings(settings: Settings, *, exact: bool = False) -> ScanSettings:
    """The hosts' choices, over SillyTavern's defaults if `exact` and otherwise over ours."""
    return ScanSettings(**(_NEW_INSTALL if exact else {}) | settings.lore_scan | {"exact": exact})


def chosen_in_tavern(
    world_info_settings: object, unreadable: set[str] | None = None
) -> dict[str, Any]:
    """SillyTavern's `world_info_settings`, in the form of `Settings.lore_scan`."""
    fields = Fields(world_info_settings, unreadable=unreadable)
    chosen: dict[str, Any] = {}
    for ours, theirs, most in _TAVERN_NUMBERS:
        if (number := fields.integer(f"world_info_{theirs}", default=-1)) >= 0:
            chosen[ours] = min(number, most)
    for ours, theirs in _TAVERN_SWITCHES:
        if (on := fields.flag(f"world_info_{theirs}")) is not None:
            chosen[ours] = on
    if (number := fields.integer("world_info_character_strategy", default=-1)) in (0, 1, 2):
        chosen["strategy"] = _STRATEGIES[number]
    return chosen
