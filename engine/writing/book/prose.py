"""Writing the book's Markdown, which any renderer can be given.

It holds no HTML, picture or link, and no piece of it can change how the next is read.
"""

import re
from collections.abc import Iterable, Iterator, Sequence

from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode

from engine.files import one_line
from engine.writing.book.markup import parse, printable

RULE = "* * *"

_BREAK = "  \n"
# Not every renderer honours a backslash before "<" or "&".
_ENTITIES = {"<": "&lt;", "&": "&amp;"}
_MARKS = re.compile(r"[\\`*_~|\[<]|&(?=#?\w{1,32};)")
_BLOCK_START = re.compile(r"^(?:\d{1,9}(?=[.)](?:\s|$))|(?=[#>+=-]))", re.MULTILINE)
_MORE_THAN_EMPHASIS = re.compile(r"[\\`_~|\[<&]|^(?:[#>+=-]|\d++[.)]|\*++(?:\s|$))", re.MULTILINE)
# Not within a Latin word or a sum, so that 2*3*4 stays as it is.
_ACTION = re.compile(
    r"(?<![*\\0-9A-Za-z])(\*{1,3}+)(?!\s)([^*]++)(?<!\s)\1(?![*0-9A-Za-z])",
)
_EMOJI = re.compile(r"<a?(:\w{2,32}:)\d{15,22}>")
_SUBTEXT = re.compile(r"^-# ", re.MULTILINE)
_QUOTE_TO_END = re.compile(r"^>>> ", re.MULTILINE)
_LAST_QUOTED = re.compile(r"^(> .*\n)(?=[^>\n])", re.MULTILINE)
_BACKTICKS = re.compile("`+")
# The book's title and its chapters' have the first two levels.
_TOP_HEADING = 3


def literal(text: str) -> str:
    """A name or a title, on one line, with nothing in it read as formatting."""
    return _no_blocks(_escaped(one_line(printable(text)))).replace(" #", " \\#")


def typed(text: str) -> str:
    """A player's words. Only *actions*, in one to three asterisks, are formatting."""
    paragraphs = _paragraphs(_EMOJI.sub(r"\1", printable(text)))
    return _joined(_no_blocks("".join(_with_actions(one))) for one in paragraphs)


def from_discord(text: str) -> str:
    """A reply. There a quote ends with its line, unless it begins with three marks."""
    text = _SUBTEXT.sub("", _EMOJI.sub(r"\1", printable(text)))
    text, *rest = _QUOTE_TO_END.split(text, maxsplit=1)
    return tidied("\n".join([_LAST_QUOTED.sub("\\1\n", text), *map(quote, rest)]))


def tidied(text: str) -> str:
    """Any Markdown, as the book's."""
    paragraphs = _paragraphs(text := printable(text))
    if not any(map(_MORE_THAN_EMPHASIS.search, paragraphs)):
        return _joined(paragraphs)
    return _blocks(SyntaxTreeNode(_flat(parse(text))).children)


def without_spoilers(text: str) -> str:
    """Only Discord reads the bars."""
    if "||" not in text:
        return text
    tokens = parse(text)
    for token in (one for one in tokens if one.children):
        token.children = [one for one in token.children or () if "spoiler" not in one.type]
    return _blocks(SyntaxTreeNode(_flat(tokens)).children)


def quote(text: str) -> str:
    return "\n".join(f"> {line}" if line else ">" for line in text.split("\n"))


def _paragraphs(text: str) -> list[str]:
    lines = "\n".join(line.strip() for line in text.split("\n"))
    return [one for one in re.split(r"\n{2,}", lines.strip()) if one]


def _joined(paragraphs: Iterable[str]) -> str:
    return "\n\n".join(one.replace("\n", _BREAK) for one in paragraphs)


def _with_actions(text: str) -> Iterator[str]:
    at = 0
    for found in _ACTION.finditer(text):
        yield f"{_escaped(text[at : found.start()])}{found[1]}{_escaped(found[2])}{found[1]}"
        at = found.end()
    yield _escaped(text[at:])


def _escaped(text: str) -> str:
    return _MARKS.sub(lambda found: _ENTITIES.get(found[0]) or f"\\{found[0]}", text)


def _no_blocks(text: str) -> str:
    return _BLOCK_START.sub(r"\g<0>\\", text)


def _flat(tokens: list[Token]) -> list[Token]:
    """Each run of spans is written out here, since emphasis may nest deeper than a tree can."""
    for token in (one for one in tokens if one.type == "inline"):
        lines = "".join(map(_span, token.children or ())).split("\n")
        token.content = _no_blocks("\n".join(filter(None, map(str.strip, lines))))
        token.children = None
    return tokens


def _span(token: Token) -> str:
    if token.nesting:
        return token.markup
    if token.type.endswith("break"):
        return "\n"
    if token.type != "code_inline":
        return _escaped(printable(token.content).replace("\n", " "))
    # Two spans can come to touch where a link or a picture was, and their backticks would then
    # pair up differently. So whatever would be live outside a span is written as text.
    return _escaped(token.content) if _MARKS.search(token.content) else f"`{token.content}`"


def _blocks(nodes: Sequence[SyntaxTreeNode]) -> str:
    return "\n\n".join(filter(None, map(_block, nodes)))


def _block(node: SyntaxTreeNode) -> str:
    match node.type:
        case "paragraph":
            return node.children[0].content.replace("\n", _BREAK)
        case "heading":
            words = node.children[0].content
            return words and f"{'#' * max(int(node.tag[1]), _TOP_HEADING)} {words}"
        case "blockquote":
            return (inner := _blocks(node.children)) and quote(inner)
        case "fence":
            fence = "`" * max([3, *(len(run) + 1 for run in _BACKTICKS.findall(node.content))])
            return f"{fence}\n{node.content.rstrip()}\n{fence}"
        case "bullet_list" | "ordered_list":
            return "\n".join(map(_item, node.children))
    return RULE


def _item(node: SyntaxTreeNode) -> str:
    mark = f"{node.info}. " if node.info else "- "
    return mark + _blocks(node.children).replace("\n", "\n" + " " * len(mark))
