"""Parsing `{{macros}}`, nested ones included, in time that grows only with the text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

MAX_NESTING = 16

# In `{{{char}}}` the outer braces are text, so a macro opens at the last two of a run.
_BRACES = re.compile(r"\{\{(?!\{)|\}\}")
_OLD_NAMES = re.compile(r"<(?:(bot|char)|user)>", re.IGNORECASE)
_NAME = re.compile(r"\s*+(//|[^\s:]*+)\s*+(::|:)?")
_COMMA = re.compile(r"(?<!\\),")


@dataclass(frozen=True, slots=True)
class Macro:
    name: str
    """In lower case; empty where the braces open with no name."""
    head: str
    """As written, from the braces to the argument."""
    argument: "list[Node]"

    def options(self) -> "list[list[Node]]":
        """The argument split at `::`, or else at commas. A nested macro is never split."""
        by_colons = self.head.endswith("::") or any(
            isinstance(node, str) and "::" in node for node in self.argument
        )
        options: list[list[Node]] = [[]]
        for node in self.argument:
            if isinstance(node, Macro):
                options[-1].append(node)
                continue
            if by_colons:
                first, *rest = node.split("::")
            else:
                first, *rest = (piece.replace("\\,", ",") for piece in _COMMA.split(node))
            options[-1].append(first)
            options.extend([piece] for piece in rest)
        return options


Node = str | Macro


def parse(text: str) -> list[Node]:
    """Split text into plain runs and macros. Braces that pair with nothing are plain text."""
    levels: list[list[Node]] = [[]]
    position = 0
    for brace in _paired_braces(text):
        levels[-1].extend(_plain(text[position:brace]))
        position = brace + 2
        if text[brace] == "{":
            levels.append([])
        else:
            inside = levels.pop()
            levels[-1].append(_macro(inside))
    levels[0].extend(_plain(text[position:]))
    return levels[0]


def _paired_braces(text: str) -> Iterator[int]:
    """The positions of the braces that have a partner and lie within the nesting limit."""
    unclosed: list[int] = []
    paired: list[int] = []
    for brace in _BRACES.finditer(text):
        if brace[0] == "{{":
            unclosed.append(brace.start())
        elif unclosed:
            paired += unclosed.pop(), brace.start()
    depth = 0
    for position in sorted(paired):
        opens = text[position] == "{"
        depth += opens
        if depth <= MAX_NESTING:
            yield position
        depth -= not opens


def _plain(text: str) -> Iterator[Node]:
    position = 0
    for old_name in _OLD_NAMES.finditer(text):
        yield text[position : old_name.start()]
        yield Macro("char" if old_name[1] else "user", "", [])
        position = old_name.end()
    yield text[position:]


def _macro(inside: list[Node]) -> Macro:
    first, *rest = inside
    assert isinstance(first, str)  # `_plain` yields text first, even if it is empty
    head = _NAME.match(first)
    assert head is not None  # every part of the pattern is optional
    argument = [node for node in (first[head.end() :], *rest) if node != ""]
    return Macro(head[1].lower(), head[0], argument)
