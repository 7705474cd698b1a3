"""A file on this machine, in the place of an attachment."""

import os
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Self

from engine.errors import BadFile, PlayError
from engine.files import MAX_FILE_BYTES, check_size, quoted


@dataclass(frozen=True, slots=True)
class LocalFile:
    filename: str
    data: bytes

    @classmethod
    def open(cls, path: Path) -> Self:
        name = quoted(str(path), max_chars=300)
        try:
            check_size(path.stat().st_size, path.name)
            with path.open("rb") as file:
                return cls(path.name, file.read(MAX_FILE_BYTES + 1))  # A pipe has no size to check.
        except FileNotFoundError as error:
            raise BadFile(f"There is no file {name}.", remedy="Check the path.") from error
        except (OSError, ValueError) as error:
            cause = error.strerror if isinstance(error, OSError) else error
            raise BadFile(f"{name} cannot be opened: {cause}.", remedy="Check the path.") from error

    @property
    def size(self) -> int:
        return len(self.data)

    async def read(self) -> bytes:
        return self.data


def save_file(name: str, data: str | bytes, where: str, *, private: bool = False) -> Path:
    """Write a new file at a typed path, or under `name` in a folder. Nothing is overwritten."""
    path = typed_path(where or ".")
    try:
        path = path / name if is_folder(where or ".") else path
        path.parent.mkdir(parents=True, exist_ok=True)
        with open(path, "xb", opener=partial(os.open, mode=0o600 if private else 0o666)) as file:
            file.write(data.encode() if isinstance(data, str) else data)
    except OSError as error:
        raise PlayError(
            f"{quoted(str(path))} cannot be written: {error.strerror}.", remedy="Give another path."
        ) from error
    return path


def is_folder(where: str) -> bool:
    # Unlike pathlib's, it never raises over a name that is too long.
    return where.endswith(("/", os.sep)) or os.path.isdir(typed_path(where))  # noqa: PTH112


def typed_path(text: str) -> Path:
    """A backslash is part of the path, unless a terminal put it before a dropped file's space."""
    # Unlike pathlib's, these two never raise over an unknown user or a name that is too long.
    text = os.path.expanduser(text)  # noqa: PTH111
    return Path(text if os.path.exists(text) else text.replace("\\ ", " "))  # noqa: PTH110
