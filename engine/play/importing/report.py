"""What an import did with each file. It is stored while a question waits for its answer."""

from collections.abc import Iterable
from typing import Literal

from pydantic import BaseModel

Noun = Literal["card", "lorebook", "preset", "regex script", "persona", "chat"]
SameName = Literal["replace", "both"]


class Report(BaseModel):
    source: str
    loaded: dict[Noun, list[str]] = {}
    unchanged: dict[Noun, list[str]] = {}
    changes: list[str] = []
    """Sentences on what was replaced, renamed, linked or set."""
    notes: dict[str, list[str]] = {}
    """Each sentence on what will not work here, and the names of all that it holds for."""
    passed_over: dict[str, list[str]] = {}
    """Paths, by reason."""
    refused: list[str] = []
    chats: dict[int, str] = {}
    """Those that can be resumed, by id."""
    clashes: list[str] = []
    """The names of the cards that wait for an answer, as different ones have them."""
    waiting_chats: int = 0
    stray: str | None = None
    """Set if a lone chat waits to be told its card: the name that it gives its character."""
    book_keys: set[str] = set()
    """The names that its lorebooks go by, for the cards that wait."""
    question_id: int | None = None

    @property
    def asks(self) -> bool:
        return bool(self.clashes) or self.stray is not None

    def load(self, noun: Noun, name: str, notes: Iterable[str] = ()) -> None:
        self.loaded.setdefault(noun, []).append(name)
        self.note(name, notes)

    def had(self, noun: Noun, name: str) -> None:
        self.unchanged.setdefault(noun, []).append(name)

    def note(self, name: str, notes: Iterable[str]) -> None:
        for sentence in dict.fromkeys(notes):
            self.notes.setdefault(sentence, []).append(name)

    def pass_over(self, path: str, reason: str) -> None:
        self.passed_over.setdefault(reason, []).append(path)
