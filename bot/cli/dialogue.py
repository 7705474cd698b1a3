"""Telling the operator things and asking for answers, at a keyboard or through a pipe."""

import getpass
import sys

from rich.console import Console
from rich.text import Text

from engine.errors import PlayError

# Left unwrapped so that links survive copying, and plain because names come from outside.
_console = Console(soft_wrap=True, markup=False, highlight=False, emoji=False)


def say(text: str = "") -> None:
    _console.print(text)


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
    _console.print(Text.assemble((f"{mark:<6}", style), text))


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
        raise PlayError(
            "The answers ended before the questions did.",
            remedy="Finished steps are saved; run `greenroom setup` again to go on.",
        ) from None
    if not at_keyboard:
        say()
    return answer.strip()
