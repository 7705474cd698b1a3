"""The `.env` file: changed in place, and readable by its owner only."""

import difflib
import logging
import os
import re
import tempfile
from collections.abc import Mapping
from pathlib import Path

import dotenv
from dotenv.parser import Binding, parse_stream

from engine.config import ENV_FILE, Config, variable
from engine.errors import PlayError


def save(values: Mapping[str, str]) -> None:
    """Set these variables, all or none, and keep every other line."""
    target = ENV_FILE.resolve()
    try:
        # The draft is private before it holds anything, and dotenv keeps a file's mode.
        with tempfile.TemporaryDirectory(prefix=".env-", dir=target.parent) as folder:
            draft = Path(folder, "draft")
            draft.touch(mode=0o600)
            if target.exists():
                draft.write_text(target.read_text("utf-8-sig"), "utf-8")
            present = dotenv.dotenv_values(draft)
            for name, value in values.items():
                if not value and name not in present:
                    continue
                plain = not set(value) & set(" \t#'\"\\")
                dotenv.set_key(draft, name, value, quote_mode="never" if plain else "always")
            draft.replace(target)
    except OSError as error:
        raise PlayError(
            f"Could not write {target}: {error.strerror}.",
            remedy="Run setup in a folder that you may write to.",
        ) from error


def hush() -> None:
    """For a command that reports `oddities`, which dotenv would repeat at each reading."""
    logging.getLogger("dotenv").setLevel(logging.ERROR)


def _change(entry: Binding, final: str | None) -> str | None:
    """What dotenv made of the line, if that is hardly what was meant. It may hold a key."""
    value, line = entry.value or "", entry.original.string.strip()
    if re.search(r"[\x00-\x1f]", value) and "\\" in line and "\n" not in line:
        return "has a backslash that was read as an escape. Leave out the double quotes"
    if "${" in value and final != entry.value:
        return "has a ${…}, which is replaced by that variable, or by nothing if it is not set"
    rest = line.partition(f"{value} " if value else "= ")[2].lstrip()
    is_prose = entry.key == variable("privacy_contact")
    if rest.startswith("#") and (is_prose or re.match(r"#\w", rest)):
        return "is cut at its #, which begins a comment. To keep the rest, put it in single quotes"
    return None


def _overridden() -> list[str]:
    """Settings in the file that lose to a different value in the environment."""
    in_file = dotenv.dotenv_values(ENV_FILE, encoding="utf-8-sig")
    return [
        name
        for name in map(variable, Config.model_fields)
        if in_file.get(name) and os.environ.get(name) not in (None, "", in_file[name])
    ]


def oddities() -> list[str]:
    """What in the file probably does not do what its author meant, each with the fix."""
    if not ENV_FILE.is_file():
        misnamed = ENV_FILE.with_name(".env.txt")
        return [f"{misnamed} is not read. Rename it to .env."] if misnamed.exists() else []

    found = []
    known = [variable(field) for field in Config.model_fields]
    final = dotenv.dotenv_values(ENV_FILE, encoding="utf-8-sig")
    with ENV_FILE.open(encoding="utf-8-sig") as lines:
        for entry in parse_stream(lines):
            if entry.error:
                text = entry.original.string
                number = entry.original.line + text[: len(text) - len(text.lstrip())].count("\n")
                found.append(f"Line {number} of .env is ignored. Write it as NAME=value.")
            elif entry.key and entry.key.upper() not in known:
                for meant in difflib.get_close_matches(entry.key.upper(), known, n=1, cutoff=0.8):
                    found.append(f"{entry.key} in .env is not a setting. Did you mean {meant}?")
            elif entry.key and (change := _change(entry, final.get(entry.key))):
                found.append(f"{entry.key} in .env {change}.")
    found += [
        f"{name} is set in the environment too, and that value wins. Unset it to use .env's."
        for name in _overridden()
    ]
    if os.name == "posix" and ENV_FILE.stat().st_mode & 0o077:
        found.append("Other users of this machine can open .env. Run: chmod 600 .env")
    return found
