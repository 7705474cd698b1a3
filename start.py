#!/usr/bin/env python3
"""Install Greenroom into .venv, beside this file, and run it.

python3 start.py                  run the bot, or play in the terminal if there is no token
python3 start.py setup            any greenroom command: setup, doctor, run, play, inspect
python3 start.py test [ARGS]      run the tests; ARGS go to pytest
python3 start.py install [EXTRA]  install and stop; extras: local, embeddings, postgres, worker, dev
"""

import hashlib
import importlib.util
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

# This file keeps to old syntax, so that an old Python gets as far as this message.
if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit(
        "Greenroom needs Python 3.11 or newer, and this is {}.{}. Install a newer one from "
        "https://www.python.org/downloads/ and run this with it.".format(*sys.version_info)
    )

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
SCRIPTS = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = SCRIPTS / ("python.exe" if os.name == "nt" else "python")
RECEIPT = VENV / "greenroom-install.json"

# Asked of the installed program, so that settings are read in one place only.
NEEDS_LOCAL_MODEL = """
import sys
from engine.config import load_config
config = load_config()
will_start = sys.argv[1] != "run" or config.discord_token is not None
print(will_start and not config.has_model)
"""


def main(arguments: list[str]) -> int:
    command = arguments[0] if arguments else ""
    if command == "install":
        install(set(arguments[1:]))
        return 0
    if command == "test":
        install({"dev", "local"})
        os.chdir(ROOT)
        return hand_over([str(PYTHON), "-m", "pytest", "-n", "auto", *arguments[1:]])
    extras = install(set())
    if "local" not in extras and needs_local_model(command, arguments):
        install({"local"})
    return hand_over([str(SCRIPTS / "greenroom"), *arguments])


def install(wanted: set[str]) -> set[str]:
    """Bring .venv up to date with pyproject.toml, and return the extras that it now has."""
    fingerprint = hashlib.sha256((ROOT / "pyproject.toml").read_bytes()).hexdigest()
    receipt = json.loads(RECEIPT.read_text()) if RECEIPT.exists() else {}
    # A virtual environment does not survive a move, or the removal of its Python.
    if receipt.get("root") != str(ROOT) or not PYTHON.exists():
        make_venv()
        receipt = {"root": str(ROOT), "extras": []}
    had = set(receipt["extras"])
    if receipt.get("fingerprint") == fingerprint and wanted <= had:
        return had

    extras = sorted(had | wanted)
    listed = f" with {', '.join(extras)}" if extras else ""
    print(f"Installing Greenroom{listed} in {VENV}. This takes a minute or two.", file=sys.stderr)
    RECEIPT.write_text(json.dumps({**receipt, "fingerprint": None}))
    target = f".[{','.join(extras)}]" if extras else "."
    pip = [str(PYTHON), "-m", "pip", "install", "-qq", "--disable-pip-version-check"]
    # Piped input and standard output belong to the command that follows.
    if subprocess.call([*pip, "-e", target], cwd=ROOT, stdin=subprocess.DEVNULL, stdout=sys.stderr):
        sys.exit(
            "The install failed; pip says why above. Check the connection, and run this again."
        )
    RECEIPT.write_text(json.dumps({**receipt, "fingerprint": fingerprint, "extras": extras}))
    return set(extras)


def make_venv() -> None:
    if not (importlib.util.find_spec("venv") and importlib.util.find_spec("ensurepip")):
        package = "python{}.{}-venv".format(*sys.version_info)
        sys.exit(
            "This Python cannot make virtual environments. "
            f"On Debian or Ubuntu, run: sudo apt install {package}"
        )
    # Only an environment that this script made is cleared, and never while it is the one running.
    clear = ["--clear"] if RECEIPT.exists() and Path(sys.prefix).resolve() != VENV else []
    if subprocess.call([sys.executable, "-m", "venv", *clear, str(VENV)], stdout=sys.stderr):
        sys.exit(f"Could not create {VENV}. Check that you may write there and the disk has room.")


def needs_local_model(command: str, arguments: list[str]) -> bool:
    if command not in ("", "run", "play") or "--help" in arguments:
        return False
    # A bad setting fails here unseen, and is then explained by the command itself.
    answer = subprocess.run(
        [str(PYTHON), "-c", NEEDS_LOCAL_MODEL, command],
        stdin=subprocess.DEVNULL,
        capture_output=True,
    )
    return answer.stdout.strip() == b"True"


def hand_over(command: list[str]) -> int:
    """Run the command in this process's place, so that signals reach it."""
    if os.name != "nt":
        os.execv(command[0], command)
    # Windows has no real exec. Ctrl+C goes to both processes, and is the child's to handle.
    signal.signal(signal.SIGINT, lambda *_: None)
    return subprocess.call(command)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
