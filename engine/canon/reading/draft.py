"""A script as its layout shows it, before anything is known of who is who or who is there."""

from dataclasses import dataclass, field

from engine.canon.work import Form, Text


@dataclass(slots=True)
class Step:
    """A run of spoken words, or a direction. Two steps may share a line."""

    first: int
    last: int
    text: str
    """With its line breaks."""
    speakers: tuple[str, ...] = ()
    """Of the speech that it is in, as the cue has them."""
    speech: int = 0
    """The line of that speech's cue, or 0 outside any."""
    is_direction: bool = False


@dataclass(slots=True)
class DraftScene:
    title: str
    first: int
    steps: list[Step] = field(default_factory=list)


@dataclass(slots=True)
class Entry:
    """One person or group in a cast list."""

    name: str
    description: str
    first: int
    last: int
    labels: list[str] = field(default_factory=list)
    """Those that the list itself gives it."""


@dataclass(frozen=True, slots=True)
class Draft:
    text: Text
    form: Form
    scenes: list[DraftScene]
    cast: list[Entry]
    abbreviates: bool
    """Whether its cues end in a full stop, and so may be cut short."""
