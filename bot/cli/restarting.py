"""What the bot and a worker do once all that they remember is out of date."""

import os
import subprocess
import sys
from typing import NoReturn


def start_again() -> NoReturn:
    """As a new program, so that nothing remembered of the old data survives."""
    command = [sys.executable, *sys.orig_argv[1:]]
    if sys.platform == "win32":
        # Its exec would end this process, and with it the console or the service.
        sys.exit(subprocess.call(command))
    sys.stdout.flush()
    os.execv(sys.executable, command)
