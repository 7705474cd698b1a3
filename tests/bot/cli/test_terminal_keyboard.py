"""Play at a keyboard: the real command, in a pseudo-terminal."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.support.model_server import Script

pty = pytest.importorskip("pty")
select = pytest.importorskip("select")

# Only ends a test that would otherwise hang.
PATIENCE_SECONDS = 120
PROMPT = "\x1b[?2004h"  # Bracketed paste is turned on when a line is asked for.


class Window:
    def __init__(self, process, terminal):
        self.process, self.terminal = process, terminal
        self.output, self.seen = b"", 0

    def shows(self, *texts):
        for text in map(str.encode, texts):
            while (found := self.output.find(text, self.seen)) < 0:
                assert select.select([self.terminal], [], [], PATIENCE_SECONDS)[0], self.output
                self.output += os.read(self.terminal, 65536)
            self.seen = found + len(text)

    def types(self, keys):
        self.shows(PROMPT)
        os.write(self.terminal, keys.encode())


@contextmanager
def window(*arguments):
    ours, theirs = pty.openpty()
    command = [sys.executable, "-c", "from bot.cli.app import main; main()", "play", *arguments]
    settings = {
        "PYTHONPATH": str(Path(__file__).parents[3]),
        "PYTHONUTF8": "1",
        "TERM": "xterm",
        "COLUMNS": "80",
        "LINES": "24",
        "PROMPT_TOOLKIT_NO_CPR": "1",
    }
    with subprocess.Popen(
        command,
        stdin=theirs,
        stdout=theirs,
        stderr=theirs,
        env=os.environ | settings,
        # A test run that was started in the background hands down its deafness to Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        os.close(theirs)
        try:
            yield Window(process, ours)
        finally:
            process.kill()
            os.close(ours)


def test_a_reply_streams_and_is_stopped_and_a_form_is_filled(models, with_model):
    models.lead.will(Script("*She begins.* \x1b]0;title\x07And then. ", stall=True))

    with window() as ada:
        ada.types("Hello.\r")
        ada.shows("She begins.")
        ada.process.send_signal(signal.SIGINT)
        ada.shows("Stopped")
        ada.types("/persona\r")
        ada.shows("Your persona")
        ada.types("Bo\r")
        ada.types("Very tall\r")
        ada.shows("you are Bo")
        ada.types("\x1b[A\x1b[A\r")  # Up twice, to the first line.
        ada.shows("reply number 1.")
        ada.types("\x04")
        ada.shows("greenroom play --chat Hetty")
        assert ada.process.wait() == 0

    assert b"]0;title" not in ada.output and b"*She" not in ada.output
    assert "Bo: Hello." in models.lead.last_prompt


def test_a_run_that_was_killed_mid_reply_is_taken_up_on_its_branch(greenroom, models, with_model):
    models.lead.will(Script("She begins. ", stall=True))
    with window("--chat", "tea") as ada:
        ada.types("/branch side\r")
        ada.shows("opened the branch")
        ada.types("Apples.\r")
        ada.shows("She begins.")

    done = greenroom("play", "--chat", "tea")

    assert (done.code, done.out.count("reply number 1.")) == (0, 1)
    assert "Apples." in models.lead.last_prompt
