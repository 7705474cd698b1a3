"""Chapters as they are printed, whatever the co-author or an import has put in them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from engine.files import one_line
from engine.lore.words import is_edge
from engine.names import MAX_NAME_LENGTH, name_key
from engine.writing.book.manuscript import Chapter
from engine.writing.book.markup import parse
from engine.writing.book.prose import literal, tidied

_NAME = re.compile(r"\{\{ ?(?:(char|bot)|user) ?\}\}", re.IGNORECASE)


def finished(
    edited: Sequence[Chapter], played: Sequence[Chapter], names: Mapping[str, str]
) -> list[Chapter]:
    """`names` are those of "char" and "user". A chapter that was emptied is left out."""

    def name(found: re.Match[str]) -> str:
        return literal(names.get("char" if found[1] else "user", found[0]))

    chapters = []
    for one, was in zip(edited, played, strict=True):
        one = _titled(replace(one, text=_NAME.sub(name, one.text)))
        # Tidying again also keeps a name within a code block from breaking out of it.
        chapters.append(one if one.text == was.text else replace(one, text=tidied(one.text)))
    return [one for one in chapters if one.text]


def _titled(chapter: Chapter) -> Chapter:
    """A first line that is a top heading, or a heading that repeats the title, is the title."""
    line, _, rest = chapter.text.lstrip().partition("\n")
    is_bold = line.startswith("**") and line.rstrip().endswith("**")
    if not (rest.strip() and (is_bold or line.startswith("#"))):
        return chapter
    tokens = parse(line)
    title = one_line("".join(span.content for one in tokens for span in one.children or ()))
    key, own = name_key(title), name_key(chapter.title)
    repeats = key.startswith(own) and is_edge(key, len(own))
    if 0 < len(title) <= MAX_NAME_LENGTH and (repeats or tokens[0].tag in ("h1", "h2")):
        return replace(chapter, title=title, text=rest)
    return chapter
