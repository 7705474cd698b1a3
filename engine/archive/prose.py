"""The Markdown of a world's files: a title, and then a text or a section for each of several."""

import hashlib
import re
from collections.abc import Iterable

from engine.files import one_line
from engine.names import unused_name

_TITLE = re.compile(r"\A\s*#[ \xa0](.*)\n?")
_HEADING = re.compile(r"^## (.*)\n?", re.MULTILINE)
_LIKE_A_HEADING = re.compile(r"^(?=\\*## )", re.MULTILINE)
_ESCAPED = re.compile(r"^\\(?=\\*## )", re.MULTILINE)


def page(title: str, *blocks: str) -> str:
    return "\n\n".join(filter(None, (f"# {one_line(title)}", *blocks))) + "\n"


def tidy(text: str) -> str:
    """As a page gives it back, whichever line ends an editor has saved it with."""
    return re.sub(r"\r\n?", "\n", text).strip()


def read_page(text: str) -> tuple[str | None, str]:
    """Its title, if it still has one, and the rest."""
    title = _TITLE.match(text)
    return (one_line(title[1]), text[title.end() :].strip()) if title else (None, text.strip())


def headings(names: Iterable[str]) -> list[str]:
    """One for each name, with namesakes numbered."""
    found: list[str] = []
    for name in names:
        found.append(unused_name(one_line(name) or "Unnamed", found))
    return found


def section(heading: str, text: str) -> str:
    return "\n\n".join(filter(None, (f"## {heading}", _LIKE_A_HEADING.sub(r"\\", tidy(text)))))


def read_sections(body: str) -> tuple[str, list[tuple[str, str]]]:
    """What comes before the first section, and each one's heading and text."""
    before, *rest = _HEADING.split(body)
    texts = (_ESCAPED.sub("", text).strip() for text in rest[1::2])
    return before.strip(), list(zip(map(one_line, rest[::2]), texts, strict=True))


def verbatim(text: str) -> str:
    """Character for character, inside a fence that nothing in the text can close."""
    fence = "`" * max(3, max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence}text\n{text}\n{fence}"


def quote(text: str) -> str:
    return "\n".join(f"> {line}".rstrip() for line in tidy(text).split("\n"))


def listing(heading: str, lines: Iterable[str]) -> str:
    """Nothing, if there are no lines."""
    items = "\n".join(f"- {one_line(line)}" for line in lines)
    return f"## {one_line(heading)}\n\n{items}" if heading and items else items


def checksum(text: str) -> str:
    """Of the words alone, so that saving a file with other line ends is no edit."""
    return hashlib.sha256(one_line(text).encode()).hexdigest()[:12]
