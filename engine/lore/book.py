"""Lorebooks and their entries, in the form that is stored."""

import hashlib
import json
import re
import textwrap
from enum import StrEnum
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, field_validator

DEFAULT_ORDER = 100

_DECORATOR = re.compile(r"^[^\S\n]*+@@@?([A-Za-z_]\w*+).*\n?", re.MULTILINE)
_TYPED_KEY = re.compile(
    r"""\s*+(
        /(?:\\.|[^/\\\n]){1,2000}+/[a-z]*+(?=[ \t\r]*+(?:[,，、\n]|\Z))  # may hold commas
        |[^,，、\n]*+
    )""",
    re.VERBOSE,
)


class Logic(StrEnum):
    """What an entry asks of its secondary keys, once one of its keys has matched."""

    AND_ANY = "and_any"
    NOT_ALL = "not_all"
    NOT_ANY = "not_any"
    AND_ALL = "and_all"


class LoreEntry(BaseModel):
    model_config = ConfigDict(frozen=True)

    title: str = ""
    content: str = ""
    """Text for the prompt: macros unexpanded, decorator lines removed."""
    keys: tuple[str, ...] = ()
    secondary_keys: tuple[str, ...] = ()
    logic: Logic = Logic.AND_ANY
    constant: bool = False
    enabled: bool = True
    order: int = DEFAULT_ORDER
    """Lower comes first in the prompt; higher matters more when the budget is short."""
    case_sensitive: bool | None = None
    """None leaves it to the chat's settings."""
    whole_words: bool | None = None
    """None leaves it to the chat's settings."""
    raw: dict[str, Any] = Field(default_factory=dict, repr=False)
    """The entry as in its file, unknown fields included."""

    @field_validator("content")
    @classmethod
    def _without_decorators(cls, content: str) -> str:
        return bare_content(content)

    @property
    def label(self) -> str:
        """What to call the entry: its title, else its first key, else its opening words."""
        if self.title or self.keys:
            return self.title or self.keys[0]
        lines = textwrap.wrap(" ".join(self.content[:200].split()), width=40) or ["(empty)"]
        return lines[0] + ("…" if len(lines) > 1 else "")

    def with_keys(self, typed: str) -> Self:
        """With none it is constant. Keys that were left as they were shown change nothing."""
        if self.content and typed.strip() == ", ".join(self.keys).strip():
            return self
        keys = split_keys(typed)
        return self.model_copy(update={"keys": keys, "constant": not keys})


class Lorebook(BaseModel):
    model_config = ConfigDict(frozen=True)

    name: str
    entries: tuple[LoreEntry, ...] = ()
    raw: dict[str, Any] = Field(default_factory=dict, repr=False)
    """The book's own fields as in its file, without the entries."""


def split_keys(text: str) -> tuple[str, ...]:
    """Split keys as people type them, dropping blanks and repeats. A `/regex/` stays whole."""
    keys = (key.strip() for key in _TYPED_KEY.findall(text))
    return tuple(dict.fromkeys(filter(None, keys)))


def bare_content(content: str) -> str:
    return (_DECORATOR.sub("", content) if "@@" in content else content).strip()


def fingerprint(entry: LoreEntry) -> str:
    """The same for entries that hold the same."""
    text = json.dumps(entry.model_dump(mode="json"), sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()


def decorators_in(content: str) -> set[str]:
    """The names of the `@@name value` lines in an entry's content as its file has it."""
    return {name.lower() for name in _DECORATOR.findall(content)} if "@@" in content else set()
