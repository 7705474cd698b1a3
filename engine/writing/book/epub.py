"""A volume as an EPUB 3.

mkepub marks every page as English, which gives Chinese the wrong glyphs, and EbookLib is AGPL.
"""

import io
import uuid
import zipfile
import zlib
from collections.abc import Iterator
from datetime import UTC, datetime

import jinja2

from engine.writing.book.cover import cover_of
from engine.writing.book.markup import as_xhtml
from engine.writing.book.volumes import Leaf, Volume

SUFFIX = "epub"

# A leaf's own page, its two headers in the zip, and its lines in the package and the contents.
_LEAF_BYTES = 900
_RIGHT_TO_LEFT = ("ar", "fa", "he", "ur")
_PARTS = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__, "epub_parts"),
    undefined=jinja2.StrictUndefined,
    autoescape=True,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
)


def body(markdown: str) -> str:
    return as_xhtml(markdown)


def weight(leaf: Leaf) -> int:
    deflated = len(zlib.compress(leaf.body.encode()))
    return deflated + deflated // 100 + 4 * len(leaf.title.encode()) + _LEAF_BYTES


def bound(volume: Volume) -> bytes:
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w") as archive:
        # It must come first, and as it is.
        archive.writestr(zipfile.ZipInfo("mimetype"), "application/epub+zip")
        for path, data in _files(volume):
            entry = zipfile.ZipInfo(path)
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return output.getvalue()


def _files(volume: Volume) -> Iterator[tuple[str, str | bytes]]:
    book = volume.book
    leaves = {f"text-{number:04}": leaf for number, leaf in enumerate(volume.leaves, 1)}
    values = {
        "book": book,
        "volume": volume,
        "words": book.words,
        "leaves": leaves,
        "has_cast": bool(book.characters or book.players),
        "direction": "rtl" if book.language in _RIGHT_TO_LEFT else "ltr",
        "urn": uuid.uuid5(uuid.NAMESPACE_OID, f"{book.id} {volume.number}").urn,
        "modified": f"{datetime.fromtimestamp(book.made_at, UTC):%Y-%m-%dT%H:%M:%SZ}",
    }

    def part(name: str, **more: object) -> str:
        return _PARTS.get_template(f"{name}.jinja").render(values | more)

    yield "META-INF/container.xml", part("container.xml")
    pages = ("cover", "title", "contents", *["cast"] * bool(values["has_cast"]))
    for name in ("package.opf", "contents.ncx", "book.css", *(f"{one}.xhtml" for one in pages)):
        yield f"EPUB/{name}", part(name)
    yield "EPUB/cover.jpg", cover_of(volume)
    for name, leaf in leaves.items():
        yield f"EPUB/{name}.xhtml", part("text.xhtml", leaf=leaf)
