"""Prints what the co-author has to say."""

import asyncio

from bot.cli.display import Display
from bot.commands.author import line_view
from bot.commands.views import Button
from engine.play.core import Core
from engine.play.room import author_screen
from engine.play.room.author_screen import Due
from engine.story.ids import PlaceId


class TerminalAuthorStage:
    def __init__(self, core: Core, display: Display, place_id: PlaceId) -> None:
        self._core, self._display, self._place_id = core, display, place_id
        self._lock = asyncio.Lock()
        self._buttons: dict[int, list[Button]] = {}

    async def show(self, place_id: PlaceId) -> None:
        if place_id == self._place_id:
            async with self._lock:
                for due in await author_screen.due_at(self._core, place_id):
                    self._draw(due)
                    await author_screen.record_posts(self._core, due.line, ["printed"])

    def take_buttons(self) -> list[Button]:
        """Those that were printed since the last time, and still work."""
        buttons, self._buttons = self._buttons, {}
        return [button for row in buttons.values() for button in row]

    def _draw(self, due: Due) -> None:
        line, view = due.line, line_view(due)
        self._buttons.pop(line.id, None)
        if line.kind == "answer" and line.text:
            self._display.speaker("Co-author")
            self._display.story(line.text)
        elif view and line.kind == "working":
            if self._display.styled:
                self._display.note(view.footer)
        elif view and not line.post_ids:
            self._display.view(view, style="" if view.title else "yellow")
            self._buttons[line.id] = list(view.buttons)
