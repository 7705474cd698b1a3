"""Reading Markdown as Discord shows it, and the book's own Markdown as XHTML.

Nothing that is read can make raw HTML, a picture or a link: a link leaves only its words.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from html import escape

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline.state_inline import Scanned, StateInline
from markdown_it.token import Token

DIE = "🎲"
"""Begins a paragraph that is a note on a roll."""

# What XML cannot hold, and the marks that would turn the text around them back to front.
_UNPRINTABLE = re.compile(
    "[\0-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\u202a-\u202e\u2066-\u2069\ufdd0-\ufdef\ufeff\ufffe\uffff]"
)
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")
_LINE_END = re.compile("\r\n?|[\x0b\x0c\x85\u2028\u2029]")
_RULES = (
    *("blockquote", "fence", "heading", "hr", "list"),
    *("backticks", "emphasis", "entity", "escape", "image", "link", "newline", "strikethrough"),
)
_TAGS = {"*": "em", "_": "em", "**": "strong", "__": "u", "~~": "s", "||": "mark"}


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("", _HALF_CHARACTER.sub("\ufffd", _LINE_END.sub("\n", text)))


class _Inline(StateInline):
    def scanDelims(self, start: int, canSplitWord: bool) -> Scanned:
        """CommonMark wants a space between a word and `*“…”*`, and Chinese has no spaces."""
        found = super().scanDelims(start, canSplitWord)
        end = start + found.length
        before, after = self.src[start - 1] if start else " ", self.src[end : end + 1] or " "
        if canSplitWord and any(unicodedata.east_asian_width(c) in "WF" for c in before + after):
            return Scanned(not after.isspace(), not before.isspace(), found.length)
        return found


def _read_inline(state: StateCore) -> None:
    for block in (token for token in state.tokens if token.type == "inline"):
        tokens: list[Token] = []
        inline = _Inline(block.content, state.md, state.env, tokens)
        state.md.inline.tokenize(inline)
        for rule in state.md.inline.ruler2.getRules(""):
            rule(inline)
        tokens = [one for one in tokens if one.type not in ("image", "link_open", "link_close")]
        block.children = _with_spoilers(tokens) if "||" in block.content else tokens


def _with_spoilers(tokens: Sequence[Token]) -> list[Token]:
    """Bars pair up only within one emphasis, so that tags always nest."""
    found: list[Token] = []
    opened: list[Token | None] = [None]
    for token in tokens:
        if token.type != "text":
            found.append(token)
            if token.nesting > 0:
                opened.append(None)
            elif token.nesting < 0:
                opened.pop()
            continue
        for piece in filter(None, re.split(r"(\|\|)", token.content)):
            if piece == "||" and (first := opened[-1]):
                first.type, first.nesting, opened[-1] = "spoiler_open", 1, None
                found.append(Token("spoiler_close", "", -1, markup=piece))
            else:
                found.append(Token("text", "", 0, content=piece, markup=piece))
                opened[-1] = found[-1] if piece == "||" else opened[-1]
    return found


_READER = MarkdownIt("zero").enable(_RULES)
_READER.core.ruler.at("inline", _read_inline)
# No address is ever written out, so one that is unsafe need not stay behind as text.
_READER.validateLink = lambda url: True  # type: ignore[method-assign]
_READER.normalizeLink = lambda url: ""  # type: ignore[method-assign]


def parse(text: str) -> list[Token]:
    return _READER.parse(printable(text))


def as_xhtml(text: str) -> str:
    """Of the book's Markdown, in which a paragraph that is all bold names a speaker."""
    return "".join(_blocks(parse(text)))


def _blocks(tokens: Sequence[Token]) -> Iterator[str]:
    for at, token in enumerate(tokens):
        if token.type == "inline":
            spans = "".join(map(_span, token.children or ()))
            # Few e-readers have emoji.
            yield spans.removeprefix(f"{DIE} ") if _is_roll(token) else spans
        elif token.type == "fence":
            yield f"<pre>{escape(token.content, quote=False)}</pre>\n"
        elif token.type == "hr":
            yield "<hr/>\n"
        elif token.nesting < 0:
            yield "" if token.hidden else f"</{token.tag}>\n"
        elif not token.hidden:
            yield f"<{token.tag}{_attributes(tokens, at)}>"


def _attributes(tokens: Sequence[Token], at: int) -> str:
    kind, ahead = tokens[at].type, tokens[at + 1 : at + 3]
    if kind == "blockquote_open" and _is_name(ahead[-1]):
        return ' class="player"'
    heads = tokens[at].level == 0 or tokens[at - 1].type == "blockquote_open"
    if kind == "paragraph_open" and heads and _is_name(ahead[0]):
        return ' class="name"'
    if kind == "paragraph_open" and _is_roll(ahead[0]):
        return ' class="roll"'
    start = tokens[at].attrGet("start")
    return "" if start is None else f' start="{start}"'


def _is_roll(inline: Token) -> bool:
    """Never within a quote, so that no player can type one."""
    return inline.level == 1 and inline.content.startswith(f"{DIE} ")


def _is_name(inline: Token) -> bool:
    kinds = [one.type for one in inline.children or () if one.type != "text" or one.content]
    return kinds == ["strong_open", "text", "strong_close"] and inline.content.startswith("**")


def _span(token: Token) -> str:
    if token.nesting:
        return f"<{'/' * (token.nesting < 0)}{_TAGS[token.markup]}>"
    if token.type.endswith("break"):
        return "<br/>"
    # An entity may have stood for something unprintable.
    text = escape(printable(token.content), quote=False)
    return f"<code>{text}</code>" if token.type == "code_inline" else text
