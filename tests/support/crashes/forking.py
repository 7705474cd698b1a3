"""Starts the real entry point in a fork of a process that has already done the imports."""

import multiprocessing
import os
import signal
import sys
from collections.abc import Callable
from functools import partialmethod
from typing import Self

from tests.support.loopback import Bot

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(
    ["__main__", __name__, "bot.cli.app", "bot.cli.launch", "bot.discord.client", "alembic.command"]
)


class ForkedBot(Bot):
    before: Callable[[], None] | None = None
    """A module's function to call in the child first, such as one that breaks a guard."""

    def start(self, *, wait: bool = True) -> Self:
        assert not self.running
        self.folder.mkdir(parents=True, exist_ok=True)
        self.log_path.touch()
        self._log_from = self.log_path.stat().st_size
        arguments = self.argv[self.argv.index("run") :]
        facts = (arguments, self.env, self.folder, self.log_path, self.before)
        self.process = _Child(_FORKS.Process(target=_run, args=facts, daemon=True))
        return self.wait_until_ready() if wait else self


def hurried() -> None:
    """For `before`: shortens the waits that are meant for the real Discord."""
    from bot.discord import setbacks
    from bot.discord.client import Greenroom
    from engine.play import recovery

    setbacks.FIRST_RETRY_SECONDS = recovery.FIRST_WAIT_SECONDS = 0.05
    Greenroom.__init__ = partialmethod(Greenroom.__init__, guild_ready_timeout=0.05)


class _Child:
    """As much of `subprocess.Popen` as `Bot` uses."""

    def __init__(self, process) -> None:
        process.start()
        self._process, self.pid = process, process.pid
        self.kill, self.terminate = process.kill, process.terminate

    def poll(self) -> int | None:
        return self._process.exitcode

    def wait(self, timeout: float | None = None) -> int:
        self._process.join(timeout)
        if (code := self.poll()) is None:
            raise TimeoutError("The process is still running.")
        return code


def _run(arguments, env, folder, log_path, before) -> None:
    # Through a pipe, so that a limit on the size of this process's files spares the log.
    reading, writing = os.pipe()
    if not os.fork():
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        os.closerange(3, reading)
        os.closerange(reading + 1, 256)
        with log_path.open("ab", buffering=0) as log:
            while data := os.read(reading, 65536):
                log.write(data)
        os._exit(0)
    os.dup2(writing, 1)
    os.dup2(writing, 2)
    sys.stdout = sys.stderr = os.fdopen(writing, "w", buffering=1)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(env)
    sys.argv = ["greenroom", *arguments]
    if before:
        before()
    from bot.cli.app import main

    main()
