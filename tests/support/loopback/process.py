"""The real `greenroom` process, started against the loopback servers and watched from outside."""

import itertools
import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

import psutil

from tests.support import databases
from tests.support.loopback.serving import Loopback
from tests.support.loopback.things import TOKEN
from tests.support.loopback.world import wait_for

_ROOT = Path(__file__).parents[3]
_MAIN = "from bot.cli.app import main; main()"
_numbers = itertools.count(1)


class Bot:
    """Bots with one `folder` share its database, unless `database_url` names another.

    `ready` is what the log says once the process is ready. By default a worker is not waited for.
    `python` is what stands before the arguments, for running under a profiler.
    """

    def __init__(
        self,
        discord: Loopback,
        model_url: str,
        folder: Path,
        *arguments: str,
        command: str = "run",
        database_url: str | None = None,
        env: Mapping[str, str] | None = None,
        ready: str | None = None,
        python: Sequence[str] = (sys.executable, "-c", _MAIN),
    ) -> None:
        self.folder = Path(folder)
        self.database_url = database_url or databases.database_url(self.folder)
        self.argv = [*python, command, *arguments]
        self._ready = (
            ("connected to Discord" if command == "run" else "") if ready is None else ready
        )
        theirs = ("GREENROOM_", "OPENAI_", "DISCORD_")
        self.env = {name: text for name, text in os.environ.items() if not name.startswith(theirs)}
        self.env |= {
            "PYTHONPATH": str(_ROOT),
            "XDG_DATA_HOME": str(self.folder),
            "DISCORD_TOKEN": TOKEN,
            "GREENROOM_DISCORD_API": discord.url,
            "GREENROOM_DISCORD_GATEWAY": discord.gateway.url,
            "OPENAI_BASE_URL": model_url,
            "OPENAI_API_KEY": "sk-loopback",
            "GREENROOM_MODEL": "lead",
            "GREENROOM_DATABASE_URL": self.database_url,
            **(env or {}),
        }
        self.log_path = self.folder / f"{command}-{next(_numbers)}.log"
        self.process: subprocess.Popen[bytes] | None = None
        self._log_from = 0

    def __enter__(self) -> Self:
        try:
            return self.start()
        except BaseException:
            self.kill()
            raise

    def __exit__(self, *_: object) -> None:
        self.kill()

    @property
    def running(self) -> bool:
        return self.process is not None and self.process.poll() is None

    @property
    def pid(self) -> int:
        assert self.process
        return self.process.pid

    @property
    def log(self) -> str:
        """What it has printed, over all its starts."""
        return self.log_path.read_text(errors="replace")

    @property
    def cpu_seconds(self) -> float:
        """User and system time of all its threads, since this start."""
        return sum(psutil.Process(self.pid).cpu_times()[:4])

    @property
    def rss_bytes(self) -> int:
        return psutil.Process(self.pid).memory_info().rss

    @property
    def peak_rss_bytes(self) -> int:
        """Linux only."""
        status = Path(f"/proc/{self.pid}/status").read_text()
        return int(status.partition("VmHWM:")[2].split()[0]) * 1024

    def start(self, *, wait: bool = True) -> Self:
        assert not self.running
        self.folder.mkdir(parents=True, exist_ok=True)
        with self.log_path.open("ab") as log:
            self._log_from = log.tell()
            self.process = subprocess.Popen(
                self.argv,
                cwd=self.folder,
                env=self.env,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        return self.wait_until_ready() if wait else self

    def wait_until_ready(self, timeout: float = 120) -> Self:
        def ready() -> bool:
            if not self.running:
                raise RuntimeError(f"The process ended:\n{self.log[-4000:]}")
            return self._ready.encode() in self.log_path.read_bytes()[self._log_from :]

        wait_for(ready, timeout)
        return self

    def kill(self) -> None:
        """`kill -9`."""
        if self.process:
            self.process.kill()
            self.process.wait()

    def terminate(self, timeout: float = 60) -> int:
        """SIGTERM. Returns its exit code."""
        assert self.process
        self.process.terminate()
        return self.process.wait(timeout)
