"""A volume as one CommonMark file, with a small cover inside it."""

import base64
import re
from collections import Counter
from collections.abc import Iterator

from engine.writing.book.cover import cover_of
from engine.writing.book.prose import literal, without_spoilers
from engine.writing.book.volumes import Leaf, Volume

SUFFIX = "md"

_COVER_WIDTH = 400


def body(markdown: str) -> str:
    return without_spoilers(markdown)


def weight(leaf: Leaf) -> int:
    return len(leaf.body.encode()) + 3 * len(literal(leaf.title).encode()) + 64


def bound(volume: Volume) -> bytes:
    return ("\n\n".join(filter(None, _blocks(volume))) + "\n").encode()


def _blocks(volume: Volume) -> Iterator[str]:
    book, words = volume.book, volume.book.words
    yield f"---\nlang: {book.language}\n---"
    yield f"# {literal(volume.title)}"
    yield f"![{words.cover}][cover]"
    if book.characters or book.players:
        yield f"## {words.cast}"
    for heading, names in ((words.characters, book.characters), (words.players, book.players)):
        if names:
            yield f"**{heading}**"
            yield "\n".join(f"- {literal(name)}" for name in names)
    if volume.leaves:
        yield f"## {words.contents}"
        yield "\n".join(_contents(volume))
    for leaf in volume.leaves:
        yield f"## {literal(leaf.title)}" * leaf.opens
        yield leaf.body
    # At the end, where it is in the way of no one who reads the file as text.
    cover = base64.b64encode(cover_of(volume, width=_COVER_WIDTH)).decode()
    yield f"[cover]: data:image/jpeg;base64,{cover}"


def _contents(volume: Volume) -> Iterator[str]:
    """Each links to the anchor that GitHub, and most editors, give a heading."""
    used = Counter([_anchor(volume.title)])
    for title in (leaf.title for leaf in volume.leaves if leaf.opens):
        anchor = _anchor(title)
        label = literal(title).replace("]", "\\]")
        yield f"- [{label}](#{anchor}{f'-{used[anchor]}' if used[anchor] else ''})"
        used[anchor] += 1


def _anchor(title: str) -> str:
    return re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")
