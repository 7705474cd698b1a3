"""What a chat has besides its card, lore and story: a preset, scripts, a note and variables."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, get_args

from pydantic import BaseModel, Field

from engine.archive.values import Id
from engine.prompt.transcript import SUMMARY
from engine.tavern.options import ChatOptions
from engine.tavern.preset import Preset

Kind = Literal["variables", "global_variables", "lore"]
KINDS: tuple[Kind, ...] = get_args(Kind)
Values = dict[str, dict[str, Any]]
"""By kind and name, all that a turn hands on."""

DAY_KINDS = ("day", "memory")
TOLD_KINDS = (*DAY_KINDS, SUMMARY, "players", "pinned", "state", "lore", "note", "dice")


class Handed(BaseModel):
    """How what a turn hands on differs from what it was handed."""

    turn: int = Field(ge=0)
    of: Id | None = None
    """One of a cast who has missed something, and so has values of its own."""
    variables: dict[str, Any] = {}
    global_variables: dict[str, Any] = {}
    lore: dict[str, int] = {}
    """Timers, each named by a hash of its entry, which every library works out alike."""
    dropped: dict[Kind, list[str]] = {}

    @classmethod
    def between(
        cls, turn: int, before: Values, after: Values, of: str | None = None
    ) -> "Handed | None":
        changed: dict[str, Any] = {}
        dropped = {}
        for kind in KINDS:
            old, new = before.get(kind, {}), after.get(kind, {})
            if names := sorted(old.keys() - new.keys()):
                dropped[kind] = names
            # As JSON, since true equals 1 in Python and a macro prints them differently.
            differ = (n for n in new if n not in old or json.dumps(old[n]) != json.dumps(new[n]))
            if names := sorted(differ):
                changed[kind] = {name: new[name] for name in names}
        return cls(turn=turn, of=of, dropped=dropped, **changed) if changed or dropped else None

    def changes(self) -> Iterator[tuple[Kind, Mapping[str, Any], set[str]]]:
        """For each kind, what is set and what is dropped."""
        return ((k, getattr(self, k), set(self.dropped.get(k, ()))) for k in KINDS)

    def applied(self, before: Values) -> Values:
        after: Values = {
            kind: {n: v for n, v in before.get(kind, {}).items() if n not in gone} | dict(new)
            for kind, new, gone in self.changes()
        }
        return {kind: values for kind, values in after.items() if values}


class Told(BaseModel):
    """A section that a turn added to our own prompt. Its key holds no database id."""

    turn: int = Field(ge=0)
    kind: Annotated[str, Field(pattern=f"^({'|'.join(TOLD_KINDS)})$")]
    key: str
    text: str
    order: int = 0


class Window(BaseModel):
    """The stretch of the story that our own prompt holds, and what was told along with it."""

    history_from_turn: int = Field(ge=0)
    told_from_turn: int = Field(ge=0)
    memory_checksum: str = ""
    """Of the days' records as they were, since what was told of them must not outlive an edit."""
    told: list[Told] = []


@dataclass(slots=True, kw_only=True)
class Tavern:
    options: ChatOptions
    """With no preset id and no scripts. Its seed is always set."""
    preset: Preset | None = None
    scripts: list[dict[str, Any]] = field(default_factory=list)
    """Those that belong to neither the card nor the preset."""
    handed: list[Handed] = field(default_factory=list)
    window: Window | None = None
    """None where a preset builds the request, which it does afresh each turn."""
