"""Where lines come from: a person at a keyboard, or a pipe."""

import asyncio
import io
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from typing import Any

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import WordCompleter
from prompt_toolkit.key_binding import KeyBindings
from prompt_toolkit.patch_stdout import patch_stdout
from prompt_toolkit.shortcuts import CompleteStyle

from bot.cli.display import can_ask
from bot.cli.styling import safe
from engine.files import storable_text

_ENDING_SIGNALS = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)
]


class Keyboard:
    """Edits lines, and keeps their history for as long as the program runs."""

    def __init__(self, commands: Callable[[], Iterable[str]]) -> None:
        self.mode = ""
        """Shown before the prompt."""
        keys = KeyBindings()
        keys.add("escape", "enter")(lambda event: event.current_buffer.insert_text("\n"))
        self._lines: PromptSession[str] = PromptSession(
            lambda: [("bold", f"{self.mode}> ")],
            key_bindings=keys,
            completer=WordCompleter(lambda: [f"/{name}" for name in commands()], sentence=True),
            complete_while_typing=False,
            complete_style=CompleteStyle.READLINE_LIKE,
        )
        self._blanks: PromptSession[str] = PromptSession(key_bindings=keys)

    async def read(self) -> str | None:
        """None for Ctrl-D or Ctrl-C."""
        return await _prompt(self._lines)

    async def ask(self, label: str, value: str) -> str | None:
        return await _prompt(self._blanks, message=f"{safe(label)}: ", default=safe(value))


async def _prompt(session: PromptSession[str], **options: Any) -> str | None:
    # The scribe works on meanwhile, and what it has to report goes above the line being typed.
    with patch_stdout(raw=True), suppress(EOFError, KeyboardInterrupt):
        return storable_text(await session.prompt_async(handle_sigint=False, **options))
    return None


class Pipe:
    def __init__(self) -> None:
        if isinstance(sys.stdin, io.TextIOWrapper):
            sys.stdin.reconfigure(encoding="utf-8-sig", errors="replace", newline=None)

    async def read(self) -> str | None:
        """A day may end while it waits. An executor's thread would keep the program from ending."""
        line: Future[str] = Future()

        def wait_for_line() -> None:
            if line.set_running_or_notify_cancel():
                try:
                    line.set_result(sys.stdin.readline() if sys.stdin else "")
                except OSError as error:
                    line.set_exception(error)

        threading.Thread(target=wait_for_line, daemon=True).start()
        return await asyncio.wrap_future(line) or None


@contextmanager
def on_signals(handler: Callable[[int, Any], object]) -> Iterator[None]:
    """Handle Ctrl-C, a request to end, and the closing of the window."""
    heeded = [number for number in _ENDING_SIGNALS if signal.getsignal(number) != signal.SIG_IGN]
    before = {number: signal.signal(number, handler) for number in heeded}
    try:
        yield
    finally:
        for number, old in before.items():
            signal.signal(number, old)


@contextmanager
def without_echo() -> Iterator[None]:
    """What is typed during a reply waits for the next prompt instead of garbling the reply."""
    if sys.platform == "win32" or not can_ask():
        yield
        return
    import termios

    before = termios.tcgetattr(sys.stdin)
    quiet = [*before[:3], before[3] & ~termios.ECHO, *before[4:]]
    termios.tcsetattr(sys.stdin, termios.TCSANOW, quiet)
    try:
        yield
    finally:
        with suppress(termios.error):  # The window may have been closed.
            termios.tcsetattr(sys.stdin, termios.TCSANOW, before)
