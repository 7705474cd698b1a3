"""What the co-author's tools take. Each first name is declared, and models guess the rest."""

import re
from typing import Annotated, Any

from pydantic import AfterValidator, AliasChoices, Field, model_validator

from engine.models.tools import ExactArguments
from engine.writing.author.documents import MAX_DOCUMENT_LENGTH

_CHAPTER = re.compile(r"(?:(?:day|chapter)-[0-9]+|prologue)(?:\.md)?", re.IGNORECASE)
_EVERYTHING = re.compile(r"(?:\A|/)(?:\*\*/)?\*\*?(?:\.md)?\Z")
_APPENDS = {"append": True, "a": True, "replace": False, "overwrite": False, "w": False}


def _or_else(*names: str, **options: Any) -> Any:
    return Field(validation_alias=AliasChoices(*names), **options)


def _in_full(path: str) -> str:
    return f"chapters/{path}" if _CHAPTER.fullmatch(path) else path


Path = Annotated[
    str,
    _or_else(
        *("path", "file_path", "file", "filename", "document"),
        max_length=400,
        description="Such as chapters/day-1",
    ),
    AfterValidator(_in_full),
]
Folder = Annotated[
    str,
    _or_else(
        *("folder", "path", "directory", "dir"),
        max_length=400,
        description="Such as chapters. Empty for all",
    ),
    AfterValidator(lambda folder: _in_full(_EVERYTHING.sub("", folder))),
]
Page = Annotated[int, AfterValidator(lambda page: page or 1)]
Why = Annotated[
    str, _or_else("why", "reason", "message", description="A few words for the history")
]


class Listing(ExactArguments):
    folder: Folder = ""
    page: Page = 1


class Reading(ExactArguments):
    path: Path
    page: Page = 1


class Searching(ExactArguments):
    query: str = _or_else("query", "pattern", "q", "text", max_length=400)
    folder: Folder = ""


class Editing(ExactArguments):
    path: Path
    old: str = _or_else(
        *("old", "old_string", "old_str", "old_text", "find"),
        max_length=MAX_DOCUMENT_LENGTH,
        description="A passage, copied exactly",
    )
    new: str = _or_else("new", "new_string", "new_str", "new_text", "replace")
    why: Why = ""


class Writing(ExactArguments):
    path: Path
    text: str = _or_else("text", "content", "contents", "file_text")
    page: int = Field(0, description="To replace only this page")
    append: bool = False
    why: Why = ""

    @model_validator(mode="before")
    @classmethod
    def _with_mode(cls, given: dict[str, Any]) -> dict[str, Any]:
        if (mode := str(given.get("mode")).lower()) not in _APPENDS or "append" in given:
            return given
        return {k: v for k, v in given.items() if k != "mode"} | {"append": _APPENDS[mode]}
