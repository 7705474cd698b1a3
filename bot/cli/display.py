"""Everything that terminal play prints: styled for a person, or as a plain transcript."""

import os
import sys
import textwrap
from collections.abc import Sequence
from typing import Self

from rich.console import Console, Group
from rich.live import Live
from rich.padding import Padding
from rich.spinner import Spinner
from rich.table import Table
from rich.text import Text

from bot.cli.panels import boxed, listed
from bot.cli.styling import prose, safe, with_code
from bot.commands.views import View
from engine.prompt.panels import prose_so_far, split_panels, without_panels

_WIDEST_LINE = 100


def can_ask() -> bool:
    return bool(sys.stdin and sys.stdin.isatty() and sys.stdout.isatty())


class Display:
    """Each block ends with an empty line. Rich is given only `Text`, so it reads no markup."""

    def __init__(self, *, styled: bool) -> None:
        self.styled = styled
        self.console = Console(markup=False, highlight=False, emoji=False)

    def gap(self) -> None:
        self._line("")

    def note(self, text: str) -> None:
        self._line(text, "dim")
        self.gap()

    def said(self, text: str) -> None:
        self._line(f"> {text}", "bold")
        self.gap()

    def speaker(self, name: str, remark: str = "") -> None:
        remark = f" ({remark})" if remark else ""
        if self.styled:
            self.console.print(Text.assemble((safe(name), "bold green"), (remark, "dim")))
        else:
            self._line(f"{name}{remark}:")

    def story(self, text: str, *, skip_lines: int = 0) -> None:
        """Its panels come after its prose."""
        text, panels = split_panels(text)
        if self.styled:
            for line in self.wrapped(text)[skip_lines:] if text else ():
                self.console.print(line)
        elif text:
            self._line(text)
        for panel in panels:
            if self.styled:
                self.console.print(boxed(panel), width=min(self.console.width, _WIDEST_LINE))
            else:
                self._line(listed(panel))
        self.gap()

    def wrapped(self, text: str) -> list[Text]:
        lines = list(prose(text).wrap(self.console, min(self.console.width, _WIDEST_LINE)))
        for line in lines:
            line.rstrip()
        return lines

    def options(self, options: Sequence[str]) -> None:
        self.listing([(f"{n}.", option) for n, option in enumerate(options, 1)], of_story=True)

    def listing(self, rows: Sequence[tuple[str, str]], *, of_story: bool = False) -> None:
        """What can be typed, each beside what it does."""
        if not rows:
            return
        if self.styled:
            table = Table.grid(padding=(0, 1))
            table.add_column(style="green", overflow="fold")
            table.add_column(overflow="fold")
            for key, text in rows:
                table.add_row(Text(safe(key)), prose(text) if of_story else with_code(text))
            self.console.print(Padding(table, (0, 0, 0, 2), expand=False))
        else:
            width = max(len(key) for key, _ in rows)
            for key, text in rows:
                self._line(f"  {key:<{width}} {text}")
        self.gap()

    def view(self, view: View, *, style: str = "") -> None:
        """All but its menu and buttons."""
        if view.title:
            self._line(view.title, "bold underline")
        if view.text:
            self._line(view.text, style)
        if view.sketch and self.styled:
            # A line that wrapped would break the drawing.
            self.console.print(Text(safe(view.sketch)), no_wrap=True, overflow="ellipsis")
        elif view.sketch:
            self._line(view.sketch)
        for name, text in view.fields:
            self._line(name, "bold")
            if view.with_actions and self.styled:
                self.console.print(Padding(prose(text), (0, 0, 0, 2), expand=False))
            else:
                self._line(text, indent=2)
        if view.footer:
            self._line(view.footer, "dim")
        self.gap()

    def verbatim(self, text: str) -> None:
        _print(f"{safe(text)}\n")

    def _line(self, text: str, style: str = "", indent: int = 0) -> None:
        if not self.styled:
            _print(textwrap.indent(safe(text), " " * indent))
        elif indent:
            self.console.print(Padding(with_code(text, style), (0, 0, 0, indent), expand=False))
        else:
            self.console.print(with_code(text, style))


def _print(text: str) -> None:
    try:
        print(text, flush=True)
    except BrokenPipeError:
        # The reader has seen enough, as `head` does. The lines that were piped in are still played.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


class GrowingReply:
    """Prints each line once it is full, and redraws only the last, so scrollback stays whole."""

    def __init__(self, display: Display) -> None:
        self._display = display
        self._printed: list[Text] = []
        self._spinner = Spinner("dots", Text("Ctrl-C stops", "dim"), style="dim")
        self._live = Live(self._spinner, console=display.console, transient=True)

    def __enter__(self) -> Self:
        self._live.start(refresh=True)
        return self

    def __exit__(self, *_: object) -> None:
        self._live.stop()

    def grow(self, text: str, doing: str = "") -> None:
        self._spinner.update(text=Text(f"{doing}… " * bool(doing) + "Ctrl-C stops", "dim"))
        lines = self._lines(prose_so_far(text))
        self._live.update(Group(*lines[-1:], self._spinner))
        for line in lines[len(self._printed) : -1]:
            self._display.console.print(line)
            self._printed.append(line)
        self._live.refresh()

    def end(self, text: str) -> None:
        self._lines(without_panels(text))
        self._display.story(text, skip_lines=len(self._printed))

    def abandon(self) -> None:
        self._display.note("(not kept)")

    def _lines(self, text: str) -> list[Text]:
        lines = self._display.wrapped(text) if text else []
        if [line.plain for line in lines[: len(self._printed)]] != [
            line.plain for line in self._printed
        ]:
            self._display.note("(starting over)")
            self._printed = []
        return lines
