"""Shows the lead's work as it arrives: the reply so far, and a line on what it is doing."""

from collections.abc import Sequence

from engine.models.request import ToolCall
from engine.models.tools import Function, named
from engine.play.stage import Draft
from engine.writing.merging import is_task_talk, merged
from engine.writing.tools import drafting
from engine.writing.tools.desk import PREAMBLE_LENGTH, Desk

# Text that is merged is read again only once it has grown by both of these.
_GROWTH, _LEAST_GROWTH = 0.05, 20


class Stream:
    def __init__(self, draft: Draft, desk: Desk, functions: Sequence[Function[Desk]]) -> None:
        self._draft, self._desk, self._functions = draft, desk, functions
        self._text = ""
        self._calls: dict[int, ToolCall] = {}
        self._size = self._read = 0

    def restart(self) -> None:
        """A round begins, or its text so far turns out to have been thought."""
        self._text, self._calls, self._size, self._read = "", {}, 0, 0
        self.settle()

    def settle(self) -> None:
        """Show what the desk holds."""
        self._draft.rewrite(merged(self._desk.draft, self._desk.loose))

    def add_text(self, piece: str) -> None:
        self._text += piece
        if self._calls or self._desk.loose:
            self._grow(piece)
        elif len(self._text) > PREAMBLE_LENGTH or not is_task_talk(self._text):
            self._draft.rewrite(self._text)

    def add_call(self, position: int, name: str, piece: str) -> None:
        begun = self._calls.get(position)
        self._calls[position] = ToolCall(name, (begun.arguments if begun else "") + piece)
        if found := named(self._functions, name):
            self._draft.say_doing("" if found in drafting.WRITERS else found.doing)
        self._grow(piece)

    def _grow(self, piece: str) -> None:
        self._size += len(piece)
        if self._size - self._read < max(self._read * _GROWTH, _LEAST_GROWTH):
            return
        self._read, desk = self._size, self._desk
        draft = drafting.so_far(desk, self._calls.values())
        # Blocks from outside a draft wait for the end, so that its last words stay the last.
        text = draft or merged("", [*desk.loose, self._text])
        if self._draft.rewrite(text) and not self._calls:
            self._draft.say_doing("")
