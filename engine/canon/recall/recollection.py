"""What one input calls to one character's mind."""

from dataclasses import dataclass
from typing import Literal

from engine.canon.evidence import Quote
from engine.canon.names import Person

Known = Literal["met", "heard of", "never"]


@dataclass(frozen=True, slots=True)
class Evidence:
    script_id: int
    quote: Quote
    """A relation's or an event's has no `text`: the lead is given only the claim."""
    speaker: str = ""
    """Of its first line, if that is in the middle of a speech."""
    form: str = ""
    """The character's form there, if it is not the one that is played."""


@dataclass(frozen=True, slots=True)
class AskedAbout:
    name: str
    """As the input has it, or for "your father" as the character knows them."""
    person: Person | None
    """None for a name that the source does not have."""
    known: Known
    covered: bool
    """Whether any of the evidence has them in it."""


@dataclass(frozen=True, slots=True)
class Recollection:
    asks: bool = False
    tests: bool = False
    """Whether it asks of someone or of the past, so that a lack of evidence is worth saying."""
    memories: tuple[Evidence, ...] = ()
    """The best first."""
    relations: tuple[Evidence, ...] = ()
    timeline: tuple[Evidence, ...] = ()
    """In the story's order."""
    people: tuple[AskedAbout, ...] = ()
    matched: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()
    """The input's words that the memories have, and those that they lack."""

    @property
    def evidence(self) -> tuple[Evidence, ...]:
        return (*self.memories, *self.relations, *self.timeline)

    @property
    def covered(self) -> list[AskedAbout]:
        return [one for one in self.people if one.covered]

    @property
    def is_unknown(self) -> bool:
        """Whether nothing at all is remembered of what was asked."""
        return not (self.memories or self.timeline)

    @property
    def is_partial(self) -> bool:
        return bool(self.evidence and (self.missing or len(self.covered) < len(self.people)))
