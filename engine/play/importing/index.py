"""One kind of thing in a server's library, by name, so that no file has to search all of it."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Generic, Protocol, TypeVar

from engine.files import one_line, stem
from engine.names import MAX_NAME_LENGTH, name_key, name_keys, shorten, unused_name


class _Named(Protocol):
    @property
    def id(self) -> int: ...

    @property
    def name(self) -> str: ...


T = TypeVar("T", bound=_Named)


def key_of(name: str) -> str:
    return name_key(library_name(name))


def file_key(path: str) -> str:
    return key_of(stem(path))


def library_name(name: str) -> str:
    return shorten(one_line(name), MAX_NAME_LENGTH)


class Index(Generic[T]):
    def __init__(self, things: Iterable[T] = ()) -> None:
        self._by_id: dict[int | None, T] = {}
        self._by_key: dict[str, dict[int, T]] = defaultdict(dict)
        for thing in things:
            self.add(thing)

    def add(self, thing: T) -> None:
        self._by_id[thing.id] = thing
        for key in name_keys(thing.name):
            self._by_key[key][thing.id] = thing

    def get(self, thing_id: int | None) -> T | None:
        return self._by_id.get(thing_id)

    def alike(self, name: str) -> list[T]:
        """Those of this name, and those that were numbered because it was taken."""
        return list(self._by_key.get(key_of(name), {}).values())

    def named(self, name: str) -> T | None:
        return next((one for one in self.alike(name) if name_key(one.name) == key_of(name)), None)

    def taken(self, name: str) -> list[str]:
        """All the names that `unused_name` must know of to number this one."""
        # A long name is cut to make room for its number, so that copy is filed under another key.
        cut = len(library_name(name)) > MAX_NAME_LENGTH - 10
        return [one.name for one in (self._by_id.values() if cut else self.alike(name))]

    def free_name(self, name: str) -> str:
        return unused_name(library_name(name), self.taken(name))
