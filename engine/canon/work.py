"""What is read from a source with no model.

Records never point at a person. They carry a *label*, which is a name as the source has it, and
the table of names says whose it is. So an edit to that table changes every record at once.
"""

from dataclasses import dataclass
from typing import Literal

Form = Literal["play", "screenplay", "dialogue", "prose"]
NameKind = Literal["name", "code name", "real", "former", "false", "title", "nickname", "spelling"]
Standing = Literal["named", "relative", "role", "unknown", "player"]
"""All but the first are not names: "Ann's mother", "Messenger", "???" and "{player}"."""
Gender = Literal["", "female", "male"]
Basis = Literal["direct", "reported", "inferred"]


@dataclass(frozen=True, slots=True)
class Text:
    """One file of a source."""

    path: str
    lines: tuple[str, ...]
    """Line 1 is the first. Blank ones count."""


@dataclass(frozen=True, slots=True)
class Beat:
    """A speech, a direction or a paragraph, cut wherever someone comes or goes."""

    first: int
    last: int
    speakers: tuple[str, ...] = ()
    present: frozenset[str] = frozenset()
    """Who witnesses it, its speakers included. In prose, those whom the narration names."""


@dataclass(frozen=True, slots=True)
class Scene:
    title: str
    """As a host would name it: "Act I, Scene II: A room of state", or a chapter's heading."""
    first: int
    last: int
    beats: tuple[Beat, ...]
    """In order, and sharing no line. Headings, cast lists and front matter are in none."""


@dataclass(frozen=True, slots=True)
class Script:
    text: Text
    form: Form
    scenes: tuple[Scene, ...]


@dataclass(frozen=True, slots=True)
class Name:
    text: str
    kind: NameKind = "name"
    is_label: bool = False
    """Whether records that carry this text mean this person. No two people share a label."""
    form: str = ""
    """The alternate form that goes by it: "young", for the label "Ada (young)"."""
    since: tuple[str, int] | None = None
    """The path and line that reveal whose it is, if knowing that earlier would be a spoiler."""


@dataclass(frozen=True, slots=True)
class Someone:
    name: str
    """What a reader calls them: "Claudius"."""
    names: tuple[Name, ...]
    """That one too, and at least one label."""
    standing: Standing = "named"
    description: str = ""
    gender: Gender = ""


@dataclass(frozen=True, slots=True)
class Tie:
    """`who` is the `role` of `other`, as these lines say. Both are labels."""

    who: str
    role: str
    """One of `engine.canon.bonds.ROLES`."""
    other: str
    path: str
    first: int
    last: int
    note: str = ""
    basis: Basis = "direct"


@dataclass(frozen=True, slots=True)
class Work:
    scripts: tuple[Script, ...]
    people: tuple[Someone, ...]
    ties: tuple[Tie, ...] = ()
    notes: tuple[str, ...] = ()
    """For the admin: what was doubtful, and what was made of it."""
