"""Turning the HTML that card authors put in greetings into Discord's markdown."""

import re
from typing import Any

from bs4 import BeautifulSoup, Tag
from markdownify import MarkdownConverter

MAX_FORMATTED_TAGS = 2_000

_DROPPED = "script style head title img picture svg canvas audio video iframe object embed template"
_BLOCKS = "center details summary header footer main nav aside figure fieldset legend marquee"
_OTHERS = (
    "a abbr article b big blockquote body br button caption cite code dd del div dl dt em "
    "figcaption font h[1-6] hr html i input ins kbd label li link mark meta ol p pre progress q "
    "rp rt ruby s section small source span strike strong sub sup table tbody td tfoot th thead "
    "tr u ul"
)
_NAMES = "|".join(f"{_DROPPED} {_BLOCKS} {_OTHERS}".split())
_ATTRIBUTE = (
    r"""[\w:@.-]++\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s<>]++)"""
    r"|(?:open|controls|autoplay|loop|muted|hidden|checked|disabled|defer|async|allowfullscreen)\b"
)
# A real tag has a known name and well-formed attributes, unlike `<START>` or `a <b or c>`.
_TAG = re.compile(
    rf"</?(?:{_NAMES})(?![\w-])(?:[\s;]*+(?:{_ATTRIBUTE})){{0,40}}+[\s;]*+/?>|<!--|<!doctype html>",
    re.IGNORECASE,
)
_TAG_OR_BRACKET = re.compile(rf"({_TAG.pattern})|<", re.IGNORECASE)
_SCRIPT_OR_CODE = re.compile(
    r"<(script|style)\b[^<>]*+>.*?(?:</\1\s*+>|\Z)|<!--.*?(?:-->|\Z)|(?P<code>```.*?```|`[^`\n]++`)",
    re.IGNORECASE | re.DOTALL,
)
_NOT_DISPLAYED = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_BLANK_LINE = re.compile(r"\n[ \t\r]*+\n")

# Unicode reserves these for a program's own use. They carry what the converter would flatten.
_GAP, _CODE = "\ufdd0", "\ufdd1"
_SET_ASIDE = re.compile(rf"{_CODE}(\d{{1,9}}){_CODE}")


def has_html(text: str) -> bool:
    """Whether the text has real HTML outside its code spans."""
    return bool(_TAG.search(_SCRIPT_OR_CODE.sub(lambda m: " " if m["code"] else m[0], text)))


def html_to_markdown(text: str) -> str:
    """Convert HTML and keep any markdown around it. Text without real HTML is unchanged."""
    if not has_html(text):
        return text
    code: dict[str, str] = {}

    def set_aside(match: re.Match[str]) -> str:
        if not match["code"]:
            return ""
        code[number := str(len(code))] = match["code"]
        return f"{_CODE}{number}{_CODE}"

    source = _SCRIPT_OR_CODE.sub(set_aside, text.replace(_GAP, "").replace(_CODE, ""))
    source = _TAG_OR_BRACKET.sub(lambda match: match[1] or "&lt;", source)
    markdown = _convert(_BLANK_LINE.sub(f"\n{_GAP}\n", source)).replace(_GAP, "")
    markdown = "\n".join(line.rstrip() for line in markdown.split("\n"))
    markdown = re.sub(r"\n{3,}", "\n\n", markdown).strip()
    return _SET_ASIDE.sub(lambda match: code.get(match[1], ""), markdown)


def _convert(source: str) -> str:
    # Wrapped, so that the parser never takes a short text for a file name or an address.
    soup = BeautifulSoup(f"<body>{source}", "html.parser")
    for tag in soup.find_all(_DROPPED.split()):
        tag.extract()
    for tag in soup.find_all(_is_hidden):
        tag.extract()
    if source.count("<") > MAX_FORMATTED_TAGS:
        return soup.get_text()  # the converter is quadratic in a list's length
    for tag in soup.select("details:not([open]) > summary"):
        tag.name = "div"
        if (details := tag.parent) is not None:
            details.insert_before(tag)
    for tag in soup.find_all(_BLOCKS.split()):
        tag.name = "folded" if tag.name == "details" and not tag.has_attr("open") else "div"
    converter = _DiscordConverter(
        heading_style="atx", bullets="-", escape_asterisks=False, escape_underscores=False
    )
    try:
        return converter.convert_soup(soup)
    except RecursionError:
        return soup.get_text()


def _is_hidden(tag: Tag) -> bool:
    return tag.has_attr("hidden") or bool(_NOT_DISPLAYED.search(str(tag.get("style", ""))))


class _DiscordConverter(MarkdownConverter):
    """Discord underlines, has no tables, and links only to the web."""

    def convert_u(self, el: Tag, text: str, parent_tags: Any) -> str:
        return text.replace(text.strip(), f"__{text.strip()}__", 1) if text.strip() else text

    def convert_folded(self, el: Tag, text: str, parent_tags: Any) -> str:
        """What a reader would have to open is a spoiler."""
        paragraphs = re.split(rf"\n[\s{_GAP}]*\n", text.replace("||", ""))
        hidden = (paragraph.replace(_GAP, "").strip() for paragraph in paragraphs)
        return "".join(f"\n\n||{paragraph}||" for paragraph in hidden if paragraph) + "\n\n"

    def convert_strike(self, el: Tag, text: str, parent_tags: Any) -> str:
        return text.replace(text.strip(), f"~~{text.strip()}~~", 1) if text.strip() else text

    def convert_a(self, el: Tag, text: str, parent_tags: Any) -> str:
        address = str(el.get("href", ""))
        if text.strip() and text != address and address.startswith(("https://", "http://")):
            return f"[{text}]({address})"
        return text

    def convert_td(self, el: Tag, text: str, parent_tags: Any) -> str:
        return f"{text.strip()} · " if text.strip() else ""

    convert_th = convert_td

    def convert_tr(self, el: Tag, text: str, parent_tags: Any) -> str:
        return text.strip().removesuffix(" ·") + "\n"
