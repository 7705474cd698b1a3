"""When an entry fires and where it goes, beyond its keys.

These are read from the entry's `raw` each time that a book is shelved, so an entry behaves alike
whichever version stored it.
"""

import re
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, Literal

from engine.file_fields import Fields, plain_name
from engine.lore.book import LoreEntry
from engine.lore.entries import entry_settings, is_card_entry
from engine.lore.settings import MAX_DEPTH
from engine.names import name_key

Role = Literal["system", "user", "assistant"]


class Position(IntEnum):
    """Numbered as in a World Info file."""

    BEFORE_CARD = 0
    AFTER_CARD = 1
    ABOVE_NOTE = 2
    BELOW_NOTE = 3
    IN_CHAT = 4
    BEFORE_EXAMPLES = 5
    AFTER_EXAMPLES = 6
    OUTLET = 7


_ROLES: dict[str, Role] = {"1": "user", "2": "assistant", "user": "user", "assistant": "assistant"}
_POSITIONS = {str(position.value): position for position in Position} | {
    "beforechar": Position.BEFORE_CARD,
    "afterchar": Position.AFTER_CARD,
}
# Each switch, with the field that it adds to the text that is scanned.
_SOURCES = {
    "matchPersonaDescription": "persona",
    "matchCharacterDescription": "description",
    "matchCharacterPersonality": "personality",
    "matchCharacterDepthPrompt": "depth_prompt",
    "matchScenario": "scenario",
    "matchCreatorNotes": "creator_notes",
}
_AROUND_FILE_NAME = re.compile(r"\Adefault_|\.png\Z")


@dataclass(frozen=True, slots=True)
class Reach:
    """Where an entry's keys are looked for."""

    depth: int | None = None
    """None leaves it to the chat's settings."""
    sources: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Rules:
    position: Position
    depth: int
    role: Role
    outlet: str
    reach: Reach
    exclude_recursion: bool
    prevent_recursion: bool
    recursion_level: int
    """Above zero for an entry that waits for a recursive pass."""
    groups: tuple[str, ...]
    group_weight: int
    group_override: bool
    group_scoring: bool | None
    probability: float
    sticky: int
    cooldown: int
    delay: int
    triggers: frozenset[str]
    characters: frozenset[str]
    characters_excluded: bool
    ignore_budget: bool

    @property
    def timed(self) -> bool:
        return bool(self.sticky or self.cooldown)

    @property
    def steady(self) -> bool:
        """Whether a constant entry with these rules fires on every turn alike."""
        held_back = self.cooldown or self.delay or self.recursion_level
        return not (held_back or self.groups or self.triggers or self.probability < 100)

    def allows(self, character: str) -> bool:
        return not self.characters or (
            (name_key(character) in self.characters) != self.characters_excluded
        )


def rules_of(entry: LoreEntry, *, exact: bool = False) -> Rules:
    fields = entry_settings(entry.raw, exact=exact)
    scan_depth = fields.integer("scanDepth", default=-1)
    character_filter = Fields(fields.get("characterFilter"))
    groups = (name.strip() for text in fields.texts("group") for name in text.split(","))
    return Rules(
        position=_position(entry.raw, fields),
        depth=max(0, fields.integer("depth", default=4)),
        role=_ROLES.get(fields.text("role").lower(), "system"),
        outlet=fields.text("outletName"),
        reach=Reach(
            min(scan_depth, MAX_DEPTH) if scan_depth >= 0 else None,
            tuple(source for name, source in _SOURCES.items() if fields.flag(name)),
        ),
        exclude_recursion=bool(fields.flag("excludeRecursion")),
        prevent_recursion=bool(fields.flag("preventRecursion")),
        recursion_level=_count(fields, "delayUntilRecursion")
        or int(bool(fields.flag("delayUntilRecursion"))),
        groups=tuple(dict.fromkeys(filter(None, groups))),
        group_weight=_count(fields, "groupWeight", default=100),
        group_override=bool(fields.flag("groupOverride")),
        group_scoring=fields.flag("useGroupScoring"),
        probability=100
        if fields.flag("useProbability") is False
        else fields.decimal("probability", default=100),
        sticky=_count(fields, "sticky"),
        cooldown=_count(fields, "cooldown"),
        delay=_count(fields, "delay"),
        triggers=frozenset(map(str.lower, fields.texts("triggers"))),
        # SillyTavern names a character by its picture's file.
        characters=frozenset(
            name_key(_AROUND_FILE_NAME.sub("", name)) for name in character_filter.texts("names")
        ),
        characters_excluded=bool(character_filter.flag("isExclude")),
        ignore_budget=bool(fields.flag("ignoreBudget")),
    )


def _count(fields: Fields, name: str, *, default: int = 0) -> int:
    return max(0, fields.integer(name, default=default))


def _position(raw: dict[str, Any], fields: Fields) -> Position:
    position = _POSITIONS.get(plain_name(fields.text("position")))
    if position is not None:
        return position
    if is_card_entry(raw) and plain_name(Fields(raw).text("position")) != "beforechar":
        return Position.AFTER_CARD
    return Position.BEFORE_CARD
