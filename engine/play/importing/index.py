"""One kind of thing in a server's library, by name, so that no file has to search all of it."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from pathlib import PurePosixPath
from typing import Generic, Protocol, TypeVar

from engine.files import one_line
from engine.names import MAX_NAME_LENGTH, name_key, name_keys, numbered_name, shorten


class _Named(Protocol):
    @property
    def id(self) -> int: ...

    @property
    def name(self) -> str: ...


T = TypeVar("T", bound=_Named)


def key_of(name: str) -> str:
    return name_key(library_name(name))


def file_key(path: str) -> str:
    """What SillyTavern's other files call it."""
    return spelling(PurePosixPath(path).stem)


def spelling(name: str) -> str:
    """To the letter, except that macOS takes the accents in a file's name apart."""
    return unicodedata.normalize("NFC", name)


def library_name(name: str) -> str:
    return shorten(one_line(name), MAX_NAME_LENGTH)


class Index(Generic[T]):
    def __init__(self, things: Iterable[T] = ()) -> None:
        self._by_id: dict[int | None, T] = {}
        self._by_key: dict[str, dict[int, T]] = defaultdict(dict)
        self._by_name: dict[str, T] = {}
        self._unseen: dict[str, dict[int, T]] = defaultdict(dict)
        self._numbers: dict[str, int] = {}
        for thing in things:
            self.add(thing)

    def add(self, thing: T) -> None:
        self._by_id[thing.id] = self._by_name[name_key(thing.name)] = thing
        for key in name_keys(thing.name):
            self._by_key[key][thing.id] = self._unseen[key][thing.id] = thing

    def get(self, thing_id: int | None) -> T | None:
        return self._by_id.get(thing_id)

    def alike(self, name: str) -> list[T]:
        """Those of this name, and those that were numbered because it was taken."""
        return list(self._by_key.get(key_of(name), {}).values())

    def newly_alike(self, name: str) -> list[T]:
        """Those of `alike` that were added or changed since this was last asked."""
        return list(self._unseen.pop(key_of(name), {}).values())

    def is_alike(self, thing: T, name: str) -> bool:
        return thing.id in self._by_key.get(key_of(name), {})

    def named(self, name: str) -> T | None:
        return self._by_name.get(key_of(name))

    def taken(self, name: str) -> list[str]:
        """All the names that `unused_name` must know of to number this one."""
        # A long name is cut to make room for its number, so that copy is filed under another key.
        cut = len(library_name(name)) > MAX_NAME_LENGTH - 10
        return [one.name for one in (self._by_id.values() if cut else self.alike(name))]

    def free_name(self, name: str) -> str:
        name, key = library_name(name), key_of(name)
        while self.named(free := numbered_name(name, self._numbers.setdefault(key, 1))):
            self._numbers[key] += 1
        return free
