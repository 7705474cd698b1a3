"""Books made without a database, and reading them back."""

import io
import zipfile
from xml.etree import ElementTree

from markdown_it import MarkdownIt

from engine.story.tree import Node
from engine.writing.book.manuscript import Chapter
from engine.writing.book.volumes import Book

HOSTILE = (
    "<script>alert(1)</script>",
    "# x",
    "[a](b) ![c](http://example.com/c.png) <http://example.com>",
    "[a]: http://example.com",
    "&amp; &#0; &lt;b&gt; ]]> <!-- {{ 7 * 7 }}",
    "```",
    "> 1. _a_ ~~b~~ ||c|| `d` \\",
    "2*3*4 and f*ck sh*t",
    "---",
    "🎲 Ada · 1d20: 20",
)
UNPRINTABLE = "a\x00\x07\x1b\ufffe\u202eb\ud800"

_NODE = Node(1, 1, None, "turn", 1, 0, None, None)
_ANY_RENDERER = MarkdownIt("commonmark").enable(["strikethrough", "table"])


def book_of(*texts: str, title="The Ferry", language="en", names=("Ada",), picture=None) -> Book:
    chapters = [
        Chapter(f"day-{number}", f"Day {number}", text, _NODE, _NODE)
        for number, text in enumerate(texts, 1)
    ]
    return Book("id", title, language, chapters, names, names, picture, made_at=0)


def pages_of(epub: bytes) -> dict[str, str]:
    with zipfile.ZipFile(io.BytesIO(epub)) as archive:
        names = (name for name in archive.namelist() if name.endswith((".xhtml", ".opf")))
        return {name.removeprefix("EPUB/"): archive.read(name).decode() for name in names}


def story_in(epub: bytes) -> str:
    """The XHTML of its chapters."""
    return "".join(page for name, page in pages_of(epub).items() if name.startswith("text-"))


def words_of(xhtml: str) -> str:
    """Raises unless it is well formed."""
    return "".join(ElementTree.fromstring(f"<x>{xhtml}</x>").itertext()).strip()


def kinds_in(markdown: str) -> set[str]:
    """The kinds of token that a renderer finds which allows HTML, links and pictures."""
    tokens = _ANY_RENDERER.parse(markdown)
    return {one.type for token in tokens for one in (token, *(token.children or ()))}


def rendered(markdown: str) -> str:
    return _ANY_RENDERER.render(markdown)
