"""Turning the HTML that card authors put in greetings into Discord's markdown."""

import re

MAX_FORMATTED_TAGS = 2_000

DROPPED = "script style head title img picture svg canvas audio video iframe object embed template"
BLOCKS = "center details summary header footer main nav aside figure fieldset legend marquee"
_OTHERS = (
    "a abbr article b big blockquote body br button caption cite code dd del div dl dt em "
    "figcaption font h[1-6] hr html i input ins kbd label li link mark meta ol p pre progress q "
    "rp rt ruby s section small source span strike strong sub sup table tbody td tfoot th thead "
    "tr u ul"
)
_NAMES = "|".join(f"{DROPPED} {BLOCKS} {_OTHERS}".split())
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
_BLANK_LINE = re.compile(r"\n[ \t\r]*+\n")

# Unicode reserves these for a program's own use. They carry what the converter would flatten.
GAP, _CODE = "\ufdd0", "\ufdd1"
_SET_ASIDE = re.compile(rf"{_CODE}(\d{{1,9}}){_CODE}")


def has_html(text: str) -> bool:
    """Whether the text has real HTML outside its code spans."""
    return bool(_TAG.search(_SCRIPT_OR_CODE.sub(lambda m: " " if m["code"] else m[0], text)))


def html_to_markdown(text: str) -> str:
    """Convert HTML and keep any markdown around it. Text without real HTML is unchanged."""
    if not has_html(text):
        return text
    # The parser takes 5 MB, and most chats have no HTML.
    from engine.prompt.markup_converter import convert

    code: dict[str, str] = {}

    def set_aside(match: re.Match[str]) -> str:
        if not match["code"]:
            return ""
        code[number := str(len(code))] = match["code"]
        return f"{_CODE}{number}{_CODE}"

    source = _SCRIPT_OR_CODE.sub(set_aside, text.replace(GAP, "").replace(_CODE, ""))
    source = _TAG_OR_BRACKET.sub(lambda match: match[1] or "&lt;", source)
    markdown = convert(_BLANK_LINE.sub(f"\n{GAP}\n", source)).replace(GAP, "")
    markdown = "\n".join(line.rstrip() for line in markdown.split("\n"))
    markdown = re.sub(r"\n{3,}", "\n\n", markdown).strip()
    return _SET_ASIDE.sub(lambda match: code.get(match[1], ""), markdown)
