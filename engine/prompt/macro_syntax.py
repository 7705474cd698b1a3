"""Parsing `{{macros}}`, nested ones included, in time that grows only with the text."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

MAX_NESTING = 16
MAX_BODY_NESTING = 32
MAX_MACROS = 50_000

# In `{{{char}}}` the outer braces are text, so a macro opens at the last two of a run.
_BRACES = re.compile(r"\{\{(?!\{)|\}\}")
_OLD_NAMES = re.compile(r"<(user|bot|char|group|charifnotgroup)>", re.IGNORECASE | re.ASCII)
_ESCAPED_BRACE = re.compile(r"\\([{}])")
_FLAGS = r"\s*+(?P<flags>(?:[!?~>#]\s*+|/(?=//|[^/])\s*+){0,8}?)"
_CALL = re.compile(_FLAGS + r"(?P<name>//(?!/\s*+$)|[^\s:!?~>#/][^\s:]*+)\s*+(?:::?)?")
_SHORTHAND = re.compile(
    _FLAGS + r"(?P<name>[.$])(?P<variable>[a-zA-Z](?:[\w-]*\w)?)\s*+"
    r"(?P<operator>\+\+|--|\|\|=?|\?\?=?|[-+=!<>]?=|[<>]|\Z)",
    re.ASCII,
)
_OLD_TIME = re.compile(r"(?P<flags>)(?P<name>time)_(?=utc[+-]\d+\Z)", re.IGNORECASE)
_COMMA = re.compile(r"(?<!\\),")


@dataclass(frozen=True, slots=True)
class Macro:
    name: str
    """In lower case; `.` or `$` for a variable's shorthand; empty where there is no name."""
    head: str
    """As written, from the braces to the argument."""
    argument: "list[Node]"
    position: int = 0
    flags: str = ""
    variable: str = ""
    operator: str = ""
    body: "list[Node] | None" = None
    """What stands between `{{name}}` and `{{/name}}`."""
    closing: str = ""
    """The closing tag, as written."""

    def arguments(self) -> "list[list[Node]]":
        """The argument split at `::`, each without blank edges. A nested macro is never split."""
        if not self.argument and not self.head.endswith("::"):
            return []
        return _split(self.argument, lambda text: text.split("::"))

    def options(self) -> "list[list[Node]]":
        """The argument split at `::`, or else at commas."""
        arguments = self.arguments()
        return arguments if len(arguments) > 1 else _split(self.argument, split_at_commas)


Node = str | Macro


def has_macros(text: str) -> bool:
    """False for text that expands to itself, found at the cost of a glance."""
    return (
        ("{" in text and "{{" in text)
        or ("<" in text and _OLD_NAMES.search(text) is not None)
        or ("\\" in text and _ESCAPED_BRACE.search(text) is not None)
    )


def parse(text: str) -> list[Node]:
    """Split text into plain runs and macros. Braces that pair with nothing are plain text."""
    levels: list[list[Node]] = [[]]
    openings: list[int] = []
    old_names = islice(_OLD_NAMES.finditer(text), MAX_MACROS)
    position = 0
    for start, end in sorted(
        [*((brace, brace + 2) for brace in _paired_braces(text)), *(n.span() for n in old_names)]
    ):
        levels[-1].append(text[position:start])
        position = end
        if text[start] == "<":
            levels[-1].append(Macro(text[start + 1 : end - 1].lower(), text[start:end], []))
        elif text[start] == "{":
            levels.append([])
            openings.append(start)
        else:
            inside = levels.pop()
            levels[-1].append(_macro(inside, openings.pop()))
    levels[0].append(text[position:])
    return levels[0]


def with_bodies(
    nodes: Sequence[Node], takes_body: Callable[[Macro], bool], depth: int = 0
) -> list[Node]:
    """Move what lies between a macro and its closing tag into its `body`, at every level."""
    ends = _closing_tags(nodes, takes_body)

    def gather(index: int, end: int, depth: int) -> list[Node]:
        gathered: list[Node] = []
        while index < end:
            node = nodes[index]
            if isinstance(node, Macro):
                if len(node.argument) > 1:
                    node = replace(node, argument=with_bodies(node.argument, takes_body, depth + 1))
                if index in ends and depth < MAX_BODY_NESTING:
                    last, closing = ends[index]
                    node = replace(node, body=gather(index + 1, last, depth + 1), closing=closing)
                    index = last
            gathered.append(node)
            index += 1
        return gathered

    return gather(0, len(nodes), depth)


def stripped(nodes: Sequence[Node]) -> list[Node]:
    """Without the white space that was typed at either end."""
    kept = list(nodes)
    if kept and isinstance(kept[0], str):
        kept[0] = kept[0].lstrip()
    if kept and isinstance(kept[-1], str):
        kept[-1] = kept[-1].rstrip()
    return [node for node in kept if node != ""]


def split_at_commas(text: str) -> list[str]:
    return [piece.replace("\\,", ",") for piece in _COMMA.split(text)]


def unescaped(text: str) -> str:
    return _ESCAPED_BRACE.sub(r"\1", text) if "\\" in text else text


def dedented(text: str) -> str:
    """Without blank edges, and with the first line's indentation taken from every line."""
    indent = len(text[: len(text) - len(text.lstrip())].rpartition("\n")[2])
    return re.sub(rf"\n[ \t]{{1,{indent}}}", "\n", text.strip()) if indent else text.strip()


def _paired_braces(text: str) -> Iterator[int]:
    """The positions of the braces that have a partner and lie within the nesting limit."""
    unclosed: list[int] = []
    paired: list[int] = []
    for brace in islice(_BRACES.finditer(text), 2 * MAX_MACROS):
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


def _macro(inside: list[Node], position: int) -> Macro:
    first, *rest = inside
    assert isinstance(first, str)  # `parse` puts text first, even if it is empty
    head = _SHORTHAND.match(first) or _OLD_TIME.match(first) or _CALL.match(first)
    if head is None:
        return Macro("", "", [node for node in inside if node != ""], position)
    argument = [node for node in (first[head.end() :], *rest) if node != ""]
    variable, operator = head.group("variable", "operator") if head.re is _SHORTHAND else ("", "")
    name = head["name"].lower()
    return Macro(name, head[0], argument, position, head["flags"], variable, operator)


def _closing_tags(
    nodes: Sequence[Node], takes_body: Callable[[Macro], bool]
) -> dict[int, tuple[int, str]]:
    """For each macro that is closed, by its index: the index and the text of its closing tag."""
    macros = [(index, node) for index, node in enumerate(nodes) if isinstance(node, Macro)]
    closed = {macro.name for _, macro in macros if "/" in macro.flags}
    ends: dict[int, tuple[int, str]] = {}
    unclosed: list[tuple[int, str]] = []
    waiting: defaultdict[str, int] = defaultdict(int)
    for index, macro in macros:
        if "/" not in macro.flags:
            if macro.name in closed and takes_body(macro):
                unclosed.append((index, macro.name))
                waiting[macro.name] += 1
        elif waiting[macro.name] and not macro.argument:
            name = None
            while name != macro.name:
                start, name = unclosed.pop()
                waiting[name] -= 1
            ends[start] = index, "{{" + macro.head + "}}"
    return ends


def _split(nodes: Sequence[Node], split: Callable[[str], list[str]]) -> list[list[Node]]:
    parts: list[list[Node]] = [[]]
    for node in nodes:
        if isinstance(node, Macro):
            parts[-1].append(node)
        else:
            first, *rest = split(node)
            parts[-1].append(first)
            parts.extend([piece] for piece in rest)
    return [stripped(part) for part in parts]
