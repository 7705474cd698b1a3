"""A book, and its division into volumes that each fit in a number of bytes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from engine.errors import PlayError
from engine.locales import tr
from engine.writing.book.language import Words, words_in
from engine.writing.book.manuscript import Chapter
from engine.writing.book.prose import tidied

# E-readers load a whole file to show any page of it.
_LEAF_CHARACTERS = 60_000
# The most bytes that one character of Markdown can come to, in either format.
_WORST_BYTES = 16
# One volume's cover differs a little from another's.
_SPARE_BYTES = 8_000


@dataclass(frozen=True, slots=True)
class Book:
    id: str
    """The same for every export of one branch, so that a reader's library can replace it."""
    title: str
    language: str
    chapters: Sequence[Chapter]
    characters: Sequence[str]
    players: Sequence[str]
    picture: bytes | None
    made_at: float

    @property
    def words(self) -> Words:
        return words_in(self.language)


@dataclass(frozen=True, slots=True)
class Leaf:
    """A stretch of one chapter, written in the format."""

    title: str
    body: str
    opens: bool
    """Whether it begins with its title, and is listed in the contents."""


@dataclass(frozen=True, slots=True)
class Volume:
    book: Book
    number: int
    """0 for a book in one volume."""
    leaves: Sequence[Leaf]

    @property
    def label(self) -> str:
        words = self.book.words
        return words.numbered(words.volume, self.number) if self.number else ""

    @property
    def title(self) -> str:
        return f"{self.book.title} · {self.label}" if self.number else self.book.title


class Binding(Protocol):
    """A format."""

    SUFFIX: str

    def body(self, markdown: str) -> str: ...

    def weight(self, leaf: Leaf) -> int:
        """At least the bytes that it adds to a volume, with its title."""

    def bound(self, volume: Volume) -> bytes: ...


def volumes_of(book: Book, binding: Binding, *, max_bytes: int | None = None) -> list[bytes]:
    """Each has the cover, the cast and its own contents. Blocks for as long as the book is.

    A chapter is divided only if no volume could hold it.
    """
    if max_bytes is None:
        leaves = (_leaves(one, binding, _LEAF_CHARACTERS) for one in book.chapters)
        return [binding.bound(Volume(book, 0, [leaf for own in leaves for leaf in own]))]
    room = max_bytes - len(binding.bound(Volume(book, 88, ()))) - _SPARE_BYTES
    if room < _SPARE_BYTES:
        raise PlayError(
            tr("The cover leaves no room for a book in {max_bytes:,} bytes.", max_bytes=max_bytes)
        )
    shares = _shared_out(book, binding, room)
    return [
        binding.bound(Volume(book, number * (len(shares) > 1), leaves))
        for number, leaves in enumerate(shares, 1)
    ]


def _shared_out(book: Book, binding: Binding, room: int) -> list[list[Leaf]]:
    shares: list[list[Leaf]] = [[]]
    left = room
    for chapter in book.chapters:
        leaves = _leaves(chapter, binding, min(_LEAF_CHARACTERS, room // _WORST_BYTES))
        weights = list(map(binding.weight, leaves))
        if left < sum(weights) <= room:
            shares.append([])
            left = room
        for leaf, weight in zip(leaves, weights, strict=True):
            if weight > left and shares[-1]:
                shares.append([])
                left = room
                if not leaf.opens:
                    leaf = replace(leaf, title=book.words.continued.format(leaf.title), opens=True)
            shares[-1].append(leaf)
            left -= weight
    return shares


def _leaves(chapter: Chapter, binding: Binding, characters: int) -> list[Leaf]:
    runs: list[list[str]] = [[]]
    length = 0
    for block in _blocks(chapter.text, characters):
        if runs[-1] and length + len(block) > characters:
            # A speaker's name stays with their words.
            named = len(runs[-1]) > 1 and _is_name(runs[-1][-1])
            runs.append([runs[-1].pop()] if named else [])
            length = 0
        runs[-1].append(block)
        length += len(block) + 2
    return [
        Leaf(chapter.title, binding.body("\n\n".join(run)), opens=at == 0)
        for at, run in enumerate(runs)
    ]


def _is_name(block: str) -> bool:
    return block.startswith("**") and block.endswith("**") and "\n" not in block


def _blocks(text: str, characters: int) -> Iterator[str]:
    """Of the book's Markdown, where only a code block has empty lines within it."""
    lines: list[str] = []
    fence = ""
    for line in (*text.split("\n"), ""):
        if line.startswith("```") and fence in ("", line):
            fence = "" if fence else line
        if line or fence:
            lines.append(line)
        elif lines:
            yield from _pieces("\n".join(lines), characters)
            lines = []


def _pieces(block: str, characters: int) -> Iterator[str]:
    """A block that is longer than a leaf is cut at a space if it has one."""
    if len(block) <= characters:
        yield block
        return
    at = 0
    while at < len(block):
        end = at + characters
        if end < len(block):
            end = block.rfind(" ", at + characters // 2, end) + 1 or end
        yield tidied(block[at:end])
        at = end
