"""Telling the operator things and asking for answers, at a keyboard or through a pipe."""

import getpass
import sys
import textwrap

from rich.console import Console
from rich.text import Text

from engine.errors import PlayError

# Rich would break a long link in two, and read markup in names that come from outside.
_console = Console(soft_wrap=True, markup=False, highlight=False, emoji=False)
_MARGIN = 6


class AnswersEnded(PlayError):
    """The pipe was closed, or Ctrl+D was pressed."""


def say(text: str = "") -> None:
    _console.print("\n".join(map(_wrapped, text.split("\n"))))


def heading(text: str) -> None:
    _console.print(f"\n{text}", style="bold")


def good(text: str) -> None:
    _marked("ok", "green", text)


def caution(text: str) -> None:
    _marked("note", "yellow", text)


def fault(error: PlayError) -> None:
    _marked("FAIL", "bold red", error.problem)
    if error.remedy:
        _marked("", "", f"Fix: {error.remedy}")


def _marked(mark: str, style: str, text: str) -> None:
    _console.print(Text.assemble((f"{mark:<{_MARGIN}}", style), _wrapped(text, _MARGIN)))


def _wrapped(line: str, margin: int = 0) -> str:
    if not sys.stdout.isatty():
        return line
    width = max(_console.width - margin, 20)
    lines = textwrap.wrap(line, width, break_long_words=False, break_on_hyphens=False)
    return ("\n" + " " * margin).join(lines)


def ask(question: str, default: str = "") -> str:
    return _read(f"{question} [{default}]: " if default else f"{question}: ") or default


def ask_secret(question: str) -> str:
    return _read(f"{question}: ", hidden=True)


def _read(prompt: str, *, hidden: bool = False) -> str:
    at_keyboard = sys.stdin.isatty()
    try:
        # getpass reads the terminal even when the answers are piped.
        answer = getpass.getpass(prompt) if hidden and at_keyboard else input(prompt)
    except EOFError:
        say()
        raise AnswersEnded(
            "The answers ended before the questions did.",
            remedy="Finished steps are saved; run `greenroom setup` again to go on.",
        ) from None
    if not at_keyboard:
        say()
    return answer.strip()
